"""Secrets: read from the environment, and kept out of everything that is stored or shown."""

import os
import re
from base64 import b64decode
from collections.abc import Collection, Mapping
from functools import cached_property
from html import escape
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from bloomcrawl.sites.templates.values import json_of, map_text

PREFIX = "BLOOMCRAWL_SECRET_"
SHORTEST_IN_RECORDS = 6  # a shorter one would be found by chance in honest text

# Not `logins.split_login`: this reads a template, and a typed password may hold a bare ? or #.
_PASSWORD_IN_URL = re.compile(r"(\s*\w+://([^\s:/?#@]*):)([^\s/{}]+)(@([^\s/?#@]+).*)", re.DOTALL)
_ORIGIN = r"(?P<origin>^https?://[^/?#]*)"  # is left alone, or the link would lead nowhere
_BASIC_LOGIN = re.compile(r"Basic ([0-9A-Za-z+/]{4,})=*")
_STAND_IN = re.compile(r"__SECRET_(\w+?)__")


def from_environment(name: str) -> str | None:
    return os.environ.get(PREFIX + name) or os.environ.get(PREFIX + name.upper())


def all_in_environment() -> dict[str, str]:
    return {name.removeprefix(PREFIX): value for name, value in os.environ.items() if name.startswith(PREFIX) and value}


def name_from(words: str) -> str:
    """A name that a shell takes for a variable."""
    return re.sub(r"[^0-9A-Z]+", "_", words.upper()).strip("_")


def placeholder(name: str) -> str:
    return f"{{{{ secret.{name} }}}}"


def advice_to_set(name: str) -> str:
    return f"set the environment variable {PREFIX}{name.upper()}"


def stand_in(name: str) -> str:
    return f"__SECRET_{name}__"


class ReplaySecrets(dict[str, str]):
    """A replay needs no secrets: a template or hook gets a stand-in for any that it asks for."""

    def __missing__(self, name: str) -> str:
        return stand_in(name)


def lift_passwords(value: Any, lifted: dict[str, str]) -> Any:
    """The value with each password in a URL replaced by a secret, which is added to `lifted`."""

    def lift(text: str) -> str:
        if "@" not in text or not (found := _PASSWORD_IN_URL.fullmatch(text)):
            return text
        name = name_from(f"password {found[2]} {found[5]}")
        lifted[name] = unquote(found[3])
        return found[1] + placeholder(name) + found[4]

    return map_text(value, lift)


def _spellings(value: str, codec: str) -> set[str]:
    escaped = {
        quoting(value, safe, encoding, "xmlcharrefreplace")
        for quoting in (quote, quote_plus)
        for safe in ("", "/", "*", "!$&'()*+,/:;=?@")
        for encoding in ("utf-8", codec)
    }
    lowered = {re.sub("%..", lambda code: code[0].lower(), spelling) for spelling in escaped}
    in_json = json_of(value)[1:-1]
    written = {value, value.strip(), escape(value), repr(value)[1:-1], in_json, in_json.replace("/", r"\/")}
    twice = {quote(spelling, "") for spelling in escaped}  # in a URL that is itself a parameter
    return (escaped | lowered | twice | written) - {""}


def _word(spelling: str) -> str:
    """An escape such as %3D may stand before one."""
    return rf"(?:(?<![0-9A-Za-z])|(?<=%..)){re.escape(spelling)}(?![0-9A-Za-z])"


class Secrets:
    """Sites echo secrets in their links. Those are kept with a stand-in, which is filled in again on use."""

    def __init__(self, values: Mapping[str, str], codec: str = "utf-8", sent: Collection[str] = ()) -> None:
        """Only those `sent` to the site anyway are filled in, or a page could ask for the proxy's password."""
        self.values = values
        self.sent = {name: values[name] for name in sent if name in values}
        self._codec = codec
        self._names = {spelling: name for name, value in values.items() for spelling in _spellings(value, codec)}
        longest_first = sorted(self._names, key=len, reverse=True)
        self._anywhere = re.compile("|".join(map(re.escape, longest_first))) if values else None
        long_enough = [_word(spelling) for spelling in longest_first if len(spelling) >= SHORTEST_IN_RECORDS]
        self._whole = re.compile("|".join([_ORIGIN, *long_enough])) if long_enough else None

    def redact(self, text: str) -> str:
        return self._anywhere.sub("***", self._without_logins(text)) if self._anywhere else text

    def _without_logins(self, text: str) -> str:
        """A debugging page echoes the Authorization header, whose base64 spells a password another way."""

        def hide(login: re.Match[str]) -> str:
            plain = b64decode(login[1].ljust(-(-len(login[1]) // 4) * 4, "A")).decode(errors="replace")
            return "Basic ***" if any(value in plain for value in self.values.values()) else login[0]

        return _BASIC_LOGIN.sub(hide, text)

    def conceal(self, text: str) -> str:
        """As `redact`, but with stand-ins, so that a page can still be read. A short value counts only as a word."""
        if not self._names:
            return text
        return self._concealed.sub(lambda found: stand_in(self._names[found[0]]), self._without_logins(text))

    @cached_property
    def _concealed(self) -> re.Pattern[str]:
        longest_first = sorted(self._names, key=len, reverse=True)
        return re.compile("|".join(_word(s) if len(s) < SHORTEST_IN_RECORDS else re.escape(s) for s in longest_first))

    @property
    def may_hide(self) -> bool:
        return self._whole is not None

    def hide(self, value: Any) -> Any:
        if (whole := self._whole) is None:
            return value
        return map_text(value, lambda text: whole.sub(self._stand_in, text))

    def _stand_in(self, found: re.Match[str]) -> str:
        return found["origin"] or stand_in(self._names[found[0]])

    def restore(self, value: Any) -> Any:
        if not self.sent:
            return value
        return map_text(value, lambda text: _STAND_IN.sub(lambda found: self.sent.get(found[1], found[0]), text))

    def restore_url(self, url: str) -> str:
        return _STAND_IN.sub(lambda found: quote(self.sent.get(found[1], found[0]), "", self._codec), url)
