"""The query in an address."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from aiohttp import web

from bloomcrawl.errors import BadInput
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.faults import WrongQuery
from bloomcrawl.web.data import DashboardData
from bloomcrawl.web.language import language_of
from bloomcrawl.web.pages import parameters_of


def search_query(request: web.Request, *own: str, sites: Collection[str] = ()) -> Query:
    """`own` names the parameters that the page reads itself. Any other that is not the query's is an error.

    So is a site that is not among `sites`: an empty result would hide the mistake from a program that polls.
    """
    with in_language_of(request):
        query = Query.from_parameters([each for each in parameters_of(request).items() if each[0] not in own])
    if unknown := [name for name in query.sites if name not in sites]:
        raise BadInput(language_of(request)("There is no site {}.", unknown[0]))
    return query


@contextmanager
def in_language_of(request: web.Request) -> Iterator[None]:
    try:
        yield
    except WrongQuery as error:
        raise BadInput(error.text(language_of(request).code)) from None


def known_sites(data: DashboardData) -> list[str]:
    """Also those with no notice of their own, or no file any more."""
    return sorted({*data.store.site_names(), *data.pool.registry.sites})
