"""Finds the day a notice was published, among its deadlines and the clock in the site's header."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, takewhile

from turbohtml import Document

from bloomcrawl.extract.date_patterns import BYLINE_DATE, DATE_IN_URL, FULL_DATE, YEAR_HINT
from bloomcrawl.extract.date_words import DATE_WORDS
from bloomcrawl.infer.dom.outline import Line, is_prose, weight
from bloomcrawl.infer.notice.titles import BYLINE, PUBLISHED

_PUBLISHED_LABEL = re.compile(
    rf"(?:{PUBLISHED}|{DATE_WORDS.posted}(?: by [\w .]{{2,30}}?)?(?: (?:on|date|am|le|il|el|op))?"
    rf"|{DATE_WORDS.publication_date})"
    r"(?:\W+(?:\w+(?:day|tag|di)|mittwoch|mon|tue|wed|thu|fri|sat|sun)(?:, den)?)?\W{0,5}$",
    re.I,
)
_PLAIN_LABEL = re.compile(r"(?:(?<!\w)(?:时间|日期|[Dd]ate|Datum|Stand)|(?:更新|发文)(?:时间|日期))\W{1,5}$")
_BARE_LABEL = re.compile(r"(?<!\w)(?:时间|日期)\W{1,5}$")
_OTHER_DAY = re.compile(DATE_WORDS.other_day, re.I)
_SOURCE = re.compile(r"(?:来源|作者)[:：] ?[^\s:：]+?(?: $|(?=(?:时间|日期)[:：] ?$))")  # whose name may hold any word
_META_NAME = re.compile(r"pub(?:lish(?:ed)?|lication)?[-_]?(?:date|time)|datepublished|issued|release[-_]?date")
_IN_SCRIPT = re.compile(r"""(?:pub(?:lish)?_?(?:date|time)|datePublished)["']?\s*[:=]\s*["'](20[^"']{6,30})""", re.I)
_IN_A_REFERENCE = re.compile("[A-Z]{2}-?$")  # as in ZB2020-06-01
_SITE_HEADER = re.compile(r"星期|欢迎|位置|首页")
_SHORT_LINE = 200


def stated_dates(meta: Mapping[str, str], lines: list[Line], title: range) -> Iterator[str]:
    """What the page gives as its publication date, the most trustworthy first. `title` is the title's lines."""
    under = range(title.stop, min(title.stop + 12, len(lines)))
    yield from _labelled(lines, [*under, *range(title.stop - 1, max(title.start - 16, -1), -1)], _PUBLISHED_LABEL)
    # A byline has a source or a count of readers too, unlike the line that gives the time of an event.
    yield from _labelled(lines, [at for at in under[:2] if len(BYLINE.findall(lines[at].text)) > 1], _BARE_LABEL)
    # Second to the printed date, since some systems write the time at which they last rebuilt the page.
    for value in (value for name, value in meta.items() if _META_NAME.search(name)):
        yield found[0] if (found := FULL_DATE.match(value)) and "T" not in value else value
    if title:
        yield from dates_set_apart(lines[title.start])
        yield from _unlabelled(lines, takewhile(lambda at: at == title.stop or lines[at].text[-1:] != "。", under[:8]))
    yield from _labelled(lines, range(title.stop, len(lines)), _PUBLISHED_LABEL)
    above = range(title.start - 1, max(title.start - 4, -1), -1)
    yield from _unlabelled(lines, takewhile(lambda at: not _in_site_header(lines[at]), above))


