"""What a worker and its reader send each other. Each message is its length, then MessagePack.

The reader answers several pages in one list. Its first list is empty, and says that it is ready.
"""

import struct
from datetime import datetime

from msgspec import Struct, msgpack

from bloomcrawl.crawl.pipeline.draft import NoticeDraft
from bloomcrawl.crawl.pipeline.steps import finish_notice
from bloomcrawl.crawl.pipeline.turns import yield_to_other_slots
from bloomcrawl.crawl.state.site_profile import Profile
from bloomcrawl.notice import Row
from bloomcrawl.store.contract import PreparedRow
from bloomcrawl.store.storable import prepare_row

LENGTH = struct.Struct("<I")

_encode = msgpack.Encoder().encode


class PageToRead(Struct, array_like=True):
    site: str
    definition: bytes | None  # None if the reader has it already
    profile: Profile | None  # likewise
    list_name: str
    row: Row
    now: datetime
    url: str
    status: int
    content_type: str
    is_redirected: bool
    body_length: int  # The body follows the message, which saves copying it.


class FinishedNotice(Struct, array_like=True):
    prepared: PreparedRow
    has_unread_date: bool


async def finish_for_store(draft: NoticeDraft) -> FinishedNotice:
    row = await finish_notice(draft)
    if row.tender:
        await yield_to_other_slots()
    return FinishedNotice(prepare_row(row), draft.unread_date is not None)


def framed(message: PageToRead | list[FinishedNotice | None]) -> bytes:
    data = _encode(message)
    return LENGTH.pack(len(data)) + data
