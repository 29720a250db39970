"""ETag and Last-Modified. They are sent back only for a page that has shown that they change when its rows do."""

import re

from bloomcrawl.crawl.pagination.pager_state import PageSummary
from bloomcrawl.crawl.pagination.recent_keys import hash_of
from bloomcrawl.crawl.state.list_profile import PageVersion, Validators
from bloomcrawl.fetch.rate_limit import http_timestamp
from bloomcrawl.wire import Reply

# How often the validators must change with the rows before they are trusted
DOUBTS = 2
DOUBTS_AFTER_LIE = 20
KEPT_VERSIONS = 6
# Last-Modified counts seconds, and so does an ETag that is made from a file's time. See RFC 9110, 8.8.2.2.
SETTLED_SECONDS = 2

_SENDABLE = re.compile(r"[ -~]{1,200}")


def validators_of(reply: Reply) -> Validators:
    values = (reply.headers.get(name, "") for name in ("etag", "last-modified"))
    return Validators(*(value if _SENDABLE.fullmatch(value) else "" for value in values))


def conditions(validators: Validators) -> dict[str, str]:
    headers = {"If-None-Match": validators.etag, "If-Modified-Since": validators.modified}
    return {name: value for name, value in headers.items() if value}


def confirms(reply: Reply, version: PageVersion) -> bool:
    """Whether a 304 is about this version. A login page or another server behind the same name may send one too."""
    given, own = validators_of(reply), version.validators
    is_same_tag = given.etag.removeprefix("W/") in ("", own.etag.removeprefix("W/"))  # Compression weakens a tag.
    return is_same_tag and given.modified in ("", own.modified) and _hash(reply.url) == version.url


def are_trusted(version: PageVersion) -> bool:
    return not version.doubts and version.is_settled


def has_same_bytes(reply: Reply, version: PageVersion) -> bool:
    return (_hash(reply.url), _body_hash(reply)) == (version.url, version.body)


def version_after(former: PageVersion | None, request: int, reply: Reply, summary: PageSummary) -> PageVersion:
    """What is known of a page now that it has come again."""
    validators = validators_of(reply)
    version = PageVersion(
        request=request,
        url=_hash(reply.url),
        body=_body_hash(reply),
        validators=validators,
        is_settled=_is_settled(reply, validators),
        rows=hash_of(b"".join(summary.keys)),
        doubts=DOUBTS,
    )
    has_none = not (validators.etag or validators.modified)
    if former and (has_none or (former.request, former.url) != (request, version.url)):
        version.doubts, former = max(DOUBTS, former.doubts), None
    if has_none:
        return version
    name = _hash(validators.etag, validators.modified)
    content = _hash(version.rows, summary.titles_hash, summary.total_rows, summary.total_pages)
    earlier = dict(former.contents if former else ())
    if former:
        version.doubts = _doubts(former, version, earlier.get(name), content)
    if version.is_settled:
        earlier.pop(name, None)
        earlier[name] = content
    version.contents = list(earlier.items())[-KEPT_VERSIONS:]
    return version


def _doubts(former: PageVersion, version: PageVersion, content_before: int | None, content: int) -> int:
    """`content_before` is what the page showed when it last had these validators."""
    if content_before not in (None, content):
        return DOUBTS_AFTER_LIE
    if not former.doubts or version.validators == former.validators:
        return former.doubts
    if version.rows == former.rows:  # They change by themselves, so an earlier change may have been chance.
        return max(former.doubts, DOUBTS)
    return former.doubts - (content_before is None)


def _is_settled(reply: Reply, validators: Validators) -> bool:
    """Whether the page can no longer change within the second that its validators name."""
    if not validators.modified:
        return True
    sent, modified = http_timestamp(reply.headers.get("date", "")), http_timestamp(validators.modified)
    return sent is not None and modified is not None and sent - modified >= SETTLED_SECONDS


def _body_hash(reply: Reply) -> int:
    return hash_of(reply.body) ^ _hash(reply.status, reply.headers.get("content-type"))


def _hash(*values: object) -> int:
    return hash_of(repr(values).encode())
