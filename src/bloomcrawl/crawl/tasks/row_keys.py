"""Gives each row of a page the key of the notice that it is. The rules are in `identity`; this asks the store."""

from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial

from msgspec.structs import replace

from bloomcrawl.crawl.identity.addresses import ID, differences, parts_of
from bloomcrawl.crawl.identity.aliases import AliasFinder
from bloomcrawl.crawl.identity.collisions import own_key
from bloomcrawl.crawl.identity.recent import day_of, heading_of, recent_row, remember, remembered
from bloomcrawl.crawl.identity.stored import StoredRow, read_stored, search_stored
from bloomcrawl.crawl.pages.hook_thread import run_site_code
from bloomcrawl.crawl.pages.page import Page, PageError
from bloomcrawl.crawl.passes.job import ListJob
from bloomcrawl.crawl.pipeline.steps import finish_notice
from bloomcrawl.crawl.state import former_keys
from bloomcrawl.crawl.state.list_profile import RecentRow
from bloomcrawl.crawl.tasks.context import TaskContext
from bloomcrawl.extract import UnreadablePage
from bloomcrawl.extract.urls import notice_key
from bloomcrawl.notice import Row
from bloomcrawl.sites import SiteFault
from bloomcrawl.store.contract import Key


class RowKeys:
    """`keys` begins as the rows' usual keys. Rows are named by their places on the page."""

    def __init__(self, context: TaskContext, job: ListJob, rows: list[Row], keys: list[Key]) -> None:
        self._context, self._job, self._rows = context, job, rows
        self._recent = list(map(recent_row, rows, keys))
        self.keys = list(keys)
        self.unchanged: set[int] = set()  # the list has shown these before, exactly so
        self._settled: set[int] = set()
        self._revisited: list[Row] | None = None

    async def find_stored(self, page: Page) -> None:
        """Before the rows are stored: those that the store has under another key take that key."""
        context, job, rows, keys = self._context, self._job, self._rows, self.keys
        if job.has_former_keys:
            firsts = dict(zip(reversed(keys), reversed(rows), strict=True))
            former = await context.backend.call_store(
                former_keys.find, context.backend.store, context.site.name, firsts
            )
            keys[:] = [former.get(key, key) for key in keys]
        if page.tokens:  # Version 0.1 made keys from links with the token in them.
            plain = {
                i: notice_key("", None, page.tokens.restore_url(row.url))
                for i, row in enumerate(rows)
                if row.url and not row.id
            }
            if plain := {place: key for place, key in plain.items() if key != keys[place]}:
                stored = await context.writer.lookup(plain.values())
                keys[:] = [plain[place] if plain.get(place) in stored else key for place, key in enumerate(keys)]
        headings = {each.heading for each in self._recent}
        known = [each for each in remembered(job) if each.heading in headings]
        if not (known or job.profile.changing_parts):
            return
        exact = {(each.heading, each.address): each.key for each in known}
        for place, each in enumerate(self._recent):
            if key := exact.get((each.heading, each.address)):
                keys[place] = key
                self.unchanged.add(place)
        if len(self.unchanged) < len(rows) and (candidates := await self._candidates(known)):
            keys_of_pass = {each.key for each in (*job.first_rows, *job.previous_rows)}
            finder = AliasFinder(rows, job.profile, keys_of_pass, self._read_whole, self._changes_on_revisit)
            aliases = await finder.find(candidates)
            keys[:] = [aliases.get(place, key) for place, key in enumerate(keys)]
            self._settled.update(aliases)
        self._settled |= self.unchanged

    async def split(self, stored: dict[int, StoredRow]) -> list[int]:
        """After they are stored: rows that met another notice under their key get their own. Returns their places."""
        site, places = self._context.site, []
        for place in stored.keys() - self._settled:
            if key := await own_key(site, self._job, self._rows[place], stored[place], self._read_whole):
                self.keys[place] = key
                places.append(place)
        return sorted(places)

    def remember(self) -> None:
        pairs = zip(self._recent, self.keys, strict=True)
        remember(self._job, [old if old.key == key else replace(old, key=key) for old, key in pairs])

    async def _candidates(self, known: list[RecentRow]) -> dict[int, list[StoredRow]]:
        """For rows with unknown keys, the stored notices of the same title and day that are not on this page."""
        rows, keys, profile, backend = self._rows, self.keys, self._job.profile, self._context.backend
        doubtful = self._with_doubtful_ids()
        on_page = {key for place, key in enumerate(keys) if place not in doubtful}
        namesakes = defaultdict[int, set[Key]](set)
        for each in known:
            if each.key not in on_page:
                namesakes[each.heading].add(each.key)
        recent = {place: namesakes.get(each.heading, set()) for place, each in enumerate(self._recent)}
        suspects = [
            p for p in recent if rows[p].title and p not in self.unchanged and (recent[p] or profile.changing_parts)
        ]
        if not suspects:
            return {}
        present = await self._context.writer.lookup(keys[place] for place in suspects)
        suspects = [place for place in suspects if place in doubtful or keys[place] not in present]
        wanted = {key for place in suspects for key in recent[place]}
        stored = await backend.call_store(read_stored, backend.store, wanted) if wanted else {}
        found = {place: [stored[key] for key in sorted(recent[place]) if key in stored] for place in suspects}
        if profile.changing_parts and (older := [place for place in suspects if not found[place]]):
            days = {day_of(rows[place]) for place in older}
            others = await backend.call_store(search_stored, backend.store, self._context.site.name, days)
            others = [each for each in others if each.key not in on_page]
            found |= {place: list(filter(partial(_has_heading, rows[place]), others)) for place in older}
        return found

    def _with_doubtful_ids(self) -> set[int]:
        """Rows whose `id` may have been another notice's, as a row's number in the list has."""
        ids_change = ID in (self._job.profile.changing_parts or ())
        headings = {each.key: each.heading for each in remembered(self._job)}
        return {
            place
            for place, (row, each) in enumerate(zip(self._rows, self._recent, strict=True))
            if row.id
            and row.url
            and place not in self.unchanged
            and (ids_change or headings.get(self.keys[place], each.heading) != each.heading)
        }

    async def _changes_on_revisit(self, row: Row) -> set[str]:
        """The parts of the row's address that differ when the page is requested again."""
        site, scope = self._context.site, self._job.scope()
        if site.carries:  # Asking twice could move the site's position in the list.
            return set()
        if self._revisited is None:
            page = await self._context.get_page(scope, site.list_request)
            again = replace(scope, tokens=page.tokens)
            self._revisited = (await run_site_code(site, site.read_list, page.source, again, datetime.now(UTC))).rows
        namesakes = (each for each in self._revisited if heading_of(each) == heading_of(row))
        changes = (differences(parts_of(row.url, row.id), parts_of(each.url, each.id)) for each in namesakes)
        return min(changes, key=len, default=set())

    async def _read_whole(self, row: Row) -> Row | None:
        with suppress(PageError, SiteFault, UnreadablePage):
            return await finish_notice(self._context.new_draft(self._job.list_name, row))
        return None


def _has_heading(row: Row, stored: StoredRow) -> bool:
    return bool(stored.row.title) and day_of(row) in ("", day_of(stored.row)) and row.may_be(stored.row.title)
