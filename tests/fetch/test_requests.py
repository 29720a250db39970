import asyncio
import base64
import gzip
from itertools import product

import pytest

from bloomcrawl.fetch import Refused, Unreachable
from bloomcrawl.fetch.http_client import USER_AGENT
from tests.support.http_fixtures import http_reply

OK = http_reply("ok")
FORM = {"method": "POST", "body": b"a=1", "headers": {"Content-Type": "application/x-www-form-urlencoded"}}


async def test_a_reply_of_any_status_is_returned(http_server, visitor):
    server = await http_server({"/a?q=%D5%D0%2f": http_reply("gone", 410, X_Why="old")})
    reply = await visitor(server).get("/a?q=%D5%D0%2f#top")
    assert (reply.status, reply.body, reply.headers["x-why"]) == (410, b"gone", "old")
    assert reply.url == f"{server.url}/a?q=%D5%D0%2f#top"
    assert "bloomcrawl/" in server.hits[-1].headers["user-agent"]


async def test_a_replys_headers_are_a_mapping_that_outlasts_its_connection(http_server, visitor):
    head = "HTTP/1.1 200 OK\r\nX-Name: 招标\r\nX-Name: other\r\nContent-Length: 0\r\n\r\n".encode()
    site = visitor(await http_server({"/a": head, "/b": http_reply("x" * 100_000, X_Name="later")}))
    headers = (await site.get("/a")).headers
    await site.get("/b")
    assert dict(headers) == {"x-name": "招标", "content-length": "0"}
    assert (len(headers), headers["X-NAME"], headers.getall("x-name")) == (2, "招标", ["招标", "other"])
    assert "X-Name" in headers and "no such" not in headers and headers.get("age", "0") == "0"


async def test_framing_headers_copied_from_a_browser_are_corrected(http_server, visitor):
    server = await http_server({"/": OK})
    copied = {"content-length": "99", "accept-encoding": "br", "user-agent": "mine"}
    await visitor(server).get(method="POST", body=b"abc", headers=copied)
    sent = server.hits[-1]
    assert (sent.body, sent.headers["accept-encoding"], sent.headers["user-agent"]) == (b"abc", "gzip, deflate", "mine")


async def test_a_line_break_cannot_add_a_header(http_server, visitor):
    server = await http_server()
    with pytest.raises(Refused, match="forbidden character"):
        await visitor(server, robots=False).get(headers={"X-Title": "a\r\nX-Admin: 1"})
    assert not server.hits


@pytest.mark.parametrize(("status", "kept"), [(301, False), (302, False), (303, False), (307, True), (308, True)])
async def test_redirects_keep_or_drop_a_post(http_server, visitor, status, kept):
    server = await http_server({"/a/b": http_reply(status=status, location="../c"), "/c": OK})
    site = visitor(server)
    reply = await site.get("/a/b", **FORM)
    last = server.hits[-1]
    assert reply.url == f"{server.url}/c"
    assert (last.method, last.body) == (("POST", b"a=1") if kept else ("GET", b""))
    assert ("content-type" in last.headers) == kept
    assert len(site.gate.admitted) == len(server.hits) == 3


@pytest.mark.parametrize(
    ("location", "path"),
    [
        ("/招标?q=标".encode(), "/%E6%8B%9B%E6%A0%87?q=%E6%A0%87"),
        ("/招标?q=标".encode("gbk"), "/%D5%D0%B1%EA?q=%B1%EA"),
        ("/乗".encode("gbk"), "/%81%5C"),
        (b"/a b%2F", "/a%20b%2F"),
    ],
)
async def test_location_bytes_go_back_unchanged(http_server, visitor, location, path):
    server = await http_server({"/": http_reply(status=302, location=location), path: OK})
    assert (await visitor(server).get()).body == b"ok"


@pytest.mark.parametrize(
    ("location", "reason"), [("/", "loop"), ("file:///none", "only HTTP"), ("http://[", "not valid")]
)
async def test_bad_redirects_are_refused(http_server, visitor, location, reason):
    server = await http_server({"/": http_reply(status=302, location=location)})
    with pytest.raises(Refused, match=reason):
        await visitor(server).get()
    assert len(server.hits) <= 4


async def test_an_endless_chain_of_new_urls_is_refused(http_server, visitor):
    server = await http_server({"*": lambda hit: http_reply(status=302, location=hit.path + "x")})
    with pytest.raises(Refused, match="loop"):
        await visitor(server, robots=False).get()
    assert len(server.hits) == 21


@pytest.mark.parametrize("cookie", ["sid=a/b+c==", 'sid="a b"', "sid=a,b:c"])
async def test_a_cookie_set_mid_chain_returns_verbatim_to_an_ip_host(http_server, visitor, cookie):
    challenge = http_reply(status=302, location="/", set_cookie=f"{cookie}; Path=/")
    server = await http_server({"/": lambda hit: OK if hit.headers.get("cookie") == cookie else challenge})
    site = visitor(server)
    assert not site.session.has_cookies
    assert (await site.get()).body == b"ok"
    assert site.session.has_cookies


async def test_cookies_belong_to_one_session_and_replace_fixed_ones(http_server, visitor):
    server = await http_server({"/login": http_reply(set_cookie="sid=new")})
    site = visitor(server)
    await site.get("/login")
    await site.get(headers={"Cookie": "lang=zh; sid=old"})
    await visitor(server).get()
    site.session.clear_cookies()
    await site.get()
    assert [hit.headers.get("cookie") for hit in server.hits[-3:]] == ["lang=zh; sid=new", None, None]


