"""What is compared of a notice. It is stored, so that linking never reads the text of other notices."""

from datetime import date, datetime, time, timezone
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from bloomcrawl.linking.timezones import guess_timezone

MOST_PHRASES = 256
TOLD_APART_BY_TEXT = ("correction", "plan", "other")  # several of these often share a title and all facts


class Traits(Struct, frozen=True, array_like=True, gc=False):
    """Texts have only letters and digits, and are empty where unknown. Add new fields last, with a default."""

    site: str
    kind: str
    day: int  # an ordinal: of publication, or else when first seen
    published: str
    appeared: int  # in Unix time: the start of that day, and never later than first seen
    title: str
    names: tuple[str, ...]  # of the project, from the title and from the text
    number: str
    buyer: str
    province: str
    round: int
    lots: tuple[str, ...]  # that the title or the project's name gives
    lots_in_text: tuple[str, ...]
    deadline: int  # in Unix time
    budget: float
    winners: tuple[str, ...]
    award_amount: float
    length: int  # of the body
    digest: int
    phrases: tuple[int, ...]  # their lowest hashes
    terms: tuple[bytes, ...]  # only notices that share one are compared


def with_listing(traits: Traits, site: str, day: str, first_seen: str) -> Traits:
    """Adds what only the store knows."""
    ordinal, midnight = _start_of(day, guess_timezone(traits.title, traits.buyer))
    return replace(traits, site=site, day=ordinal, appeared=min(midnight, _seconds(first_seen)))


@lru_cache(maxsize=4096)
def _start_of(day: str, zone: timezone) -> tuple[int, int]:
    start = datetime.combine(date.fromisoformat(day), time.min, zone)
    return start.toordinal(), int(start.timestamp())


@lru_cache(maxsize=256)
def _seconds(moment: str) -> int:
    return int(datetime.fromisoformat(moment).timestamp())
