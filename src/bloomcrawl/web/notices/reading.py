"""One notice: its facts, text, versions and files, and its project's timeline."""

from http import HTTPStatus
from urllib.parse import quote

from aiohttp import web

from bloomcrawl.notice import Notice, stage_of
from bloomcrawl.search.criteria import day_of
from bloomcrawl.store.contract import Entry, Selection
from bloomcrawl.web.data import DashboardData
from bloomcrawl.web.guard import ErrorPage
from bloomcrawl.web.language import language_of
from bloomcrawl.web.notices.facts import ShownFacts, field_texts, file_name
from bloomcrawl.web.notices.parameters import search_query
from bloomcrawl.web.notices.revisions import compare_versions
from bloomcrawl.web.notices.sources import SavedFile, fetched_page, saved_files
from bloomcrawl.web.pages import Pages, query_of
from bloomcrawl.web.scraped import ScrapedBody


class ReadingPage:
    def __init__(self, data: DashboardData, pages: Pages) -> None:
        self._data = data
        self._store = data.store
        self._pages = pages

    async def show(self, request: web.Request) -> web.Response:
        return await self._data.in_thread(self._page, request)

    async def send_file(self, request: web.Request) -> web.FileResponse:
        """Only ever as a download, so that nothing in it runs in the dashboard's origin."""
        label, file = await self._data.in_thread(self._file, request)
        disposition = f"attachment; filename*=UTF-8''{quote(file.name_for(label), safe='')}"
        return web.FileResponse(
            file.path, headers={"Content-Type": "application/octet-stream", "Content-Disposition": disposition}
        )

    def _page(self, request: web.Request) -> web.Response:
        entry, _ = self._entry(request), language_of(request)
        earlier = self._store.versions(entry.key) if entry.revision else []
        versions = [*(notice for _, notice in earlier), entry.notice]
        found = [entry.notice.first_seen, *(replaced for replaced, _ in earlier)]
        numbers = {str(number): number for number in range(1, len(versions) + 1)}
        if not (number := numbers.get(query_of(request).get("version", str(len(versions))))):
            raise ErrorPage(HTTPStatus.NOT_FOUND, "This notice has no such version.")
        notice, is_latest = versions[number - 1], number == len(versions)
        body, site = ScrapedBody.of(notice, _("picture")), self._data.pool.registry.sites.get(notice.site)
        return self._pages.render(
            request,
            "notice.html",
            notice=notice,
            facts=ShownFacts(notice, _),
            fields=field_texts(notice),
            file_name=file_name,
            body=body,
            words=search_query(request, "version").marked_words,
            versions=found,
            version=number,
            revision=compare_versions(found[number - 1], versions[number - 2], notice, body, _) if number > 1 else None,
            timeline=[[ShownFacts(each, _) for each in copies] for copies in self._timeline(entry.notice)],
            fetched=fetched_page(site, notice),
            saved=saved_files(site, notice) if is_latest else {},
        )

    def _file(self, request: web.Request) -> tuple[str, SavedFile]:
        notice, number = self._entry(request).notice, int(request.match_info["number"])
        saved = saved_files(self._data.pool.registry.sites.get(notice.site), notice)
        if 0 < number <= len(notice.attachments) and (attachment := notice.attachments[number - 1]).url in saved:
            return file_name(attachment), saved[attachment.url]
        raise ErrorPage(HTTPStatus.NOT_FOUND, "This file is not in the download folder of this machine.")

    def _entry(self, request: web.Request) -> Entry:
        for entry in self._store.entries(Selection(keys=[bytes.fromhex(request.match_info["key"])])):
            return entry
        raise ErrorPage(HTTPStatus.NOT_FOUND, "There is no such notice. It may have been forgotten.")

    def _timeline(self, notice: Notice) -> list[list[Notice]]:
        """The project's notices in the order of events, each with its copies. This one leads its own copies."""
        project = self._store.project(bytes.fromhex(notice.project)) if notice.project else []
        copies: dict[str, list[Notice]] = {}
        for each in sorted((entry.notice for entry in project), key=_order_of_events):
            copies.setdefault(each.original, []).append(each)
        return [sorted(group, key=lambda each: each.key != notice.key) for group in copies.values()]


def _order_of_events(notice: Notice) -> tuple[object, ...]:
    """Many sites give only the day. Within one, the kinds come in their usual order."""
    return day_of(notice), stage_of(notice), notice.published or ""