async def test_nothing_of_the_site_reaches_another_host(http_server, visitor):
    other = await http_server({"/": http_reply(status=302, location="/in", set_cookie="theirs=1")})
    server = await http_server({"/": http_reply(status=302, location=other.url, set_cookie="sid=secret")})
    site = visitor(server)
    headers = {"X-Token": "secret", "Cookie": "fixed=secret", "User-Agent": "secret"}
    await site.get(f"http://me:secret@{server.host}/", headers=headers)
    await site.get(f"{other.url}/direct", headers=headers)
    assert other.paths == ["/robots.txt", "/", "/in", "/direct"]
    assert not any("secret" in str(hit.headers) or "authorization" in hit.headers for hit in other.hits)
    assert other.hits[2].headers["cookie"] == "theirs=1"


async def test_a_body_is_not_redirected_to_another_host(http_server, visitor):
    other = await http_server()
    server = await http_server({"/": http_reply(status=307, location=other.url)})
    with pytest.raises(Refused, match="body"):
        await visitor(server).get(**FORM)
    assert not other.hits


async def test_credentials_in_a_url_serve_its_origin_and_leave_the_reply(http_server, visitor):
    server = await http_server()
    site = visitor(server)
    reply = await site.get(f"http://me:p%40ss@{server.host}/list")
    await site.get("/detail")
    assert reply.url == f"{server.url}/list"
    assert {hit.headers["authorization"] for hit in server.hits[1:]} == {
        f"Basic {base64.b64encode(b'me:p@ss').decode()}"
    }


@pytest.mark.parametrize("farewell", [None, http_reply(status=408)])
async def test_a_stale_connection_is_replaced_even_for_a_post(http_server, visitor, farewell):
    server = await http_server({"/": lambda hit: farewell if hit.connection == 1 else OK})
    site = visitor(server)
    assert (await site.get(**FORM)).body == b"ok"
    assert [hit.connection for hit in server.hits] == [1, 1, 2]
    assert len(site.gate.admitted) == 3


async def test_a_fresh_connection_that_closes_is_not_retried(http_server, visitor):
    server = await http_server({"/": lambda hit: None})
    with pytest.raises(Unreachable, match="closed the connection"):
        await visitor(server, robots=False).get()
    assert len(server.hits) == 1


async def test_interim_replies_and_head_keep_the_connection_in_step(http_server, visitor):
    hints = b"HTTP/1.1 103 Early Hints\r\n\r\n"
    server = await http_server({"/head": OK.removesuffix(b"ok"), "/": hints + OK})
    site = visitor(server)
    assert (await site.get("/head", method="HEAD")).body == b""
    assert (await site.get()).body == b"ok"
    assert server.connections == 1


async def test_no_reply_affects_the_next_on_its_connection(http_server, visitor):
    large = b"x" * 1_000_000
    kinds = {
        "/plain": (OK, b"ok"),
        "/chunked": (b"HTTP/1.1 200 X\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nch\r\n0\r\nSum: 1\r\n\r\n", b"ch"),
        "/gzip": (http_reply(gzip.compress(b"gz"), content_encoding="gzip"), b"gz"),
        "/empty": (b"HTTP/1.1 204 X\r\n\r\n", b""),
        "/unchanged": (http_reply("ok", 304).removesuffix(b"ok"), b""),
        "/large": (http_reply(large), large),
        "/headers": (http_reply("h", **{f"h{number}": "1" for number in range(100)}), b"h"),
        "/blank-line-after": (OK + b"\r\n", b"ok"),
    }
    site = visitor(await http_server({path: reply for path, (reply, _) in kinds.items()}))
    for pair in product(kinds, repeat=2):
        assert [(await site.get(path)).body for path in pair] == [kinds[path][1] for path in pair], pair


@pytest.mark.slow
async def test_time_at_the_gate_is_not_counted(http_server, visitor):
    site = visitor(await http_server({"/": OK}), timeout=1, robots=False)
    site.gate.delay = 1.1
    assert (await site.get()).body == b"ok"


async def test_the_timeout_covers_all_hops_together(http_server, visitor):
    async def dawdle(hit):
        await asyncio.sleep(0.2)
        return http_reply(status=302, location=hit.path + "x")

    with pytest.raises(Unreachable, match=r"timed out after 0\.5s"):
        await visitor(await http_server({"*": dawdle}), timeout=0.5).get()


@pytest.mark.parametrize("ending", ["; HttpOnly, Secure", "; Path=/; HttpOnly, Secure", "; Path=/;HttpOnly,Secure"])
async def test_a_cookie_with_a_comma_between_its_flags_is_kept(http_server, visitor, ending):
    server = await http_server({"/": http_reply(set_cookie=f"sid=1{ending}")})
    site = visitor(server)
    await site.get()
    await site.get()
    assert server.hits[-1].headers["cookie"] == "sid=1"


async def test_header_names_keep_their_case(visitor, http_server):
    heads = []

    async def serve(reader, writer):
        heads.append(await reader.readuntil(b"\r\n\r\n"))
        writer.write(OK)
        writer.close()

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as server:
        host = f"127.0.0.1:{server.sockets[0].getsockname()[1]}"
        site = visitor(await http_server(), own_hosts=frozenset({host}), robots=False)
        await site.get(f"http://{host}/", method="POST", headers={"X-CSRF-token": "1", "Host": "other.test"})
    assert sorted(heads[0].decode().split("\r\n")[1:-2]) == [
        "Accept-Encoding: gzip, deflate",
        "Accept: */*",
        "Content-Length: 0",
        "Host: other.test",
        f"User-Agent: {USER_AGENT}",
        "X-CSRF-token: 1",
    ]
