"""Keeping the logins of URLs out of what is shown, sent or stored.

No pattern can tell where a URL ends in prose: in `（http://a.cn）9:30前发至b@a.cn` all before the @ reads as a login.
So none of this is for text that a site or a user wrote. That is shown as it is. A site's own secrets are taken out
of it by their values, before it is stored.
"""

import re
from base64 import b64encode
from typing import NamedTuple

_LOGIN = re.compile(r"(?<=://)[^\s/?#]*@")
_URL_WITH_LOGIN = re.compile(r"\s*([a-z][a-z\d+.-]*://)([^/?#]*)@(.*)", re.IGNORECASE | re.DOTALL)


class SplitUrl(NamedTuple):
    scheme: str  # with its ://
    login: str  # user:password, still escaped
    rest: str  # from the host on


def split_login(url: str) -> SplitUrl | None:
    """For a value that is one URL, read as a browser reads it. None if it has no login."""
    found = "@" in url and _URL_WITH_LOGIN.fullmatch(url)
    return SplitUrl(*found.groups()) if found else None


def basic_login(user: str, password: str) -> str:
    """The value of an Authorization header."""
    return "Basic " + b64encode(f"{user}:{password}".encode(errors="replace")).decode()


def without_logins(text: str, count: int = 0) -> str:
    """For a URL, or an error message that may quote one."""
    return _LOGIN.sub("", text, count)


def without_passwords(url: str) -> str:
    """For a value that is one URL, escaped as URLs are. The user's name stays, and so does any other value."""
    if not (url.isascii() and url.isprintable() and " " not in url and (found := split_login(url))):
        return url
    user, _, password = found.login.partition(":")
    return f"{found.scheme}{user}:***@{found.rest}" if password else url
