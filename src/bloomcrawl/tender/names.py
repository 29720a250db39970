"""The names of organisations, and a project's number and name."""

import re

from bloomcrawl.tender.label_search import Label
from bloomcrawl.tender.labels import LabelledText
from bloomcrawl.tender.words import WORDS, unrelated_character

BUYER_ROLES = ("buyer_section", "buyer", "other_buyer")
AGENCY_ROLES = ("agency_section", "agency")

_NAME_CHARACTER = r"[\w（）·•&“”\-—]"
_BEFORE_NAME = rf"[\s:【\[]|\d\.\d|[（]?\d[）.、]|{WORDS.party_filler}|{WORDS.consortium}"
_NO_NEXT_LABEL = rf"(?:(?={unrelated_character(WORDS.next_label)})|(?!{WORDS.next_label}))"
_PARTY = re.compile(
    rf"(?:{_BEFORE_NAME}|.{{0,2}}?{WORDS.lot}[:、\n]){{0,12}}+"
    rf"(?P<name>(?:{_NO_NEXT_LABEL}{_NAME_CHARACTER}){{3,60}}+)"
)
_ORGANISATION = re.compile(rf".+{WORDS.organisation}(?:（[^（）]+）)?")
_PARTNERS = re.compile(rf"(?:[、,，;；/]{_NAME_CHARACTER}{{3,40}}{WORDS.organisation}(?=[\s、,，;；。]|$)){{1,6}}")
_NO_NAME = re.compile(rf"{WORDS.no_name}|^[^一-鿿]*$|^（|\d{{5}}")
_COMMISSION = re.compile(WORDS.commission)
_NAME_AT_END = re.compile(rf"({_NAME_CHARACTER}{{4,40}}?)\s?(?:（[^（）]*）)?\s?\Z")
_ANNOUNCER = re.compile(rf"(?:\[.*?\])*({_NAME_CHARACTER}{{4,40}}?){WORDS.announcer}")
_SIGNATURE = re.compile(rf"((?:\n{_NAME_CHARACTER}{{4,40}}){{1,2}})\n{WORDS.day}(?:\n|$)")
_AGENCY_TRADE = re.compile(WORDS.agency_trade)

_CODE = r"[A-Za-z\dＡ-Ｚ][A-Za-z\dＡ-Ｚ_\-—–－/.#+]*+"
_BRACKETED = r"[（\[【〔][\w\-]{1,12}[）\]】〕]"
_NUMBER = re.compile(
    rf"[\s:]{{0,4}}(?:[【\[（](?={_CODE}[】\]）](?!\w)))?"
    # Words belong to a number only where more of it follows.
    rf"(?P<number>(?:(?:[一-鿿]{{1,12}}+|{_BRACKETED}|[\-—]){{0,5}}+{_CODE}){{1,8}}{WORDS.number_part}?(?:（\d）(?!\w))?)"
)
_NUMBER_END = re.compile(
    rf"{WORDS.next_label}|{WORDS.column}|{WORDS.notice}|(?<=\d{WORDS.number_part})|(?<=\d)[一-鿿]{{5}}"
)
_NUMBER_IN_TITLE = re.compile(r"(?:^|[（\[【])((?=[\w-]*\d{4})(?=[\d-]*[A-Z]{2})[A-Z\d-]{9,40})[）\]【】]")
_TITLE = re.compile(r"[\s:]{0,4}(?P<name>[^\t\n:。；]{4,150}+)(?P<colon>:?)")
_APPROVAL = re.compile(WORDS.approval)
_NEXT_ITEM = re.compile(rf"(?:\d[.、]|{WORDS.heading}| \w{{2}}|[（(])$")
_TITLE_END = re.compile(rf" ?(?:\d[.、]|{WORDS.heading})[^.、]*$|[ ，,][^ ，,]*$|（[^）]*$")
_HEADER = re.compile(rf".{{0,6}}{WORDS.column}(?:（.*）)?")


def is_organisation(name: str) -> bool:
    return len(name) > 2 and bool(_ORGANISATION.fullmatch(name)) and not _NO_NAME.search(name)


