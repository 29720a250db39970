"""The dashboard in English and Chinese. As in gettext, a label's English is its key in the files of `chinese/`."""

import re
import tomllib
from dataclasses import dataclass
from datetime import datetime
from importlib.resources import files

from aiohttp import web

from bloomcrawl.monitor.ages import age, time_until
from bloomcrawl.monitor.health.state_names import STATE_NAMES
from bloomcrawl.reasons import Language, Reason

COOKIE = "bloomcrawl-language"
CHINESE: dict[str, str] = STATE_NAMES["zh"] | {
    english: chinese
    for file in files(__package__).joinpath("chinese").iterdir()
    for english, chinese in tomllib.loads(file.read_text("utf-8")).items()
}

_ACCEPTED = re.compile(r"(?:^|,)\s*(en|zh)(?:-[\w-]+)?\s*(?:;\s*q=([01](?:\.\d*)?))?\s*(?=,|$)", re.IGNORECASE)


@dataclass(frozen=True)
class Translator:
    code: Language

    def __call__(self, english: str, *values: object) -> str:
        text = CHINESE.get(english, english) if self.code == "zh" else english
        return text.format(*(f"{each:,}" if isinstance(each, int) else each for each in values)) if values else text

    def cause(self, reason: Reason) -> str:
        return reason.text(self.code)

    def age(self, moment: datetime) -> str:
        return age(moment, self)

    def time_until(self, moment: datetime) -> str:
        return time_until(moment, self)


def chosen_language(request: web.Request) -> str | None:
    """By the switch, on this very request."""
    return code if (code := request.query.get("lang")) in ("en", "zh") else None


def language_of(request: web.Request) -> Translator:
    if (code := chosen_language(request) or request.cookies.get(COOKIE)) in ("en", "zh"):
        return Translator("zh" if code == "zh" else "en")
    accepted = _ACCEPTED.findall(request.headers.get("Accept-Language", ""))
    best, _ = max(accepted, key=lambda each: float(each[1] or 1), default=("en", ""))
    return Translator("zh" if best.lower() == "zh" else "en")
