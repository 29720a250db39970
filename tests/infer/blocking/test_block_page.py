import pytest

from bloomcrawl.extract.source import Source
from bloomcrawl.infer.blocking.block_page import find_block_page

ROW_TITLE = "青河县人民医院电梯维保项目招标公告"
LOGIN_BOX = '<form>用户名<input> 密码<input type="password"> 请输入验证码<input><img src="/captcha"></form>'


def framed(content, header=""):
    return f"""<title>青河县交易中心</title><div>{header}<a href="/">首页</a><a href="/login">登录</a></div>
    <div>{content}</div><div>版权所有 青ICP备12345678号</div>"""


def find(html, hint=None):
    return find_block_page(Source(html, "https://example.org/7.html"), hint)


@pytest.mark.parametrize("hint", [None, ROW_TITLE])
@pytest.mark.parametrize(
    ("html", "kind", "cause"),
    [
        (framed("访问过于频繁"), "blocked", "frequent"),
        (framed("<h2>温馨提示</h2><p>您的操作太快，请稍后再试。</p>", LOGIN_BOX), "blocked", "frequent"),
        ('{"code": 800, "message": "请求过于频繁"}', "blocked", "frequent"),
        (r'{"code": 800, "message": "\u8bbf\u95ee\u9891\u7e41"}', "blocked", "frequent"),
        (framed("<p>请输入验证码后继续访问。</p><input>"), "blocked", "captcha"),
        ('<div class="geetest_holder"></div>', "blocked", "captcha"),
        ("<title>Just a moment...</title><h1>example.org</h1>", "blocked", "browser check"),
        ("<script>document.cookie='a=1';location.reload()</script>", "blocked", "browser check"),
        ("<h1>网站防火墙</h1><p>时间：2026-03-02 10:00:00</p><p>您的请求已被拦截。</p>", "blocked", "firewall"),
        ("<h1>Access Denied</h1><p>Reference 18.2f</p>", "blocked", "firewall"),
        (framed(LOGIN_BOX), "login", "login"),
        (framed("<p>该内容需登录后查看。</p>"), "login", "login"),
        ("<script>alert('请先登录');location.href='/login'</script>", "login", "login"),
        ('<h1>Sign in</h1><form>Email <input> Password <input type="password"></form>', "login", "login"),
        (framed("<p>抱歉，您访问的页面不存在或已被删除。</p>"), "error", "not found"),
        ('<title>404</title><img src="/lost.png">', "error", "not found"),
        ("<h1>Page not found</h1><p>Try the search.</p>", "error", "not found"),
        ("<h1>系统维护中</h1><p>给您带来不便，敬请谅解。</p>", "error", "maintenance"),
        (framed("<p>系统繁忙，请稍后再试。</p>"), "error", "error page"),
        ("<h1>Server Error in '/' Application.</h1><pre>" + "at Page.Load()\n" * 400, "error", "error page"),
    ],
)
def test_obstacles(html, kind, cause, hint):
    found = find(html, hint)
    assert found.kind == kind
    assert cause in str(found.cause)


@pytest.mark.parametrize("header", ["", LOGIN_BOX, "<p>您还未登录，请先登录</p>"])
@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("关于交易系统维护的通知", "系统正在维护，3月5日前暂停访问。"),
        ("关于启用短信验证码的公告", "请先登录，再输入短信验证码。"),
        ("电梯维保项目终止公告", "原公告已删除。"),
        ("电梯维保（二标段）", "供应商登录后查看采购文件，如提示系统繁忙，请稍后再试。"),
        ("404国道养护工程", "本项目因故终止"),
    ],
)
def test_notices_that_use_the_same_words(title, text, header):
    dated = framed(f"<h1>{title}</h1><div>发布时间：2026-03-02</div><p>{text}</p>", header)
    assert find(dated) is None
    assert find(dated, "列表里的另一种写法") is None
    undated = framed(f"<h1>{title}</h1><p>{text}</p>", header)
    assert find(undated, title) is None
    assert find(undated, title[:7] + "...") is None


def titled(body, header=""):
    return framed(f"<div><h1>{ROW_TITLE}</h1><div>发布时间：2026-03-02</div><div>{body}</div></div>", header)


SENTENCE = "<p>青河县人民医院电梯维保项目已具备招标条件，现对该项目进行公开招标。</p>"


@pytest.mark.parametrize("hint", [None, ROW_TITLE, ROW_TITLE[:8] + "..."])
@pytest.mark.parametrize(
    "body",
    [
        "<p>请登录后查看。</p>",
        "<p>请先登录</p>",
        "<p>请供应商登录后查看</p>",
        "<p>投标人登录后方可查看公告详情。</p>",
        '<p>您尚未登录，请<a href="/login">登录</a>或<a href="/join">注册</a>后查看公告详情。</p>',
        "<h3>温馨提示</h3><p>以下内容仅对会员开放。</p>",
        f"<p>该信息登录后可见</p>{LOGIN_BOX}",
        '<div class="login-tip"><a href="/login">登录后查看全文</a></div>',
        f'{SENTENCE * 2}<div class="login">查看完整内容请先登录</div>',
        "<p>You must be logged in to view this notice.</p>",
        "<p>The county hospital invites bids for the upkeep of its lifts...</p><p>Sign in to continue reading</p>",
    ],
)
def test_a_title_over_a_request_to_log_in(body, hint):
    assert find(titled(body), hint).kind == "login"


@pytest.mark.parametrize("hint", [None, ROW_TITLE])
@pytest.mark.parametrize(
    "body",
    [
        "<p>澄清已发布，请各投标人登录后查看。</p>",
        "<p>澄清已发布。</p><p>请各投标人登录后查看。</p>",
        '<p>请供应商登录后查看</p><p><img src="/scan.jpg"></p>',
        f"{SENTENCE}<p>报名方式：登录交易平台查看。</p>",
        '<p>本项目因故终止。</p><div class="sidebar">登录后查看我的订阅</div>',
        "<p>详见附件</p><p>附件登录后可见</p>",
        '<p><img src="/scan.jpg"></p><div class="comments">请先登录</div>',
        f"{SENTENCE * 20}<p>登录后查看全文</p>",
    ],
)
def test_a_notice_that_mentions_logging_in(body, hint):
    assert find(titled(body, "<p>您还未登录，请先登录</p>"), hint) is None


def test_a_list_with_a_login_box():
    assert find(framed(f'<p><a href="7.html">{ROW_TITLE}</a></p>' * 10, LOGIN_BOX.replace("请输入", ""))) is None


def test_an_empty_list():
    assert find(framed("没有找到相关信息")) is None


def test_a_title_that_only_a_script_holds_is_not_shown():
    assert find(framed(f"请先登录<script>back = '{ROW_TITLE}'</script>"), ROW_TITLE).kind == "login"


@pytest.mark.parametrize("body", ["", '<div id="app"></div>', b"%PDF-1.7 access denied", '{"text": "电梯维保"}'])
def test_what_says_nothing_is_no_obstacle(body):
    assert find(body) is None
