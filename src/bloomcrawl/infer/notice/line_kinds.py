"""Tells a page's text from its links, bylines, tools and small print, line by line."""

import re
from collections.abc import Collection
from enum import Enum, auto
from itertools import accumulate

from bloomcrawl.infer.dom.outline import HEADINGS, Box, Line, Outline, is_prose, weight
from bloomcrawl.infer.notice.published import is_byline

_TOOL = (
    r"打印|关闭|收藏|分享到?|返回|顶部|本页|此页|本文|页面|窗口|列表|我要|纠错|字号|字体|微信|微博|新浪|QQ空间|正文|加载中|正在加载|请稍[候后等]"
    r"|(?:暂无|(?:没有|未)找到(?:相关|符合条件|任何)的?)(?:数据|内容|信息|记录)|抱歉|数据加载中"
    r"|大\W*中\W*小|小\W*中\W*大|loading|print|share|(?:this )?page|seite|drucken|teilen|e-?mail|back to top"
    r"|视力保护色?|保护视力色?|(?:展开|阅读|加载)全(?:文|部内容)|查看更多|点赞"
)
_TOOLS = re.compile(
    rf"\W*(?:(?:{_TOOL})\W*)+$|.{{0,6}}扫一扫.{{0,16}}$|.*\{{\{{.*\}}\}}|.*(?:enable|启用|开启) ?javascript", re.I
)
# What a site says under every page.
_SMALL_PRINT = re.compile(
    r"\W*(?:(?:免责|版权|特别|郑重|平台|本站)?声明\W.*(?:转载|观点|立场|本网|仅供参考|用户上传)|凡(?:本网|本站|来源|注明).*转载"
    r"|.{0,8}(?:二维码|扫码).{0,8}(?:分享|关注)|.{0,80}(?:如|若).{0,6}侵权.{0,20}删除|您.{0,8}即将离开)"
    r"|(?:.{0,200} )?© .{0,200}(?<![。.])$"  # the owner of a picture
)
_NEIGHBOUR = r"\W*(?:[上下前后]一[篇条则]|[上下][篇条](?:文章)?[:：]|(?:责任编辑|责编) ?[:：丨|].{0,30}$)"
# No author ends a notice with these, though one may with "打印" in a cell or with "初审：合格".
SITE_REMARK = re.compile(
    rf"{_NEIGHBOUR}|{_SMALL_PRINT.pattern}|.{{0,6}}扫一扫.{{0,16}}$|(?:展开|阅读|加载)全(?:文|部内容)$"
)
_ARTICLE_END = re.compile(
    rf"{_NEIGHBOUR}|\W*(?:友情链接|为[你您]推荐|返回列表|back to (?!top)|(?:이전|다음) ?글"
    r"|(?:编辑|初审|一审|信息审核) ?[:：丨|].{0,30}$)"
    # The headings of what a site puts beside its text.
    r"|\W*(?:(?:相关|推荐|热门|最新|热点|延伸)(?:链接|文章|新闻|稿件|信息|阅读|公告|推荐|资讯|内容|解读)"
    r"|(?:网友|最新|全部|发表|我要)(?:评论|留言)|(?:点击|阅读|新闻|热点)排行榜?|关于我们"
    r"|related(?: \w+)?|(?:more|latest|recent|other) (?:news|notices)|(?:press|media) contacts?|presse?kontakte?)\W*$",
    re.I,
)
_FOOTER = re.compile(
    r"ICP[备证]? ?\d{5}|公网安备|网站标识码|版权所有(?![权人者])|最佳分辨率|opyright ?[©(\d]|ights [Rr]eserved"
)
_TITLE_TAGS = HEADINGS | {"dt"}
_MOST_LINES_BEFORE_TEXT = 20  # of bylines, pictures and tools
CLAUSE = re.compile(r"[一二三四五六七八九十\d]+[、．]|[\u4e00-\u9fff ]{2,12}：.|附件|特此")


