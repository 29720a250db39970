"""A guess at how a list is paged, as keys of a site file."""

from typing import Any, Literal

from msgspec import Struct

from bloomcrawl.infer.dom.links import literal


class Paging(Struct, frozen=True):
    """`keys` go under `list` in the site file, in place of its plain `url` where they have one."""

    kind: Literal["next", "url", "script", "postback", "form"]
    keys: dict[str, Any]  # next; or url and perhaps first; or url, form, first and carry
    next_url: str | None = None  # of the page after this one, if a GET fetches it
    pages: int | None = None  # as the pager counts them today


def numbered_keys(before: str, after: str, first: str | None, offset: int, step: int = 1) -> dict[str, Any]:
    """The address of page n is `before`, n * `step` + `offset` and `after`. That of page 1 may be `first` instead."""
    number = "page" + f" * {step}" * (step != 1) + f" - {-offset}" * (offset != 0)
    keys = {"url": f"{literal(before)}{{{{ {number} }}}}{literal(after)}"}
    return keys | ({"first": {"url": literal(first)}} if first else {})
