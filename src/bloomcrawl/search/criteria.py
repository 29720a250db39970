"""The one query, for export, Python, the dashboard, HTTP and alert rules."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass
from datetime import UTC, date, datetime
from functools import cached_property
from itertools import chain
from typing import Any, get_args

from bloomcrawl.notice import Notice, TenderKind
from bloomcrawl.search.faults import QueryFault, WrongQuery
from bloomcrawl.search.folding import (
    HAN,
    LONGEST_WORD,
    fold,
    folded_codes,
    folded_text,
    is_code,
    literal_characters,
    words_in,
)
from bloomcrawl.store.contract import FactFilter, Selection

MOST_VALUES = 2000  # in all lists of a query together
MOST_STORE_CHARACTERS = 20  # each is one condition of the store's query

# The name of each parameter, and the field that it fills.
_TEXTS = {"q": "text", "buyer": "buyer", "winner": "winner", "project": "project"}
_LISTS = {
    "phrase": "phrases",
    "any": "any_of",
    "exclude": "exclude",
    "site": "sites",
    "kind": "kinds",
    "place": "places",
}
_DAYS = {"since": "since", "until": "until"}
_AMOUNTS = {"min_budget": "min_budget", "max_budget": "max_budget"}
_SWITCHES = {"open": "open", "no_copies": "no_copies", "related": "related"}
PARAMETERS = _TEXTS | _LISTS | _DAYS | _AMOUNTS | _SWITCHES

_SEPARATORS = re.compile(r"[,，﹐、､;；|｜“”]")
_BETWEEN_NAMES = re.compile(rf"{_SEPARATORS.pattern}|[/／]|(?<={HAN})\s")  # a Latin name may have spaces
_TYPED_AMOUNT = re.compile(r"¥? ?(\d+(?:,\d{3,4})*(?:\.\d+)?(?:e\+?\d+)?)([十百千]?[万亿]?)元?")
_SURROGATE = re.compile("[\ud800-\udfff]")  # what a terminal in another encoding gives
_UNITS = {"十": 10, "百": 100, "千": 1000, "万": 10**4, "亿": 10**8}
_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


@dataclass(frozen=True)
class Query:
    """A notice must meet every part that is given. `selecting` applies the parts that depend on other notices.

    A wrong part raises `WrongQuery`, which has its text in both languages.
    """

    text: str = ""  # words between spaces, with no operators
    since: date | None = None
    until: date | None = None
    _: KW_ONLY
    phrases: Sequence[str] = ()  # words that may hold spaces
    any_of: Sequence[str] = ()  # each is a list of alternatives, such as "医院,卫生院"
    exclude: Sequence[str] = ()
    sites: Sequence[str] = ()
    kinds: Sequence[str] = ()
    places: Sequence[str] = ()  # provinces and cities
    buyer: str = ""  # part of the name
    winner: str = ""
    min_budget: float | None = None
    max_budget: float | None = None
    open: bool = False
    project: str = ""  # the key of any of its notices
    no_copies: bool = False  # of the copies of a notice, only the first that matches
    related: bool = False  # with each match, the other notices of its project

    def __post_init__(self) -> None:
        if max(map(len, (self.text, self.buyer, self.winner))) > LONGEST_WORD:
            raise WrongQuery(QueryFault.TOO_LONG, most=LONGEST_WORD)
        if sum(map(len, (self.words, *self.alternatives, self.excluded, self.sites, self.places))) > MOST_VALUES:
            raise WrongQuery(QueryFault.TOO_MANY, most=MOST_VALUES)
        if _SURROGATE.search(
            "".join(chain(self.marked_words, self.excluded, self.buyer, self.winner, self.sites, self.places))
        ):
            raise WrongQuery(QueryFault.NOT_TEXT)
        if self.since and self.until and self.since > self.until:
            raise WrongQuery(QueryFault.DAYS_REVERSED, since=self.since, until=self.until)
        if unknown := [kind for kind in self.kinds if kind not in get_args(TenderKind)]:
            raise WrongQuery(QueryFault.NOT_A_KIND, text=unknown[0], known=", ".join(get_args(TenderKind)))
        if self.max_budget is not None and (self.min_budget or 0) > self.max_budget:
            raise WrongQuery(QueryFault.BUDGETS_REVERSED, lowest=self.min_budget or 0, highest=self.max_budget)
        if self.project and not re.fullmatch("[0-9a-f]{32}", self.project):
            raise WrongQuery(QueryFault.NOT_A_PROJECT, text=self.project)
        _ = self.regions  # refuses an unknown place

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, object] | Iterable[tuple[str, object]]) -> "Query":
        """From a URL's query, options or YAML. A name may be repeated or have a list. Empty values are ignored."""
        given: dict[str, list[str]] = {}
        for name, value in parameters.items() if isinstance(parameters, Mapping) else parameters:
            if name not in PARAMETERS:
                raise WrongQuery(QueryFault.NO_PARAMETER, name=name, known=", ".join(PARAMETERS))
            values = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
            given.setdefault(name, []).extend(_spelt(each) for each in values if each not in (None, ""))
        return cls(**{PARAMETERS[name]: _read(name, texts) for name, texts in given.items() if texts})

    def parameters(self) -> list[tuple[str, str]]:
        """What `from_parameters` reads, and `urlencode` takes."""
        values = {name: getattr(self, field) for name, field in PARAMETERS.items()}
        lists = {name: value if name in _LISTS else [value] for name, value in values.items()}
        return [
            (name, _spelt(each))
            for name, many in lists.items()
            for each in many
            if each not in (None, "") and each is not False
        ]

    def rule_mapping(self) -> dict[str, object]:
        """The `query` of an alert rule that selects the same notices."""
        mapping: dict[str, object] = {}
        for name in dict(self.parameters()):
            value = getattr(self, PARAMETERS[name])
            if name == "any":
                value = [_SEPARATORS.sub(" ", each).split() for each in value]
            elif isinstance(value, float) and value.is_integer():
                value = int(value)
            mapping[name] = list(value) if name in _LISTS else value
        return mapping

    def rule_yaml(self, name: str = "my-search") -> str:
        """An alerts file's `rules` with one rule, ready to paste."""
        import yaml

        rules = {"rules": {name: {"health": False, "query": self.rule_mapping()}}}
        return str(yaml.safe_dump(rules, allow_unicode=True, sort_keys=False, default_flow_style=None))

    @cached_property
    def words(self) -> list[str]:
        """Folded, like all words below. A shell does not split at the wide space that Chinese keyboards type."""
        phrases = (fold(part) for phrase in self.phrases for part in phrase.split("\u3000"))
        return [*words_in(self.text), *filter(None, phrases)]

    @cached_property
    def alternatives(self) -> list[list[str]]:
        return list(filter(None, map(_listed_words, self.any_of)))

    @cached_property
    def marked_words(self) -> list[str]:
        """The words that can make a notice match. `marking` finds them in its text."""
        return list(dict.fromkeys(chain(self.words, *self.alternatives)))

    @cached_property
    def codes(self) -> frozenset[str]:
        return frozenset(filter(is_code, self.marked_words))

    @cached_property
    def excluded(self) -> list[str]:
        return _listed_words(" ".join(self.exclude))

    @cached_property
    def regions(self) -> tuple[list[str], list[str]]:
        """Provinces and cities as the facts spell them. A name from outside China may be either."""
        provinces, cities = [], []
        for name in self.places:
            from bloomcrawl.search.regions import region_of  # its tables take time to load

            province, city = region_of(name)
            provinces += [] if city else [province or name]
            cities += [city or name] if city or not province else []
        return provinces, cities

    @property
    def asks_for_facts(self) -> bool:
        has_budget = self.min_budget is not None or self.max_budget is not None
        return bool(self.kinds or self.places or self.buyer or self.winner or has_budget or self.open or self.project)

    def selection(self, after: int = 0) -> Selection:
        """Lets the store skip most other notices. It does not fold, so it gets single characters of the words."""
        facts = FactFilter(
            kinds=self.kinds,
            provinces=self.regions[0],
            cities=self.regions[1],
            min_budget=self.min_budget,
            max_budget=self.max_budget,
            open_at=datetime.now(UTC) if self.open else None,
        )
        return Selection(
            sites=self.sites or None,
            since=self.since,
            until=self.until,
            words=literal_characters("".join(word for word in self.words if word not in self.codes))[
                :MOST_STORE_CHARACTERS
            ],
            facts=facts if self.asks_for_facts else None,
            after=after,
        )

    def matches(self, notice: Notice) -> bool:
        """By the notice alone, so without `no_copies` and `related`."""
        return (
            (not self.sites or notice.site in self.sites)
            and (
                not (self.since or self.until) or (self.since or date.min) <= day_of(notice) <= (self.until or date.max)
            )
            and (not self.asks_for_facts or self._has_facts(notice))
            and (not (self.words or self.alternatives or self.excluded) or self._has_words(notice))
        )

    def _has_facts(self, notice: Notice) -> bool:
        if not (tender := notice.tender):
            return False
        provinces, cities = self.regions
        return (
            (not self.kinds or tender.kind in self.kinds)
            and (not self.places or tender.province in provinces or tender.city in cities)
            and (not self.buyer or fold(self.buyer) in fold(tender.buyer or ""))
            and (not self.winner or any(fold(self.winner) in fold(winner) for winner in tender.winners))
            and (self.min_budget is None or (tender.budget is not None and tender.budget >= self.min_budget))
            and (self.max_budget is None or (tender.budget is not None and tender.budget <= self.max_budget))
            and (not self.open or (notice.open_until is not None and notice.open_until >= datetime.now(UTC)))
            and self.project in ("", notice.project)
        )

    def _has_words(self, notice: Notice) -> bool:
        text = folded_text(notice)
        codes = folded_codes(notice) if self.codes else ""

        def has(word: str) -> bool:
            return word in text or (word in codes and word in self.codes)

        return (
            all(map(has, self.words))
            and all(any(map(has, words)) for words in self.alternatives)
            and not any(word in text for word in self.excluded)
        )