class LineKind(Enum):
    TEXT = auto()
    FILE = auto()
    LINK = auto()  # body only between lines of text
    BYLINE = auto()  # likewise
    ENDING = auto()  # "previous article", "related news"
    CLUTTER = auto()  # tools, credits and small print: left out, but the body may go on after them
    BOILERPLATE = auto()  # menus, footers and sidebars


def classify(page: Outline, start: int, file_lines: Collection[int]) -> list[LineKind]:
    lines = page.lines
    kinds = [LineKind.CLUTTER] * start + [LineKind.TEXT] * (len(lines) - start)
    plain = [0, *accumulate(max(len(line.text) - line.linked, 0) for line in lines)]

    def size(box: Box) -> int:
        return plain[box.end] - plain[box.start]

    def holds_notice(box: Box) -> bool:
        """The body's wrapper may be named after what else it holds, or stay hidden until a script has run."""
        before = lines[start : min(box.start, start + _MOST_LINES_BEFORE_TEXT)]
        if start and box.lines and any(map(is_prose, before)) and not is_prose(lines[box.start]):
            return False
        if box.start - start < 5 and not any(map(is_statement, before)) and box.tag == "div" and start:
            return any(map(is_statement, lines[box.start : min(box.start + 5, box.end)])) or size(box) > 400
        return size(box) > max(400, 0.6 * (plain[-1] - plain[start]))

    done = start
    for box in page.boxes:
        if box.start >= done and box.boilerplate and not holds_notice(box):
            kinds[box.start : box.end] = [LineKind.BOILERPLATE] * (box.end - box.start)
            done = box.end
    for index in range(start, len(lines)):
        line = lines[index]
        if kinds[index] is not LineKind.TEXT:
            continue
        if index in file_lines:
            kinds[index] = LineKind.FILE
        elif len(lines) - index < 40 and len(line.text) < 250 and _FOOTER.search(line.text):
            first, end = index, index + 1
            for box in line.box.up_to():
                if box.start <= start or size(box) >= 400 or any(map(is_statement, lines[box.start : first])):
                    break
                first, end = box.start, box.end
            kinds[first:end] = [LineKind.BOILERPLATE] * (end - first)
        else:
            kinds[index] = _kind(line)
            is_linked_title = kinds[index] is LineKind.LINK and line.box.tag in _TITLE_TAGS and weight(line.text) > 24
            card = line.box.parent.lines if is_linked_title and line.box.parent else range(0)
            if card.start == index > start and len(card) < 8 and not any(at in file_lines for at in card):
                kinds[index : card.stop] = [LineKind.BOILERPLATE] * len(card)  # a few lines about another page
    return kinds


def _kind(line: Line) -> LineKind:
    text, unlinked = line.text, len(line.text) - line.linked
    if not text:  # a picture, or else a frame
        return LineKind.TEXT if any(getattr(node, "tag", "") == "img" for node in line.nodes) else LineKind.CLUTTER
    if _ARTICLE_END.match(text):
        return LineKind.ENDING
    if _SMALL_PRINT.match(text) or (len(text) < 100 and _TOOLS.match(text)):
        return LineKind.CLUTTER
    is_sentence = "。" in text or (line.box.tag == "p" and text.endswith(".") and not text.endswith(".."))
    if (is_sentence and unlinked > 5) or (unlinked and is_statement(line)):
        return LineKind.TEXT  # however much of it is links
    if line.linked * 2 > len(text) - 10 * bool(line.linked) and "www." not in text and "://" not in text:
        return LineKind.LINK
    if is_byline(line) and not CLAUSE.match(text[:3]):
        return LineKind.BYLINE
    return LineKind.TEXT


def is_statement(line: Line) -> bool:
    """A Chinese sentence, or a bare "See the attachment"."""
    return line.text.endswith(("。", "见附件", "见附件！"))
