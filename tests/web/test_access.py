import re
import socket
from urllib.parse import urlencode

import pytest
from aiohttp import web

from bloomcrawl.crawl.state.progress import site_states
from bloomcrawl.notice import Attachment
from tests.support.crawl_fixtures import wait_until
from tests.support.redis_servers import RedisServer
from tests.support.store_samples import key, notice

FORM = {"Content-Type": "application/x-www-form-urlencoded"}
TOKEN = "correct-horse-马"


@pytest.fixture
def taken_port():
    """While it is held on loopback, nothing can listen on it for all addresses either."""
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder.getsockname()[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "is taken"),
        (["--host", "0.0.0.0"], "BLOOMCRAWL_TOKEN"),
        (["--host", "0.0.0.0", "--token", " "], "BLOOMCRAWL_TOKEN"),
        (["--allow-host", "crawler.example"], "BLOOMCRAWL_TOKEN"),
    ],
)
def test_a_wrong_address_is_refused_before_any_request(project, portal, taken_port, options, message):
    project.add(portal)
    assert message in project.run("run", "sites", "--port", taken_port, *options, status=2).stderr
    assert portal.log == []


def test_two_services_need_no_port(city, serve):
    first, second = (serve(command=("run", "sites")) for _ in range(2))
    assert first.port != second.port
    assert first.get("/").status == second.get("/").status == 200


def test_no_dashboard_needs_no_port(project, portal, taken_port):
    project.add(portal)
    process = project.start("run", "sites", "--no-dashboard", "--port", taken_port)
    wait_until(lambda: len(portal.visits("detail")) == 25 or process.poll() is not None)
    assert process.poll() is None


def test_the_host_header_is_checked(city, serve):
    dashboard = serve()
    for host in ("localhost", "LOCALHOST:9000", "127.0.0.1:1", "[::1]:8765"):
        assert dashboard.get("/", {"Host": host}).status == 200
    for host in ("other.example", "localhost.other.example", "127.0.0.1.other.example", "a@localhost", "[", ""):
        for path in ("/", "/metrics", "/notices.jsonl"):
            answer = dashboard.get(path, {"Host": host})
            assert (answer.status, "city" in answer.text) == (403, False), host


def test_only_its_own_pages_can_act(city, store, serve):
    dashboard = serve()
    page = dashboard.get("/sites/city")
    assert "default-src 'none'" in page.headers["Content-Security-Policy"]
    form = urlencode({"key": re.search(r'name="key" value="([^"]+)"', page.text)[1]})
    for headers, body in [
        ({"Origin": "http://other.example"}, form),
        ({"Origin": "http://127.0.0.1:1"}, form),
        ({"Origin": "null"}, form),
        ({"Sec-Fetch-Site": "same-site"}, form),
        ({}, "key=wrong"),
        ({}, None),
    ]:
        assert dashboard.ask("POST", "/sites/city/pause", FORM | headers, body).status == 403
    assert dashboard.get("/sites/city/pause").status == 405
    assert dashboard.get("/notices.csv", {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}).status == 403
    assert not site_states(store)["city"].paused
    for _ in range(2):
        assert dashboard.ask("POST", "/sites/city/pause", FORM, form).status == 303
        assert site_states(store)["city"].paused


def test_a_token_guards_every_page(project, city, serve):
    project.env["BLOOMCRAWL_TOKEN"] = TOKEN
    dashboard = serve("--allow-host", "crawler.example")
    bearer = {"Authorization": f"Bearer {TOKEN}".encode()}
    for path in ("/", "/metrics", "/sites/city", "/notices", "/notices.jsonl", "/nowhere", "/?token=wrong"):
        for headers in ({}, {"Authorization": "Bearer wrong"}, {"Cookie": f"bloomcrawl-{dashboard.port}=wrong"}):
            answer = dashboard.get(path, headers)
            assert (answer.status, "city" in answer.text) == (401, False)
    assert dashboard.post("/sites/city/pause").status == 401
    assert dashboard.ask("POST", "/sites/city/retry", bearer).status == 303
    assert dashboard.get("/metrics", bearer | {"Host": "crawler.example"}).status == 200
    assert dashboard.get("/metrics", bearer | {"Host": "other.example"}).status == 403

    answer = dashboard.get(f"/notices?q=a&token={TOKEN}")
    assert (answer.status, answer.headers["Location"]) == (303, "/notices?q=a")
    assert "HttpOnly" in (cookie := answer.headers["Set-Cookie"])
    assert dashboard.get("/", {"Cookie": cookie.partition(";")[0]}).status == 200
    with socket.create_connection(("127.0.0.1", dashboard.port)) as connection:
        connection.sendall(f"GET /?token={TOKEN} and more HTTP/1.1\r\n\r\n".encode())
        assert b" 400 " in connection.recv(100)
    assert "correct-horse" not in cookie + dashboard.process.said.read_text()


