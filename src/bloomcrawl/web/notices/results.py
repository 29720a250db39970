"""The search and its results."""

from collections.abc import Iterator
from functools import partial
from http import HTTPStatus

from aiohttp import web
from multidict import MultiDict

from bloomcrawl.errors import BadInput
from bloomcrawl.notice import Notice
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.marking import word_spans
from bloomcrawl.search.order import END
from bloomcrawl.search.query import MatchCount, count_matches, read_position, search
from bloomcrawl.web.data import DashboardData
from bloomcrawl.web.language import Translator, language_of
from bloomcrawl.web.notices.facts import KIND_NAMES, ShownFacts, field_texts, file_name
from bloomcrawl.web.notices.parameters import in_language_of, known_sites, search_query
from bloomcrawl.web.pages import Pages, address, query_of
from bloomcrawl.web.scraped import excerpt

PAGING = ("before", "above")  # the second is not called `after`, which in an export's address is a cursor
MOST_EXCERPTS = 3
FILTER_LABELS = {
    "kind": "Kind",
    "place": "Place",
    "min_budget": "Lowest budget",
    "max_budget": "Highest budget",
    "since": "From",
    "until": "To",
    "buyer": "Buyer",
    "winner": "Winner",
    "site": "Site",
    "any": "Any of these words",
    "exclude": "None of these words",
    "phrase": "Phrase",
}
SWITCH_LABELS = {"open": "Still open", "no_copies": "Without copies", "related": "With corrections and awards"}


class ResultsPage:
    def __init__(self, data: DashboardData, pages: Pages) -> None:
        self._data = data
        self._pages = pages

    async def show(self, request: web.Request) -> web.Response:
        return await self._data.in_thread(self._page, request)

    def _page(self, request: web.Request) -> web.Response:
        index, given, _ = self._data.index, query_of(request), language_of(request)
        sites, totals = known_sites(self._data), self._data.store.site_totals()
        form = {"sites": sites, "kinds": KIND_NAMES, "labels": FILTER_LABELS, "switches": SWITCH_LABELS}
        try:
            wanted = search_query(request, *PAGING, sites=sites)
            with in_language_of(request):
                before, above = (read_position(given.get(name, "")) for name in PAGING)
        except BadInput as error:
            return self._pages.render(request, "notices.html", HTTPStatus.BAD_REQUEST, fault=str(error), **form)
        results = search(index, wanted, END if before is None else before, after=above)
        is_only_page = results.more_before is None and results.more_after is None
        return self._pages.render(
            request,
            "notices.html",
            fault=None,
            **form,
            wanted=wanted,
            results=results,
            count=MatchCount(len(results.hits), results.complete) if is_only_page else count_matches(index, wanted),
            total=sum(each.notices for each in totals.values()),
            bare_sites=[name for name in wanted.sites if name not in totals],
            first_page=MultiDict([each for each in given.items() if each[0] not in PAGING]),
            filters=list(_active_filters(given, wanted, _)),
            facts_of=partial(ShownFacts, _=_),
            excerpts_of=partial(_excerpts, words=wanted.marked_words),
        )


def _active_filters(given: MultiDict[str], wanted: Query, _: Translator) -> Iterator[tuple[str, str, str]]:
    """Each one's label and value, and the address of the search without it."""
    pairs = [each for each in given.items() if each[0] not in PAGING]
    kinds: dict[str, str] = {kind: _(name) for kind, name in KIND_NAMES.items()}
    for name, value in dict.fromkeys(pairs):
        without = address("/notices", MultiDict([each for each in pairs if each != (name, value)]))
        if name in FILTER_LABELS:
            yield _(FILTER_LABELS[name]), kinds.get(value, value) if name == "kind" else value, without
        elif name in SWITCH_LABELS and getattr(wanted, name):
            yield "", _(SWITCH_LABELS[name]), without
        elif name == "project":
            yield "", _("One project"), without


def _excerpts(notice: Notice, words: list[str]) -> list[tuple[str, str]]:
    """Where the words stand that the title does not show, each passage with the name of its field or file."""
    unseen = [word for word in words if not word_spans(notice.title or "", [word])]
    files = [(file_name(file), file.text) for file in notice.attachments if file.text]
    found: list[tuple[str, str]] = []
    for label, text in [("", notice.body or ""), *field_texts(notice).items(), *files]:
        if unseen and len(found) < MOST_EXCERPTS and (passage := excerpt(text, unseen)):
            found.append((label, passage))
            unseen = [word for word in unseen if not word_spans(passage, [word])]
    return found
