"""Titles and bylines as plain text. Every page passes here, so this loads no inference."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache
from zoneinfo import ZoneInfo

from bloomcrawl.extract.dates import read_date
from bloomcrawl.extract.source import Source

NOTICE_KINDS = tuple(re.findall(r"\w+", "公告 通知 公示 通告 公报 决定 批复 意见 办法 启事 邀请 邀请书 函 结果"))
KIND_OF_NOTICE = re.compile(rf"(?:{'|'.join(NOTICE_KINDS)})(?:[(（].{{1,20}}[)）])?\W?$")
PUBLISHED = (
    r"(?:发布|发表|发稿|公布|公开|公告|信息|录入|添加|创建|上传|发佈|發[布佈])(?:时间|日期|時間)"
    r"|发[布表](?:于|(?= ?[:：]))"
)
BYLINE = re.compile(
    rf"(?:{PUBLISHED}|更新(?:时间|日期)"
    r"|(?<![\u4e00-\u9fff])(?:时间|日期|来源|作者|编辑|点击|浏览|阅读|字号|字体)"
    r"|(?:信息|文章|稿件)来源|发布(?:人|者|机构|单位)|责任编辑"
    r"|(?:浏览|阅读|点击|访问)(?:次数|人数|量|数|率))[\]】]? ?[:：]"
)
_NOT_THE_SUBJECT = r"[\[【(（][^\]】)）]{0,30}[\]】)）]|工程|项目|采购|[招中]标|公[告示]|结果|关于|[^\u4e00-\u9fff]"
_NOT_WORD = re.compile(r"[\W_]+")


def letters(text: str) -> str:
    """What two printings of one title have in common."""
    return _NOT_WORD.sub("", text).casefold()


def resembles(title: str, text: str) -> bool:
    """Whether the text has most of the title. Lists shorten titles and add labels, and editors change a word."""
    if title in text:
        return True
    key, other = letters(title), letters(text)
    pairs = [key[at : at + 2] if key[at] > "\u2e7f" else key[at : at + 5] for at in range(len(key) - 1)]
    return 2 * sum(pair in other for pair in pairs) >= len(pairs)


def has_other_subject(title: str, heading: str) -> bool:
    """Not if a list has reworded the heading, or has only a number or a word such as "Details" in its place."""
    subject = set(re.sub(_NOT_THE_SUBJECT, "", title))
    return len(subject) > 5 and 3 * len(subject.intersection(heading)) < len(subject)


def first_past(candidates: Iterable[str], source: Source, now: datetime, timezone: ZoneInfo | None) -> str | None:
    latest = _day_after(now.date())  # the site's day may be ahead of ours
    for candidate in candidates:
        if (read := read_date(candidate, now=now, timezone=timezone, page=source)) and "1980" < read[:10] <= latest:
            return read
    return None


@lru_cache(maxsize=4)
def _day_after(today: date) -> str:
    return (today + timedelta(days=1)).isoformat()
