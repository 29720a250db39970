"""Finds a notice's title, and the lines that show it."""

import re
from collections.abc import Mapping

from msgspec import Struct

from bloomcrawl.extract.date_patterns import FULL_DATE
from bloomcrawl.infer.dom.outline import HEADINGS, Line, Outline, is_prose, weight
from bloomcrawl.infer.dom.page_parts import BREADCRUMB_WORDS
from bloomcrawl.infer.notice.published import dates_set_apart, is_byline
from bloomcrawl.infer.notice.titles import BYLINE, KIND_OF_NOTICE, NOTICE_KINDS, letters

_SITE_NAME = re.compile("(?:网站?|中心|平台|政府|[局厅委部处]|办公室|委员会|大学|[学医]院|公司|集团|系统|门户|首页)$")
_NOT_A_TITLE = re.compile(r"^[一二三四五六七八九十]+、|^附件|^[上下]一[篇条]|位置\s*[:：]|^首页|[。；:：]$|\{\{")
_TITLE_LABEL = re.compile(r"^(?:公告|信息)?(?:标\s*题|名\s*称)\s*[:：]\s*")
_TITLE_CELL = re.compile(r"(?:公告|信息)?标\s*题\s*[:：]?")
_PROSE = re.compile(r"[。；]$|^(?!.*位置).{2,8}：.|^[一二三四五六七八九十]、")
_SEPARATOR = re.compile(r"\s*(?:[|｜_]+|--+|——|\s[-–—·•⋆»:]\s|(?<![\dA-Za-z])-|-(?![\dA-Za-z]))\s*")
_BADGE = re.compile(r"^[\[【][^\[【]{2,8}[\]】]|[\[【][^\[【]{2,8}[\]】]$")
_ANY_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_LONGEST_HEADLINE = 300
_LEAST_TITLE_SCORE = 2.5


class Headline(Struct):
    text: str | None
    start: int = 0
    end: int = 0  # the line after it; 0 when the page does not show it
    confirmed: bool = False  # by the list row or the head
    shown: str = ""  # as the page prints it


class _KnownTitles:
    """What the list row and the page's head say of the title."""

    def __init__(self, meta: Mapping[str, str], hint: str | None) -> None:
        self.stated = _tidy(meta.get("articletitle", ""))  # the meta tag of government sites
        self.windows = [_tidy(meta[name]) for name in ("og:title", "title") if name in meta]
        parts = (part for title in self.windows for part in _SEPARATOR.split(title) if part != meta.get("og:site_name"))
        self.main_part = max((part for part in parts if not _SITE_NAME.search(part)), key=weight, default="")
        self.main_key = letters(self.main_part)
        self.is_cut_short = bool(hint and hint.endswith(("..", "…")))
        self.exact = [key for title in (hint or "", self.stated) if (key := letters(title))]
        self.loose = [key for title in self.windows if (key := letters(title))]
        self.text = " ".join([hint or "", self.stated, *self.windows])

    def agreement(self, key: str) -> int:
        if any(key == title or (self.is_cut_short and key.startswith(title)) for title in self.exact):
            return 6
        if any((key in title or title in key) and 0.6 < len(key) / len(title) < 1.6 for title in self.exact):
            return 4
        if key and any(key in title for title in self.loose):
            return 4 if weight(key) >= 0.7 * weight(self.main_key) else 1
        return 0


def find_headline(page: Outline, meta: Mapping[str, str], hint: str | None) -> Headline:
    """Pick the line that looks most like a title and agrees best with what the list row and the head say."""
    known, best, best_score = _KnownTitles(meta, hint), None, _LEAST_TITLE_SCORE - 0.01
    for index, line in enumerate(page.lines):
        if not 1 < len(text := line.text) <= _LONGEST_HEADLINE or (line.linked and not line.emphasis):
            continue
        is_placed, opens = _stands_as_title(page.lines, index), _opens_the_page(page.lines, index)
        may_be_meant = text[1:4] in known.text or text[-4:-1] in known.text or text.endswith(NOTICE_KINDS)
        if line.emphasis or is_placed or opens or may_be_meant:
            found = _read_from(page.lines, index, known)
            if (score := _score(page, found, known, is_placed, opens, best_score)) > best_score:
                best, best_score = found, score
                if is_placed and found.confirmed and score >= 8 and not line.linked:
                    break  # every sign agrees
    if best is None:
        return Headline(known.stated or hint or known.main_part or None)
    # The heading may also hold a subtitle or a badge.
    key, pieces = letters(best.shown), list(map(letters, [*page.lines[best.start].parts, _BADGE.sub("", best.shown)]))
    titles = () if key in known.exact else (known.stated, known.main_part, *known.windows)
    bare = (title for title in titles if len(key) / 2 < len(letters(title)) < len(key) and letters(title) in pieces)
    best.text = next(bare, best.shown)
    best.confirmed = known.agreement(letters(best.text)) > 3
    if hint and not known.is_cut_short and not best.confirmed:
        best.text = known.stated or hint  # the heading may be the section's name
    return best


