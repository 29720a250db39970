"""The rows and links that a pass has seen, kept small enough to travel in its task however long the list is."""

from array import array
from collections.abc import Iterable
from hashlib import blake2b

from msgspec import Struct

RECENT_ROWS = 1000
RECENT_LINKS = 50
_HASH_BYTES = 8


def hash_of(data: bytes) -> int:
    return int.from_bytes(blake2b(data, digest_size=_HASH_BYTES).digest())


def key_hash(key: bytes) -> int:
    return int.from_bytes(key[:_HASH_BYTES])


def pack(hashes: Iterable[int]) -> bytes:
    return array("Q", hashes).tobytes()


def unpack(packed: bytes) -> set[int]:
    return set(memoryview(packed).cast("Q"))


class RecentKeys(Struct, omit_defaults=True, rename={"checkpoints": "landmarks"}):
    """Lists repeat their first pages or their latest ones, so only those are remembered."""

    first_rows: bytes = b""
    recent_rows: bytes = b""
    recent_links: bytes = b""
    checkpoints: bytes = b""  # the links of pages 1, 2, 4, 8...: a loop of any length comes back to one

    def has_all(self, hashes: list[int]) -> bool:
        return self.among(hashes).issuperset(hashes)

    def among(self, hashes: Iterable[int]) -> set[int]:
        """Those of these rows that were seen."""
        return set(hashes).intersection(memoryview(self.first_rows + self.recent_rows).cast("Q"))

    def add_rows(self, page: int, hashes: list[int]) -> None:
        if page <= 3:
            self.first_rows += pack(hashes)
        else:
            kept = max(RECENT_ROWS, 3 * len(hashes))
            self.recent_rows = (self.recent_rows + pack(hashes))[-kept * _HASH_BYTES :]

    def has_link(self, link: int) -> bool:
        return link in unpack(self.recent_links + self.checkpoints)

    def add_link(self, page: int, link: int) -> None:
        self.recent_links = (self.recent_links + pack([link]))[-RECENT_LINKS * _HASH_BYTES :]
        if page.bit_count() == 1:
            self.checkpoints += pack([link])
