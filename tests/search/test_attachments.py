import pytest
from msgspec.structs import replace

from bloomcrawl import iter_notices
from bloomcrawl.export.writers import writer_for
from bloomcrawl.notice import Attachment
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.query import search
from tests.support.store_samples import key, notice


@pytest.mark.parametrize("padding", [0, 2_200_000], ids=["small", "stored in parts"])
def test_an_attachments_text_is_searched_and_stays_out_of_spreadsheets(
    any_store, store_location, index_of, tmp_path, padding
):
    files = [Attachment("清单", "https://example.org/a.pdf", " " * padding + "盾构机 两台")]
    any_store.add_rows([notice(1), notice(2, attachments=[Attachment("盾构机", "https://example.org/b.pdf")])])
    any_store.update_in_place(key(1), lambda row: replace(row, attachments=files))
    (found,) = iter_notices(store_location, words="盾构机")
    assert found.attachments == files
    index = index_of(any_store)
    assert index.feed() == 0
    assert [entry.key for entry in search(index, Query("盾构机")).entries] == [key(1)]
    with (tmp_path / "a.csv").open("wb") as out:
        writer_for("a.csv")([found], out, None)
    text = (tmp_path / "a.csv").read_text("utf-8")
    assert "清单 https://example.org/a.pdf" in text
    assert "盾构机" not in text
