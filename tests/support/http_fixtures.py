"""Scriptable HTTP servers on loopback, which can also misbehave in ways that a web framework would not allow."""

import asyncio
import contextlib
import socket
import subprocess
import time
from dataclasses import dataclass

import pytest

from tests.support.programs import free_port, require


def http_reply(body=b"", status=200, **headers):
    """A reply's bytes. `set_cookie="a=1"` gives the header Set-Cookie."""
    body = body.encode() if isinstance(body, str) else body
    head = f"HTTP/1.1 {status} X\r\nContent-Length: {len(body)}\r\n".encode()
    for name, value in headers.items():
        head += b"%b: %b\r\n" % (name.replace("_", "-").encode(), value.encode() if isinstance(value, str) else value)
    return head + b"\r\n" + body


@dataclass
class Hit:
    method: str
    path: str
    headers: dict
    body: bytes
    connection: int
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter


class ScriptedServer:
    """`pages` maps a path, or "*" for any other, to a reply's bytes or to a function of the Hit.

    The function may be async. If it returns None, the connection is closed.
    """

    def __init__(self, pages):
        self.pages = {"/robots.txt": http_reply(status=404), "*": http_reply(status=404), **pages}
        self.hits = []
        self.connections = 0
        self._handlers = set()

    async def start(self, tls):
        self._server = await asyncio.start_server(self._serve, "127.0.0.1", 0, ssl=tls, backlog=1024)
        self.port = self._server.sockets[0].getsockname()[1]
        self.host = f"127.0.0.1:{self.port}"
        self.url = f"{'https' if tls else 'http'}://{self.host}"

    async def stop(self):
        self._server.close()
        for handler in self._handlers:
            handler.cancel()
        await asyncio.gather(*self._handlers)

    @property
    def paths(self):
        return [hit.path for hit in self.hits]

    async def _serve(self, reader, writer):
        self._handlers.add(asyncio.current_task())
        self.connections += 1
        connection = self.connections
        try:
            while True:
                first, *lines = (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").strip().split("\r\n")
                method, path, _ = first.split(" ")
                headers = {name.lower(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
                body = await reader.readexactly(int(headers.get("content-length", 0)))
                self.hits.append(hit := Hit(method, path, headers, body, connection, reader, writer))
                page = self.pages.get(path, self.pages["*"])
                reply = page(hit) if callable(page) else page
                if (reply := await reply if asyncio.iscoroutine(reply) else reply) is None:
                    break
                writer.write(reply)
                if headers.get("connection") == "close":
                    break
        except (OSError, asyncio.IncompleteReadError, asyncio.CancelledError):
            writer.transport.abort()
        finally:
            writer.close()


class RecordingGate:
    def __init__(self, delay=0):
        self.delay = delay
        self.admitted = []

    async def admit(self, host, crawl_delay):
        await asyncio.sleep(self.delay)
        self.admitted.append((host, crawl_delay))


@pytest.fixture
async def http_server():
    """`await http_server(pages, tls=None)` starts a ScriptedServer."""
    async with contextlib.AsyncExitStack() as servers:

        async def start(pages=None, tls=None):
            server = ScriptedServer(pages or {})
            await server.start(tls)
            servers.push_async_callback(server.stop)
            return server

        yield start


@pytest.fixture
async def loopback_fetcher():
    """A Fetcher whose DNS puts every name on loopback. Names starting "slow" hang, and "missing" do not exist."""
    from bloomcrawl.fetch import Fetcher

    class LoopbackResolver:
        async def resolve(self, host):
            if host.startswith("slow"):
                await asyncio.Event().wait()
            if host.startswith("missing"):
                raise OSError(None, "no such name")
            return ["127.0.0.1"]

        async def close(self):
            pass

    async with Fetcher(LoopbackResolver()) as fetcher:
        yield fetcher


@pytest.fixture
def visitor(loopback_fetcher):
    """`visitor(server, **access)` is a session of the site that owns the server, with a gate that records."""
    from bloomcrawl.wire import Access, Request

    class SiteSession:
        def __init__(self, server, **access):
            access = {"own_hosts": frozenset({server.host}), "private_hosts": frozenset({"127.0.0.1"}), **access}
            self.session = loopback_fetcher.session(Access(**access))
            self.gate = RecordingGate()
            self._base = server.url

        async def get(self, url="/", **request):
            return await self.session.fetch(Request(self._base * url.startswith("/") + url, **request), self.gate)

    return SiteSession


class RealProxy:
    """tinyproxy or microsocks. Servers see it come from `exit`, a loopback address of its own."""

    def __init__(self, scheme, exit, folder, password):
        self.exit, port = exit, free_port()
        self.address = f"127.0.0.1:{port}"
        self.url = f"{scheme}://{f'me:{password}@' if password else ''}{self.address}"
        if scheme == "http":
            login = f"BasicAuth me {password}\n" if password else ""
            (config := folder / f"{port}.conf").write_text(f"Port {port}\nListen 127.0.0.1\nBind {exit}\n{login}")
            command = [require("tinyproxy", "tinyproxy-bin"), "-d", "-c", config]
        else:
            command = [require("microsocks", "microsocks"), "-i", "127.0.0.1", "-p", str(port), "-b", exit]
            command += ["-u", "me", "-P", password] if password else []
        self._process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        while self._process.poll() is None:
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                return
            time.sleep(0.005)
        pytest.fail(f"{command[0]} did not start")

    def stop(self):
        self._process.kill()
        self._process.wait()


@pytest.fixture
def real_proxy(tmp_path):
    """`real_proxy("http" or "socks5", password=None)` starts a RealProxy."""
    started = []

    def start(scheme, password=None):
        started.append(RealProxy(scheme, f"127.0.0.{len(started) + 2}", tmp_path, password))
        return started[-1]

    yield start
    for proxy in started:
        proxy.stop()
