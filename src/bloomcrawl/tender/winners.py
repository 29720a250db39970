"""Who won, and for how much."""

import re
from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

from bloomcrawl.tender.label_search import Label
from bloomcrawl.tender.labels import LabelledText, TextTable
from bloomcrawl.tender.money import Money, amount_after, match_amount, read_money, total
from bloomcrawl.tender.names import AGENCY_ROLES, BUYER_ROLES, is_organisation, read_winner
from bloomcrawl.tender.words import WORDS

_PRICES = ("price", "total_price", "bid")
_OTHER_PARTIES = ("supplier", "candidate", *BUYER_ROLES, *AGENCY_ROLES)  # their labels end a table of winners
_WIDEST_ROW = 14  # cells, for a header that was not found whole
_LONGEST_ENTRY = 600  # characters from a winner's name to its price

_NOT_RESULTS = re.compile(WORDS.not_results)
_LONG_DECIMAL = re.compile(r"[\d,]{4,}\.\d+")
_RANKING = re.compile(WORDS.ranking)
_NEXT_LOT = re.compile(rf"[\s,，;；]{{1,3}}{WORDS.lot}:")
_JOINED_HEADER = re.compile(rf"{WORDS.joined_header}[^\d\n]{{0,40}}(?P<rows>1[^\n]*)")
_JOINED_NAME = (  # slow to compile, and seldom needed
    rf"(?<=[\d）])[一-鿿]{{2}}(?:[一-鿿]|（[一-鿿]{{2,4}}）){{2,30}}?{WORDS.company}(?:[一-鿿]{{2,5}}{WORDS.branch})?"
)
_UNRANKED = re.compile(WORDS.unranked)
_ADDRESS = re.compile(rf"\d{WORDS.number_part}|\d{{3}}.$")
# What may stand between a rank and its name: the other ranks, and a label.
_RANK_FILLER = re.compile(r"[\s:]{0,4}+[^\s:，。；]{1,12}(?=[\s:])")


class Award(NamedTuple):
    winner: str
    price: Money | None
    position: int


def find_winners(page: LabelledText) -> tuple[list[str], Money | None]:
    awards = _awards(page, "winner", "supplier") or _first_candidates(page) or _run_together(page)
    winners = list(dict.fromkeys(award.winner for award in awards))
    totals = {price for label in page.labels("total_price") if (price := amount_after(page, label))}
    if len(totals) == 1:
        return winners, totals.pop()
    if amount := _total_price(page, awards):
        return winners, amount
    # The prices stand apart from the names.
    prices = {price for label in page.labels("price") if (price := amount_after(page, label))}
    is_list = len(prices) == 1 and len(page.labels("price")) == len(page.labels("winner", "supplier")) == 1
    prices = prices or {price for label in page.labels("bid") if (price := read_money(page, label, label.end))}
    return winners, total(prices) if len(prices) == max(1, len(winners)) or is_list else None


def find_candidates(page: LabelledText) -> tuple[list[str], Money | None]:
    """Each lot's first."""
    awards = _first_candidates(page) or _awards(page, "winner") or _awards(page, "supplier")[:1]
    if not awards or _UNRANKED.search(page.text, 0, awards[0].position + 100):
        return [], None
    return list(dict.fromkeys(award.winner for award in awards)), _total_price(page, awards)


def _total_price(page: LabelledText, awards: list[Award]) -> Money | None:
    """A notice may state one award several times, and not always with its price."""
    priced = {award.winner for award in awards if award.price}
    if any(award.winner not in priced for award in awards):
        return None
    lots: dict[tuple[str, Money], set[str | None]] = {}
    for award in awards:
        if award.price:
            lots.setdefault((award.winner, award.price), set()).add(page.lot_before(award.position, 30))
    return total(price for (_, price), marks in lots.items() for _ in marks - {None} or [None])


def _awards(page: LabelledText, *roles: str) -> list[Award]:
    """Tables of goods and of scores name suppliers too. They come after the result."""
    awards: list[Award] = []
    word, named, priced = "", set[str](), set[str]()
    labels = page.labels(*roles)
    ends = [*(label.start for label in labels[1:]), len(page.text)]
    for label, end in zip(labels, ends, strict=False):
        found = list(_named(page, label, end))
        is_aside = awards and (
            label.word != word  # each lot's table has the same header
            or _NOT_RESULTS.search(page.text, max(awards[-1].position, label.start - 3000), label.start)
        )
        if is_aside and not (label.has_colon and (label.role == "winner" or any(award.price for award in found))):
            # It adds no winner, but may give a price that is missing.
            found = [award for award in found if award.winner in named and award.winner not in priced]
        word = word if awards else label.word
        awards += found
        priced.update(award.winner for award in found if award.price)
        named.update(award.winner for award in found)
    return awards


