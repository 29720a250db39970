"""Recognises a page that shows a notice's title, and perhaps its start, but keeps the rest for members."""

import re
from copy import copy
from datetime import UTC, datetime

from bloomcrawl.extract.source import Source
from bloomcrawl.infer.dom.outline import UNSEEN, weight
from bloomcrawl.infer.notice.reader import find_notice

_KEYWORD = re.compile("登[录陆]|会员|权限|log|sign|subscribe|members")  # found many times as fast as a request
_ASKS_FOR_LOGIN = (
    r"(?:登[录陆]|会员).{0,12}(?:查看|可见|阅读|浏览|访问|开放)|(?:查看|阅读|浏览).{0,12}[请需].{0,4}登[录陆]"
    r"|请您?先?登[录陆]\W*$|[尚还您]未登[录陆]|(?:没有|无)权限(?:查看|访问|阅读)"
    r"|(?:(?:log|sign)(?:g?ed)? ?in|subscribe).{0,30} to (?:view|read|see|access|continue)"
    r"|to (?:view|read|see|access|continue).{0,40}(?:log|sign) ?in|please (?:log|sign) ?in\W*$"
    r"|only (?:available )?(?:to|for) (?:\w+ )?(?:members|subscribers)"
)
# A notice may itself send its readers to a login, and a page may want one for something else.
_OTHER_SUBJECT = r"投标人|供应商|本项目|各|文件|附件|评论|留言|联系|bidder|supplier|document|comment|contact"
# Beside other words, such as "The answers are out", this too is a notice's own.
_ASKS_BIDDERS = (
    r"\W*(?:请|仅限?)?各?(?:潜在)?(?:投标人|供应商)请?先?登[录陆]后?(?:[方即]?可|才能)?(?:查看|阅读|浏览|可见)"
    r"(?:公告)?(?:详情|内容|全文|正文)?\W*"
)
_FULL_TEXT = r"全文|正文|剩余|(?:完整|全部)(?:内容|公告|信息)|continue reading|(?:full|rest of)\b"
_LONGEST_REQUEST = 240  # in weight, like the next two
_LONGEST_LABEL = 45
LONGEST_EXCERPT = 1200


def may_ask_for_login(text: str) -> bool:
    text = text.lower()
    nearby = (text[max(found.start() - 50, 0) : found.end() + 50] for found in _KEYWORD.finditer(text))
    return any(re.search(_ASKS_FOR_LOGIN.replace(r"\W*$", ""), words) for words in nearby)  # not yet cut into lines


def is_login_wall(source: Source, title_hint: str | None) -> bool:
    body = source.html.select_one("body") or source.html
    if not may_ask_for_login(body.text.split(title_hint or "\0", 1)[-1]):
        return False
    text = copy(body).remove(UNSEEN).to_text()
    if not any(_is_request(line) or _only_asks_bidders(line) for line in text.splitlines()):
        return False
    notice = find_notice(source, now=datetime.now(UTC), title_hint=title_hint)
    if _only_asks_bidders(notice.body or "") and not (notice.attachments or "<img " in (notice.body_html or "")):
        return True
    below_title = text.partition(notice.title)[2] if notice.title else ""
    requests = [line for line in below_title.splitlines() if _is_request(line)]
    lines = (notice.body or "").splitlines()
    size = sum(weight(line) for line in lines if not _is_request(line) and line != notice.title)
    if any(re.search(_FULL_TEXT, line.lower()) for line in requests):
        return size < LONGEST_EXCERPT
    if notice.body is None:
        return bool(requests and title_hint)  # otherwise this may be a list beside a login box
    return bool(requests) and any(map(_is_request, lines)) and size < _LONGEST_LABEL and not notice.attachments


def _only_asks_bidders(text: str) -> bool:
    return weight(text) < _LONGEST_REQUEST and bool(re.fullmatch(_ASKS_BIDDERS, text))


def _is_request(line: str) -> bool:
    line = line.strip().lower()
    is_short = weight(line) < _LONGEST_REQUEST
    return is_short and bool(re.search(_ASKS_FOR_LOGIN, line)) and not re.search(_OTHER_SUBJECT, line)
