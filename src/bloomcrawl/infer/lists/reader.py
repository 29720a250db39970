"""A list page's rows, fields and paging, guessed as a site file would give them."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from turbohtml import Element

from bloomcrawl.extract import RowReader, Source, Step, compile_extractor, find_rows
from bloomcrawl.extract.formats import parse_fragment
from bloomcrawl.infer.dom.selectors import rows_selector
from bloomcrawl.infer.lists.list_fields import guess_fields
from bloomcrawl.infer.lists.pinned import pinned_rows
from bloomcrawl.infer.lists.row_groups import RowGroup, find_groups, named_group
from bloomcrawl.infer.lists.script_rows import ScriptRows, rows_in_scripts
from bloomcrawl.infer.pagers.guess import guess_paging
from bloomcrawl.infer.pagers.next_links import NextControl, find_next, is_last_page
from bloomcrawl.infer.pagers.paging import Paging
from bloomcrawl.notice import Row

# Hanweb sends rows as XML, and puts the first of them into a script of the page.
HANWEB_RECORD = r"(?s)<record>\s*<!\[CDATA\[(.*?)\]\]>"
_FEED = re.compile(r"\s*(?:<[?!][^>]*>\s*)*<(rss|rdf:RDF|feed)[\s>]")
_SURE_SCORE = 4
_COMPARED_ROWS = 100
_PRESET_SIGNATURES = {
    "hanweb": "jpage/dataproxy.jsp",
    "epoint-search": "inteligentSearch",
    "epoint-webbuilder": "getPageInfoListNew",
    "zcy": "/portal/category",
}


class ListGuess(Struct, frozen=True):
    """Extractors are plain site-file values."""

    rows: Any
    fields: dict[str, Any]
    paging: Paging | None = None
    preset: str | None = None
    notes: list[str] = []  # sentences for the user, on what could not be told
    is_sure: bool = True  # False if the rows may be a menu


class ListReading(Struct, frozen=True):
    rows: list[Row]
    next: str | None


def read_list(html: str | bytes, url: str) -> ListReading:
    """The rows of the page's main list and the URL of its next page, with no selectors given."""
    source = Source(html, url)
    control, pager = find_next(source)
    guess = _guess(source, None, control, pager)
    rows = read_rows(source, guess.rows, guess.fields) if guess else []
    # A link that no selector would find again still leads on from this page.
    following = guess.paging.next_url if guess and guess.paging else control.url if control else None
    return ListReading(rows, None if control and is_last_page(control) else following)


def read_rows(source: Source, rows: Any, fields: Mapping[str, Any]) -> list[Row]:
    """The notices that guessed extractors find."""
    reader = RowReader({name: compile_extractor(spec, template=_fill) for name, spec in fields.items()}, None)
    now = datetime.now(UTC)
    read = (reader.read(value, source, {}, now).row for value in find_rows(compile_extractor(rows), source, {}))
    return [row for row in read if row.url or row.id]


def _fill(template: str) -> Step:
    return lambda value, _: template.replace("{{ value }}", value)


def guess_list(source: Source, rows: str | None = None) -> ListGuess | None:
    """None if the page shows no list; `recognise_preset` may still know where its script gets one.

    `rows` is the CSS selector of the rows, where the user knows it.
    """
    return _guess(source, rows, *find_next(source))


def _guess(source: Source, rows: str | None, control: NextControl | None, pager: Element | None) -> ListGuess | None:
    if source.is_json:
        return None
    if feed := _FEED.match(source.text):
        return _feed(is_atom=feed[1] == "feed")
    if in_records := _guess_from_hanweb_records(source):
        return in_records
    named = compile_extractor(rows).all(source, {}) if rows else ()
    groups = named_group(named, source) if rows else find_groups(source.html, source, pager)
    guess = _guess_from_markup(source, groups, rows) if groups else None
    scripted = [] if rows or (guess and guess.is_sure and "published" in guess.fields) else rows_in_scripts(source)
    if scripted and not (guess and _prefers_markup(source, guess, scripted[0], bool(control))):
        best, others = scripted[0], ", ".join(f"`{other.name}`" for other in scripted[1:6])
        note = f"The rows are those of `{best.name}` in the page's scripts. The dated rows of {others} are not read."
        guess = ListGuess(best.rows, best.array.fields, notes=[note] if others else [])
    if not guess:
        return None
    paging = guess_paging(source, control)
    return replace(guess, paging=paging, preset=recognise_preset(source, paging))