def read_party(page: LabelledText, label: Label, position: int) -> str | None:
    """A name with an unusual ending counts only between a colon and the end of its line."""
    if not (found := _PARTY.match(page.text, position)):
        return None
    if found.start("name") == label.end and not label.has_colon:
        return None  # the label is a word of a sentence
    name, following = found["name"], page.text[found.end() : found.end() + 1]
    if name.count("（") != name.count("）"):
        name = name.rpartition("（")[0] if name.count("（") > name.count("）") else name.rpartition("）")[0]
    if following == ":":  # the next label has run into it
        name = known[0] if (known := _ORGANISATION.match(name)) else ""
    is_set_apart = ":" in page.text[position - 1 : found.start("name")] and following in "\n\t" and len(name) > 3
    if is_organisation(name) or (is_set_apart and not _NO_NAME.search(name)):
        return page.printed[found.start("name") : found.start("name") + len(name)]
    return None


def read_winner(page: LabelledText, label: Label, position: int) -> str | None:
    """A consortium is one winner, as printed."""
    if not (name := read_party(page, label, position)):
        return None
    partners = _PARTNERS.match(page.text, page.printed.index(name, position) + len(name))
    return name + page.printed[slice(*partners.span())] if partners and not _NO_NAME.search(partners[0]) else name


def find_parties(page: LabelledText, title: str) -> tuple[str | None, str | None]:
    """The buyer and the agency."""
    buyer, agency = page.first(read_party, *BUYER_ROLES), page.first(read_party, *AGENCY_ROLES)
    if not (buyer and agency) and (sentence := _COMMISSION.search(page.text)):
        if is_organisation(sentence["buyer"]):
            buyer = buyer or page.printed[slice(*sentence.span("buyer"))]
        subject = _NAME_AT_END.search(page.text, max(0, sentence.start() - 60), sentence.start())
        if subject and is_organisation(subject[1]) and _AGENCY_TRADE.search(subject[1]):
            agency = agency or page.printed[slice(*subject.span(1))]
    if (announcer := _ANNOUNCER.match(title)) and is_organisation(announcer[1]) and _AGENCY_TRADE.search(announcer[1]):
        agency = agency or announcer[1]
    if not (buyer and agency) and (signature := _SIGNATURE.search(page.text, max(0, len(page.text) - 200))):
        for name in filter(is_organisation, page.printed[slice(*signature.span(1))].split()):
            if _AGENCY_TRADE.search(name):
                agency = agency or (name if name != buyer else None)
            elif name != agency:
                buyer = buyer or name
    return buyer, agency


def find_number(page: LabelledText, title: str) -> str | None:
    number = page.first(read_number, "number", "other_number", "last_number")
    return number or (found[1] if (found := _NUMBER_IN_TITLE.search(title)) else None)


def read_number(page: LabelledText, label: Label, position: int) -> str | None:
    if not (found := _NUMBER.match(page.text, position, position + 100)):
        return None
    start, end = found.span("number")
    if not found["number"].isascii() and (cut := _NUMBER_END.search(page.text, start, end)):
        end = cut.start()
    number = page.printed[start:end].rstrip(".-/")
    return number if len(number) > 4 and sum(map(str.isdigit, number)) > 1 else None


def read_project_name(page: LabelledText, label: Label, position: int) -> str | None:
    if position == label.end and not (label.has_colon or page.text[position : position + 1].isspace()):
        return None
    if not (found := _TITLE.match(page.text, position, page.next_label(position))):
        return None
    name = _APPROVAL.split(found["name"])[0]
    if found["colon"] and name == found["name"]:  # an unknown label has run into it
        name = name[: end.start()] if (end := _TITLE_END.search(name)) else ""
    name = _NEXT_ITEM.sub("", page.printed[found.start("name") : found.start("name") + len(name)]).strip(" ,;")
    if name[:1] + name[-1:] in ("【】", "“”", "《》"):
        name = name[1:-1]
    return name if 3 < len(name) < 150 and not _HEADER.fullmatch(name) else None
