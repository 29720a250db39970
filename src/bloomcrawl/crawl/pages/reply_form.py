"""The form of a list's replies: whether a page is whole, and what an API says of the request."""

import re
from collections.abc import Iterator
from typing import Any

from bloomcrawl.crawl.state.list_profile import Status
from bloomcrawl.extract import Source

_DOCUMENT = re.compile(rb"<(?:html|body)[\s>]", re.IGNORECASE)
_END_OF_DOCUMENT = re.compile(rb"</(?:html|body)\s*>", re.IGNORECASE)
_XML_ROOT = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*<([\w:]+)(?=[\s>])")
_ENDS = 1 << 16  # bytes at either end of a page in which its outer tags are looked for
_USUAL_END = 256  # looked at first, which is quicker

_STATUS_KEY = re.compile(r"(?:code|status|state|success|succeed|errno|error|err|ret|result|flag|^ok)$", re.IGNORECASE)
_MESSAGE_KEY = re.compile(r"(?:msg|message|error|info|desc|reason)$", re.IGNORECASE)
_FAILURE_WORDS = re.compile(r"失败|异常|错误|出错|超时|繁忙|\b(?:fail|exception|timed? ?out|denied)", re.IGNORECASE)
_FAILURE_CODE = re.compile(r"(?!404)[45]\d\d|-\d+|error|fail\w*")
_REFUSAL_CODES = ("401", "403", "429")
_HARMLESS = ("", "0", "200", "none", "ok", "success", "true")
_VARIES = "*"


def is_closed(source: Source) -> bool | None:
    """Whether an HTML or XML document has its closing tag. None for anything else."""
    body = source.body if isinstance(source.body, bytes) else source.body.encode(errors="replace")
    if not body.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        return None
    if _DOCUMENT.search(body, 0, _ENDS) and "xml" not in source.content_type:
        return any(_END_OF_DOCUMENT.search(body, max(0, len(body) - tail)) for tail in (_USUAL_END, _ENDS))
    root = _XML_ROOT.match(body)
    if not root or body.rstrip().endswith(b"/>"):
        return None
    return b"</" + root[1] in body[-_ENDS:]


def status_of(source: Source) -> Status | None:
    if not source.is_json or not isinstance(source.json, dict):
        return None
    status = {}
    for name, value in _scalars(source.json):
        if _MESSAGE_KEY.search(name) and isinstance(value, str) and _FAILURE_WORDS.search(value):
            status[name] = value[:60]
        elif _STATUS_KEY.search(name):
            status[name] = str(value).lower()[:60]
    return status


def merged(usual: Status | None, status: Status) -> Status:
    return {name: value if (usual or {}).get(name, value) == value else _VARIES for name, value in status.items()}


def refusal_in(status: Status, usual: Status | None) -> str | None:
    """The value by which an empty reply differs from those with rows, or by itself tells of a failure."""
    for name, value in status.items():
        if usual and name in usual:
            is_failure = usual[name] not in (value, _VARIES) and not (value == "none" and "err" in name.lower())
        elif value == "false":
            is_failure = "succe" in name.lower() or name.lower() == "ok"
        elif usual is not None and "." not in name:
            is_failure = value not in _HARMLESS or (value == "true" and "err" in name.lower())
        else:
            is_failure = bool(_FAILURE_CODE.fullmatch(value) or _FAILURE_WORDS.search(value))
        if is_failure:
            return f"{name}: {value}"
    return None


def is_plain_failure(status: Status) -> bool:
    """Sites give an empty list all sorts of codes, but not those of a refusal, nor a message of failure."""
    return any(
        value in _REFUSAL_CODES or (_FAILURE_WORDS.search(value) and not _FAILURE_CODE.fullmatch(value))
        for value in status.values()
    )


def _scalars(reply: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in reply.items():
        for inner, each in value.items() if isinstance(value, dict) else [("", value)]:
            if not isinstance(each, dict | list):
                yield f"{name}.{inner}" if inner else name, each
