"""Search indexes of both kinds. The server starts when a test first needs it, and serves the whole session."""

import uuid
from urllib.error import HTTPError

import pytest

from tests.support.search_server import OpenSearch


@pytest.fixture(scope="session")
def opensearch():
    with OpenSearch() as server:
        yield server


@pytest.fixture
def search_name(opensearch):
    """A name under which the server has no index yet."""
    name = f"test{uuid.uuid4().hex}"
    yield name
    try:
        opensearch.call("DELETE", f"/{name}-*")
    except HTTPError as error:
        if error.code != 404:  # A feeder that lost a race may be deleting its own index just now.
            raise


@pytest.fixture
def search_url(opensearch, search_name):
    return opensearch.url(search_name)


@pytest.fixture(params=["file", pytest.param("opensearch", marks=pytest.mark.slow)])
def index_of(request, tmp_path):
    """index_of(store) is the store's index, of each kind in turn."""
    from bloomcrawl.search.opening import reopen_index

    location = tmp_path / "index" if request.param == "file" else request.getfixturevalue("search_url")
    return lambda store: reopen_index(location, store)
