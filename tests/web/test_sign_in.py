"""Signing in and out in Chromium, directly and behind nginx."""

import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

import trustme
from playwright.sync_api import expect

from bloomcrawl.crawl.state.progress import site_states
from tests.support.crawl_fixtures import wait_until
from tests.support.programs import free_port, require

NAME = "crawler.localhost"  # browsers take every such name for loopback
MANUAL = Path(__file__).parents[2] / "docs" / "dashboard.md"


@contextmanager
def tls_proxy(folder, upstream_port):
    """nginx with the manual's `location` block."""
    port, location = free_port(), re.search(r"location / \{.*?\}", MANUAL.read_text("utf-8"), re.DOTALL)[0]
    trustme.CA().issue_cert(NAME).private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    temporary = " ".join(f"{kind}_temp_path tmp;" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}"
        f" http {{ {temporary} access_log off; server {{ listen 127.0.0.1:{port} ssl;"
        f" ssl_certificate server.pem; ssl_certificate_key server.pem; {location.replace('8765', upstream_port)} }} }}"
    )

    def is_listening():
        assert nginx.poll() is None
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    with subprocess.Popen([require("nginx", "nginx"), "-p", folder, "-c", "nginx.conf"]) as nginx:
        try:
            wait_until(is_listening, "nginx")
            yield f"https://{NAME}:{port}"
        finally:
            nginx.terminate()


def test_a_token_in_base64_is_pasted_into_the_address_and_signing_out_ends_it(serve, open_page):
    dashboard, page = serve("--token", "+ab+c/d=="), open_page()
    page.goto(f"{dashboard.url}/sites/city?token=+ab+c/d==")
    expect(page).to_have_url(f"{dashboard.url}/sites/city")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_label("Token")).to_be_visible()
    expect(page.get_by_role("button", name="Sign out")).to_have_count(0)
    assert page.goto(f"{dashboard.url}/sites/city").status == 401


def test_the_dashboard_works_behind_a_tls_proxy(serve, open_page, store, tmp_path):
    dashboard, page = serve("--token", "sesame", "--allow-host", NAME), open_page(ignore_https_errors=True)
    page.clock.install()
    with tls_proxy(tmp_path, dashboard.port) as url:
        page.goto(f"{url}/sites/city")
        page.get_by_label("Token").fill("sesame")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Pause").click()
        expect(page.locator("h1")).to_have_text("city paused")
        assert (page.url, site_states(store)["city"].paused) == (f"{url}/sites/city", True)
        [cookie] = page.context.cookies()
        assert (cookie["secure"], cookie["httpOnly"]) == (True, True)
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_label("Token")).to_be_visible()
        assert page.context.cookies() == []

        page.goto(f"{url}/?token=sesame")
        dashboard.process.kill()
        dashboard.process.wait()
        with page.expect_response(lambda response: response.status == 502):
            page.clock.fast_forward(10_000)
        expect(page.locator("#stale")).to_be_visible()
        expect(page.locator(".site")).to_contain_text("city")
