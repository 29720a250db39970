"""Time a crawl of single sites of unusual shapes. From the repository's root: python -m benchmarks.crawl.shapes"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from benchmarks.crawl.contenders import DETAIL, SITE, STORE
from benchmarks.crawl.nginx import serve
from benchmarks.crawl.pages import Corpus, list_page, list_path, notice_page, notice_path, posting
from benchmarks.crawl.timing import timed
from bloomcrawl.store import open_store

_JSON_SITE = """\
rate: unlimited
list:
  url: {url}
  next: {{json: next}}
  rows: {{json: rows}}
  fields:
    id: {{json: id}}
    title: {{json: title}}
    published: {{json: time}}
    body: {{json: html}}
detail: false
"""


@dataclass(frozen=True)
class Shape(Corpus):
    site: str
    pages: Callable[[int], Iterable[tuple[str, str]]] | None = None  # paths and texts; None for the usual ones
    first_list: str = list_path(1)

    @property
    def name(self):
        return self.pages.__name__ if self.pages else super().name

    def files(self, host):
        return self.pages(self.notices) if self.pages else super().files(host)


def json_lists(notices):
    for page, first in enumerate(range(0, notices, 50), 1):
        rows = [
            {"id": each.number, "title": each.title, "time": f"{each.day} 09:30:00", "html": each.html}
            for each in map(posting, range(first, min(first + 50, notices)))
        ]
        onward = list_path(page + 1) if first + 50 < notices else None
        yield list_path(page), json.dumps({"rows": rows, "next": onward}, ensure_ascii=False)


def large_pages(notices):
    """Each holds a table of 5 MB, as a list of awards can."""
    cells = "".join(f"<tr><td>{n}</td><td><span>第{n}标段</span></td><td>{n * 7}元</td></tr>" for n in range(70_000))
    for path, html in _list_with_details(list_path(1), range(notices)):
        yield path, html.replace('<div class="content">', f'<div class="content"><table>{cells}</table>')


def long_list(notices):
    return _list_with_details(list_path(1), range(notices))


def many_lists(notices):
    for region in range(1000):
        yield from _list_with_details(f"/region/{region}.html", range(region, notices, 1000))


def most_lists(notices):
    """As many as a site may have, with one notice each."""
    for region in range(notices):
        yield from _list_with_details(f"/region/{region}.html", [region])


def _list_with_details(path, numbers):
    postings = [posting(number) for number in numbers]
    yield path, list_page(0, 1, postings, more=False)
    yield from ((notice_path(each), notice_page(0, each)) for each in postings)


SHAPES = {
    "one-site": Shape(10_000, 1, SITE + DETAIL),
    "json": Shape(10_000, 1, _JSON_SITE, json_lists),
    "5mb-pages": Shape(10, 1, SITE + DETAIL, large_pages),
    "5000-rows": Shape(5_000, 1, SITE + DETAIL, long_list),
    "1000-lists": Shape(
        5_000, 1, f"each:\n  region: {list(range(1000))}\n{SITE}{DETAIL}", many_lists, "/region/{{ region }}.html"
    ),
    "10000-lists": Shape(
        10_000, 1, f"each:\n  region: {list(range(10_000))}\n{SITE}{DETAIL}", most_lists, "/region/{{ region }}.html"
    ),
}


def measure(name, work):
    shape = SHAPES[name]
    with serve(shape, "plain", work) as server, tempfile.TemporaryDirectory(prefix="run-", dir=work) as folder:
        Path(folder, "site.yaml").write_text(shape.site.format(url=server.origins[0] + shape.first_list))
        command = [sys.executable, "-m", "bloomcrawl", "crawl", "site.yaml"]
        cost, unchanged = (timed(command, Path(folder), server.authority) for _ in range(2))
        with closing(open_store(f"{folder}/{STORE}", create=False)) as store:
            stored = sum(tally.notices - tally.failed for tally in store.site_totals().values())
    figures = f"{cost.wall:.1f} | {cost.cpu:.1f} | {cost.megabytes:.0f} | {unchanged.cpu:.1f}"
    print(f"| {name} | {stored:,} of {shape.notices:,} | {figures} |")
    return stored == shape.notices


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crawl.shapes", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="SHAPE", help=f"{', '.join(SHAPES)}. Default: all")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir(), "bloomcrawl-benchmark"))
    options = parser.parse_args()
    if unknown := set(options.names) - set(SHAPES):
        parser.error(f"{unknown.pop()} is no shape; see --help")
    options.work.mkdir(parents=True, exist_ok=True)
    print("| Shape | Notices | Seconds | CPU seconds | MB | CPU seconds when unchanged |\n|---|---|---|---|---|---|")
    all_stored = [measure(name, options.work.resolve()) for name in options.names or SHAPES]
    return int(not all(all_stored))


if __name__ == "__main__":
    sys.exit(main())
