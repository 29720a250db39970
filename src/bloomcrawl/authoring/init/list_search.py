"""From the user's request to the first page of its list: through frames, and back from a later page."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from bloomcrawl.authoring.init.credentials import Credentials
from bloomcrawl.authoring.init.curl import CopiedRequest
from bloomcrawl.authoring.init.draft_tester import DraftTester
from bloomcrawl.authoring.init.request_keys import site_keys
from bloomcrawl.authoring.init.request_values import REQUEST_KEYS, Keys
from bloomcrawl.crawl.pages.page import Page, PageError
from bloomcrawl.errors import BloomcrawlError
from bloomcrawl.extract import Source
from bloomcrawl.extract.urls import host_of
from bloomcrawl.infer.blocking.block_page import find_block_page
from bloomcrawl.infer.dom.inner_pages import inner_pages
from bloomcrawl.infer.lists.data_lists import DataListGuess, guess_data_list
from bloomcrawl.infer.lists.reader import ListGuess, guess_list, read_rows
from bloomcrawl.infer.notice.reader import is_file
from bloomcrawl.infer.pagers.first_pages import first_pages
from bloomcrawl.notice import Row
from bloomcrawl.sites.config.spec import BODY_KEYS

MOST_INNER_PAGES = 6
MOST_FIRST_PAGES = 4

COPY_ADVICE = (
    "Open the list in a browser with its developer tools on the Network tab, turn to page 2, copy that request as cURL"
    " and give it to `bloomcrawl init --curl`"
)


class NoList(BloomcrawlError):
    """There is nothing to write a file from."""


@dataclass
class InspectedPage:
    """A fetched page, and the list that inference sees in it."""

    values: Keys  # a site file with only the request that brought this page
    page: Page
    guess: ListGuess | DataListGuess | None
    rows: list[Row]

    @property
    def source(self) -> Source:
        return self.page.source

    @property
    def is_list(self) -> bool:
        dated = sum(bool(row.published) for row in self.rows)
        return bool(self.guess and self.rows and (self.guess.is_sure or dated > len(self.rows) / 2))

    @property
    def is_plain_page(self) -> bool:
        return isinstance(self.guess, ListGuess) and not self.values["list"].keys() & {"method", *BODY_KEYS}


def inspect_page(values: Keys, page: Page, rows: str | None) -> InspectedPage:
    source = page.source
    guess = guess_data_list(source) or guess_list(source, rows) if page.ok and not is_file(source) else None
    return InspectedPage(values, page, guess, read_rows(source, guess.rows, guess.fields) if guess else [])


class ListSearch:
    def __init__(self, tester: DraftTester, credentials: Credentials, rows: str | None) -> None:
        self._tester, self._credentials, self._rows = tester, credentials, rows

    async def in_frames(self, outer: InspectedPage) -> InspectedPage:
        """The list in a frame, if the page itself has none that is as good."""
        waiting, seen = self._links(outer), {outer.source.url}
        best = outer
        while waiting and len(seen) <= MOST_INNER_PAGES and not (best.is_list and self._is_paged(best)):
            if (link := waiting.pop(0)) not in seen:
                seen.add(link)
                if inner := await self._follow(outer, link):
                    best = inner if inner.is_list and (not best.is_list or self._is_paged(inner)) else best
                    waiting += self._links(inner)
        return best

    async def first_page(self, later: InspectedPage) -> InspectedPage | None:
        """The list's first page. None if there seems to be an earlier one, and it was not found."""
        rows = later.guess.rows if later.guess and later.is_plain_page else None
        links = list(dict.fromkeys(first_pages(later.source, rows))) if rows else []
        for link in links[:MOST_FIRST_PAGES]:
            first = later if link == later.source.url else await self._follow(later, link)
            if first and self._may_begin(first, later):
                is_same = [row.title for row in first.rows] == [row.title for row in later.rows]
                return later if is_same else first
        return None if links else later

    def _may_begin(self, first: InspectedPage, later: InspectedPage) -> bool:
        """A shortened address may lead to the home page, whose lists are laid out otherwise and have no pager."""
        is_alike = first.guess and read_rows(later.source, first.guess.rows, first.guess.fields)
        return bool(is_alike) and first.is_list and self._is_paged(first) >= self._is_paged(later)

    def _is_paged(self, inspected: InspectedPage) -> bool:
        return not isinstance(inspected.guess, ListGuess) or bool(inspected.guess.paging)

    def _links(self, inspected: InspectedPage) -> list[str]:
        """A page that has a list of its own is left only for frames on the same host."""
        links = inner_pages(inspected.source) if inspected.page.ok and not inspected.source.is_json else []
        return [link for link in links if not inspected.is_list or host_of(link) == host_of(inspected.source.url)]

    async def _follow(self, origin: InspectedPage, link: str) -> InspectedPage | None:
        with suppress(PageError):
            page = await self._tester.fetch_page(origin.values, link)
            kept = {key: value for key, value in origin.values["list"].items() if key not in REQUEST_KEYS}
            request = site_keys(CopiedRequest(link), self._credentials, from_page=True)["list"]
            values = origin.values | {"list": request | kept}
            if host_of(link) not in self._tester.site.named_hosts:
                values.pop("headers", None)
            self._tester.hosts.add(host_of(link))
            return inspect_page(values, page, self._rows)
        return None


