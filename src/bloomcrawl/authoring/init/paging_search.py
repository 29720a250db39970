"""Finds, by trying, how a list's pages are asked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from bloomcrawl.authoring.init import page_parameters
from bloomcrawl.authoring.init.draft_tester import DraftTester
from bloomcrawl.authoring.init.list_search import InspectedPage, NoList
from bloomcrawl.authoring.init.page_parameters import PagingCandidate
from bloomcrawl.authoring.init.page_turn import has_new_rows, is_in_order, is_shifted_by_one
from bloomcrawl.authoring.init.request_values import Keys
from bloomcrawl.authoring.trial import Trial
from bloomcrawl.infer.lists.data_lists import DataListGuess
from bloomcrawl.infer.lists.length import stated_length
from bloomcrawl.infer.lists.reader import ListGuess
from bloomcrawl.infer.pagers.next_selectors import next_buttons

MOST_ATTEMPTS = 14
FULL_PAGES = range(10, 101, 5)  # numbers of rows that suggest a further page


@dataclass
class ListLength:
    """What the reply says of the list's length."""

    has_more: bool
    totals: Keys
    sure_totals: Keys  # those that exceed one page, and so do not count only the rows at hand
    rows: int | None


@dataclass
class PagingResult:
    values: Keys
    trial: Trial
    is_proved: bool  # page 2 had other rows


def length_of(inspected: InspectedPage) -> ListLength:
    stated = stated_length(inspected.source, inspected.guess, len(inspected.rows))
    best = dict(islice(stated.totals.items(), 1))
    return ListLength(
        has_more=stated.has_more or page_parameters.is_later_page(inspected.values["list"]),
        totals={key: total.extractor for key, total in best.items()},
        sure_totals={key: total.extractor for key, total in best.items() if total.is_sure},
        rows=best["total_rows"].number if "total_rows" in best else None,
    )


async def find_paging(tester: DraftTester, inspected: InspectedPage, reading: Keys, length: ListLength) -> PagingResult:
    """The first candidate whose page 2 has other rows, or else the first that the page or the request itself names.

    Totals are left out of these attempts, as a wrong one would hide page 2.
    """
    fallback: PagingResult | None = None
    tried: list[Keys] = []
    candidates = list(_candidates(inspected, length.has_more))
    while candidates:
        candidate = candidates.pop(0)
        values = _site(inspected, candidate, reading)
        if values in tried or len(tried) == MOST_ATTEMPTS:
            continue
        tried.append(values)
        trial = await tester.try_draft(values)
        if not trial.pages and "setup" not in values and inspected.is_plain_page and "form" in candidate.keys:
            values = {"setup": {"url": inspected.values["list"]["url"]}} | values  # the form may need the page's cookie
            trial = await tester.try_draft(values)
        if trial.is_throttled and trial.problems:
            raise NoList(f"The site asks for fewer requests ({trial.problems[0]}). Wait, then try with --rate 10/m.")
        if candidate.must_match_first_page and trial.rows and trial.rows[0].title != inspected.rows[0].title:
            candidates[:0] = filter(None, [candidate.alternative])
            continue
        if _is_proved(candidate, trial):
            return PagingResult(values, trial, True)
        if trial.pages and not (
            fallback or candidate.needs_proof or candidate.tries_zero or is_shifted_by_one(trial) or has_new_rows(trial)
        ):
            fallback = PagingResult(values, trial, False)
    if fallback:
        return fallback
    values = _site(inspected, PagingCandidate(inspected.values["list"]), reading)
    return PagingResult(values, await tester.try_draft(values), False)


def _is_proved(candidate: PagingCandidate, trial: Trial) -> bool:
    if not has_new_rows(trial) or len(trial.pages[0].rows) < candidate.step:
        return False
    if candidate.tries_zero and (len(trial.pages[0].rows) < len(trial.pages[1].rows) or is_in_order(trial) is False):
        return False  # Some sites answer page 0 with their last.
    return not candidate.needs_proof or is_in_order(trial) in ((True,) if candidate.needs_dates else (True, None))


def _site(inspected: InspectedPage, candidate: PagingCandidate, reading: Keys) -> Keys:
    values = inspected.values | {"list": candidate.keys | reading}
    is_wide = not str([candidate.keys.get("form"), candidate.keys.get("query")]).isascii()
    if is_wide and candidate.is_from_page and inspected.source.encoding.lower() != "utf-8":
        return {"encoding": inspected.source.encoding.lower()} | values
    return values


def _candidates(inspected: InspectedPage, has_more: bool) -> Iterator[PagingCandidate]:
    request, guess = inspected.values["list"], inspected.guess
    numbered = list(page_parameters.numbered_candidates(request, len(inspected.rows)))
    if isinstance(guess, DataListGuess):
        yield from numbered
        if guess.next:
            yield PagingCandidate(page_parameters.without_cursor(request) | {"next": guess.next})
        yield from page_parameters.cursor_candidates(request, guess.cursor)
    elif isinstance(guess, ListGuess):
        shown = list(_shown_candidates(inspected, guess))
        # Only a link leads on from wherever the user was; the others count from 1.
        is_link = bool(guess.paging and guess.paging.kind == "next")
        yield from chain(shown, numbered) if inspected.is_plain_page and is_link else chain(numbered, shown)
        yield from page_parameters.postback_candidates(request)
        if "render" in request:
            for button in next_buttons(inspected.source)[:2]:
                yield PagingCandidate(request | {"render": request["render"] | {"click": button}})
        else:
            yield from page_parameters.static_candidates(request)
    if has_more or (len(inspected.rows) in FULL_PAGES and "render" not in request):
        yield from page_parameters.unnamed_candidates(request, has_more)


def _shown_candidates(inspected: InspectedPage, guess: ListGuess) -> Iterator[PagingCandidate]:
    if not guess.paging:
        return
    request, keys = inspected.values["list"], guess.paging.keys
    if "url" not in keys:
        yield PagingCandidate(request | keys)
        return
    kept = {key: request[key] for key in ("headers", "render") if key in request}
    if "first" in keys:
        keys = keys | {"first": keys["first"] | kept}
    yield PagingCandidate(keys | kept, is_from_page=True)
