"""What two addresses say of each other: whether they are pages of one list, and which comes later."""

import re
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import unquote

# A page's number under a name that means nothing else, rows to skip, and a number that may as well be an id.
_PAGE_IN_QUERY = r"[?&][\w\[\].]*pag(?:e[dn]?|ina)_?(?:no|num|number|index|\d)?\]?="
_PAGE_NUMBER = rf"(?:{_PAGE_IN_QUERY}|/(?:page|seite|pagina)[/_-]?)(?P<page>\d{{1,5}})"
_SKIPPED_ROWS = r"[?&](?:limit)?(?:start|offset|skip|from)=(?P<skip>\d{1,7})"
_BARE_NUMBER = r"(?:[?&](?:p|pg|pn)=|/p?|[_-]p?|(?<=index)|(?<=list))(?P<bare>\d{1,4})(?=(?:\.\w+|/)?(?:$|[?&]))"
_NUMBER_FORMS = [re.compile(rf"{form}(?![\w-])", re.I) for form in (_PAGE_NUMBER, _SKIPPED_ROWS, _BARE_NUMBER)]
_FILE_ENDING = re.compile(r"(?:/(?:index|default))?(?:\.\w{2,5})?/?$")


class PageAddress(NamedTuple):
    """An address taken apart."""

    path: str  # without the page's number, "index" and the ending
    query: frozenset[str]  # likewise
    kind: str | None  # "page", "skip" or "bare"; None if there is no number
    number: int

    def is_in(self, listed: "PageAddress") -> bool:
        """Whether this is some page of that list, or lies under it."""
        return self.path.startswith(listed.path) and listed.query <= self.query

    def steps_from(self, other: "PageAddress") -> int | None:
        """How many pages on from the other this is, if only their numbers differ. Any skip counts as one."""
        if self[:2] != other[:2] or len({self.kind, other.kind} - {None}) > 1:
            return None
        if "skip" in (self.kind, other.kind):
            return (self.number > other.number) - (self.number < other.number)
        return max(self.number, 1) - max(other.number, 1)


@lru_cache(maxsize=4096)  # Every page of a site repeats its menus.
def page_address(url: str) -> PageAddress:
    url = unquote(url.partition("#")[0].partition("://")[2])
    kind, number = None, 0
    for pattern in _NUMBER_FORMS:
        if found := pattern.search(url):
            kind, number = found.lastgroup, int(found[found.lastgroup or 0])
            url = url[: found.start()] + "?" * found[0].startswith("?") + url[found.end() :]
            break
    path, _, query = url.partition("?")
    host, slash, path = path.partition("/")
    filled = frozenset(pair for pair in query.split("&") if pair.partition("=")[2])
    return PageAddress(host + _FILE_ENDING.sub("", slash + path), filled, kind, number)
