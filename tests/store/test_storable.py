"""Rows that another process has prepared."""

import msgspec
import pytest
from msgspec.structs import replace

from bloomcrawl.notice import Attachment, Row
from bloomcrawl.store.contract import DetailResult, PreparedRow
from bloomcrawl.store.storable import cleaned_row, prepare_row, restore_row
from tests.support.store_samples import key, listing, row
from tests.support.tender_samples import groups, stored, tender

ROWS = {
    "empty": Row(),
    "usual": tender(1).row,
    "empty texts": row(1, body="", body_html=""),
    "NUL": row(1, title="a\0", body="b\0", body_html="\0", attachments=[Attachment("\0", "u")]),
    "surrogates": row(1, body="\ud800", fields={"\ud800": "\udc00"}),
    "a huge number": row(1, fields={"a": 10**30}),
}


def sent(row):
    return msgspec.msgpack.decode(msgspec.msgpack.encode(prepare_row(row)), type=PreparedRow)


@pytest.mark.parametrize("name", ROWS)
def test_a_prepared_row_survives_messagepack(name):
    prepared = sent(ROWS[name])
    assert prepared == prepare_row(ROWS[name])
    assert restore_row(prepared.head, prepared.content) == cleaned_row(ROWS[name])


def test_prepared_rows_are_stored_and_linked_like_others(any_store):
    first, copy, large = tender(0), tender(1, "b"), row(2, body="长" * 800_000)
    any_store.add_rows([first, listing(1, "b"), listing(2), listing(3)])
    results = [DetailResult(key(n), Row(), prepared=sent(each)) for n, each in enumerate([copy.row, large, large], 1)]
    results[2] = replace(results[2], failure="HTTP 500")
    assert any_store.save(results) == {key(1), key(2)}
    found = stored(any_store)
    assert (found[1].body, found[1].tender, found[2].body) == (copy.row.body, copy.row.tender, large.body)
    assert [0, 1] in groups(any_store, "duplicate_of")
    assert [missing.row for missing in any_store.missing_details("a")] == [large]