def why_no_list(inspected: InspectedPage, is_copied: bool) -> Iterator[str]:
    """What was found in place of a list, and what to try."""
    source, status = inspected.source, inspected.page.reply.status
    found = find_block_page(source) if not is_file(source) else None
    if status in (401, 403, 407, 412) or (found and found.kind != "error"):
        yield f"The site answered with {found.cause if found else f'status {status}'}, not the list."
        if is_copied:
            yield "Its cookie or token may have expired. Load the list in the browser again and copy a fresh request."
        else:
            yield f"If you can see the list in a browser, its cookies may be needed. {COPY_ADVICE}."
        yield "Captchas and browser checks are not solved."
    elif not inspected.page.ok or found:
        yield f"The site answered with {found.cause if found and inspected.page.ok else f'status {status}'}."
        yield f"Check the address. The list may also be the reply to a form. {COPY_ADVICE}."
    elif is_file(source):
        yield "This is a document, not a list. Give the address of the page that lists notices."
    elif source.json is not None:
        keys = f" Its keys are: {', '.join(map(str, list(source.json)[:10]))}." if isinstance(source.json, dict) else ""
        yield f"The reply is JSON, with no rows that have a title and a link or an id.{keys[:300]}"
        yield "Check that this is the request whose reply holds the titles, and that the list is not empty."
    elif source.text.lstrip().startswith("<?xml") and "<html" not in source.text.lower():
        yield "The reply is XML, with no two rows that have a title and a link or an id."
        yield "If it is the list, write its file by hand: `rows: {xml: //item}`, and fields such as `url: {xml: link}`."
    else:
        yield from _why_none_in_html(inspected)


def _why_none_in_html(inspected: InspectedPage) -> Iterator[str]:
    yield "No list of notices was found in the page."
    if inspected.guess and inspected.rows:
        titles = "; ".join((row.title or "")[:30] for row in inspected.rows[:3])
        advice = f"If they are right, add --rows '{inspected.guess.rows}'."
        yield f"The likeliest links look like a menu ({titles}). {advice}"
    else:
        yield "If it has rows with links, --rows needs a CSS selector that matches each of them."
    if "render" in inspected.values["list"] or "<script" in inspected.source.text.lower():
        by_browser = "" if "render" in inspected.values["list"] else ", or add --render to load the page in a browser"
        yield f"Its rows may come by script. {COPY_ADVICE}{by_browser}."
    link = inspected.source.html.select_one("link[rel~=alternate][href]:is([type*=rss], [type*=atom])")
    if link and (feed := inspected.source.resolve(link.attr("href") or "")):
        yield f"The page has a feed, which init can read: {feed}"