def test_secrets_and_passwords_appear_on_no_page(project, portal, store, serve):
    def echo(visit):
        return web.Response(status=404, text=f"no {visit.query['key']} here") if visit.page == 1 else None

    project.env["BLOOMCRAWL_SECRET_KEY"] = "hunter2-key"
    first = portal.origin.replace("//", "//me:hunter2-pass@") + "/zbgg/index.html?key={{ secret.KEY }}"
    project.add(portal, list={"first": {"url": first}})
    url = "https://me:hunter2@example.org/a"
    links = {"body_html": f'<a href="{url}">me</a><img src="{url}">', "url": url}
    store.add_rows([notice(1, title="me", attachments=[Attachment(url, url)], **links)])
    dashboard = serve()
    dashboard.wait_for("/sites/city", "city healthy")
    portal.intercept = echo
    dashboard.post("/sites/city/retry")
    dashboard.wait_for("/sites/city", "no *** here")
    reading = set(re.findall(r"/notices/\w{32}", dashboard.get("/notices?site=city").text))
    paths = ["/", "/sites/city", "/sites/city/reply?list=", "/metrics", "/notices?q=me", "/notices.jsonl?site=city"]
    for path in [*paths, f"/notices/{key(1).hex()}?q=me", *reading]:
        answer = dashboard.get(path)
        assert (answer.status, "hunter2" in answer.text) == (200, False), path
    assert "hunter2" not in dashboard.process.said.read_text()


def test_text_that_looks_like_a_login_is_shown_as_written(city, store, serve):
    text = "（http://ggzy.example.cn）下载文件，截止9:30，保证金5万元，发送至zbb@example.cn"
    store.add_rows([notice(1, title=text, body=text, body_html=f"<p>{text}</p>")])
    city.intercept = lambda visit: web.Response(text=text, content_type="text/html") if visit.page else None
    dashboard = serve()
    dashboard.post("/sites/city/retry")
    dashboard.wait_for("/sites/city", text)
    assert text in dashboard.get("/sites/city/reply?list=").words
    assert dashboard.get(f"/notices/{key(1).hex()}").words.count(text) == 3  # the tab, the heading and the text


@pytest.mark.parametrize(
    ("accepted", "expected"),
    [
        ("zh-CN,zh;q=0.9,en;q=0.8", "站点"),
        ("de, zh;q=0.2, en-GB;q=0.7", "Sites"),
        ("zh-TW", "站点"),
        ("*;q=x", "Sites"),
    ],
)
def test_the_language_follows_the_browser(accepted, expected):
    from aiohttp.test_utils import make_mocked_request

    from bloomcrawl.web.language import language_of

    assert language_of(make_mocked_request("GET", "/", {"Accept-Language": accepted}))("Sites") == expected


def test_an_outage_shows_no_password_of_redis(project, portal, serve):
    with RedisServer(password="hunter2") as redis:
        project.redis = redis.url
        project.add(portal)
        dashboard = serve()
        dashboard.wait_for("/sites/city", "city healthy")
        redis.kill()
        answers = [*map(dashboard.get, ("/", "/sites/city", "/metrics")), dashboard.post("/sites/city/pause")]
    for answer in answers:
        assert ("Redis is unavailable" in answer.text, "hunter2" in answer.text) == (True, False)
    assert "hunter2" not in dashboard.process.said.read_text()
