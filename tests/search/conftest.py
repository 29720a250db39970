from contextlib import closing

import pytest

from bloomcrawl.store import open_store


@pytest.fixture
def store(project):
    with closing(open_store(project.store)) as opened:
        yield opened


@pytest.fixture
def index(store, index_of):
    return index_of(store)
