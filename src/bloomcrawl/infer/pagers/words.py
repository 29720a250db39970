"""The words of pagers, as patterns in lower case, with one table for each language."""

import re
from typing import NamedTuple

from bloomcrawl.extract.languages import in_any_language


class PagerWords(NamedTuple):
    next: str = ""  # the whole label of the link to the next page
    more: str = ""  # the whole label of a button that loads more rows
    first: str = ""  # the whole label of the link to the first page
    not_next: str = ""  # part of a label that leads elsewhere: to another page, an article or a month
    page: str = ""  # the word itself, as in "next page" and "page 2"
    before_number: str = ""  # what else may come before a page's number, as in "第2页" and "页次 3/20"
    numbered_page: str = ""  # a page number in the text beside the links
    out_of: str = ""  # "of" in "page 3 of 3"
    pager_text: str = ""  # shows that a text is a pager, even with no links


_PAGER_WORDS_BY_LANGUAGE = {
    "zh": PagerWords(
        next="[下后後]一?[页頁]|下 一 页",
        more="加载更多",
        first=r"首\s*[页頁]|第[一1][页頁]",
        not_next="[上前]一?[页頁]|[首尾末][页頁]|最[后後]|[篇条月年张章]",
        page="[页頁]",
        before_number="页次|第",
        numbered_page=r"\d\s*[页頁]",
        pager_text=r"共\s*\d+\s*[条页]|[下尾末]一?页|页次",
    ),
    "ja": PagerWords(next=r"次の?ページへ?|次へ|次の\d+件", page="ページ"),
    "ko": PagerWords(next="다음(?: ?페이지)?", page="페이지"),
    "en": PagerWords(
        next=r"(?:go to )?(?:the )?next(?: \d+)?(?: ?page(?: of .+)?| results| entries| items)?|older(?: \w+)?",
        more="(?:load|show) more.*|more (?:results|news)",
        first="page 1|first(?: page)?",
        not_next=r"\b(?:prev|last|first|newer|month|week|year|day)",
        page="page",
        numbered_page=r"page \d",
        out_of="of",
    ),
    "de": PagerWords(
        next="weiter|vor|vorwärts|(?:zur )?nächste[nrs]?(?: seite)?|ältere(?: beiträge| einträge| meldungen)?",
        more=r"(?:mehr|weitere)(?: \w+)? (?:laden|anzeigen)",
        page="seite",
        numbered_page=r"seite \d",
        out_of="von",
    ),
    "fr": PagerWords(next="(?:page )?suivante?s?", more="(?:afficher|charger) plus.*"),
    "es": PagerWords(next="(?:página )?siguiente", more="(?:cargar|mostrar) más.*", page="página"),
    "pt": PagerWords(next="(?:página )?seguinte|próxim[ao](?: página)?"),
    "it": PagerWords(next="(?:pagina )?successiv[aoi]|avanti", page="pagina"),
    "ro": PagerWords(next="(?:pagina )?următoare"),
    "nl": PagerWords(next="volgende(?: pagina)?"),
    "sv": PagerWords(next="nästa(?: sida)?", page="sida"),
    "da, nb": PagerWords(next="n[eæ]ste(?: side)?", page="side"),
    "fi": PagerWords(next="seuraava"),
    "pl": PagerWords(next="następn[ay](?: strona)?|dalej", page="strona"),
    "cs": PagerWords(next="další"),
    "sk": PagerWords(next="ďalšia"),
    "hu": PagerWords(next="következő"),
    "tr": PagerWords(next="sonraki(?: sayfa)?"),
    "el": PagerWords(next=r"επόμεν\w+"),
    "ru": PagerWords(next=r"след(?:ующ\w+)?(?: страница)?|далее|дальше|впер[её]д", page="страница"),
    "uk": PagerWords(next="наступна|далі"),
    "ar": PagerWords(next="التالي"),
    "he": PagerWords(next="הבא"),
    "fa": PagerWords(next="بعدی"),
    "th": PagerWords(next="ถัดไป"),
    "id": PagerWords(next="berikutnya|selanjutnya"),
    "vi": PagerWords(next="trang sau|tiếp"),
}
PAGER_WORDS = in_any_language(_PAGER_WORDS_BY_LANGUAGE)

DECORATION = " \t\r\n\xa0\u3000[]【】()<>«»‹›←→＞▶►.…|-"
NEXT_WORDS, NUMBERED_PAGE = re.compile(PAGER_WORDS.next), re.compile(PAGER_WORDS.numbered_page, re.I)
_BEFORE_NUMBER = rf"(?:(?:\w+\s+){{0,2}}?{PAGER_WORDS.page}|{PAGER_WORDS.before_number})"
_PAGE_LABEL = re.compile(rf"(?:{_BEFORE_NUMBER}\s*)?(\d{{1,5}})\s*(?:{PAGER_WORDS.page}|\(current)?", re.I)
_DIGIT = re.compile(r"\d")  # which most links lack
# "Page 3 of 20", "3/20页" or "共353条 3/20". The groups are the two numbers.
PAGE_POSITION = re.compile(
    rf"(?:(?:{PAGER_WORDS.page}|{PAGER_WORDS.before_number}|条)\W*|(?<![\d/])(?=\d+\s*/\s*\d+\s*[页頁]))"
    rf"(\d{{1,9}})\s*(?:/|{PAGER_WORDS.out_of})\s*(\d{{1,9}})(?![\d/])",
    re.I,
)


def page_label(text: str) -> int | None:
    """The number in a label such as "[2]" or "Page 2"."""
    return int(found[1]) if _DIGIT.search(text) and (found := _PAGE_LABEL.fullmatch(text.strip(DECORATION))) else None
