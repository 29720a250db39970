"""Works out a site file from one request, and checks it against the site."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from typing import Any

from bloomcrawl.authoring.init import empty_spans, fixed_dates, preset_drafts
from bloomcrawl.authoring.init.credentials import Credentials
from bloomcrawl.authoring.init.curl import CopiedRequest
from bloomcrawl.authoring.init.draft_tester import DraftTester
from bloomcrawl.authoring.init.list_search import (
    COPY_ADVICE,
    InspectedPage,
    ListSearch,
    NoList,
    inspect_page,
    why_no_list,
)
from bloomcrawl.authoring.init.page_turn import has_new_rows
from bloomcrawl.authoring.init.paging_search import ListLength, PagingResult, find_paging, length_of
from bloomcrawl.authoring.init.request_keys import site_keys
from bloomcrawl.authoring.init.request_values import Keys
from bloomcrawl.authoring.init.row_links import linked_fields
from bloomcrawl.authoring.init.stable_ids import changing_parts, stable_pattern
from bloomcrawl.authoring.trial import Trial
from bloomcrawl.crawl.pages.page import PageError
from bloomcrawl.errors import BadInput
from bloomcrawl.extract.urls import host_of, resolve
from bloomcrawl.fetch import Fetcher
from bloomcrawl.infer.dom.data_paths import steps_of
from bloomcrawl.infer.dom.links import literal
from bloomcrawl.infer.notice.json_notices import guess_json_notice
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites.faults import BadSite, Fault

_HAN = re.compile("[\u4e00-\u9fff]")
_KANA_OR_HANGUL = re.compile("[\u3040-\u30ff\uac00-\ud7af]")


@dataclass(frozen=True, kw_only=True)
class InitOptions:
    """The options of `init`."""

    name: str
    is_copied: bool = False
    settings: Keys = field(default_factory=dict)  # site keys that the user has chosen
    render: bool = False
    rows: str | None = None  # a CSS selector
    notice: str | None = None  # the address of one of the listed notices


@dataclass
class Draft:
    values: Keys
    trial: Trial
    credentials: Credentials
    notes: list[str]
    faults: list[str]  # notices would be missed or stored without their text


async def draft_site(copied: CopiedRequest, options: InitOptions) -> Draft:
    credentials = Credentials(options.name)
    values = options.settings | site_keys(copied, credentials)
    if "proxy" in values:
        values["proxy"] = credentials.proxy(values["proxy"])
    if options.render:
        values["list"]["render"] = {}
    async with Fetcher() as fetcher:
        try:
            tester = DraftTester(fetcher, credentials, values)
        except BadSite as error:
            raise BadInput("\n".join(map(_as_option, error.faults))) from None
        try:
            return await _Drafter(tester, credentials, options).draft(values, copied.header("user-agent"))
        except NoList as error:
            raise NoList(tester.site.redact(f"{error}\nNo file was written.")) from None


class _Drafter:
    def __init__(self, tester: DraftTester, credentials: Credentials, options: InitOptions) -> None:
        self._tester, self._credentials, self._options = tester, credentials, options
        self._search = ListSearch(tester, credentials, options.rows)
        self._notes: list[str] = []
        self._faults: list[str] = []

    async def draft(self, start: Keys, user_agent: str) -> Draft:
        inspected = await self._search.in_frames(await self._open(start, user_agent))
        values = preset_drafts.from_format(inspected) or await self._from_script(inspected)
        has_no_rows = not values and not inspected.is_list
        if has_no_rows:
            inspected = await self._widen(inspected)
        values = self._credentials.hidden_in(values or await self._from_rows(inspected))
        values, trial = await self._check(values)
        if has_no_rows and "window" in values.get("list", {}):  # The wider span served only for the check.
            values["list"]["window"]["since"] = min(
                fixed_dates.fixed_days(start["list"])[0][0], date.today()
            ).isoformat()
        if not trial.rows and (trial.problems or not ("window" in values.get("list", {}) or "extends" in values)):
            found = f"The page has {len(inspected.rows)} rows, but asking for it again found none"
            raise NoList(f"{found}: {'; '.join(trial.problems)}. The request may hold a token that works only once.")
        notes, faults = ([*map(self._tester.site.redact, lines)] for lines in (self._notes, self._faults))
        return Draft(values, trial, self._credentials, notes, faults)

    async def _open(self, values: Keys, user_agent: str) -> InspectedPage:
        try:
            inspected = inspect_page(values, await self._tester.fetch_page(values), self._options.rows)
            if user_agent and not inspected.is_list:
                values = values | {"headers": values.get("headers", {}) | {"User-Agent": literal(user_agent)}}
                as_copied = inspect_page(values, await self._tester.fetch_page(values), self._options.rows)
                inspected = as_copied if as_copied.is_list else inspected
        except PageError as error:
            raise NoList(f"The page could not be fetched: {_with_advice(error.cause)}") from None
        if self._credentials.values and host_of(inspected.source.url) not in self._tester.site.named_hosts:
            elsewhere = host_of(inspected.source.url)
            raise NoList(f"The site sent the request on to {elsewhere}. Copy a fresh one, from the list's own host.")
        return inspected

    async def _widen(self, empty: InspectedPage) -> InspectedPage:
        if not (wider := await empty_spans.with_wider_span(self._tester, empty, self._options.rows)):
            raise NoList("\n".join(why_no_list(empty, self._options.is_copied)))
        self._notes.append("The request's span of days has no rows, so the file was checked with a wider one.")
        return wider

    async def _from_script(self, inspected: InspectedPage) -> Keys | None:
        """The preset of a platform that the page's script asks for its rows, or whose token has expired."""
        is_embedded = inspected.guess and inspected.guess.preset == "hanweb" and inspected.is_plain_page
        if inspected.is_list and not is_embedded:
            return None
        for values in preset_drafts.from_endpoint(inspected):
            if (await self._tester.try_draft(values)).rows:
                self._notes.append("These rows come from the platform's API. Check that they are the page's.")
                return values
        return None

    async def _from_rows(self, given: InspectedPage) -> Keys:
        first = await self._search.first_page(given)
        inspected = first or given
        assert inspected.guess
        self._notes += inspected.guess.notes
        if inspected is not given:
            self._notes.append("The address was that of a later page. The file starts at the list's first.")
        if "render" in inspected.values["list"] and isinstance(inspected.guess.rows, str):
            inspected.values["list"]["render"] = {"wait": inspected.guess.rows}
        titles = "".join(row.title or "" for row in inspected.rows)
        if _HAN.search(titles) and not _KANA_OR_HANGUL.search(titles):
            inspected.values = {"timezone": "Asia/Shanghai"} | inspected.values
        reading = {"rows": inspected.guess.rows, "fields": self._fields(inspected.guess.fields)}
        length = length_of(inspected)
        paging = await find_paging(self._tester, inspected, reading, length)
        listing = paging.values["list"]
        if first is None and "{{ page" not in str(listing) and "{{ (page" not in str(listing):
            self._faults.append("This may not be the list's first page, and no earlier one was found. Check `url`.")
        changing = await self._changing_parts(inspected, paging)
        short = None if changing else await self._on_preset(inspected, paging)
        if not (short and has_new_rows(short[1])):
            self._report_paging(paging, length)
        if short:
            return short[0]
        if changing:
            listing["fields"] |= self._stable_id(listing["fields"]["url"], paging.trial.rows, changing)
        elif "url" not in listing["fields"] and self._options.notice:
            listing["fields"] = await linked_fields(self._tester, paging.values, given, self._options.notice)
        listing |= length.sure_totals if paging.is_proved else length.totals
        values = paging.values | {"list": self._with_window(listing, length)}
        if "url" not in listing["fields"]:
            values = self._without_links(values, inspected.rows[0])
        return values | await self._empty_condition(values, inspected) if "window" in values["list"] else values

    async def _empty_condition(self, values: Keys, inspected: InspectedPage) -> Keys:
        keys = await empty_spans.empty_condition(self._tester, values, inspected.source)
        if keys is None:
            self._notes.append(
                "It is not clear how the site shows a span with no results, so a crawl would report one as a failure."
                " If that happens, add `empty` with the site's words for it."
            )
        return keys or {}

    def _fields(self, guessed: Keys) -> Keys:
        *steps, last = guessed["url"] if isinstance(guessed.get("url"), list) else [{}]
        built = resolve("", last.get("template", "")) if isinstance(last, dict) else None
        if built and host_of(built) not in self._tester.hosts:
            return {"id": steps} | {name: spec for name, spec in guessed.items() if name != "url"}
        return dict(guessed)

    async def _changing_parts(self, inspected: InspectedPage, paging: PagingResult) -> list[str]:
        earlier = inspected.rows
        if "?" in (earlier[0].url or "") and earlier[0].title not in [row.title for row in paging.trial.rows]:
            earlier = (await self._tester.try_draft(paging.values)).rows
        return changing_parts(earlier, [page.rows for page in paging.trial.pages[: 1 + paging.is_proved]])

    def _stable_id(self, url: Any, rows: list[Row], changing: list[str]) -> Keys:
        found = f"A notice's link does not stay the same ({', '.join(changing)})"
        if pattern := stable_pattern(rows, changing):
            self._notes.append(f"{found}, so `id` is its steady part.")
            return {"id": [*steps_of(url), {"re": pattern}]}
        self._faults.append(f"{found}, so it would be stored again and again. Give the rows an `id` that is steady.")
        return {}

    def _without_links(self, values: Keys, row: Row) -> Keys:
        advice = (
            "Open one of these notices in a browser and run init again with --notice ITS_ADDRESS, or add the field"
            ' `url: {template: "/notice?id={{ row.id }}"}` with the real address and remove `detail: false`.'
        )
        if "body" in values["list"]["fields"]:
            self._notes.append(f"Rows hold their text but no link. For links: {advice}")
        else:
            example = f" ({row.id[:60]})" if row.id else ""
            self._faults.append(f"Rows have an id{example} but no link, so notices would have no text. {advice}")
        return values | {"detail": False}

    def _report_paging(self, paging: PagingResult, length: ListLength) -> None:
        if paging.is_proved:
            return
        if length.has_more:
            cause = "; ".join(paging.trial.problems) or "no request that was tried brought other rows"
            advice = "Find the parameter that changes between two pages' requests, and put {{ page }} in its place"
            self._faults.append(
                f"ONLY ONE PAGE WOULD BE READ. The list has further pages, and init could not reach them ({cause})."
                f" {advice if self._options.is_copied else COPY_ADVICE}."
            )
        else:
            self._notes.append(f"Only one page was found. If the list has more: {COPY_ADVICE}.")

    def _with_window(self, listing: Keys, length: ListLength) -> Keys:
        if windowed := fixed_dates.windowed(listing, length.rows):
            self._notes.append("The request's two dates became a `window`. Change `since` to read further back.")
            return windowed
        if limit := fixed_dates.upper_limit(listing):
            self._faults.append(
                f"`{limit}` holds a fixed date, which may hide later notices. Remove it, or add a `window` and use"
                " {{ start }} and {{ end }}."
            )
        return listing

    async def _on_preset(self, inspected: InspectedPage, paging: PagingResult) -> tuple[Keys, Trial] | None:
        """The same file in a few lines, if a preset reads the same rows. It may know a page 2 that was not found."""
        is_request = not inspected.is_plain_page
        for values in [
            *preset_drafts.from_paging(paging.values),
            *preset_drafts.from_search_page(inspected, paging.values),
            *(preset_drafts.from_endpoint(inspected, self._options.notice) if is_request else ()),
        ]:
            trial = await self._tester.try_draft(values)
            rows = trial.pages[0].rows if has_new_rows(trial) and not paging.is_proved else trial.rows
            if trial.works and has_new_rows(trial) >= paging.is_proved and _agree(paging.trial.rows, rows):
                return values, trial
        return None

    async def _check(self, values: Keys) -> tuple[Keys, Trial]:
        trial = await self._tester.try_draft(values, with_detail=True)
        if trial.rows and not trial.notice and (detail := await self._other_detail(values, trial.rows[0])):
            other = values | {"detail": detail}
            if (second := await self._tester.try_draft(other, with_detail=True)).notice:
                values, trial = other, second
        if trial.rows and not trial.notice:
            self._faults.append(
                "No notice could be read. If its text comes by script, give `detail` the request that fetches it, or"
                " add `detail: {render: true}`. `detail: false` stores the rows alone."
            )
        if "Cookie" in map(str.title, values.get("headers", {})) and trial.works:
            headers = {name: value for name, value in values["headers"].items() if name.lower() != "cookie"}
            plain = await self._tester.try_draft(values | {"headers": headers}, with_detail=True)
            if plain.works and (plain.rows, plain.notice) == (trial.rows, trial.notice):
                self._notes.append("The site showed the same without the cookie, so you may delete that line.")
        return values, trial

    async def _other_detail(self, values: Keys, row: Row) -> Keys | None:
        """What to try for a notice that was not found in its page."""
        if self._options.render:
            return {"render": True}
        if row.url and "extends" not in values:
            with suppress(PageError):
                fields = guess_json_notice((await self._tester.fetch_page(values, row.url)).source)
                return fields and {"fields": fields}
        return None


def _as_option(fault: Fault) -> str:
    """The file does not exist yet, so a fault names the option that caused it, and no line."""
    return "--" * (fault.path in (("rate",), ("proxy",))) + fault.describe(("", 0))


def _with_advice(cause: Reason) -> str:
    """Fetching names keys of the site file, which does not exist yet."""
    sentence = f"{str(cause).rstrip('.')}."
    if cause.involves(Code.ROBOTS_DISALLOW):
        return f"{sentence} If the site's owner lets you crawl it, add --no-robots."
    return f"{sentence} With init, that is --insecure." if cause.involves(Code.UNTRUSTED_CERTIFICATE) else sentence


def _agree(guessed: list[Row], preset: list[Row]) -> bool:
    return len(guessed) == len(preset) > 0 and all(
        one.title == other.title
        and one.url in (None, other.url)
        and (one.published or "")[:10] in (other.published or "")
        for one, other in zip(guessed, preset, strict=True)
    )
