"""Signs that a page stands in for a notice. Most count only if the site's other pages differ."""

import re

from bloomcrawl.extract.source import Source
from bloomcrawl.infer.blocking.block_page import block_page_saying
from bloomcrawl.infer.notice.titles import BYLINE, letters, resembles
from bloomcrawl.notice import Row

_LONGEST_APOLOGY = 120
_LONGEST_HEADING = 150  # a title and its byline, which may be in the body's element
# Only short pages need these patterns, so most are compiled on first use.
_ONLY_A_BYLINE = rf"{BYLINE.pattern}[^。]{{0,60}}"
_IS_MISSING = r"(?:不存在|未找到|已被?删除|已下线|正在审核|审核中|[待未]审核|尚未发布)"
_COME_BACK = "稍[后候]再?(?:查看|访问|试)|敬请期待"
# Besides what an error page says.
_APOLOGY = (
    rf"(?i)(?:页面|网页|文章|内容|信息|公告|稿件|项目).{{0,10}}(?:{_IS_MISSING}|更新中|屏蔽)|(?:加载|获取|读取|连接).{{0,4}}失败"
    rf"|^\W*(?:正在审核|审核中|返回\w{{0,3}}\W*$)|(?:暂无|没有找到)(?:相关|公告)?(?:内容|正文|数据|信息)|{_COME_BACK}"
    r"|(?:item|page|article|content|notice).{0,30}(?:under review|available soon|not (?:be )?found|not exist|removed)"
    r"|\wException\b|\.php on line \d|OLE DB|SQLSTATE|ORA-\d{5}|无权限?(?:查看|访问)"
)
ABOUT_A_TENDER = re.compile(
    rf"(?<!查看[该此本])(?:项目(?!信息|详情|数据|暂无)|[招投中流废开]标)(?!(?:项目|公告|信息|内容|详情){{0,2}}{_IS_MISSING})"
    r"|标段|采购[人单]|供应商|预算|\d ?万?元|原公告|更正|为准|第.{1,3}[条章款]|询价|磋商|谈判|成交|报名"
    r"|见附件|联系人|特此|\b(?:tender|bid|procurement|contract)",
    re.I,
)
_OUTAGE = r"(?:系统|网站|平台|网络|服务器).{0,6}(?:维护|升级|暂停|停机|故障)"
_TROUBLE = "撤[销回]|(?:维护|升级|异常|故障)(?!.*(?:项目|采购|招标|工程))"
_LABELS = (
    r"(?:\* [^\d\n，。：:.]{2,12}(?<!公司|集团)(?<![院厂所])(?:\n|$)){3,}"  # as a list is laid out in a body
    r"|(?:[^\s\d，。：:.]{2,8}(?:公告|公示|记录|结果|澄清|答疑)(?:[\s|]+|$)){3,}"
)
_ONLY_A_SPINNER = r'(?i)(?:<(?!img|a )[^>]*>|\s)*<img src="[^"]*/loading[^"/]*"[^>]*>(?:</\w+>|\s)*'
_PICTURE = r'(?i)<img src="(?![^"]*/loading)'
_ABOUT_A_PICTURE = r"(?im)^.*(?:图片|图像|扫描件|\bimage|\bpicture).*$"
_CAUSE = r"(?:因|由于)[^，,。\n]*"
_CALLED_OFF = "暂停|取消|延期|推迟|顺延|改期|[终中]止|作废|撤销"
# What stands in for a text has to speak of that text, of the site or of the reader's visit. A notice has any subject.
_ABOUT_THE_VISIT = (
    r"(?i)内容|正文|文[章件档]|信息|资料|数据|记录|[页界]面|网[页站络]|本站|链接|系统|服务器|浏览|登[录陆]|访问|查看|加载|显示"
    r"|刷新|请求|权限|[无失]效|过期|错误|出错|抱歉|稍[后候等]|敬请|[中待]\W*$|待\w\w\W*$|^\W*暂无\W*$|^[\0-\x7f]*$"
)
_OF_THE_SITE = "系统|网站|本站|平台|页面|服务|访问|请求|操作|查询|使用"
# As in "Log in to the trading platform for details". A wall asks for a login to the page itself.
DIRECTION = re.compile(r"登[录陆][^，。后]{0,20}(?:系统|平台|网)[^，。]{0,8}(?:查看|查询|获取|下载)")
_FOOTER_LETTERS = 30


def few_words(row: Row) -> str | None:
    """The body less its title and byline. None if it is longer than an apology."""
    if len(row.body or "") > _LONGEST_APOLOGY + _LONGEST_HEADING:
        return None
    title, lines = letters(row.title or ""), (row.body or "").splitlines()
    words = "\n".join(line for line in lines if letters(line) != title and not re.fullmatch(_ONLY_A_BYLINE, line))
    return words if len(words) <= _LONGEST_APOLOGY else None


def tells_nothing(words: str) -> bool:
    """Whether these few words are about the page, with no sign of a notice such as "The tender has failed" has."""
    is_notice = ABOUT_A_TENDER.search(words) or re.search(f"{_CALLED_OFF}|[详参容请]见|附件|澄清|答疑|补遗", words)
    return not is_notice and bool(re.search(_ABOUT_THE_VISIT, words))


def is_placeholder(row: Row, body: str) -> bool:
    """An apology, or what a script has yet to fill. A notice whose title announces the trouble may well apologise."""
    title = row.title or ""
    if re.fullmatch(_LABELS, body) or (not body and re.fullmatch(_ONLY_A_SPINNER, row.body_html or "")):
        return True
    if ABOUT_A_TENDER.search(body) or announces_an_outage(title) or any(map(body.count, re.findall(_TROUBLE, title))):
        return False
    if re.search(_PICTURE, row.body_html or ""):
        body = re.sub(_ABOUT_A_PICTURE, "", body)  # A scan comes with words for the case that it does not load.
    effect = re.sub(_CAUSE, "", body)
    if re.search(_CALLED_OFF, effect) and not re.search(_OF_THE_SITE, effect):
        body = re.sub(_COME_BACK, "", effect)  # The trouble is only the reason why something else is called off.
    return bool(re.search(_APOLOGY, body) or block_page_saying(body))


def announces_an_outage(title: str) -> bool:
    return bool(re.search(_OUTAGE, title)) and not ABOUT_A_TENDER.search(title)


def shows_title(source: Source, title: str) -> bool:
    if isinstance(source.body, bytes) and title.encode() in source.body:
        return True  # without reading the page
    return resembles(title, source.html.text)


def is_closed(source: Source) -> bool:
    if isinstance(source.body, bytes) and b"</html>" in source.body[-100:]:
        return True
    markup = source.text.lower()  # Text that is pasted from Word brings its own closing tags.
    return any(markup.count(f"</{tag}") >= max(markup.count(f"<{tag}"), 1) for tag in ("html", "body"))


def ends_in_body(source: Source, body: str) -> bool:
    """Whether a page, and not a fragment, stops with boxes left open and with next to nothing after the body."""
    markup = source.text.lower().rstrip()
    is_open = any(markup.count(f"<{tag}") > markup.count(f"</{tag}") for tag in ("div", "table"))
    if ("<html" not in markup and "<body" not in markup) or (markup.endswith(">") and not is_open):
        return False
    _, found, after = letters(source.html.text).rpartition(letters(body)[-10:] or " ")
    return not found or len(after) < _FOOTER_LETTERS
