"""Escapes a placeholder's value for where it stands: a URL, a form, JSON, XML or a header."""

import re
from collections.abc import Mapping
from html import escape as escape_markup
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from bloomcrawl.logins import basic_login
from bloomcrawl.sites.faults import SiteFault
from bloomcrawl.sites.templates.values import UrlEncoded, json_of, text_of

_IN_AUTHORITY = re.compile(r"\s*(?:https?:)?//([^/]*)", re.IGNORECASE)
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_BREAKS_A_PARAMETER = re.compile(r"[&#+\s]|%(?![0-9A-Fa-f]{2})", re.ASCII)
_CONTROLS = re.compile(r"[\x00-\x1f\x7f]+")


def percent(value: Any, codec: str, safe: str = "") -> str:
    # Browsers, too, send a character that the encoding lacks as &#NNN;.
    return quote(text_of(value), safe, codec, "xmlcharrefreplace")


def in_url(value: Any, before: str, codec: str) -> str:
    in_query = "?" in before or "#" in before
    if isinstance(value, UrlEncoded):
        is_many = isinstance(value.plain, Mapping | list)
        return value if is_many else percent(value.plain, codec if in_query else "utf-8", "" if in_query else "/")
    if in_query:
        return percent(value, codec)
    text = text_of(value)
    if not before.strip():
        return text
    if authority := _IN_AUTHORITY.fullmatch(before):
        if authority[1] and text.startswith("/"):
            return text
        return percent(text, "utf-8", "" if ":" in authority[1] else ":[]/")
    segments = unquote(text).split("/")
    if ".." in segments and len(segments) == 1:
        raise SiteFault("`..` cannot be part of a URL's path")
    is_path = "/" in text and ".." not in segments
    return percent(unquote(text), "utf-8", "/") if is_path and "%" in text else percent(text, "utf-8", "/" * is_path)


def in_link(value: Any, before: str) -> str:
    """For a link put together from a page, whose parts may be escaped already. Only a parameter's value is touched."""
    text = text_of(value)
    if before.endswith("=") and "?" in before:
        return _BREAKS_A_PARAMETER.sub(lambda match: quote(match[0], safe=""), text)
    return text


def form_text(value: Any, codec: str) -> str:
    return quote_plus(text_of(value), "*", codec, "xmlcharrefreplace")


def in_form(value: Any, before: str, codec: str) -> str:
    return form_text(value.plain if isinstance(value, UrlEncoded) else value, codec)


def in_json(value: Any, before: str) -> str:
    if '"' in _JSON_STRING.sub("", before):
        return json_of(text_of(value))[1:-1]
    return value if isinstance(value, str) and _JSON_NUMBER.fullmatch(value) else json_of(value)


def in_xml(value: Any, before: str) -> str:
    if before.rfind("<![CDATA[") > before.rfind("]]>"):
        return text_of(value).replace("]]>", "]]]]><![CDATA[>")
    return escape_markup(text_of(value))


def in_header(value: Any) -> str:
    return _CONTROLS.sub(" ", text_of(value)).strip()


def login_header(userinfo: str) -> str:
    """The same for what stands before the @ in a URL."""
    user, _, password = userinfo.partition(":")
    return basic_login(unquote(user), unquote(password))
