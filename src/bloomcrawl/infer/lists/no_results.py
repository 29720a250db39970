"""A condition for `empty`, from what a site's replies with no results share and its reply with rows lacks."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from turbohtml import Element

from bloomcrawl.extract import Source, compile_extractor, is_true
from bloomcrawl.infer.dom.data_paths import IN_STRING, extractor_of, leaves_of
from bloomcrawl.infer.dom.selectors import own_selector, path_to_root
from bloomcrawl.infer.pagers.next_selectors import normalized_text

_TEXT_BLOCKS = "body, body :is(p, div, span, td, li, h1, h2, h3, h4, center)"
_LONGEST_MESSAGE = 80
_MOST_MESSAGES = 50


def guess_empty(full: Source, rows: Any, empties: Sequence[Source]) -> Any:
    """None if nothing tells them apart. `rows` is the extractor of the rows in `full`."""
    candidates = _same_values(empties) if full.is_json else [*_messages(empties[0], full), *_bare_holder(full, rows)]
    return next(
        (spec for spec in candidates if all(_holds(spec, empty) for empty in empties) and not _holds(spec, full)), None
    )


def _holds(spec: Any, source: Source) -> bool:
    return any(map(is_true, compile_extractor(spec).all(source, {})))


def _same_values(empties: Sequence[Source]) -> list[Any]:
    """All of them, since a refusal has no rows either and may differ only in its code."""
    first, *others = (dict(leaves_of(empty.json, ())) for empty in empties)
    tests = [
        f"{extractor_of(path)['json']} == `{written}`"
        for path, value in first.items()
        if path and IN_STRING not in path and all(other.get(path, ...) == value for other in others)
        if "`" not in (written := json.dumps(value, ensure_ascii=False)) and not _is_long_number(value)
    ]
    return [{"json": " && ".join(tests)}] if tests else []


def _is_long_number(value: Any) -> bool:
    """It may be the time, which two quick replies share."""
    return sum(map(str.isdigit, str(value))) > 7


def _messages(empty: Source, full: Source) -> Iterator[Any]:
    """Short texts such as 暂无数据 or 共 0 条. The longest is the least likely to appear on another page."""
    shown = set(map(normalized_text, full.html.select(_TEXT_BLOCKS)))
    blocks = ((block.tag, normalized_text(block)) for block in empty.html.select(_TEXT_BLOCKS))
    own = dict.fromkeys(block for block in blocks if block[1] not in shown)
    for tag, text in sorted(own, key=lambda block: -len(block[1]))[:_MOST_MESSAGES]:
        if text and len(text) <= _LONGEST_MESSAGE and '"' not in text:
            yield {"xpath": f'//{tag}[normalize-space()="{text}"]'}


def _bare_holder(full: Source, rows: Any) -> Iterator[str]:
    """The list's own element with no link in it."""
    row = compile_extractor(rows).first(full, {})
    for holder in path_to_root(row)[1:3] if isinstance(row, Element) else ():
        if selector := own_selector(full.html, holder):
            yield f"{selector}:not(:has(a))"
