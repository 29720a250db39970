"""Time bloomcrawl and its peers on the same pages. From the repository's root: python -m benchmarks.crawl"""

import argparse
import json
import os
import platform
import sys
import tempfile
from pathlib import Path

from benchmarks.crawl.contenders import CONTENDERS
from benchmarks.crawl.nginx import SERVINGS
from benchmarks.crawl.pages import read_texts
from benchmarks.crawl.report import markdown
from benchmarks.crawl.runs import HOSTS, first_pass, unchanged_passes
from benchmarks.crawl.timing import RunFailed


def read_options():
    scratch = Path(tempfile.gettempdir())
    parser = argparse.ArgumentParser(prog="python -m benchmarks.crawl", description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="CONTENDER[:SERVING]",
        help=f"{', '.join(CONTENDERS)}; served as {', '.join(SERVINGS)}. Default: all",
    )
    parser.add_argument("--notices", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument(
        "--texts", type=Path, metavar="FILE", help="your own notices, as JSON Lines with a title and a text"
    )
    parser.add_argument("--preload", type=int, default=0, metavar="KEYS", help="the size of the preloaded store")
    parser.add_argument("--unchanged", type=int, default=0, metavar="SITES", help="time a pass over unchanged sites")
    parser.add_argument("--json", type=Path, metavar="FILE", help="write every run's figures here")
    parser.add_argument("--work", type=Path, default=scratch / "bloomcrawl-benchmark", help="pages and stores")
    parser.add_argument("--peers", type=Path, default=scratch / "peers", help="where the peers are installed")
    options = parser.parse_args()
    options.work, options.peers = options.work.resolve(), options.peers.resolve()
    options.names = options.names or default_names(options)
    if options.notices < HOSTS or options.repeats < 1:
        parser.error(f"at least {HOSTS} notices and one repeat are needed")
    if options.texts:
        try:
            read_texts(options.texts)
        except (OSError, ValueError) as error:
            parser.error(f"cannot read {options.texts}: {error}")
    for name in options.names:
        contender, serving = split(name)
        if contender is None or serving not in SERVINGS:
            parser.error(f"{name} is no contender; see --help")
        if contender.preloaded and not options.preload:
            parser.error(f"{name} needs --preload")
        if options.unchanged and (contender.script or serving != "plain"):
            parser.error(f"--unchanged is for bloomcrawl on plain pages, not {name}")
    return options


def default_names(options):
    if options.unchanged:
        return ["bloomcrawl", "bloomcrawl-redis"]
    names = [name for name, contender in CONTENDERS.items() if options.preload or not contender.preloaded]
    return names + [f"bloomcrawl:{serving}" for serving in SERVINGS[1:]]


def split(name):
    base, _, serving = name.partition(":")
    return CONTENDERS.get(base), serving or "plain"


def new_entry(name, options):
    contender, serving = split(name)
    label = contender.label + f" ({options.preload:,} keys)" * contender.preloaded
    if serving != "plain":
        label += f", {serving if serving == 'gzip' else serving.upper()}"
    return {"label": label, "peer": bool(contender.script), "runs": []}


def measure(name, entry, options):
    contender, serving = split(name)
    try:
        runs = unchanged_passes(contender, options) if options.unchanged else [first_pass(contender, serving, options)]
    except RunFailed as failure:
        entry["error"] = str(failure)
        print(f"{name} failed: {failure}", file=sys.stderr)
        return
    entry["runs"] += runs
    for run in runs:
        print(
            f"{name}: {run['wall']:.1f} s, CPU {run['cpu']:.1f} s",
            *run.get("examples", []),
            sep="\n  ",
            file=sys.stderr,
        )


def main():
    options = read_options()
    options.work.mkdir(parents=True, exist_ok=True)
    entries = {name: new_entry(name, options) for name in options.names}
    for name in entries:
        split(name)[0].install(options.peers)
    results = {
        "machine": f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}; "
        f"medians of {options.repeats}",
        "notices": options.notices,
        "first_pass": {} if options.unchanged else entries,
        "unchanged_sites": options.unchanged,
        "unchanged": entries if options.unchanged else {},
    }
    # Contenders take turns, so that a slow spell of the machine does not fall on one alone.
    for _ in range(1 if options.unchanged else options.repeats):
        for name, entry in entries.items():
            if "error" not in entry:
                measure(name, entry, options)
    if options.json:
        options.json.write_text(json.dumps(results, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")
    print(markdown(results), end="")
    return int(any("error" in entry or any(run.get("faults") for run in entry["runs"]) for entry in entries.values()))


if __name__ == "__main__":
    sys.exit(main())
