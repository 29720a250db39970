"""Reads the traits of a notice from its row."""

import re
import unicodedata
from datetime import UTC, datetime, timezone
from hashlib import blake2b
from operator import add
from zlib import crc32

from bloomcrawl.linking import words
from bloomcrawl.linking.timezones import guess_timezone
from bloomcrawl.linking.traits import MOST_PHRASES, TOLD_APART_BY_TEXT, Traits
from bloomcrawl.notice import Row, Tender

_LONGEST_NAME = 200
_OPENING = 1200  # characters of the body in which its lots are named
_NO_LETTER = re.compile(r"[\W_]+")
_PHRASE = re.compile(r"\w+")
_ROUND = re.compile(words.ROUND)
_ROUND_WORD = re.compile(words.ROUND_WORD)
_AFTER_BUYER = re.compile(words.AFTER_BUYER)
_LOT = re.compile(words.LOT)
_LOT_WORD = re.compile(words.LOT_WORD)
_LOT_SEPARATOR = re.compile(words.LOT_SEPARATOR)
_AROUND_NAME = re.compile(f"{words.TAG}|{words.ANNOUNCER}|{words.STATED_NUMBER}")
_ENDINGS_BACKWARDS = re.compile(f"(?:{'|'.join(ending[::-1] for ending in words.ENDINGS)})*")
_USUAL_MARKS = {mark: unicodedata.normalize("NFKC", mark) for mark in "（），：；"}
_DIGITS = str.maketrans(words.NUMERALS)


def read_traits(row: Row, tender: Tender) -> Traits:
    """All but those that `with_listing` adds."""
    title, project, number = _plain(row.title), _plain(tender.project_name), _plain(tender.project_number)
    body, buyer = row.body or "", _letters(_AFTER_BUYER.sub("", _plain(tender.buyer)))
    names = tuple(dict.fromkeys([name for text in (title, project) if text and len(name := _project_name(text)) > 3]))
    heading = f"{title}\n{project}"
    bare_number = _letters(_without_round(number))
    deadline = _unix_time(tender.deadline, guess_timezone(title, buyer))
    terms = (
        bare_number and f"number {bare_number}",
        f"name {names[0] if names else _letters(title)}",
        names and buyer and f"buyer {buyer} {names[-1]}",  # a common name soon drops out of its own term's list
        buyer and deadline and f"call {buyer} {deadline}",  # for copies whose titles give other names
    )
    return Traits(
        site="",
        kind=tender.kind,
        day=0,
        published=(row.published or "")[:40],
        appeared=0,
        title=_letters(title),
        names=names,
        number=bare_number,
        buyer=buyer,
        province=(tender.province or "")[:_LONGEST_NAME],
        round=_round(f"{heading}\n{number}"),
        lots=_lots(title) or _lots(project),
        lots_in_text=_lots_in_text(body[:_OPENING]),
        deadline=deadline,
        budget=tender.budget or 0,
        winners=tuple(sorted(_letters(_plain(winner)) for winner in tender.winners[:20])),
        award_amount=tender.award_amount or 0,
        length=len(body),
        digest=crc32("".join([body, *[each.name for each in row.attachments]]).encode()),
        phrases=_phrases(body) if tender.kind in TOLD_APART_BY_TEXT else (),
        terms=tuple(blake2b(term.encode(), digest_size=16).digest() for term in terms if term),
    )


def _plain(text: str | None) -> str:
    if not text:
        return ""
    text = text[:_LONGEST_NAME]
    for mark, plain in _USUAL_MARKS.items():  # NFKC is many times faster on a text in which it changes nothing
        text = text.replace(mark, plain)
    return unicodedata.normalize("NFKC", text).lower()


def _letters(text: str) -> str:
    return text if text.isalnum() else _NO_LETTER.sub("", text)


def _project_name(title: str) -> str:
    name = _without_round(_AROUND_NAME.sub("", title))
    backwards = _letters(_LOT.sub("", name) if _LOT_WORD.search(name) else name)[::-1]
    return _ENDINGS_BACKWARDS.sub("", backwards, count=1)[::-1]


def _without_round(text: str) -> str:
    return _ROUND.sub("", text) if _ROUND_WORD.search(text) else text


def _round(text: str) -> int:
    found = _ROUND.search(text) if _ROUND_WORD.search(text) else None
    count = _mark(found[1] or "2") if found else "1"
    return int(count) if count.isdecimal() else 2


def _lots(text: str) -> tuple[str, ...]:
    if not _LOT_WORD.search(text):
        return ()
    return tuple(sorted({_mark(mark) for found in _LOT.findall(text) for mark in _LOT_SEPARATOR.split("".join(found))}))


def _lots_in_text(text: str) -> tuple[str, ...]:
    """Only the places that may name a lot are folded and searched, which is many times faster."""
    return _lots(_plain("\n".join([text[max(0, at.start() - 6) : at.end() + 6] for at in _LOT_WORD.finditer(text)])))


def _mark(text: str) -> str:
    """`十二`, `012` and `12` are one."""
    tens, has_ten, ones = text.translate(_DIGITS).partition("十")
    return f"{tens or 1}{ones or 0}" if has_ten else tens.lstrip("0")


def _unix_time(deadline: str | None, zone: timezone) -> int:
    """A day lasts to its end. 0 if there is no time to read."""
    try:
        moment = datetime.fromisoformat(f"{deadline}T23:59:59" if len(deadline or "") == 10 else deadline or "")
        return int(moment.replace(tzinfo=moment.tzinfo or zone).astimezone(UTC).timestamp())
    except (ValueError, OverflowError):
        return 0


def _phrases(body: str) -> tuple[int, ...]:
    """A phrase is two runs of letters and digits, so that figures count in their order."""
    runs = _PHRASE.findall(body)
    return tuple(sorted(set(map(crc32, map(str.encode, map(add, runs, runs[1:])))))[:MOST_PHRASES])
