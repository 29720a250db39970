"""Choosing the index: a file beside the store, or the server that `--search` names."""

from importlib.util import find_spec
from pathlib import Path

from bloomcrawl.errors import BadInput
from bloomcrawl.search.contract import SearchIndex
from bloomcrawl.store.contract import Store


def open_index(store_location: str, store: Store, search: str | None = None) -> SearchIndex:
    """It makes no request, so it works while the server is down."""
    if search:
        check_search(search)
        return reopen_index(search, store)
    from bloomcrawl.search.index import Index, index_path

    return Index(index_path(store_location, store.id), store)


def reopen_index(location: str | Path, store: Store) -> SearchIndex:
    """In another process, from `SearchIndex.location`."""
    if Path(location).is_absolute():
        from bloomcrawl.search.index import Index

        return Index(Path(location), store)
    from bloomcrawl.search.server.index import ServerIndex

    return ServerIndex(str(location), store)


def check_search(search: str) -> None:
    """Refuse a wrong `--search` before any work starts."""
    from bloomcrawl.search.server.address import read_address

    address = read_address(search)
    if not find_spec("urllib3"):
        raise BadInput(f"The search server {address} needs a client: pip install 'bloomcrawl[search]'")
    from bloomcrawl.search.server.client import SearchClient

    SearchClient(address)
