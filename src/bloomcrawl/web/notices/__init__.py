"""Searching, reading and exporting notices."""

from aiohttp import web

from bloomcrawl.web.data import DashboardData
from bloomcrawl.web.notices.exports import ExportStream
from bloomcrawl.web.notices.facts import KIND_NAMES
from bloomcrawl.web.notices.reading import ReadingPage
from bloomcrawl.web.notices.results import ResultsPage
from bloomcrawl.web.pages import Pages

__all__ = ["KIND_NAMES", "NoticePages"]


class NoticePages:
    def __init__(self, data: DashboardData, pages: Pages) -> None:
        self._results = ResultsPage(data, pages)
        self._reading = ReadingPage(data, pages)
        self._exports = ExportStream(data)

    def routes(self) -> list[web.RouteDef]:
        return [
            web.get("/notices", self._results.show),
            web.get("/notices.{format:jsonl|csv|xlsx}", self._exports.send, allow_head=False),
            web.get("/notices/{key:[0-9a-f]{32}}", self._reading.show),
            web.get("/notices/{key:[0-9a-f]{32}}/files/{number:[0-9]{1,6}}", self._reading.send_file),
        ]
