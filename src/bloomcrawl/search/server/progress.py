"""Which index on the server belongs to a store, how far it has been fed, and who is feeding it now."""

from collections.abc import Callable

import msgspec

from bloomcrawl.search.contract import IndexFailed
from bloomcrawl.search.server.client import CONFLICT, INDEX_EXISTS, NO_INDEX, SearchClient

SERVER_FORMAT = 1  # raise it when the mapping or the terms change


class FeedProgress(msgspec.Struct, frozen=True):
    index: str  # each rebuild makes a new name, so nothing meant for the old index reaches the new one
    facts: int  # the store's `facts_revision`
    format: int = SERVER_FORMAT
    through: int = 0  # the store's cursor. Searches see everything up to it
    rows: int = 0
    busy_until: float = 0.0  # Unix time. It only saves double work, so clocks need not agree
    swept_to: int | None = None  # a position, while forgotten notices are being removed

    @property
    def alias(self) -> str:
        return f"{self.index}-live"


class ProgressDocument:
    """One document for each store, in a small index of its own. It is written only if it is still as it was read."""

    def __init__(self, client: SearchClient, name: str, store_id: str) -> None:
        self._client = client
        self._index = f"/{name}-progress"
        self._id = store_id

    def read(self) -> tuple[FeedProgress | None, str]:
        """With the condition for `swap`."""
        reply = self._client.read(f"{self._index}/_doc/{self._id}", expected=[NO_INDEX])
        if not reply or not reply.get("found"):
            return None, "op_type=create"
        if reply["_source"]["format"] > SERVER_FORMAT:
            raise IndexFailed("A newer bloomcrawl has made the index on the search server. Upgrade this one")
        condition = f"if_seq_no={reply['_seq_no']}&if_primary_term={reply['_primary_term']}"
        return msgspec.convert(reply["_source"], FeedProgress), condition

    def prepare(self) -> None:
        settings = {"index": {"number_of_shards": 1, "auto_expand_replicas": "0-1"}}
        self._client.write("PUT", self._index, {"settings": settings, "mappings": {"dynamic": False}}, [INDEX_EXISTS])

    def swap(self, progress: FeedProgress, condition: str) -> bool:
        path = f"{self._index}/_doc/{self._id}?{condition}"
        return self._client.write("PUT", path, msgspec.to_builtins(progress), [CONFLICT]) is not None

    def update(self, index: str, change: Callable[[FeedProgress], FeedProgress]) -> None:
        """Unless that index has been replaced meanwhile."""
        while True:
            progress, condition = self.read()
            if not progress or progress.index != index or self.swap(change(progress), condition):
                return
