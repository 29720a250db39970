"""Where a URL leads, and by what way a site may get there."""

import re
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote_from_bytes

import ada_url
from yarl import URL

from bloomcrawl.extract.urls import host_of, plain_url
from bloomcrawl.fetch.errors import Refused
from bloomcrawl.logins import basic_login
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.wire import Access

# The second byte of a GBK character can be a backslash, which must not be read as a slash.
_RAW_BYTES = re.compile(rb"[\x80-\xff]\\?")


class Route(NamedTuple):
    """Sites share connections and robots.txt only where all of this agrees, so none gains another's rights."""

    origin: str
    host: str
    may_be_private: bool
    proxy: str | None
    verify_tls: bool


class Target(NamedTuple):
    url: str  # without credentials
    path: str  # with the query, without the fragment
    route: Route
    login: str | None  # the URL's credentials as an Authorization header


def locate(url: str, access: Access, proxy: str | None = None) -> Target:
    """Read a URL as a browser does, which also gives every odd spelling of an IP address its plain form."""
    try:
        url = plain_url(url) or ada_url.normalize_url(url)
        if not url.startswith(("http://", "https://")):
            raise Refused(Reason(Code.OTHER_SCHEME, scheme=url.partition(":")[0][:20]))
        path_start = url.index("/", len("https://"))
        route, login = _route(url[:path_start], access, proxy)
    except ValueError:
        raise Refused(Reason(Code.INVALID_URL)) from None
    rest = url[path_start:]
    return Target(route.origin + rest, rest.partition("#")[0], route, login)


def redirect_url(base: str, location: str) -> str:
    """Bytes beyond ASCII go back to the server as they came, whatever their encoding."""
    raw = location.encode("utf-8", "surrogateescape")
    escaped = _RAW_BYTES.sub(lambda found: quote_from_bytes(found[0]).encode(), raw).decode()
    if "#" in base and "#" not in escaped:
        escaped += base[base.index("#") :]
    try:
        return ada_url.join_url(base, escaped)
    except ValueError:
        raise Refused(Reason(Code.INVALID_URL)) from None


def proxy_url(proxy: str) -> URL:
    with suppress(ValueError):
        url = URL(proxy if "://" in proxy else f"http://{proxy}")
        if url.scheme in ("http", "https", "socks5", "socks5h") and url.host:
            return url
    raise Refused(Reason(Code.NOT_A_PROXY_URL))


def proxy_name(proxy: str) -> Reason:
    """Without its password."""
    return Reason(Code.PROXY, address=str(proxy_url(proxy).host_port_subcomponent))


@lru_cache(maxsize=4096)
def _route(authority: str, access: Access, proxy: str | None) -> tuple[Route, str | None]:
    url = URL(authority, encoded=True)
    origin = f"{url.scheme}://{authority.partition('//')[2].rpartition('@')[2]}"
    login = basic_login(url.user or "", url.password or "") if "@" in authority else None
    may_be_private = _plain_name(url.raw_host or "") in map(_plain_name, access.private_hosts)
    return Route(origin, host_of(origin + "/"), may_be_private, proxy, access.verify_tls), login


def _plain_name(name: str) -> str:
    name = name.strip("[]")
    with suppress(ValueError):
        return ada_url.URL(f"http://[{name}]" if ":" in name else f"http://{name}").hostname.rstrip(".")
    return name
