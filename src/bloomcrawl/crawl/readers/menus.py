"""A reader learns each site's menus, and reads its pages without them.

A menu is left out only if a page gave the same notice with it and without it. A page that is then anything but a plain
notice is read again, whole.
"""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from itertools import islice

from bloomcrawl.crawl.readers.messages import FinishedNotice
from bloomcrawl.extract import Source
from bloomcrawl.extract.menus import MARK, Menu, shared_menus, without_menus
from bloomcrawl.infer.blocking.login_wall import may_ask_for_login
from bloomcrawl.sites import Site
from bloomcrawl.sites.compiled.scope import ROW_KEYS

LONGEST_PAUSE = 512  # pages between two looks for menus
LARGEST_PAGE = 500_000  # bytes, to look in
MOST_MENUS = 8

Read = Callable[[bytes], Awaitable[FinishedNotice]]

_MARK = MARK.encode()[0]  # one byte is found fastest, and no letter begins with this one


class SiteMenus:
    def __init__(self, site: Site) -> None:
        # One page cannot show that a field with several choices will never take its value from a menu.
        fields = site.spec.details[0].fields
        self._is_safe = all(
            isinstance(spec, str) or (name in ROW_KEYS and not _has_choices(spec)) for name, spec in fields.items()
        )
        self._menus: list[Menu] = []
        self._earlier = b""  # the page that the next is compared with
        self._pause = 1
        self._pages_left = 0  # of the pause

    async def read(self, markup: bytes, read: Read) -> FinishedNotice:
        self._pages_left -= 1
        if self._pages_left < 0 and self._is_safe and len(markup) <= LARGEST_PAGE:
            return await self._look(markup, read)
        trimmed = without_menus(markup, self._menus)
        return (trimmed is not markup and await _if_plain(trimmed, read)) or await read(markup)

    async def _look(self, markup: bytes, read: Read) -> FinishedNotice:
        if not (earlier := self._earlier):
            self._earlier = markup
            return await read(markup)
        self._earlier, self._pause = b"", min(2 * self._pause, LONGEST_PAUSE)
        self._pages_left = self._pause
        notice = await read(markup)
        self._menus = [
            menu
            for menu in islice(shared_menus(markup, earlier), MOST_MENUS)
            if not _may_ask_for_login(menu) and await _if_plain(without_menus(markup, [menu]), read) == notice
        ]
        if self._menus:
            self._pages_left = LONGEST_PAUSE
        return notice


def _has_choices(extractor: object) -> bool:
    if isinstance(extractor, dict):
        return "any" in extractor or _has_choices(list(extractor.values()))
    return isinstance(extractor, list) and any(map(_has_choices, extractor))


def _may_ask_for_login(menu: Menu) -> bool:
    """That would count only against a short notice, so the page at hand cannot show it."""
    return any(may_ask_for_login(Source(menu.markup, "", encoding=each).html.text) for each in ("utf-8", "gbk"))


async def _if_plain(trimmed: bytes, read: Read) -> FinishedNotice | None:
    with suppress(Exception):
        notice = await read(trimmed)
        title, content = notice.prepared.head.title, notice.prepared.content
        if not (MARK in (title or "") or _MARK in (content.body or b"") or _MARK in content.fields):
            return notice
    return None
