"""The pages that every contender crawls. They follow from their numbers alone, so every machine gets the same."""

import gzip
import hashlib
import json
import random
import shutil
from dataclasses import dataclass, field
from datetime import date, timedelta
from functools import cache
from html import escape
from pathlib import Path

from benchmarks.crawl.markup import body_html
from benchmarks.crawl.texts import Block, Text, invented, phrase

ROWS_A_PAGE = 20
_LAST_DAY = date(2025, 12, 31)
_FILES = (("采购文件.pdf", "pdf"), ("报价明细表.xlsx", "xlsx"), ("响应文件格式.docx", "docx"))
_GENERATOR = [Path(__file__).with_name(name) for name in ("pages.py", "markup.py", "texts.py")]


@dataclass(frozen=True)
class Posting:
    """A notice as its portal holds it."""

    number: int
    title: str
    day: date
    blocks: tuple[Block, ...]
    files: tuple[tuple[str, str], ...]  # name and path

    @property
    def parts(self) -> list[str]:
        """The text of each paragraph and cell, in order."""
        tables = (((block,),) if isinstance(block, str) else block for block in self.blocks)
        return [cell for table in tables for row in table for cell in row]

    @property
    def html(self) -> str:
        files = "".join(f'<p>附件：<a href="{path}">{name}</a></p>' for name, path in self.files)
        return body_html(self.blocks, random.Random(f"markup {self.number}")) + files


@dataclass(frozen=True)
class Corpus:
    """Notice n, from 0, is on host n % hosts. Larger numbers are older."""

    notices: int
    hosts: int
    texts: Path | None = field(default=None, kw_only=True)  # notices to use in place of the invented ones

    @property
    def name(self) -> str:
        return "pages"

    def write(self, parent: Path, encoding: str, compressed: bool) -> Path:
        """A folder for each host, named by its index. Kept between runs, until the generator or the texts change."""
        sources = [*_GENERATOR, self.texts] if self.texts else _GENERATOR
        version = hashlib.sha256(b"".join(source.read_bytes() for source in sources)).hexdigest()[:8]
        folder = parent / f"{self.name}-{version}-{self.notices}-{self.hosts}-{encoding}{'-gzip' * compressed}"
        if folder.exists():
            return folder
        draft = folder.with_suffix(".part")
        shutil.rmtree(draft, ignore_errors=True)
        for host in range(self.hosts):
            for path, html in self.files(host):
                data = html.replace("$charset", encoding).encode(encoding, "xmlcharrefreplace")
                file = draft / str(host) / (path.lstrip("/") + ".gz" * compressed)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(gzip.compress(data, 6, mtime=0) if compressed else data)
        return draft.rename(folder)

    def files(self, host):
        yield "/robots.txt", "User-agent: *\nDisallow: /admin/\n"
        numbers = range(host, self.notices, self.hosts)
        for page, first in enumerate(range(0, len(numbers), ROWS_A_PAGE), 1):
            postings = [posting(number, self.texts) for number in numbers[first : first + ROWS_A_PAGE]]
            yield list_path(page), list_page(host, page, postings, more=first + ROWS_A_PAGE < len(numbers))
            for each in postings:
                yield notice_path(each), notice_page(host, each)