def _score(page: Outline, found: Headline, known: _KnownTitles, is_placed: bool, opens: bool, to_beat: float) -> float:
    line, text, below = page.lines[found.start], found.shown, page.lines[found.end : found.end + 8]
    agreement = known.agreement(letters(text))
    score = agreement + line.emphasis + 2 * bool(len(text) > 7 and KIND_OF_NOTICE.search(text[-30:]))
    if score + 2 + (line.box.tag in ("h1", "h2")) <= to_beat and not (is_placed or opens):
        return 0  # The signs below cannot add enough.
    if is_placed or any(map(is_byline, below[:3])):
        score += 2
    elif agreement and (linked := sum(each.linked for each in below[:3])) > 15:
        score -= 2 * (linked > 0.7 * sum(len(each.text) for each in below[:3]))  # It heads a menu.
    score += line.box.tag in ("h1", "h2") and sum(map(is_prose, below)) > 1
    score -= 3 * (line.linked * 2 > len(line.text))
    score -= 2 * (weight(text) < 16 and not (text.endswith(NOTICE_KINDS) and any(map(is_byline, below[:1]))))
    score -= 2 * any(box.boilerplate and len(box.lines) * 2 < len(page.lines) for box in line.box.up_to())
    if agreement < 6:
        score -= 4 * bool(_NOT_A_TITLE.search(text) or BYLINE.search(text))
        if len(text) < 22 and _SITE_NAME.search(text) and not (is_placed and line.emphasis):
            score -= 3 + agreement
    if is_placed:
        return max(score, _LEAST_TITLE_SCORE + 0.1) if score >= 2 else score  # enough to beat a section's name
    above = (link for at, link in page.links if at < found.start)
    may_win = score > _LEAST_TITLE_SCORE or (opens and score >= 0)
    if may_win and agreement < 6 and len(text) <= 12 and any(link.text.strip() == text for link in above):
        return min(score, _LEAST_TITLE_SCORE)  # A menu or the breadcrumb has it too, so it names a section.
    return max(score, _LEAST_TITLE_SCORE) if opens and score >= 0 else score


def _read_from(lines: list[Line], start: int, known: _KnownTitles) -> Headline:
    """The title that would begin at this line: long ones are broken over several."""
    first = lines[start]
    text, end = _TITLE_LABEL.sub("", first.text), start + 1
    for date in dates_set_apart(first) if letters(text) not in known.exact else ():
        text = text.replace(date, "").strip(" |-–:")
    key = letters(text)
    for line in lines[end : end + 9]:  # each of a joint notice's issuers has a line
        longer = key + letters(line.text[:_LONGEST_HEADLINE])
        if line.box is first.box and first.box.tag in HEADINGS and end < start + 4:
            goes_on = not (
                (known.agreement(key) >= 4 > known.agreement(longer) and text[-1:] not in ":：") or is_byline(line)
            )
        else:
            goes_on = not line.linked and any(longer in title for title in [*known.exact, known.main_key])
        if not (goes_on and key and line.text) or key in known.exact:
            break
        text, key, end = text + " " * text[-1].isascii() + line.text, longer, end + 1
    if first.emphasis and (byline := BYLINE.search(text, 6)) and key not in known.exact and FULL_DATE.search(text):
        text = text[: byline.start()].rstrip(" [【(（")
    return Headline(text, start, end, known.agreement(letters(text)) > 3, text)


def _stands_as_title(lines: list[Line], index: int) -> bool:
    """Whether the line is right over a dated byline, or right after a cell that says "Title"."""
    text = lines[index].text
    if not 8 <= len(text) <= 120:
        return False
    if index and "题" in (before := lines[index - 1].text) and _TITLE_CELL.fullmatch(before):
        return True
    if index + 1 == len(lines) or "20" not in (below := lines[index + 1]).text or not is_byline(below):
        return False
    # Nor is it a signature over its date, the site's name over a clock, or a line in the middle of the text.
    is_signed = ("年" in below.text or "星期" in below.text) and not BYLINE.search(below.text)
    in_text = any(not line.linked and _PROSE.search(line.text) for line in lines[max(index - 3, 0) : index + 1])
    return bool(FULL_DATE.search(below.text)) and not (is_signed or in_text or is_byline(lines[index]))


def _opens_the_page(lines: list[Line], index: int) -> bool:
    """Whether the line follows the breadcrumb, perhaps after a byline, and reads like a title."""
    line, above = lines[index], range(max(index - 2, 0), 0 if lines[index].linked else index)
    is_next = 24 <= weight(line.text) <= 240 and any(
        BREADCRUMB_WORDS.search(lines[at].text) and all(map(is_byline, lines[at + 1 : index])) for at in above
    )
    return is_next and not (_PROSE.search(line.text) or is_byline(line))


def _tidy(title: str) -> str:
    return " ".join(_ANY_TAG.sub("", title[: _LONGEST_HEADLINE * 2]).split())
