"""Reads a notice from its page with no selectors."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from bloomcrawl.extract.bodies import read_attachments
from bloomcrawl.extract.source import Source
from bloomcrawl.notice import Row

# PDF, ZIP (which includes docx, xlsx and OFD), the older Office formats, RAR, 7z, JPEG, PNG.
_FILE_SIGNATURES = (b"%PDF-", b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"Rar!", b"7z\xbc\xaf", b"\xff\xd8\xff", b"\x89PNG")


def read_notice(html: str | bytes, url: str) -> Row:
    """The title, publication date, body and attachments of a notice's page."""
    return find_notice(Source(html, url), now=datetime.now(UTC))


def find_notice(
    source: Source,
    *,
    now: datetime,
    timezone: ZoneInfo | None = None,
    title_hint: str | None = None,
    date_hint: str | None = None,
) -> Row:
    """Read a notice. Its body is None if the page has none, and may be empty if it is only a file or a picture.

    The hints are what its list row said. What the page states overrides them, but a guess does not.
    """
    row = Row(url=source.url, title=title_hint, published=date_hint)
    if is_file(source):
        row.body = row.body_html = ""
        row.attachments = read_attachments([{"url": source.url, "name": title_hint}], source.url)
        return row
    if source.is_json:
        return row

    from bloomcrawl.infer.notice.analysis import Analysis  # which a crawl with selectors may never need

    return Analysis(source, now, timezone, title_hint).cut_out_notice(date_hint)


def is_file(source: Source) -> bool:
    """Whether the row's link led straight to a document."""
    return isinstance(source.body, bytes) and source.body.startswith(_FILE_SIGNATURES)
