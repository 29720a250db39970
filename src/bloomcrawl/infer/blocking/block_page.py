"""Recognises the pages that sites send with status 200 in place of the one that was asked for."""

import re
from copy import copy
from datetime import UTC, datetime
from typing import Any, Literal, NamedTuple

from bloomcrawl.extract.menus import require_whole
from bloomcrawl.extract.source import Source
from bloomcrawl.infer.blocking.login_wall import is_login_wall
from bloomcrawl.infer.dom.data_paths import leaves_of
from bloomcrawl.infer.dom.outline import UNSEEN, weight
from bloomcrawl.infer.notice.reader import find_notice, is_file
from bloomcrawl.infer.notice.titles import KIND_OF_NOTICE, letters
from bloomcrawl.reasons import Code, Reason


class BlockPage(NamedTuple):
    kind: Literal["blocked", "login", "error"]
    cause: Reason


_CHALLENGE = BlockPage("blocked", Reason(Code.BROWSER_CHECK))
_CAPTCHA = BlockPage("blocked", Reason(Code.CAPTCHA))
_ERROR = BlockPage("error", Reason(Code.ERROR_PAGE))
LOGIN = BlockPage("login", Reason(Code.LOGIN_PAGE))
# What such pages say to their reader, not the bare nouns, which notices use too. The first match names the cause.
# They are compiled on first use, since most crawls never need them.
_PHRASES = {
    BlockPage("blocked", Reason(Code.TOO_FREQUENT)): (
        r"(?:访问|请求|操作|刷新)(?:的)?(?:频率|速度|次数)?(?:过于|太过?|过)(?:频繁|快|高|多)"
        r"|(?:访问|请求|操作)频繁|频繁(?:访问|请求|刷新)"
        r"|(?:访问|请求)(?:频率|次数)已?超|too many requests|too frequent|rate limit(?:ed| exceeded)|unusual traffic"
    ),
    _CHALLENGE: (
        r"(?:检查|检测|验证)[您你]的浏览器|浏览器安全检[查测]"
        r"|just a moment|checking your browser|enable javascript and cookies"
        r"|checking if the site connection"
    ),
    BlockPage("blocked", Reason(Code.FIREWALL)): (
        r"(?:访问|请求|ip).{0,20}(?:被|已).{0,12}(?:拦截|阻断|拒绝|禁止|封禁|限制|屏蔽)"
        r"|(?:禁止|拒绝)访问|访问受限"
        r"|(?:访问|请求)(?:行为)?(?:存在)?异常"
        r"|异常(?:访问|流量|请求)|疑似.{0,6}攻击|不合法参数|非法(?:请求|访问)|(?:网站|应用)防火墙\W*$"
        r"|access denied|403\W+forbidden"
        r"|(?:request|url) (?:was |has been )?(?:rejected|blocked)|you have been blocked|request unsuccessful"
    ),
    LOGIN: (
        r"请您?先?登[录陆](?:后|系统|\W*$)|请您?先登[录陆]|登[录陆]后(?:才|方|即)?[可能]?以?(?:查看|访问|浏览|继续)|(?:[尚还您]|^(?:用户)?)未登[录陆]|没有登[录陆]|重新登[录陆]"
        r"|(?:登[录陆]|会话)已?(?:超时|过期|失效)|(?:没有|无)权限?(?:访问|查看)"
        r"|统一身份认证\W*$|\A(?:用户|会员|系统)?登[录陆]\Z"
        r"|please (?:log|sign) ?in|(?:log|sign) ?in (?:is )?(?:required|to (?:continue|view))"
        r"|session (?:has )?(?:expired|timed out)"
    ),
    _CAPTCHA: (
        r"(?:输入|填写).{0,8}验证码|(?:人机|安全|滑动|访问)验证\W*$|完成.{0,6}验证|[拖滑]动.{0,6}滑块|按住滑块|依次点击"
        r"|(?:verify|confirm|prove) (?:that )?you(?: are|'re) (?:a )?(?:human|not a robot)|are you a (?:robot|human)"
        r"|(?:complete|solve|enter) the (?:captcha|security check|characters)|^captcha$"
    ),
    BlockPage("error", Reason(Code.NOT_FOUND_PAGE)): (
        r"(?:页面|网页|文章|内容|信息|公告|资源|记录|文件|稿件).{0,10}"
        r"(?:不存在|未找到|找不到|没有?找到|[已被]删除|已撤[销回稿]|已下线|已过期|走丢|丢失)"
        r"|(?:找不到|未找到|没有找到|无法找到)(?!相关|符合|任何)"  # which is how an empty list puts it
        r".{0,10}(?:页面|网页|文章|内容|信息|公告|资源|文件)"
        r"|^[^\w\n]*404\b|404 ?(?:错误|error)|error 404"
        r"|(?:page|file|404)\W+not found|^not found"
        r"|page.{0,40}(?:(?:not|n't) (?:be found|exist)|no longer (?:exists|available))"
    ),
    BlockPage("error", Reason(Code.MAINTENANCE)): (
        r"(?:维护|升级|建设)中(?![\u4e00-\u9fff])|正在(?:进行)?.{0,4}(?:维护|升级)|暂停访问|(?:网站|站点)已?(?:暂时)?关闭|^(?:系统|网站)(?:维护|升级)+$"
        r"|(?:under|down for|undergoing) (?:\w+ )?maintenance|temporarily unavailable"
    ),
    _ERROR: (
        r"(?:系统|服务器?|网络|页面|程序|参数)(?:内部|发生|出现)?了?(?:繁忙|错误|异常|出错)(?![\u4e00-\u9fff])"
        r"|出错[了啦]|^错误(?:提示|页面)?$|请稍[后候](?:再|重)试"
        r"|internal server error|service unavailable|bad gateway|gateway time-?out|server error in|runtime error"
        r"|whitelabel error|an (?:unexpected )?error (?:has )?occurred|something went wrong"
        r"|http status [45]\d\d|^error$"
    ),
}
_CHALLENGE_SCRIPT = r"(?s)\$_ts\b|acw_sc__|__jsl_clearance|_cf_chl|_Incapsula_|awsWaf|\.cookie\s*=.{0,2000}location"
_ALERT = r"""alert\(\s*["']([^"']{1,200})"""
# A stack trace makes these as long as a notice.
_SERVER_FAULT = r"\W*(?:Server Error in|HTTP Status [45]\d\d|Whitelabel Error|.{0,40}应用程序中的服务器错误)"
_STATUS_KEY = re.compile(r"(?:err(?:or)?|status|ret|result)?_?code|status", re.I)
_CAPTCHA_WIDGET = "[class*=captcha i], [id*=captcha i], [src*=captcha i], [class*=geetest], .cf-turnstile"
_LONGEST_PAGE = 4000  # in weight, without links
_LONGEST_MESSAGE = 900
_UNDATED = "undated"  # as a hint, it keeps out the date in the URL, which an error page shares


