"""The manual's links work, its tables of contents are complete, and its pages open with an example."""

import re

import pytest

from bloomcrawl.cli import COMMANDS
from tests.manual.pages import BLOCKS, CHINESE_BLOCKS, CHINESE_PAGE, PAGES, ROOT, has_example, opening, prose

NO_EXAMPLE_NEEDED = {"glossary.md"}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@pytest.mark.parametrize("block", CHINESE_BLOCKS, ids=str)
def test_a_chinese_example_is_a_tested_one_with_other_comments(block):
    def code(block):
        return re.sub(r" +# .*", "", block.text)

    assert code(block) in map(code, BLOCKS)


def test_the_chinese_reference_has_every_key_and_query_parameter():
    named = set(re.findall(r"`([\w-]+)", prose(CHINESE_PAGE)))
    for page in ("site-files.md", "queries.md"):
        tables = re.findall(r"^\| (?:Key|`export`) \|.*\n((?:\|.*\n)+)", prose(ROOT / "docs" / page), re.M)
        cells = [row.split("|")[1] for table in tables for row in table.splitlines()]
        keys = {key for cell in cells for key in re.findall(r"`([a-z_-]+)", cell)}
        assert keys and keys - named == set()


def test_every_page_opens_with_an_example():
    assert {page.name for page in PAGES if not has_example(opening(page))} <= NO_EXAMPLE_NEEDED


def test_the_readme_lists_every_page_and_the_reference_every_command():
    readme, reference = (ROOT / "README.md").read_text("utf-8"), (ROOT / "docs/commands.md").read_text("utf-8")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
    assert [command for command in COMMANDS if f"`{command}" not in reference] == []
