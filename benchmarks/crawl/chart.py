"""A bar chart of results: python -m benchmarks.crawl.chart RESULTS.json [CONTENDER ...] > chart.svg"""

import argparse
import json
from html import escape
from pathlib import Path

from benchmarks.crawl.report import medians

LETTER, LONGEST_BAR, TOP, ROW = 8.5, 460, 56, 30
# The chart has its own background: an image follows the system's scheme, which the page around it may not.
STYLE = """
text { font: 14px system-ui, sans-serif; fill: #1f2328 }
.title, .ours text { font-weight: 600 }
.card { fill: #ffffff } .ours rect { fill: #0969da } .peer rect { fill: #8c959f }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .card { fill: #0d1117 } .ours rect { fill: #4493f8 } .peer rect { fill: #6e7681 }
}
"""


def chart(results: dict, names: list[str]) -> str:
    entries, notices = results["first_pass"], results["notices"]
    rates = {name: notices / medians(entries[name])["wall"] for name in names}
    title = f"Notices a second: {notices:,} tender pages on loopback, start-up included"
    left = round(24 + LETTER * max(len(entries[name]["label"]) for name in names))
    width = left + LONGEST_BAR + 80
    height, bars = TOP + ROW * len(rates) + 8, []
    for index, name in enumerate(sorted(rates, key=rates.get, reverse=True)):
        length = LONGEST_BAR * rates[name] / max(rates.values())
        side = "peer" if entries[name]["peer"] else "ours"
        bars.append(
            f'<g class="{side}" transform="translate({left} {TOP + ROW * index})">'
            f'<text x="-10" y="15" text-anchor="end">{escape(entries[name]["label"])}</text>'
            f'<rect width="{length:.0f}" height="20" rx="3"/>'
            f'<text x="{length + 8:.0f}" y="15">{rates[name]:,.0f}</text></g>\n'
        )
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" width="{width}" viewBox="0 0 {width} {height}">\n'
        f'<title>{title}</title><style>{STYLE}</style><rect class="card" width="100%" height="100%" rx="8"/>\n'
        f'<text class="title" x="{width // 2}" y="32" text-anchor="middle">{title}</text>\n{"".join(bars)}</svg>'
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("names", nargs="*", help="default: all that finished")
    options = parser.parse_args()
    loaded = json.loads(options.results.read_text(encoding="utf-8"))
    finished = [name for name, entry in loaded["first_pass"].items() if "error" not in entry]
    if not finished or not set(options.names) <= set(finished):
        parser.error(f"there are results only for: {', '.join(finished) or 'nobody'}")
    print(chart(loaded, options.names or finished))