def day_of(notice: Notice) -> date:
    """As the store counts days."""
    try:
        return date.fromisoformat((notice.published or "")[:10])
    except ValueError:
        return notice.first_seen.date()


def _listed_words(text: str) -> list[str]:
    return words_in(_SEPARATORS.sub(" ", text))


def with_one_choice(given: Mapping[str, Any]) -> dict[str, Any]:
    """In YAML and Python, `any: [a, b]` reads as "a or b". Taken as two conditions, it would lose notices."""
    words = given.get("any")
    is_flat = isinstance(words, list | tuple | set) and not any(isinstance(each, list | tuple) for each in words)
    return {**given, "any": [list(given["any"])]} if is_flat else dict(given)


def _spelt(value: object) -> str:
    if isinstance(value, bool):
        return str(int(value))
    if isinstance(value, list | tuple):  # the alternatives of one `any`
        return ",".join(map(str, value))
    if isinstance(value, datetime):
        return str(value.date())
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _read(name: str, texts: list[str]) -> Any:
    if name in ("kind", "place"):
        return tuple(part.strip() for text in texts for part in _BETWEEN_NAMES.split(text) if part.strip())
    if name in _LISTS:
        return tuple(texts)
    if name == "q":
        return " ".join(texts)
    if len(texts) > 1:
        raise WrongQuery(QueryFault.REPEATED, name=name)
    text = texts[0].strip()
    if name in _DAYS:
        return _read_day(text)
    if name in _AMOUNTS:
        return _read_amount(text)
    if name in _SWITCHES and text.lower() not in _YES + _NO:
        raise WrongQuery(QueryFault.NOT_A_SWITCH, name=name, text=text)
    return text.lower() in _YES if name in _SWITCHES else text


def _read_day(text: str) -> date:
    with suppress(ValueError):
        return date.fromisoformat(text)
    from bloomcrawl.sites.config.units import typed_day  # slow to import

    if day := typed_day(text):
        return day
    raise WrongQuery(QueryFault.NOT_A_DAY, text=text)


def _read_amount(text: str) -> float:
    if found := _TYPED_AMOUNT.fullmatch(fold(text)):
        amount = round(float(found[1].replace(",", "")) * math.prod(_UNITS[unit] for unit in found[2]), 2)
        if math.isfinite(amount):
            return amount
    raise WrongQuery(QueryFault.NOT_AN_AMOUNT, text=text)
