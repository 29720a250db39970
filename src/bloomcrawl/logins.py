"""Keeping the logins of URLs out of what is shown, sent or stored.

No pattern can tell where a URL ends in prose: in `（http://a.cn）9:30前发至b@a.cn` all before the @ reads as a login.
So neither function is for text that a site or a user wrote. That is shown as it is. A site's own secrets are taken out
of it by their values, before it is stored.
"""

import re

_LOGIN = re.compile(r"(?<=://)[^\s/?#]*@")
_URL_WITH_PASSWORD = re.compile(r"([a-z][a-z\d+.-]*://[^:/?#@]*:)[^/?#]+(@.*)", re.IGNORECASE)


def without_logins(text: str, count: int = 0) -> str:
    """For a URL, or an error message that may quote one."""
    return _LOGIN.sub("", text, count)


def without_passwords(url: str) -> str:
    """For a value that is one URL, escaped as URLs are. The user's name stays, and so does any other value."""
    found = "@" in url and url.isascii() and " " not in url and _URL_WITH_PASSWORD.fullmatch(url)
    return f"{found[1]}***{found[2]}" if found else url