def guessed_dates(document: Document, url: str, lines: list[Line], title: range, body: range) -> Iterator[str]:
    """Dates that are usually the day of publication: oddly printed, in a script, in the URL, under the signature."""
    above = list(takewhile(_is_brief, reversed(lines[max(title.start - 3, 0) : title.start])))[::-1]
    for short in (takewhile(_is_brief, lines[title.stop : title.stop + 3]), above) if title else ():
        byline = " ".join(part.strip() for line in short if line.linked * 4 < len(line.text) for part in line.parts)
        if not _OTHER_DAY.search(byline):
            yield from BYLINE_DATE.findall(byline.replace(" / ", "/"))
    for script in document.select("script:not([src])"):
        code, before = script.text[:5000], script.previous_sibling
        if before and _PUBLISHED_LABEL.search(before.text[-30:]) and (found := FULL_DATE.search(code[:_SHORT_LINE])):
            yield found[0]
        yield from _IN_SCRIPT.findall(code)
    yield from _labelled(lines, range(body.stop, min(body.stop + 8, len(lines))), _PLAIN_LABEL)
    if found := DATE_IN_URL.search(url):
        yield "-".join(found.groups())
    for index in [*reversed(body[-6:]), *range(body.stop, min(body.stop + 3, len(lines)))]:
        if FULL_DATE.fullmatch(lines[index].text) and not _OTHER_DAY.search(lines[index - 1].text[-8:]):
            yield lines[index].text
    # A byline at the foot, or a signature on one line with its date.
    foot = range(body.stop - 1, min(body.stop + 2, len(lines))) if body else ()
    short_lines = (at for at in foot if len(lines[at].text) < 45 and lines[at].box.tag not in ("td", "li"))
    yield from _unlabelled(lines, (at for at in short_lines if not _in_site_header(lines[at])))


def _is_brief(line: Line) -> bool:
    return len(line.text) < 60 and not re.search("[。，]|号", line.text)


def dates_set_apart(heading: Line) -> list[str]:
    """A date in an element of its own at either end of a heading. In Chinese words, it is part of the title."""
    parts = [text for part in heading.parts if (text := part.strip())]
    ends = (parts[0], parts[-1]) if len(parts) > 1 else ()
    return [end for end in ends if FULL_DATE.fullmatch(end) and "年" not in end]


def _in_site_header(line: Line) -> bool:
    return bool(_SITE_HEADER.search(line.text)) and not BYLINE.search(line.text)


def is_byline(line: Line) -> bool:
    """Whether a line gives a date, a source or a count of readers, and little else."""
    text = line.text
    if len(text) - line.linked > 150 or text.endswith("。"):
        return False
    if ("：" in text or ":" in text) and BYLINE.search(text):
        return True
    date = FULL_DATE.search(text) if 7 < len(text) < 45 and line.linked * 2 <= len(text) else None
    return bool(date and weight(text) - weight(date[0]) < 20 and not _OTHER_DAY.search(text))


def _labelled(lines: list[Line], indexes: Iterable[int], label: re.Pattern[str]) -> Iterator[str]:
    for index in indexes:
        yield from (date for before, date in _dates(lines, index) if label.search(before))


def _unlabelled(lines: list[Line], indexes: Iterable[int]) -> Iterator[str]:
    """The first date of each line that may be a byline."""
    for index in indexes:
        line = lines[index]
        for words, date in islice(_dates(lines, index), 1):
            before = _SOURCE.sub("", words)
            is_a_link = line.linked * 2 > len(line.text) and line.linked > len(date) + 2
            has_own_label = before.rstrip("：: ").endswith(("时间", "日期"))
            has_pause = re.search("。" if BYLINE.search(line.text) else "[，。]", line.text)
            is_loose = not (has_own_label or has_pause or len(line.text) - len(date) > 80 or is_prose(line))
            if (is_loose or _PLAIN_LABEL.search(before)) and not (is_a_link or _OTHER_DAY.search(before[-12:])):
                yield date
        if len(line.box.lines) < 4 and (time := line.box.element.select_one("time[datetime]")):
            yield time.attr("datetime") or ""


def _dates(lines: list[Line], index: int) -> Iterator[tuple[str, str]]:
    """The dates of a short line, each after the words before it, which may be in the cell before."""
    line, above = lines[index], lines[index - 1]
    if len(line.text) >= _SHORT_LINE or not YEAR_HINT.search(line.text):
        return
    # A count of readers may adjoin the date.
    text = line.text if FULL_DATE.search(line.text) else " ".join(" ".join(line.parts).split())
    label = above.text + " " if index and len(above.text) < 25 and not above.linked else ""
    for found in FULL_DATE.finditer(text):
        if not _IN_A_REFERENCE.search(before := text[: found.start()]):
            yield (before or label)[-60:], found[0]
