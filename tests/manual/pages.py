"""The manual's pages, and the examples in them."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])

_FENCED = re.compile(r"^ *(?P<fence>```+|~~~+) *(?P<language>\S*).*\n(?P<text>(?s:.*?))^ *(?P=fence)", re.M)


class Block(NamedTuple):
    page: Path
    line: int
    language: str
    text: str

    def __str__(self):
        return f"{self.page.name}:{self.line}"

    @property
    def file(self):
        """The file that its first line names, as in `# sites/city.yaml`."""
        named = re.match(r"# ([\w./-]+\.\w+)\n", self.text)
        return named and named[1]


def _blocks_of(page):
    text = page.read_text("utf-8")
    for found in _FENCED.finditer(text):
        yield Block(page, text.count("\n", 0, found.start()) + 1, found["language"], textwrap.dedent(found["text"]))


CHINESE_PAGE = ROOT / "README.zh-CN.md"
CHINESE_BLOCKS = list(_blocks_of(CHINESE_PAGE))  # each repeats one of the others
BLOCKS = [block for page in PAGES if page != CHINESE_PAGE for block in _blocks_of(page)]


def blocks(*languages):
    return [block for block in BLOCKS if block.language in languages]


def prose(page):
    return _FENCED.sub("", page.read_text("utf-8"))


def opening(page):
    """The text before the page's first sub-heading."""
    return page.read_text("utf-8").partition("\n## ")[0]


def has_example(text):
    return bool(_FENCED.search(text))


def code_in_prose():
    """The distinct texts in backticks, in indented blocks and in blocks with no language."""
    texts = [*map(prose, PAGES), *(textwrap.indent(block.text, "    ") for block in blocks("", "text"))]
    found = (each for text in texts for each in re.finditer(r"`([^`]+)`|^    +(?:\$ )?([^`\n]+)$", text, re.M))
    return sorted({" ".join((each[1] or each[2]).split()) for each in found})


def save_named_files(page, folder):
    for block in BLOCKS:
        if block.page == page and block.file:
            (folder / block.file).parent.mkdir(parents=True, exist_ok=True)
            (folder / block.file).write_text(block.text, encoding="utf-8")
