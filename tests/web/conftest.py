import http.client
import re
from contextlib import ExitStack, closing
from functools import cache
from typing import NamedTuple
from urllib.parse import quote

import pytest

from bloomcrawl.store import open_store
from tests.support.crawl_fixtures import wait_until
from tests.support.programs import require


class Answer(NamedTuple):
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def text(self):
        return self.body.decode()

    @property
    def words(self):
        return " ".join(re.sub(r"<[^>]*>", "", self.text).split())


class Dashboard:
    """That of a running command."""

    def __init__(self, process):
        def address():
            assert process.poll() is None, process.said.read_text()
            return re.search(r"dashboard is at (http://127\.0\.0\.1:(\d+))/", process.said.read_text())

        self.process = process
        self.url, self.port = wait_until(address, "the dashboard").groups()

    def ask(self, method, path, headers=None, body=None):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            connection.request(method, quote(path, safe="/?&=%"), body, headers or {})
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())

    def get(self, path, headers=None):
        return self.ask("GET", path, headers)

    def post(self, path):
        return self.ask("POST", path, {"Origin": self.url})

    def wait_for(self, path, words):
        return wait_until(lambda: words in (answer := self.get(path)).words and answer, f"{words} at {path}")


@pytest.fixture
def serve(project):
    """serve(*options) starts `run`, and serve(command=[...]) another command. No traceback may be logged."""
    started = []

    def start(*options, command=("run", "sites", "--port", "0")):
        started.append(process := project.start(*command, *options))
        return Dashboard(process)

    yield start
    for process in started:
        assert "Traceback" not in process.said.read_text(), process.said.read_text()


@pytest.fixture
def store(project):
    with closing(open_store(project.store)) as opened:
        yield opened


@pytest.fixture
def city(project, portal):
    """A site that has been crawled once."""
    project.add(portal)
    project.crawl()
    return portal


@pytest.fixture
def open_page(city):
    """open_page(**options) gives a tab. The browser starts with the first, since `project.crawl` cannot run after."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    program = require("chromium", "chromium")
    with ExitStack() as stack:

        @cache
        def browser():
            return stack.enter_context(stack.enter_context(sync_playwright()).chromium.launch(executable_path=program))

        yield lambda **options: browser().new_page(**options)
