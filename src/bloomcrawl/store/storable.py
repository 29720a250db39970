"""Fitting any scraped row into what every database accepts, so that one odd page never fails a batch."""

import re
from collections.abc import Collection
from hashlib import blake2b
from typing import Any

import msgspec
from msgspec.structs import asdict, astuple, replace

from bloomcrawl.linking.traits import Traits
from bloomcrawl.notice import Attachment, Notice, Row, Tender, row_of
from bloomcrawl.store.backend import StoreBackend
from bloomcrawl.store.contract import EncodedContent, Key, PreparedRow, Record

_LARGEST_ROW = 2 << 20
_PART_BYTES = 1 << 20  # small enough to be copied to any usual server
_EXCERPT = 100_000  # characters of each text of a larger row that stay in its column
_LONGEST_FACT = 500
_MOST_WINNERS = 500
_TEXTS = ("id", "url", "title", "published", "body", "body_html")
PART = "part"  # the kind of the records that hold a larger row
_DIGEST_FIELD = "\0digest"  # the field that points to them
IN_PARTS = "u0000digest"  # how it shows in stored JSON

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
pack = msgspec.msgpack.Encoder().encode
encode_json = msgspec.json.Encoder().encode
unpack_traits = msgspec.msgpack.Decoder(Traits).decode
decode_row = msgspec.json.Decoder(Row).decode
decode_attachments = msgspec.json.Decoder(list[Attachment]).decode


def prepare_row(row: Row) -> PreparedRow:
    """See `PreparedRow`."""
    try:
        head, content = _split(row)
        encoded_head = encode_json(head)
        is_clean = not (b"\\u0000" in encoded_head or 0 in (content.body or b"") or 0 in (content.body_html or b""))
    except UnicodeEncodeError:
        is_clean = False
    if not is_clean:
        row = cleaned_row(row)
        head, content = _split(row)
        encoded_head = encode_json(head)
    size = len(encoded_head) + sum(map(len, filter(None, astuple(content))))
    return PreparedRow(head, content, size, traits_of(row))


def restore_row(head: Row, content: EncodedContent | None) -> Row:
    if content is None:
        return head
    return replace(
        head,
        attachments=decode_attachments(content.attachments),
        fields=msgspec.json.decode(content.fields),
        body=None if content.body is None else content.body.decode(),
        body_html=None if content.body_html is None else content.body_html.decode(),
    )


def encode_content(row: Row) -> EncodedContent:
    body, html = row.body, row.body_html
    return EncodedContent(
        encode_json(row.attachments),
        encode_json(row.fields),
        None if body is None else body.encode(),
        None if html is None else html.encode(),
    )


def traits_of(row: Row) -> Traits | None:
    if not row.tender:
        return None
    from bloomcrawl.linking.trait_reader import read_traits  # its patterns take long to compile

    return read_traits(row, row.tender)


def _split(row: Row) -> tuple[Row, EncodedContent]:
    return Row(id=row.id, url=row.url, title=row.title, published=row.published, tender=row.tender), encode_content(row)


def storable_text(text: str) -> str:
    """NUL and lone surrogates become U+FFFD, as in a browser."""
    return _UNSTORABLE.sub("\ufffd", text)


def cleaned_row(row: Row) -> Row:
    """The row as the store will return it."""
    texts = {name: storable_text(text) for name, text in _texts_of(row).items()}
    attachments = [Attachment(*_without_surrogates([each.name, each.url, each.text])) for each in row.attachments]
    fields, tender = _without_surrogates(row.fields), storable_facts(row.tender)
    return replace(row, **texts, attachments=attachments, fields=fields, tender=tender)


def storable_facts(tender: Tender | None) -> Tender | None:
    """Facts have columns of their own, and are never stored in parts."""
    if tender is None:
        return None
    texts = {name: _short(text) for name, text in asdict(tender).items() if isinstance(text, str)}
    return replace(tender, **texts, winners=[_short(winner) for winner in tender.winners[:_MOST_WINNERS]])


