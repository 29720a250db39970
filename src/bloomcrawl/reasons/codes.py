"""Every reason that a user can be given, with its English and its Chinese text."""

from enum import Enum, unique


@unique
class Code(Enum):
    """Names and placeholders are stored, so they do not change. The texts may."""

    def __init__(self, english: str, chinese: str) -> None:
        self.english = english
        self.chinese = chinese

    # Parts of other reasons
    TEXT = ("{text}", "{text}")
    PAGE = ("page {page}", "第 {page} 页")
    PAGE_OF_WINDOW = ("{days}, page {page}", "{days}，第 {page} 页")
    DAYS = ("{start} to {end}", "{start} 至 {end}")
    AT = ("{where}: {cause}", "{where}：{cause}")
    IN_LIST = ("{list} {cause}", "{list} {cause}")
    IN_SETUP = ("setup: {cause}", "准备请求：{cause}")
    REFUSED = ("refused: {cause}", "已拒绝：{cause}")
    SUGGEST_END = (
        "{cause}; if the list ends like this, add an `end` condition",
        "{cause}；如果列表就是这样结束的，请添加 `end` 条件",
    )

    # Connections and HTTP
    STATUS = ("status {status}", "HTTP 状态 {status}")
    TIMEOUT = ("{host} timed out after {seconds:g}s", "{host} 在 {seconds:g} 秒后超时")
    NO_DNS = ("DNS has no address for {peer} ({detail})", "{peer} 的域名无法解析（{detail}）")
    NO_CONNECTION = ("cannot connect to {peer} ({detail})", "{peer} 无法连接（{detail}）")
    CONNECTION_CLOSED = ("{host} closed the connection without a whole reply", "{host} 在响应完成前关闭了连接")
    REPLY_CUT_SHORT = ("the reply from {host} was cut short", "{host} 的响应不完整")
    INVALID_HTTP = ("the reply from {host} is not valid HTTP", "{host} 的响应不符合 HTTP 协议")
    COMPRESSED_CUT_SHORT = ("the compressed reply from {host} was cut short", "{host} 的压缩响应不完整")
    COMPRESSED_DAMAGED = ("the compressed reply from {host} is damaged", "{host} 的压缩响应已损坏")
    UNKNOWN_COMPRESSION = (
        "{host} compressed its reply as {coding!r}, which was not asked for",
        "{host} 使用了未请求的压缩方式 {coding!r}",
    )
    REPLY_TOO_LARGE = ("the reply from {host} is larger than {size}", "{host} 的响应超过 {size}")
    UNTRUSTED_CERTIFICATE = (
        "the TLS certificate of {host} is not trusted ({detail}); name its issuer in SSL_CERT_FILE, or set "
        "`verify_tls: false`",
        "{host} 的 TLS 证书不受信任（{detail}）；请用 SSL_CERT_FILE 指定颁发者，或设置 `verify_tls: false`",
    )
    TLS_FAILED = ("TLS with {host} failed ({detail})", "与 {host} 的 TLS 连接失败（{detail}）")
    FORBIDDEN_CHARACTER = (
        "the request to {host} cannot be sent: its host name or a header holds a forbidden character",
        "无法向 {host} 发送请求：主机名或请求头含有非法字符",
    )
    INVALID_URL = ("the URL is not valid", "网址无效")
    OTHER_SCHEME = ("only HTTP and HTTPS are fetched, not {scheme}:", "只抓取 HTTP 和 HTTPS，不支持 {scheme}:")
    PRIVATE_ADDRESS = (
        "{host} is a private address that the site file does not name; to allow it, add it to `hosts`",
        "{host} 是站点文件未列出的内网地址；如需允许，请加入 `hosts`",
    )
    REDIRECT_REFUSED = ("{host} redirects, and {cause}", "{host} 发生重定向，而 {cause}")
    REDIRECT_NOT_FOLLOWED = ("a redirect was not followed: {cause}", "未跟随重定向：{cause}")
    REDIRECT_LOOP = ("{host} redirects in a loop", "{host} 循环重定向")
    REDIRECT_OF_BODY = (
        "{host} redirects a request's body, which may hold secrets, to {target}; if that host is the site's, "
        "use it in the site file",
        "{host} 要把可能含有密钥的请求体重定向到 {target}；如果该主机属于本站，请在站点文件中直接使用它",
    )
    PROXY = ("the proxy {address}", "代理 {address}")
    PROXY_LOGIN = ("{proxy} wants another user name or password", "{proxy} 的用户名或密码不正确")
    THROTTLED = ("{host} asks for a pause", "{host} 要求降低请求频率")
    ROBOTS_DISALLOW = ("the robots.txt of {host} disallows this page", "{host} 的 robots.txt 禁止抓取此页")
    ROBOTS_DOWN = (
        "the robots.txt of {host} answered {status}, which disallows every page for now",
        "{host} 的 robots.txt 返回 {status}，暂时不能抓取任何页面",
    )

    # Proxies
    OTHER_METHOD = ("the method {method} cannot be sent", "不支持 {method} 请求方法")
    NOT_A_PROXY_URL = (
        "`proxy` must be an http://, https:// or socks5:// URL, with any / ? # in its password percent-encoded",
        "`proxy` 必须是 http://、https:// 或 socks5:// 网址，密码中的 / ? # 需要百分号编码",
    )
    NOT_A_PROXY = ("{proxy} does not answer as a proxy of that kind", "{proxy} 没有按该类代理的协议应答")
    PROXY_CANNOT_REACH = ("{proxy} did not connect to {host}", "{proxy} 未能连接 {host}")
    THROUGH_PROXY = ("{cause}, through {proxy}", "{cause}（经由{proxy}）")
    NO_PROXY_LEFT = ("no working proxy is left: {cause}", "没有可用的代理：{cause}")
    PROVIDER_FAILED = ("the proxy provider failed: {cause}", "代理服务商出错：{cause}")
    NO_ADDRESSES = ("it answered {status} with no address: {answer}", "返回 {status}，其中没有代理地址：{answer}")
    SESSION_LOST = ("the session ended with its proxy: {cause}", "代理失效，会话随之结束：{cause}")

    # The browser
    NO_PLAYWRIGHT = (
        "`render` needs a browser: pip install 'bloomcrawl[browser]', then run `playwright install chromium`,"
        " or install the system's chromium package",
        "`render` 需要浏览器：先 pip install 'bloomcrawl[browser]'，"
        "再运行 `playwright install chromium`，或安装系统的 chromium 软件包",
    )
    NO_CHROMIUM = (
        "`render` cannot start Chromium ({detail}): run `playwright install chromium`, or install the "
        "system's chromium package",
        "`render` 无法启动 Chromium（{detail}）：请运行 `playwright install chromium`，或安装系统的 chromium 软件包",
    )
    BROWSER_FAILED = ("the browser failed: {detail}", "浏览器出错：{detail}")
    BROWSER_HUNG = ("the browser failed: it cannot open a page", "浏览器出错：无法打开页面")
    RENDER_TIMEOUT = (
        "the page timed out after {seconds:g}s, waiting for {awaited}",
        "页面在 {seconds:g} 秒后超时，仍在等待{awaited}",
    )
    THE_BROWSER = ("the browser", "浏览器")
    END_OF_REQUESTS = ("its requests to end", "请求结束")
    WITH_HINT = ("{cause} ({hint})", "{cause}（{hint}）")
    TOO_MANY_SUBREQUESTS = ("the page makes more than {limit} requests", "页面发出的请求超过 {limit} 个")
    SUBREQUEST_STATUS = ("{host} answered {status} to a request of the page", "{host} 对页面发出的请求返回 {status}")
    RENDERED_TOO_LARGE = ("the rendered page is larger than {size}", "渲染后的页面超过 {size}")
    SCRIPT_LEFT = ("the page's script left for an address that cannot be shown", "页面脚本跳转到了无法显示的地址")

    # Block pages
    BROWSER_CHECK = ("a browser check", "浏览器验证页")
    CAPTCHA = ("a captcha", "验证码页面")
    FIREWALL = ("a firewall's refusal", "防火墙拦截页")
    LOGIN_PAGE = ("a login page", "登录页")
    TOO_FREQUENT = ("a page that says requests are too frequent", "页面提示请求过于频繁")
    NOT_FOUND_PAGE = ("a page that says it was not found", "页面提示内容不存在")
    MAINTENANCE = ("a maintenance page", "维护页")
    ERROR_PAGE = ("an error page", "错误页")
    BLOCKED_CONDITION = ("the `blocked` condition matches", "满足 `blocked` 条件")
    SESSION_EXPIRED = ("the site says that the session has expired", "站点提示会话已过期")

    # Pages that cannot be read
    PAGE_TOO_LARGE = (
        "the page has {count:,} {unit}, and at most {limit:,} are read",
        "页面过大：{unit}数量为 {count:,}，上限为 {limit:,}",
    )
    TOO_LARGE_TO_INFER = (
        "the page has {count:,} {unit}, and at most {limit:,} are read without selectors; "
        "give selectors in the site file",
        "页面过大：{unit}数量为 {count:,}，自动识别的上限为 {limit:,}；请在站点文件中配置选择器",
    )
    PAGE_TOO_DEEP = (
        "the page's elements are nested more than {limit} deep, probably because tags are not closed",
        "页面元素嵌套超过 {limit} 层，可能是标签没有闭合",
    )
    PATTERN_TOO_SLOW = (
        "the regular expression `{pattern}` used up its time limit of {seconds:g} s;"
        " look for a repeat inside a repeat, such as (a+)+, or for several .* in a row",
        "正则表达式 `{pattern}` 超过了 {seconds:g} 秒的时限；请检查是否有 (a+)+ 这样的嵌套重复，或连续多个 .*",
    )

    # List pages
    FINDS_NOTHING = ("`{key}` finds nothing", "`{key}` 没有匹配到内容")
    NO_ROW_IDENTITY = ("no row has a url or an id", "所有列表行都没有 url 或 id")
    NO_ROWS_DESPITE_TOTAL = ("no rows, though the site says it has {total}", "没有列表行，但站点标称有 {total} 条")
    NO_ROWS_ON_PAGE_ONE_EITHER = ("no rows, and page 1 has none any more either", "没有列表行，第 1 页也不再有列表行")
    FULL_PAGE_WITHOUT_ROWS = (
        "a page as long as page 1, in which `rows` finds nothing",
        "页面长度与第 1 页相当，但 `rows` 没有匹配到内容",
    )
    UNLIKE_THE_LIST = ("a page unlike the list's, with no rows", "页面与列表页不同，且没有列表行")
    NEXT_PAGE_HAS_ROWS = ("{cause}, though the page after it has rows", "{cause}，但下一页还有列表行")
    PAGE_ONE_AGAIN = ("page 1's rows, though the page after it has others", "返回的是第 1 页的内容，而下一页另有公告")
    CHANGING_ADDRESSES = (
        "the same rows keep coming under new addresses; give the rows an `id` that does not change",
        "相同的列表行不断以新网址出现；请配置不会变化的 `id`",
    )
    MAX_PAGES = ("max_pages is {limit}, and the list goes on", "已达到 max_pages（{limit}），列表还有后续")
    TOO_FAST = ("new rows arrive faster than the list can be read", "新列表行出现的速度超过了读取速度")
    ENDS_EARLY = ("{end} {shortfall}", "{end}，{shortfall}")
    PAGE_PARAMETER_IGNORED = ("{cause}; the site may ignore the page parameter", "{cause}；站点可能忽略了页码参数")
    SHORT_OF_ROWS = ("after {read} of {total} rows", "只读到 {total} 条中的 {read} 条")
    ONE_PAGE_SHORT = (
        "after {read} of {total} rows, which is one page short, as where pages count from 0",
        "只读到 {total} 条中的 {read} 条，正好少一页，页码可能从 0 开始",
    )
    SHORT_OF_PAGES = ("after {read} of {total} pages", "只读到 {total} 页中的 {read} 页")
    BEFORE_KNOWN_ROWS = (
        "after {read} new rows and before any of the {known} known ones",
        "读到 {read} 条新列表行，还没有遇到已知的 {known} 条",
    )
    UNSTEADY_ORDER = (
        "only {read} of {total} rows, while others came twice; if the site's order is unsteady, ask for "
        "larger pages or a narrower `window`",
        "只读到 {total} 条中的 {read} 条，另有列表行重复出现；如果站点排序不稳定，请加大每页条数或缩小 `window`",
    )
    SHORTER_THAN_BEFORE = (
        "after {read} rows, though the list had {known}",
        "只读到 {read} 条，而列表此前有 {known} 条",
    )
    DEAD_NEXT_LINK = ("the next link of a full page leads to no further page", "满页的下一页链接没有指向后续页面")
    NEXT_LOST = (
        "`next` finds nothing, though the page before links to this one; the inferred link was followed",
        "`next` 没有匹配到内容，但上一页确有指向本页的链接；已改用自动识别的链接",
    )
    TOTAL_GREW = (
        "the total grew by {rows} more rows than {pages} pages showed; `crawl --history` finds back-dated notices",
        "总数的增量比前 {pages} 页中的新公告多 {rows} 条；`crawl --history` 可以找到补录的公告",
    )
    DATES_JUMP = (
        "the dates jump from {before} on the page before to {after}, so this may be a stale copy",
        "日期从上一页的 {before} 跳到 {after}，本页可能是过期的缓存",
    )
    SKIPS_KNOWN_ROWS = (
        "the rows that were on top last time are missing, so this may be a stale copy",
        "没有看到上次位于顶部的列表行，本页可能是过期的缓存",
    )
    UNLINKED_ROWS = (
        "{rows} of its rows have a title and a date but no `url` or `id`, and are not stored",
        "有 {rows} 条列表行有标题和日期，但没有 `url` 或 `id`，未能收录",
    )
    LIST_PAGE_CUT_SHORT = (
        "the page breaks off before its closing tag, which the list's other pages have",
        "页面在结束标签之前中断，而该列表的其他页面都有结束标签",
    )
    ERROR_REPLY = (
        "a reply with no rows that says {status}; if that means an empty list, add an `empty` condition",
        "响应没有列表行，且状态为 {status}；如果这表示列表为空，请添加 `empty` 条件",
    )
    WINDOW_EMPTIED = ("no rows, though an earlier pass found rows of {day}", "没有列表行，但此前抓到过 {day} 的公告")
    NEVER_ANY_ROWS = (
        "no list has shown a row from {since} on, so the request is probably wrong",
        "自 {since} 起所有列表都没有任何列表行，请求可能有误",
    )
    DAY_REACHES_CAP = (
        "one day reaches the cap of {cap} rows; narrow the list with `each`",
        "单日结果已达到 {cap} 条的上限；请用 `each` 细分列表",
    )
    ALL_ROWS_NEW = (
        "all {rows} rows are new, so others may have come and gone; add paging, or crawl more often",
        "全部 {rows} 条都是新公告，可能已有公告被挤出列表；请配置翻页，或提高抓取频率",
    )
    TOO_FEW_KEYS = (
        "{rows} different rows have only {keys} `id` or `url` between them",
        "{rows} 条不同的列表行只有 {keys} 个 `id` 或 `url`",
    )

    # Detail pages
    NO_NOTICE_FOUND = ("no notice was found in the page", "页面中没有找到公告正文")
    STILL_LOADING = (
        "the body is still loading; give `detail` the request that the page's script makes, or `render: true`",
        "正文仍在加载；请在 `detail` 中配置页面脚本发出的请求，或使用 `render: true`",
    )
    REDIRECTS_HOME = ("it redirects to the home page", "被重定向到首页")
    FRAME_REDIRECTS_HOME = ("its frame redirects to the home page", "页面中的框架被重定向到首页")
    FRAME_GONE = ("its frame is gone", "页面中的框架已不存在")
    NO_DETAIL_VALUES = (
        "the row has none of the values that `detail` names as {{{{ row.NAME }}}}",
        "列表行缺少 `detail` 中 {{{{ row.NAME }}}} 引用的值",
    )
    NO_DETAIL_URL = (
        "the row has no url; give `detail` a request, or set `detail: false`",
        "列表行没有 url；请为 `detail` 配置请求，或设置 `detail: false`",
    )
    HOOK_TIMEOUT = ("a hook did not return within {seconds:g}s", "钩子在 {seconds:g} 秒内没有返回")
    WITHDRAWN = ("withdrawn by the site: {cause}", "已被站点撤下：{cause}")
    KILLS_WORKERS = ("set aside, because workers keep dying on this page", "工作进程处理此页时反复崩溃，已搁置")
    PLACEHOLDER = ("the page has a placeholder where the text belongs", "页面的正文位置只有占位内容")
    NOT_THE_NOTICE = (
        "the page does not show the notice, as the site's other pages do",
        "页面没有像该网站的其他页面那样显示公告",
    )
    SAME_PAGE = ("the links of several notices lead to this one page", "多条公告的链接都指向同一个页面")
    PAGE_BREAKS_OFF = ("the page breaks off in the middle", "页面传输到一半就中断了")

    # Documents. Records show these names in lower case, without DOCUMENT_.
    DOCUMENT_SCAN = (
        "{count} of {pages} pages are scans, which have no text",
        "共 {pages} 页，其中 {count} 页是扫描件，没有文字",
    )
    DOCUMENT_GARBLED = (
        "{count} of {pages} pages are in a font whose text cannot be read",
        "共 {pages} 页，其中 {count} 页的字体无法还原成文字",
    )
    DOCUMENT_EMPTY = ("the document holds no text", "文档中没有文字")
    DOCUMENT_DAMAGED = ("the document is damaged or needs a password", "文档已损坏或需要密码")
    DOCUMENT_UNSUPPORTED = ("the file is not a PDF, Word or Excel document", "该文件不是 PDF、Word 或 Excel 文档")
    DOCUMENT_TOO_LONG = ("only the first {limit:,} characters are kept", "只保留了前 {limit:,} 个字符")
    DOCUMENT_TOO_LARGE = ("the file unpacks to more than {megabytes} MB", "文件解压后超过 {megabytes} MB")
    DOCUMENT_TOO_COSTLY = (
        "reading the document crashed, or needed more than {seconds} s or {megabytes} MB",
        "读取文档时崩溃，或超过了 {seconds} 秒、{megabytes} MB 的限制",
    )
    DOCUMENT_NOT_FETCHED = ("the document was not fetched: {cause}", "未能获取文档：{cause}")

    # Downloads, and notices that take several requests
    EMPTY_FILE = ("the reply is empty", "响应为空")
    NOT_A_FILE = ("the reply is a page or a message, and not the file", "响应是网页或提示信息，而不是文件")
    NOTICE_NOT_STORED = ("its notice is not stored yet", "所属公告尚未保存")
    TOO_MANY_MOVES = ("the page sends the browser on more than {limit} times", "页面连续跳转超过 {limit} 次")
    TOO_MANY_NOTICE_PAGES = ("the notice has more than {limit} pages", "公告超过 {limit} 页")
    IN_DETAIL_REQUEST = ("request {number}: {cause}", "第 {number} 个请求：{cause}")
    NO_STEP_VALUES = (
        "the earlier requests found none of the values that it is made from",
        "之前的请求没有取到它所需的任何值",
    )

    # Sinks. None quotes the URL or the reply, which may hold a token.
    SINK_STATUS = ("it answered with code {status}", "对方返回状态 {status}")
    SINK_REDIRECTS = (
        "it answered with a redirect (code {status}); give the address that it has moved to",
        "对方返回重定向（状态 {status}）；请改用新的地址",
    )
    SINK_TIMEOUT = ("it did not answer within {seconds:g}s", "对方在 {seconds:g} 秒内没有响应")
    SINK_CERTIFICATE = ("its TLS certificate is not trusted", "对方的 TLS 证书不受信任")
    SINK_CONNECTION = ("the connection failed", "连接失败")

    # A site's health
    FIELD_LOST = ("`{field}` finds nothing any more", "`{field}` 不再匹配到内容")
    FIRST_PASS_UNFINISHED = ("its first pass has not finished", "首次抓取尚未完成")
    ROUND_UNFINISHED = (
        "a round has not finished; {pending:,} details are waiting",
        "本轮抓取尚未完成，还有 {pending:,} 条详情待抓取",
    )
    ROUND_OVERDUE = (
        "its next round is overdue; is `run` running, and given its file?",
        "抓取已逾期；请确认 `run` 正在运行，且包含该站点文件",
    )
    DETAILS_MISSING = ("{count:,} without a detail", "{count:,} 条公告缺少详情")
    ATTACHMENTS_MISSING = ("{count:,} of its attachments not downloaded: {cause}", "{count:,} 个附件未能下载：{cause}")
    REFETCHES_FAILED = ("{count:,} not fetched again: {cause}", "{count:,} 条公告重新抓取失败：{cause}")
    HOST_IN_BACKOFF = ("{host} keeps asking for a backoff", "{host} 持续要求退避")
    FILE_REMOVED = ("its file was removed or renamed", "站点文件已删除或改名")
    FILE_DOES_NOT_LOAD = ("its file does not load: {fault}", "站点文件无法加载：{fault}")
    EDIT_REFUSED = ("the latest edit of its file is not in force", "站点文件的最新修改有误，尚未生效")
    SILENT = ("nothing published in {days} days", "已有 {days} 天没有发布公告")
    UNUSUALLY_SILENT = (
        "nothing published in {days} days; it seldom waits more than {usual}",
        "已有 {days} 天没有发布公告，平时间隔很少超过 {usual} 天",
    )
    REQUESTS_FAILED = ("{count:,} failed: {cause}", "{count:,} 个请求失败：{cause}")
    NO_WORKER = (
        "no worker runs; {pending:,} requests are waiting",
        "没有工作进程在运行；还有 {pending:,} 个请求待处理",
    )

    # What a retry waits for
    WAITS_FOR_RESUME = ("it is paused, and is tried when you resume it", "站点已暂停，恢复后才会抓取")
    WAITS_FOR_BACKOFF = (
        "{host} asked for a backoff, so it gets no request before {time}",
        "{host} 要求退避，{time} 之后才会再次请求",
    )
    WAITS_FOR_ROUND = ("a round is running, and the next starts when it ends", "本轮抓取仍在进行，结束后立即开始下一轮")

    # Dry runs
    NO_SAVED_REPLY = (
        "no reply was saved for this; run `bloomcrawl test --save` again",
        "没有为此保存响应；请重新运行 `bloomcrawl test --save`",
    )

    # How a list ended
    AT_TOTAL = ("the total", "达到总数")
    AT_CAP = ("the cap", "达到结果上限")
    AT_QUIET_PAGES = ("quiet pages", "连续多页无新公告")
    AT_UNCHANGED = ("an unchanged first page", "第一页没有变化")
    AT_NOT_MODIFIED = ("a 304", "站点答复未修改（304）")
    AT_KNOWN_ROWS = ("known rows at max_pages", "在 max_pages 处遇到已知公告")
    AT_END_CONDITION = ("the end condition", "满足结束条件")
    AT_ONLY_PAGE = ("the only page", "只有一页")
    AT_LAST_PAGE = ("the last page", "到达末页")
    AT_NO_NEXT = ("a page with no next link", "没有下一页链接")
    AT_NO_CARRY = ("a page with nothing to carry", "没有可续传的翻页参数")
    AT_VISITED_NEXT = ("a next link already visited", "下一页已访问过")
    AT_REPEATS = ("repeated pages", "页面重复")
    AT_PAGE_ONE_REPEATED = ("page 1 repeated", "每页都与第 1 页相同")
    AT_EMPTY_LIST = ("an empty list", "列表为空")
    AT_EMPTY_PAGE = ("an empty page", "遇到空页")
    AT_NOT_FOUND = ("a 404", "遇到 404")
    AT_GAP = ("a gap", "出现缺口")
    AT_UNCONFIRMED_END = ("an end that is not confirmed yet", "列表疑似提前结束")
    AT_OVERFLOW = ("a page with only new rows", "整页都是新公告")
    AT_TOTAL_GREW = ("the limit of a search for back-dated rows", "查找补录公告已达页数上限")
    AT_MAX_PAGES = ("max_pages", "达到页数上限 max_pages")