def _first_candidates(page: LabelledText) -> list[Award]:
    awards: list[Award] = []
    lots: set[str | None] = set()
    is_due = True  # no first candidate of this lot was found yet
    for label in page.labels("first_rank", "later_rank", "candidate"):
        if label.role == "later_rank":
            is_due = False  # even if the first could not be read
            continue
        lot = page.lot_before(label.start, 60)
        is_due |= bool(lot and lot not in lots) or (label.role == "first_rank" and label.has_colon)
        if not is_due:
            continue
        later = page.between(label.start, label.start + _LONGEST_ENTRY, "later_rank")
        end = next((rank.start for rank in later if rank.has_colon), len(page.text))
        if award := next(_named(page, label, end), None) or _ranked(page, label):
            price = award.price or _price_after(page, award.position, end)
            awards.append(award._replace(price=price))
            lots.add(lot)
            is_due = False
    return awards


def _ranked(page: LabelledText, label: Label) -> Award | None:
    """The name in the row under a row of ranks."""
    position = label.end
    for _ in range(4 if label.role == "first_rank" else 0):
        if not (filler := _RANK_FILLER.match(page.text, position)):
            break
        position = filler.end()
        if name := read_winner(page, label, position):
            return Award(name, None, position)
    return None


def _named(page: LabelledText, label: Label, end: int) -> Iterator[Award]:
    name = read_winner(page, label, label.end)
    table = page.table(label)
    if table and (rows := list(_rows(page, label, table))) and not (name and table.header[0].start == label.start):
        is_ranking = _RANKING.search(page.text, max(0, table.header[0].start - 10), table.header[-1].end)
        yield from rows[:1] if is_ranking and label.role != "winner" else rows
    elif name:
        yield Award(name, _price_after(page, label.end, end), label.start)
        position = page.printed.index(name, label.end) + len(name)
        while (lot := _NEXT_LOT.match(page.text, position, end)) and (name := read_winner(page, label, lot.end())):
            yield Award(name, None, lot.end())
            position = page.printed.index(name, lot.end()) + len(name)


def _run_together(page: LabelledText) -> list[Award]:
    """A table whose cells have nothing between them. A name follows the row's number, or its price."""
    header = _JOINED_HEADER.search(page.text)
    rows = re.compile(_JOINED_NAME).finditer(page.text, *header.span("rows")) if header else ()
    return [Award(page.printed[slice(*name.span())], None, name.start()) for name in rows]


def _price_after(page: LabelledText, position: int, end: int) -> Money | None:
    """A later label may be another bidder's, so only the first of each role counts."""
    labels = (next(page.between(position, min(end, position + _LONGEST_ENTRY), role), None) for role in _PRICES)
    return next((price for label in labels if label and (price := read_money(page, label, label.end))), None)


def _rows(page: LabelledText, label: Label, table: TextTable) -> Iterator[Award]:
    """Rows are found by their names, because a table that became text has often lost or split some cells."""
    start = table.header[-1].end
    parties = page.between(start, table.cells[-1].end if table.cells else start, *_OTHER_PARTIES)
    end = min((label.start for label in parties), default=len(page.text))
    names = [
        (index, name)
        for index, cell in enumerate(table.cells)
        if cell.start < end
        and (name := read_winner(page, label, cell.start))
        and is_organisation(name.rpartition("、")[2])
        and page.printed.startswith(name, cell.end - len(name))
        and not _ADDRESS.search(name)
    ]
    headers = page.between(table.header[0].start, table.header[-1].end, *_PRICES, "amount")
    header = next(headers, None)
    column = sum(cell.end <= header.start for cell in table.header) if header else 0
    last = -len(table.header)
    for (index, name), (following, _) in pairwise([*names, (len(table.cells), "")]):
        if index - last < len(table.header) / 2:
            continue  # another name in the same row
        if index - max(last, 0) > max(len(table.header) * 2, _WIDEST_ROW):
            return  # past the table
        last, price = index, None
        if header:
            expected = table.cells[max(0, index + column - table.column) :][:1]
            others = (cell for cell in table.cells[index:following] if _is_money(page, cell.start))
            price = next(filter(None, (read_money(page, header, cell.start) for cell in chain(expected, others))), None)
        yield Award(name, price, table.cells[index].start)


def _is_money(page: LabelledText, position: int) -> bool:
    """By its form alone, so that a score or a telephone number is not taken for it."""
    found = match_amount(page.text, position)
    return bool(found and (found["unit"] or _LONG_DECIMAL.fullmatch(found["digits"] or "")))