def _short(text: str) -> str:
    return storable_text(text[:_LONGEST_FACT])


def fitted(backend: StoreBackend, key: Key, prepared: PreparedRow) -> PreparedRow:
    """The prepared row itself, unless it must be stored in parts."""
    if _surely_fits(prepared.size, min(_LARGEST_ROW, backend.largest_value)):
        return prepared
    row = restore_row(prepared.head, prepared.content)
    stored = storable_row(backend, key, row)
    return prepare_row(stored) if _DIGEST_FIELD in stored.fields else prepared


def storable_row(backend: StoreBackend, key: Key, row: Row) -> Row:
    """A row that is too large for one value is stored in parts, and its columns hold an excerpt."""
    largest = min(_LARGEST_ROW, backend.largest_value)
    if _is_ordinary(row, largest):
        return row
    row = cleaned_row(row)
    data = encode_json(row)
    if len(data) + len(encode_json(row.url)) <= largest:  # a missing detail has its URL twice
        return row
    step = min(_PART_BYTES, largest)
    digest = f"{blake2b(data, digest_size=16).hexdigest()}/{step}"  # parts of different sizes must not mix
    for start in range(0, len(data), step):
        backend.swap([Record(PART, key.hex(), f"{digest} {start:012}", data[start : start + step])], [1])
    excerpt, length = Row(fields={_DIGEST_FIELD: digest}, tender=row.tender), _EXCERPT
    while True:
        excerpt = replace(excerpt, **{name: text[:length] for name, text in _texts_of(row).items()})
        if not length or len(encode_json([excerpt, excerpt.url])) <= largest:
            return excerpt
        length //= 2


def whole_row(backend: StoreBackend, key: Key, row: Row) -> Row:
    if _DIGEST_FIELD not in row.fields:
        return row
    prefix = f"{row.fields[_DIGEST_FIELD]} "
    parts = [part.data or b"" for part in _parts(backend, [key]) if part.name.startswith(prefix)]
    if not parts:  # it was just deleted
        return replace(row, fields={})
    return replace(decode_row(b"".join(parts)), tender=row.tender)


def whole_notice(backend: StoreBackend, key: Key, notice: Notice) -> Notice:
    if _DIGEST_FIELD not in notice.fields:
        return notice
    return replace(notice, **asdict(whole_row(backend, key, row_of(notice))))


def drop_parts(backend: StoreBackend, keys: Collection[Key]) -> None:
    if parts := _parts(backend, keys):
        backend.swap([replace(part, data=None) for part in parts], [0] * len(parts))


def _parts(backend: StoreBackend, keys: Collection[Key]) -> list[Record]:
    with backend.view() as view:
        return sorted(view.records(PART, [key.hex() for key in keys], None), key=lambda part: part.name)


def _texts_of(row: Row) -> dict[str, str]:
    return {name: text for name in _TEXTS if (text := getattr(row, name))}


def _surely_fits(size: int, largest: int) -> bool:
    return size <= largest // 6  # JSON can make six bytes of one


def _is_ordinary(row: Row, largest: int) -> bool:
    try:
        size = len(pack(row))
    except (UnicodeEncodeError, OverflowError):
        return False
    return _surely_fits(size, largest) and not (
        "\0" in f"{row.id}{row.url}{row.title}{row.published}"
        or (row.tender and b"\\u0000" in encode_json(row.tender))
        or "\0" in (row.body or "")
        or "\0" in (row.body_html or "")
    )


def _without_surrogates(value: Any) -> Any:
    """Attachments and fields are stored as JSON, which can hold NUL."""
    if isinstance(value, str):
        return "\0".join(map(storable_text, value.split("\0")))
    if isinstance(value, dict):
        return {_without_surrogates(name): _without_surrogates(inner) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_without_surrogates(inner) for inner in value]
    return value