def find_block_page(source: Source, title_hint: str | None = None) -> BlockPage | None:
    """The block page that this is, or None if the page may be a notice. `title_hint` is the title in its list row."""
    if is_file(source):
        return None
    if source.is_json:
        return _in_json(source.json, title_hint) if len(source.body) < _LONGEST_MESSAGE else None
    if not (body := source.html.select_one("body")):
        return None
    require_whole(source.html)
    if is_login_wall(source, title_hint):
        return LOGIN
    page = copy(body).remove(UNSEEN)
    if title_hint and title_hint in page.text:
        return None
    text = page.remove("a, nav, footer").to_text()
    if re.match(_SERVER_FAULT, text):
        return _ERROR
    if weight("".join(text.split())) > _LONGEST_PAGE or _shows(text, title_hint):
        return None
    if len(text.strip()) < 40 and not page.select_one("img, iframe, embed"):
        scripts = "".join(script.text for script in source.html.select("script"))
        alerts = "\n".join(re.findall(_ALERT, scripts[:1000]))
        found = _CHALLENGE if re.search(_CHALLENGE_SCRIPT, scripts) else block_page_saying(alerts)
        if found and not text.rstrip().endswith("。"):
            return found

    window_title = title.text.strip()[:200] if (title := source.html.select_one("title")) else ""
    form = LOGIN if page.select_one("[type=password i]") else _CAPTCHA if page.select_one(_CAPTCHA_WIDGET) else None
    if form and not title_hint and sum(weight(link.text.strip()) > 30 for link in body.select("a")) > 5:
        form = None  # a list with a login box
    if not (form or block_page_saying(window_title) or block_page_saying(text)):
        return None
    return _in_main_content(source, text, window_title, form)


def _in_json(value: Any, title_hint: str | None) -> BlockPage | None:
    entries = [entry for record in (value if isinstance(value, list) else [value]) for entry in leaves_of(record, ())]
    # A key speaks only where it is set: many an API sends `"error": null` with every reply.
    said = ((*path, inner) for path, inner in entries if inner and inner not in ("0", "false"))
    text = "\n".join(str(part) for parts in said for part in parts)
    is_refused = any(path and _STATUS_KEY.fullmatch(path[-1]) and str(code) in ("401", "403") for path, code in entries)
    return None if _shows(text, title_hint) else block_page_saying(text) or (LOGIN if is_refused else None)


def _in_main_content(source: Source, text: str, window_title: str, form: BlockPage | None) -> BlockPage | None:
    """The signs may belong to a login box in the header, or be a notice's subject, so read the page as a notice."""
    notice = find_notice(source, now=datetime.now(UTC), date_hint=_UNDATED)
    heading, message = notice.title or "", notice.body or ""
    announced = block_page_saying(heading)
    is_titled = bool(KIND_OF_NOTICE.search(heading[-30:]))
    is_dated = notice.published != _UNDATED
    if is_dated and notice.body is not None and (is_titled or (weight(heading) > 18 and not announced)):
        return None
    if (message and is_titled and not announced) or weight(message) > _LONGEST_MESSAGE * (3 if announced else 1):
        return None
    if notice.attachments and not announced and (is_titled or is_dated):
        return None
    found = announced or block_page_saying(message or text) or block_page_saying(window_title)
    is_only_a_form = form and not is_titled and "。" not in message and weight(message) < 300
    return form if is_only_a_form and found in (None, _CAPTCHA) else found


def _shows(text: str, title: str | None) -> bool:
    return bool(key := letters(title or "")) and key in letters(text)


def block_page_saying(text: str) -> BlockPage | None:
    text = text.lower()
    return next((found for found, phrases in _PHRASES.items() if re.search(phrases, text, re.M)), None)