def _guess_from_markup(source: Source, groups: list[RowGroup], rows: str | None) -> ListGuess:
    best = groups[0]
    fields = guess_fields(best, source)
    notes = _notes_on_fields(fields)
    if len(groups) > 1 and groups[1].score > 0.7 * best.score:
        notes.append(f"Another list is about as likely: to take it, add --rows '{_selector(source, groups[1])}'.")
    selector = rows or _selector(source, best)
    if not rows and (pinned := pinned_rows(best, source)):
        selector, fields = _with_pinned(source, selector, fields, pinned)
    return ListGuess(selector, fields, notes=notes, is_sure=best.score >= _SURE_SCORE)


def _prefers_markup(source: Source, shown: ListGuess, scripted: ScriptRows, has_pager: bool) -> bool:
    """Whether the script's rows are a sidebar's, or the server has drawn them, with links that the data may lack."""
    drawn = read_rows(source, shown.rows, shown.fields)
    if shown.is_sure and has_pager and len(drawn) > scripted.array.size:
        return True
    starts = tuple(row.title.rstrip(".…") for row in drawn[:_COMPARED_ROWS] if row.title)
    rows = read_rows(source, scripted.rows, scripted.array.fields)[:_COMPARED_ROWS]
    matches = sum((row.title or "").startswith(starts) for row in rows)
    # A sidebar of the latest notices repeats a few of them.
    return matches > (len(rows) / 2 if "url" in scripted.array.fields else 0)


def _with_pinned(source: Source, rows: str, fields: dict[str, Any], pinned: RowGroup) -> tuple[str, dict[str, Any]]:
    """The selector and fields widened to the pinned rows, if both kinds of row then read as they do on their own."""
    own_rows, own_fields = _selector(source, pinned), guess_fields(pinned, source)
    wanted = [*read_rows(source, own_rows, own_fields)[: len(pinned.rows)], *read_rows(source, rows, fields)]
    both = f"{own_rows}, {rows}"
    for first, second in ((fields, {}), (fields, own_fields), (own_fields, fields)):
        either = {name: {"any": [spec, second[name]]} for name, spec in first.items() if second.get(name, spec) != spec}
        if read_rows(source, both, tried := first | second | either) == wanted:
            return both, tried
    return rows, fields


def _selector(source: Source, group: RowGroup) -> str:
    return rows_selector(source.html, group.rows, [link.element for link in group.links])


def _notes_on_fields(fields: Mapping[str, Any]) -> list[str]:
    return [] if "published" in fields else ["The rows show no date."]


def recognise_preset(source: Source, paging: Paging | None = None) -> str | None:
    """The platform that shows in the page, even if its rows do not."""
    if paging and paging.kind == "postback":
        return "aspnet"
    if paging and paging.kind == "script" and re.search(r"_\{\{ page - 1 \}\}\.\w+$", paging.keys["url"]):
        return "trs"
    if paging and re.search(r"/index_\d+\.jhtml$", paging.next_url or ""):
        return "jeecms"
    return next((name for name, mark in _PRESET_SIGNATURES.items() if mark in source.text), None)


def hanweb_records(source: Source) -> list[str]:
    # Past the last end mark, each <record> would be searched to the end of the page.
    end = source.text.rfind("]]>")
    return re.findall(HANWEB_RECORD, source.text[: end + 3]) if end >= 0 else []


def _guess_from_hanweb_records(source: Source) -> ListGuess | None:
    records = hanweb_records(source)
    holder = parse_fragment("".join(records))
    groups = find_groups(holder, source, None) if records else []
    if not groups:
        return None
    fields = guess_fields(groups[0], source)
    notes = _notes_on_fields(fields)
    return ListGuess([{"re": HANWEB_RECORD}, f"> {groups[0].rows[0].tag}"], fields, None, "hanweb", notes)


def _feed(is_atom: bool) -> ListGuess:
    link = "link[not(@rel) or @rel='alternate']/@href" if is_atom else "link"
    dates = ["published", "updated"] if is_atom else ["pubDate", "dc:date"]
    fields = {"url": {"xml": link}, "title": {"xml": "title"}, "published": {"any": [{"xml": name} for name in dates]}}
    return ListGuess({"xml": "//entry" if is_atom else "//item"}, fields, preset="atom" if is_atom else "rss")
