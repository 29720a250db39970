"""Which parts of a list's rows are the link, the whole title and the date."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from turbohtml import Element, Text

from bloomcrawl.extract import Source, as_text
from bloomcrawl.extract.dates import read_date
from bloomcrawl.infer.dom.links import url_template
from bloomcrawl.infer.dom.selectors import classes, field_selector, path_to_root
from bloomcrawl.infer.lists.row_groups import RowGroup
from bloomcrawl.infer.lists.row_scores import continuation, width

_SAMPLED_ROWS = 30
_TITLE_CLASS = re.compile(r"tit|name|head|subject|^bt$|^t$", re.I)
_LONGEST_DATE = 80

Pairs = list[tuple[Element, Element]]  # rows, each with an element of its own


def guess_fields(group: RowGroup, source: Source) -> dict[str, Any]:
    rows, links = group.rows[:_SAMPLED_ROWS], group.links[:_SAMPLED_ROWS]
    usual = max(links, key=lambda link: sum(link[1:3] == other[1:3] for other in links))
    linked = [(row, link.element) for row, link in zip(rows, links, strict=True)]
    link_selector = field_selector(linked, same=usual.attribute)
    fields: dict[str, Any] = {}
    if usual.is_url:
        fields["url"] = usual.extractor(link_selector)
    elif template := url_template([link for link in links if not link.is_url], source):
        fields["url"] = [*usual.extractor(link_selector), {"template": template}]
    else:
        fields["id"] = usual.extractor(link_selector)

    if len({link.text.strip() for _, link in linked}) <= len(linked) / 2:
        linked = [(row, row) for row in rows]  # the link is a picture, or says "Details"
    titled = [(row, _headline(holder)) for row, holder in linked]
    date, dated = _date(titled)
    fields["title"] = _title(titled, linked, dated)
    return fields | ({"published": date} if date else {})


def _own_text(element: Element) -> str:
    return "".join(child.data for child in element if isinstance(child, Text)).strip()


def _headline(holder: Element) -> Element:
    """The title's element in a link that may also wrap a date and a summary."""
    parts = [part for part in holder.select(":not(script, style, em, font, b, i)") if width(part.text) >= 8]
    parts = [part for part in parts if width(part.text) > 24 or not date_in(part.text)]
    if not parts or width(_own_text(holder)) >= 8:
        return holder
    named = [part for part in parts if re.fullmatch(r"h\d", part.tag) or any(map(_TITLE_CLASS.search, classes(part)))]
    worded = [part for part in named if width(_own_text(part)) >= 8] or named or list(filter(_own_text, parts))
    if holder.tag == "tr":
        return max(worded or parts, key=lambda part: width(part.text))
    return next((part for part in worded if width(part.text) >= 16), (worded or parts)[0])


def _title(titled: Pairs, linked: Pairs, dated: Pairs) -> Any:
    selector = field_selector(titled)
    shown: Any = selector
    titles = dict(titled)
    inside = [(titles[row], date) for row, date in dated if titles[row] in path_to_root(date)[1:]]
    if len(inside) > len(titled) / 2:
        shown = [selector, {"remove": field_selector(inside)}]
    # Lists cut titles short, and keep the whole in an attribute. Others keep "Read more" or "Permalink to ..." there.
    for holders in (titled, linked, [(row, row) for row, _ in titled]):
        whole = [(row, holder) for row, holder in holders if _is_whole(holder.attr("title"), titles[row])]
        if len(whole) > len(titled) / 2:
            return {"any": [f"{field_selector(whole)}::attr(title)", shown]}
    return shown


def _is_whole(attribute: str | None, title: Element) -> bool:
    whole, shown = "".join((attribute or "").split()), "".join(title.text.split())
    return len(whole) > 3 and whole[:6] in shown and not re.search("[\r\n]", (attribute or "").strip())


def date_in(text: str | None) -> str | None:
    return read_date(text, now=datetime.now(UTC), timezone=None) if text and re.search(r"\d|天|day", text) else None


def _date(titled: Pairs) -> tuple[Any, Pairs]:
    """The extractor of the position that holds a date in most rows, and those elements."""
    positions: dict[tuple[str, str, int, int], list[tuple[Element, Element, str]]] = defaultdict(list)
    for row, title in titled:
        seen: Counter[tuple[str, str, int]] = Counter()
        for element, ending, text in _dates_in(row, title):
            kind = (ending, element.tag, len(path_to_root(element)))
            seen[kind] += 1
            positions[*kind, seen[kind]].append((row, element, text))
    today = datetime.now(UTC).isoformat()

    def rank(position: tuple[str, str, int, int]) -> tuple[float, ...]:
        texts, (ending, _, depth, _) = [text for _, _, text in positions[position]], position
        with_year = sum(bool(re.search(r"(?:19|20)\d\d", text)) for text in texts)
        past = sum((date_in(text) or "")[:10] <= today for text in texts)  # and so no deadline
        return round((len(texts) + with_year / 2 + past / 2) / len(titled), 1), ending.startswith("::attr"), depth

    best = max(positions, key=rank, default=None)
    if best is None or len(positions[best]) < len(titled) / 2:
        return None, []
    dated = [(row, element) for row, element, _ in positions[best]]
    selector = field_selector(dated)
    if best[0] == "::text":
        return [f"{selector}::text", {"re": r".*\d.*"}], []
    return selector + best[0], dated


def _dates_in(row: Element, title: Element) -> Iterator[tuple[Element, str, str]]:
    """Elements that hold a date, with the selector's ending that gives it and its text."""
    around_title = path_to_root(title)
    for element in [row, *row.select(":not(script, style)")[:100], *continuation(row)]:
        if date_in(stamp := element.attr("datetime")):
            yield element, "::attr(datetime)", stamp or ""
        elif element in around_title:
            if element != title and date_in(text := _own_text(element)):
                yield element, "::text", text
        elif width(element.text) <= _LONGEST_DATE and date_in(text := as_text(element) or ""):
            yield element, "", text
