"""Rows in structured data, and their fields, guessed from the names of keys and the look of their values."""

import re
from collections.abc import Callable, Sequence
from math import log2
from statistics import fmean
from typing import Any, NamedTuple

from bloomcrawl.infer.dom.data_paths import IN_STRING, DataFormat, DataPath, extractor_of, leaves_of
from bloomcrawl.infer.lists.list_fields import date_in
from bloomcrawl.infer.lists.row_scores import width

_SAMPLED_RECORDS = 20
_URL = re.compile(r"(?:https?://|\.{0,2}/)\S+|[\w/-]+\.\w*(?:html?|aspx?|jsp|php|do)\b\S*")

# Patterns for a key in lower case without separators, likeliest first.
_URL_KEYS = ["^(url|link|href)$", "(link|info|detail|doc|pub|page|html|article|notice)(url|link|path)", "url|link|href"]
_NOT_URL_KEY = "img|image|pic|logo|icon|thumb|photo|avatar|cover|file|attach|video"
_NOTICE_ID_KEY = "^(article|info|notice|doc|news|content|bulletin|row)(gu|uu)?id$|^[gu]uid$|^publicationnumber$"
_ID_KEYS = ["^id$", _NOTICE_ID_KEY, "id$", "(number|no|code|key)$"]
_NOT_ID_KEY = "^(row(no|id|number)|diffgrid)$"  # positions on the page
_TITLE_KEYS = ["^(title|标题)$", "title|subject|headline|^bt$|标题", "name|mc$|名称"]
_PUBLISHED_KEYS = ["pub|release|issue|^fb|发布", "^(date|time|day)$|(web|info|notice|show|post)(date|time)"]
_DATE_KEYS = [*_PUBLISHED_KEYS, "creat|add", "date|time|sj$|rq$"]
_NOT_DATE_KEY = "end|dead|expir|clos|open|valid|id$|^jz|截止"
_TEXT_KEYS = ["^(content|body|html|text)(html)?$"]
_ANY_KEY = ""


class RecordArray(NamedTuple):
    path: DataPath
    size: int
    fields: dict[str, Any]

    @property
    def score(self) -> float:
        points = {"title": 3, "published": 3, "url": 2, "id": 1}
        return sum(points.get(name, 0) for name in self.fields) ** 2 * log2(2 + self.size)


def record_arrays(leaves: dict[DataPath, Any], data_format: DataFormat) -> list[RecordArray]:
    """Every array of records."""
    return [
        RecordArray(path, len(value), _fields(value[:_SAMPLED_RECORDS], "json" if IN_STRING in path else data_format))
        for path, value in leaves.items()
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value[:_SAMPLED_RECORDS])
    ]


def best_array(leaves: dict[DataPath, Any], data_format: DataFormat) -> RecordArray | None:
    """The one that looks most like notices."""
    best = max(record_arrays(leaves, data_format), key=lambda array: array.score, default=None)
    return best if best and best.fields.keys() & {"title", "url"} else None


def key_of(path: DataPath) -> str:
    return re.sub(r"[\W_]", "", path[-1].lower())


def count_of(value: Any) -> int:
    return int(value) if re.fullmatch(r"[0-9]{1,9}", str(value)) else -1


def is_url(value: Any) -> bool:
    return bool(_URL.fullmatch(value)) if isinstance(value, str) else False


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and value != ""


def _is_date(value: Any) -> bool:
    text = str(value)
    return len(text) < 40 and width(re.sub(r"[\d\W]", "", text)) < 14 and bool(date_in(text))


def _is_words(value: Any) -> bool:
    return _is_text(value) and 4 <= len(value) < 500 and (" " in value or not value.isascii()) and not _is_date(value)


def _fields(rows: Sequence[dict[str, Any]], data_format: DataFormat) -> dict[str, Any]:
    flat = [dict(leaves_of(row, ())) for row in rows]
    columns = {path: [row.get(path) for row in flat] for path in dict.fromkeys(path for row in flat for path in row)}

    def column(names: list[str], fits: Callable[[Any], bool], distinct: float = 0, unless: str = "") -> DataPath | None:
        fitting = [
            path
            for path, values in columns.items()
            if not (unless and re.search(unless, key_of(path)))
            and len(set(map(str, values))) >= distinct * len(rows)
            and fmean(map(fits, values)) >= (1 if distinct == 1 else 0.7)
        ]
        named = next(filter(None, ([path for path in fitting if re.search(name, key_of(path))] for name in names)), [])
        return max(named, key=lambda path: (-len(path), sum(len(str(value)) for value in columns[path])), default=None)

    url = column([*_URL_KEYS, _ANY_KEY], is_url, 0.8, _NOT_URL_KEY)
    found = {
        # A URL is the better identity: sites share it, and a row's number on the page can pass for an id.
        "id": None if url else column(_ID_KEYS, lambda value: type(value) is int or _is_text(value), 1, _NOT_ID_KEY),
        "url": url,
        "title": column(_TITLE_KEYS[:2], _is_text) or column([*_TITLE_KEYS, _ANY_KEY], _is_words, 0.5),
        "published": column(_DATE_KEYS, _is_date, 0, _NOT_DATE_KEY)
        or column([_ANY_KEY], lambda value: not str(value).isdigit() and _is_date(value), 0, _NOT_DATE_KEY),
        "body": None if url else column(_TEXT_KEYS, _is_text, 0.5),
    }
    return {name: extractor_of(path, data_format) for name, path in found.items() if path}
