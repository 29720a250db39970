"""Amounts of money, in digits or in numerals, and a project's budget."""

import re
from collections.abc import Iterable

from msgspec import Struct

from bloomcrawl.tender.label_search import Label
from bloomcrawl.tender.labels import LabelledText
from bloomcrawl.tender.words import CURRENCIES, FRACTIONS, MULTIPLIERS, USUAL_CURRENCY, WORDS

_LEAST_BARE_AMOUNT = 1000  # a smaller number with no unit may be a rate, a row's number, or in 万元
_MOST_MULTIPLIED = 1_000_000  # a larger number under a header that says 万元 is in 元 by mistake

_MULTIPLIER = re.compile(f"[{''.join(MULTIPLIERS)}]")
_CURRENCY = re.compile("|".join(map(re.escape, CURRENCIES)))
_AMOUNT = re.compile(
    rf"(?P<lead>(?:[\s:（）【\[?¥￥$€£]|{WORDS.money_filler}|{WORDS.copula}){{0,12}}+)"
    r"(?:(?P<digits>(?>\d{1,3}(?:[,，]\d{3}){1,4}(?!\d)|\d{1,13}(?!\d))(?:\.\d{1,10})?+)"
    rf"(?P<unit>\s?（?{_MULTIPLIER.pattern}?(?:{_CURRENCY.pattern})|\s?{_MULTIPLIER.pattern}|)"
    rf"|(?P<numerals>{WORDS.numeral}{{2,30}}+) ?{WORDS.main_unit}"
    rf"(?P<cents>(?:{WORDS.numeral}{{1,2}}[{''.join(FRACTIONS)}]){{0,2}}))"
)
_NO_TOTAL = re.compile(WORDS.no_total)
_COUNTED = re.compile(WORDS.counted)
_SURE = re.compile(rf"[¥￥]?(?:[\d,]{{5,}}|[\d,]+\.\d\d+|[\d,.]+{_MULTIPLIER.pattern}?{WORDS.main_unit})")
_UNIT_PRICE = re.compile(WORDS.unit_price)
_RATE = re.compile(WORDS.rate)
_WHOLE = re.compile(WORDS.whole)
_NEXT_LOT = re.compile(rf"[^\d\n。]{{0,16}}?\s?({WORDS.lot})(?:（[^）]{{0,30}}）|:?[^\d\s:]{{1,20}}:)?")


class Money(Struct, frozen=True, gc=False):
    amount: float
    currency: str


def read_money(page: LabelledText, label: Label, position: int) -> Money | None:
    """None for zero, a rate or a unit price, and where the unit is in doubt."""
    found = match_amount(page.text, position)
    if not found:
        return None
    unit = found["unit"] or ""
    amount = amount_of(found)
    is_rate = _RATE.search(label.note)
    # A header such as （元/%） leaves it to the value.
    if _UNIT_PRICE.search(label.note) or (is_rate and not _CURRENCY.search(label.note)):
        return None
    if found["digits"] and not unit:
        if multiplier := _MULTIPLIER.search(label.note + found["lead"]):
            amount = amount * MULTIPLIERS[multiplier[0]] if amount < _MOST_MULTIPLIED else 0
        elif amount < _LEAST_BARE_AMOUNT and (is_rate or not _CURRENCY.search(label.note + found["lead"])):
            return None
    currency = currency_in(unit + found["lead"] + label.note) or USUAL_CURRENCY
    return Money(round(amount, 2), currency) if amount > 1 else None


def match_amount(text: str, position: int = 0) -> re.Match[str] | None:
    """An amount that is no rate, unit price or count."""
    found = _AMOUNT.match(text, position)
    if not found or _NO_TOTAL.match(text, found.end()) or (found["unit"] == "" and _COUNTED.match(text, found.end())):
        return None
    return found


def amount_of(found: re.Match[str]) -> float:
    """The value of what `match_amount` found, or 0 if it is no number."""
    if found["digits"]:
        digits = found["digits"].replace(",", "").replace("，", "")
        multiplier = _MULTIPLIER.search(found["unit"])
        return float(digits) * (MULTIPLIERS[multiplier[0]] if multiplier else 1)
    cents = re.findall(f"(.)([{''.join(FRACTIONS)}])", found["cents"])
    whole = read_numerals(found["numerals"])
    return whole and whole + sum(read_numerals(digit) * FRACTIONS[unit] for digit, unit in cents)


def read_numerals(numerals: str) -> float:
    """0 if they are no number."""
    from cn2an import cn2an  # slow to import, and few notices need it

    try:
        return float(cn2an(numerals, "smart"))
    except ValueError:
        return 0


def currency_in(text: str) -> str | None:
    found = _CURRENCY.search(text)
    return CURRENCIES[found[0]] if found else None


def total(parts: Iterable[Money | None]) -> Money | None:
    """None unless every part is known, and in one currency."""
    amount, currencies = 0.0, set()
    for part in parts:
        if part is None:
            return None
        amount += part.amount
        currencies.add(part.currency)
    return Money(round(amount, 2), currencies.pop()) if len(currencies) == 1 else None


def amount_after(page: LabelledText, label: Label) -> Money | None:
    """The label's one amount, or the sum of its column or of the lots that are listed after it."""
    lots: dict[str, Money | None] = {}
    position = label.end
    table = page.table(label)
    if not table:
        if money := read_money(page, label, position):
            return money
        while (lot := _NEXT_LOT.match(page.text, position)) and (found := _AMOUNT.match(page.text, lot.end())):
            lots.setdefault(lot[1], read_money(page, label, lot.end()))
            position = found.end()
    parts = list(lots.values()) or page.values(label, read_money)
    if table and not table.is_exact:
        # Where cells were lost, the column ends too early. An amount is sure only if it is the table's only one.
        unread = [cell for row in table.rows[len(parts) : len(parts) + 2] for cell in row]
        sure = (cell for cell in unread if _SURE.fullmatch(page.text, cell.start, cell.end))
        others = {read_money(page, label, cell.start) for cell in sure} - {None}
        if others and others != {total(parts)}:
            return others.pop() if len(others) == 1 and not parts and len(table.rows) < 3 else None
    has_sum_row = len(parts) > 2 and total(parts[:-1]) == parts[-1]
    return parts[-1] if has_sum_row else total(parts)


def find_budget(page: LabelledText) -> Money | None:
    for role in ("budget", "ceiling", "estimate"):
        stated = ((label, money) for label in page.labels(role) if (money := amount_after(page, label)))
        label, first = next(stated, (None, None))
        if not label:
            continue
        lot = page.lot_before(label.start, 60)
        if not lot or _WHOLE.search(label.word):
            return first
        lots = {lot: first}
        for label, money in stated:
            lots.setdefault(page.lot_before(label.start, 200) or lot, money)
        return first if len(lots) > 2 and total(list(lots.values())[1:]) == first else total(lots.values())
    return None