def posting(number: int, texts: Path | None = None) -> Posting:
    day = _LAST_DAY - timedelta(days=number // 100)
    # The step is a prime, so that a short run samples the whole file.
    text = read_texts(texts)[number * 7919 % len(read_texts(texts))] if texts else invented(number, day)
    files = tuple((name, f"/files/{number}.{ending}") for name, ending in _FILES[: random.Random(number).randint(0, 3)])
    return Posting(number, text.title, day, text.blocks, files)


@cache
def read_texts(file: Path) -> list[Text]:
    """The records of a JSON Lines file that have a title and a text. Each line of a text becomes a paragraph."""
    with file.open(encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines if line.strip()]
    texts = [
        Text(" ".join(record["title"].split()), tuple(filter(str.strip, record["text"].splitlines())))
        for record in records
        if isinstance(record, dict) and all(isinstance(record.get(key), str) for key in ("title", "text"))
    ]
    if not texts:
        raise ValueError("no record has both a title and a text")
    return texts


def list_path(page: int) -> str:
    return f"/jyxx/index_{page}.html"


def notice_path(posting: Posting) -> str:
    return f"/jyxx/{posting.day:%Y%m}/t{posting.day:%Y%m%d}_{posting.number}.html"


def _links(dice, count, fewest=2, most=2):
    return "".join(
        f'<li class="item"><a href="/col/{dice.randrange(10**5)}/" target="_blank">'
        f"{phrase(dice, fewest, most)}</a></li>\n"
        for _ in range(count)
    )


@cache
def _frame(host):
    """What a host wraps around every page: styles, scripts, a menu two levels deep, and a footer of links."""
    dice = random.Random(f"frame {host}")
    styles = "".join(f".box{n} .item a{{color:#{dice.randrange(16**6):06x};padding:{n}px}}\n" for n in range(20))
    scripts = "".join(f'<script src="/js/lib{n}.min.js?v={dice.randrange(10**8)}"></script>\n' for n in range(6))
    handlers = "".join(f'$(".box{n}").hover(function(){{$(this).find("ul").toggle()}});\n' for n in range(10))
    menu = "".join(
        f'<li class="top box{n}"><a href="/top/{n}/"><span>{phrase(dice, 2, 2)}</span></a>'
        f"<ul>{_links(dice, 9)}</ul></li>"
        for n in range(8)
    )
    options = "".join(f'<option value="/link/{n}">{phrase(dice, 2, 3)}网</option>' for n in range(24))
    head = f'<link rel="stylesheet" href="/css/site.css"><style>{styles}</style>{scripts}'
    top = (
        '<div class="header"><div class="logo"><a href="/"><img src="/img/logo.png" alt="公共资源交易网"></a></div>'
        '<form action="/search"><input name="q" placeholder="请输入关键字"><button>搜索</button></form></div>'
        f'<div class="nav"><ul>{menu}</ul></div>'
        '<div class="crumbs">当前位置：<a href="/">首页</a> &gt; <a href="/jyxx/">交易信息</a></div>'
    )
    bottom = (
        f'<div class="links"><select>{options}</select><ul>{_links(dice, 10)}</ul></div>'
        f'<div class="footer"><p>主办单位：{phrase(dice, 3, 4)}中心</p><p>本站内容均为虚构</p></div>'
        f"<script>{handlers}</script>"
    )
    return head, top, bottom


def _framed(host, title, main):
    head, top, bottom = _frame(host)
    title, side = escape(title), _links(random.Random(title), 10, 5, 9)
    return (
        f'<!DOCTYPE html>\n<html><head><meta charset="$charset"><title>{title}_公共资源交易网</title>{head}</head>\n'
        f'<body>{top}<div class="wrap"><div class="side"><h3>最新动态</h3><ul>{side}</ul></div>\n'
        f'<div class="main">{main}</div></div>{bottom}</body></html>'
    )


def list_page(host, page, postings, more):
    rows = "".join(
        f'<li><a href="{notice_path(each)}" title="{escape(each.title)}" target="_blank">'
        f"{escape(each.title[:24])}{'...' * (len(each.title) > 24)}</a>"
        f'<span class="date">{each.day}</span></li>\n'
        for each in postings
    )
    onward = f'<a class="next" href="{list_path(page + 1)}">下一页</a>' if more else ""
    pager = f'<div class="pager"><a href="{list_path(1)}">首页</a><b>{page}</b>{onward}</div>'
    return _framed(host, f"交易信息第{page}页", f'<ul class="list">{rows}</ul>{pager}')


def notice_page(host, posting):
    return _framed(
        host,
        posting.title,
        f'<h1>{escape(posting.title)}</h1><div class="info"><span>发布时间：{posting.day}</span> '
        f'<span>来源：公共资源交易中心</span></div><div class="content">{posting.html}</div>'
        '<div class="tools"><a href="javascript:print()">打印</a></div>',
    )
