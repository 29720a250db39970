"""How long ago something was, or how soon it is due, in round words."""

from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta

_UNITS = (86400, 3600, 60)
_AGO = ("{} d ago", "{} h ago", "{} min ago", "just now")
_AHEAD = ("in {} d", "in {} h", "in {} min", "now")


def age(moment: datetime | None, phrase: Callable[..., str] = str.format) -> str:
    """`phrase` fills in the English wording, and may translate it."""
    return phrase("never") if moment is None else _in_words(datetime.now(UTC) - moment, _AGO, phrase)


def time_until(moment: datetime, phrase: Callable[..., str] = str.format) -> str:
    return _in_words(moment - datetime.now(UTC), _AHEAD, phrase)


def _in_words(span: timedelta, texts: Sequence[str], phrase: Callable[..., str]) -> str:
    seconds = int(span.total_seconds())
    counted = (phrase(text, seconds // unit) for text, unit in zip(texts, _UNITS, strict=False) if seconds >= unit)
    return next(counted, phrase(texts[-1]))
