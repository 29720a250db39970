"""Who takes part, how each is started, and where its notices end up."""

import compileall
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import msgspec

import bloomcrawl
from benchmarks.crawl.pages import list_path

HERE = Path(__file__).parent
STORE = "bloomcrawl.db"
_DEBIAN_GOPATH = Path("/usr/share/gocode")


@dataclass(frozen=True)
class Contender:
    label: str
    script: str | None = None  # in peers/; None is bloomcrawl
    options: tuple[str, ...] = ()
    redis: bool = False
    latency: float = 0  # seconds added to each round trip to Redis
    selectors: bool = True
    tender: bool = True
    preloaded: bool = False
    postgresql: bool = False

    @property
    def is_go(self) -> bool:
        return bool(self.script and self.script.endswith(".go"))

    def install(self, peers: Path) -> None:
        if self.is_go:
            _build_go(self.script, peers)
        elif self.script:
            install_peers(peers)
        else:  # as pip does for the peers, but not for an editable install
            compileall.compile_dir(Path(bloomcrawl.__file__).parent, quiet=1)

    def prepare(self, folder: Path, origins: list[str], peers: Path, redis_url: str | None, store: str = STORE) -> list:
        """Write what the contender needs into its folder, and return its command."""
        options = [*self.options, *(["--redis", redis_url] if redis_url else [])]
        if self.script:
            first_pages = [origin + list_path(1) for origin in origins]
            program = (
                [_go_program(self.script, peers)]
                if self.is_go
                else [peers / "bin/python", HERE / "peers" / self.script]
            )
            return [*program, *options, *first_pages]
        (folder / "sites").mkdir()
        for index, origin in enumerate(origins):
            site = SITE.format(url=origin + list_path(1)) + DETAIL * self.selectors
            site += "" if self.tender else "tender: false\n"
            (folder / "sites" / f"{_site_name(index)}.yaml").write_text(site)
        return [Path(sysconfig.get_path("scripts"), "bloomcrawl"), "crawl", "sites", "--store", store, *options]

    def records(self, folder: Path, hosts: int, store: str | None = None) -> Iterator[dict]:
        if self.script:
            with (folder / "notices.jsonl").open(encoding="utf-8") as lines:
                yield from map(json.loads, lines)
            return
        from bloomcrawl.store import open_store
        from bloomcrawl.store.contract import Selection

        with closing(open_store(store or str(folder / STORE), create=False)) as store:
            for entry in store.entries(Selection(sites=[_site_name(index) for index in range(hosts)])):
                yield msgspec.json.decode(msgspec.json.encode(entry.notice))


CONTENDERS = {
    "bloomcrawl": Contender("bloomcrawl"),
    "bloomcrawl-redis": Contender("bloomcrawl on Redis", redis=True),
    "bloomcrawl-redis-5ms": Contender("bloomcrawl on Redis 5 ms away", redis=True, latency=0.005),
    "bloomcrawl-auto": Contender("bloomcrawl, no detail selectors", selectors=False),
    "bloomcrawl-no-facts": Contender("bloomcrawl, tender: false", tender=False),
    "bloomcrawl-auto-no-facts": Contender(
        "bloomcrawl, no detail selectors, tender: false", selectors=False, tender=False
    ),
    "bloomcrawl-redis-no-facts": Contender("bloomcrawl on Redis, tender: false", redis=True, tender=False),
    "bloomcrawl-2": Contender("bloomcrawl, two workers", options=("--workers", "2")),
    "bloomcrawl-redis-2": Contender("bloomcrawl on Redis, two workers", options=("--workers", "2"), redis=True),
    "bloomcrawl-preloaded": Contender("bloomcrawl, preloaded store", preloaded=True),
    "bloomcrawl-postgresql": Contender("bloomcrawl on PostgreSQL", postgresql=True),
    "scrapy": Contender("Scrapy", "scrapy_crawl.py"),
    "scrapy-trafilatura": Contender("Scrapy with trafilatura", "scrapy_crawl.py", ("--trafilatura",), selectors=False),
    "scrapy-redis": Contender("scrapy-redis with Bloom", "scrapy_crawl.py", redis=True),
    "crawlee": Contender("Crawlee", "crawlee_crawl.py"),
    "scrapling": Contender("Scrapling", "scrapling_crawl.py"),
    "go": Contender("Go, net/http and goquery", "goquery_crawl.go"),
}

SITE = """\
rate: unlimited
list:
  url: {url}
  next: a.next::attr(href)
  rows: ul.list li
  fields:
    url: a::attr(href)
    title: a::attr(title)
    published: span.date
"""
DETAIL = """\
detail:
  fields:
    body: div.content
    attachments: div.content a
"""


def _site_name(index):
    return f"site-{index:04}"


def _go_program(script, peers):
    return peers / "go" / Path(script).stem


def _build_go(script, peers):
    if not shutil.which("go") or not (_DEBIAN_GOPATH / "src/github.com/PuerkitoBio/goquery").exists():
        raise SystemExit("Go or goquery is missing: install golang-go and golang-github-puerkitobio-goquery-dev")
    env = os.environ | {"GO111MODULE": "off", "GOPATH": str(_DEBIAN_GOPATH), "CGO_ENABLED": "0"}
    subprocess.run(["go", "build", "-o", _go_program(script, peers), HERE / "peers" / script], env=env, check=True)


def install_peers(peers: Path) -> None:
    requirements, installed = HERE / "requirements.txt", peers / "installed.txt"
    if installed.exists() and installed.read_text() == requirements.read_text():
        return
    subprocess.run([sys.executable, "-m", "venv", peers], check=True)
    subprocess.run([peers / "bin/python", "-m", "pip", "install", "--quiet", "-r", requirements], check=True)
    installed.write_text(requirements.read_text())
