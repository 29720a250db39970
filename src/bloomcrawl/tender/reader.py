"""Reads a notice's facts."""

import re
from collections.abc import Mapping
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from bloomcrawl.notice import Tender, TenderKind
from bloomcrawl.tender.deadlines import find_deadline, find_new_deadline
from bloomcrawl.tender.kinds import find_kind, states_cancellation
from bloomcrawl.tender.labels import LabelledText
from bloomcrawl.tender.money import find_budget
from bloomcrawl.tender.names import find_number, find_parties, read_project_name
from bloomcrawl.tender.places import find_place
from bloomcrawl.tender.supplied import typed_facts
from bloomcrawl.tender.winners import find_candidates, find_winners
from bloomcrawl.tender.words import WORDS

_LONGEST_TITLE = 300
# A body marks struck-out text so. After a number, the sign is a range, as in 9:00~~11:30.
_STRUCK_OUT = re.compile(r"~~(?<![\d日时分]~~)(?<![\d日时分] ~~)[^~\n]{1,500}~~")
_PROCUREMENT = re.compile(WORDS.procurement)


def read_tender(
    title: str | None,
    body: str | None,
    *,
    supplied: Mapping[str, object] | None = None,
    timezone: ZoneInfo | None = None,
) -> Tender | None:
    """The facts in a notice's title and plain text, or None if it is no procurement.

    `supplied` has values by the names of the facts, as text or numbers. They win over the text.
    `timezone` gives the deadline its offset.
    """
    known = typed_facts(supplied, timezone) if supplied else {}
    title = " ".join((title or "")[:_LONGEST_TITLE].split())
    body = body or ""
    page = LabelledText(f"{title}\n{_STRUCK_OUT.sub('', body) if '~' in body else body}")
    title = page.text[: page.text.index("\n")]
    kind = known.get("kind") or find_kind(page, title)
    tender = _read_facts(page, title, kind or "other", "kind" in known, known.get("buyer"), timezone)
    is_procurement = _PROCUREMENT.search(page.text) and (kind or tender.project_number or tender.buyer)
    if not (is_procurement or known.keys() - {"province", "city", "currency"}):
        return None
    if known.get("province", tender.province) != tender.province:
        tender = replace(tender, city=None)
    if tender.currency and known.get("currency", tender.currency) != tender.currency:
        tender = replace(tender, budget=None, award_amount=None)
    return replace(tender, **known)


def _read_facts(
    page: LabelledText, title: str, kind: TenderKind, is_sure: bool, buyer: str | None, timezone: ZoneInfo | None
) -> Tender:
    winners, award, deadline = list[str](), None, None
    if kind in ("award", "contract", "candidates"):
        winners, award = find_candidates(page) if kind == "candidates" else find_winners(page)
        if not (winners or award or is_sure) and states_cancellation(page):
            kind = "cancellation"  # a failed call is often published as its result
    elif kind in ("tender", "correction"):
        deadline = find_deadline(page, timezone) if kind == "tender" else find_new_deadline(page, timezone)
    stated_buyer, agency = find_parties(page, title)
    name = page.first(read_project_name, "name", "other_name")
    province, city = find_place(page, buyer or stated_buyer, title, name)
    budget = find_budget(page)
    if page.has_unread_tables:
        winners, award, budget = [], None, None  # some lots may be missing
    if budget and award and budget.currency != award.currency:
        budget = None
    money = budget or award
    return Tender(
        kind=kind,
        project_number=find_number(page, title),
        project_name=name,
        buyer=stated_buyer,
        agency=agency,
        province=province,
        city=city,
        budget=budget.amount if budget else None,
        currency=money.currency if money else None,
        deadline=deadline,
        winners=[name for name in winners if name not in (stated_buyer, agency)],  # they sign under the table
        award_amount=award.amount if award else None,
    )
