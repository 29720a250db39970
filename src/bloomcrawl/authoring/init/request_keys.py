"""A copied request as the keys of a site file: without browser headers, and with secrets in place of credentials."""

import json
import re
from html import unescape
from typing import Any
from urllib.parse import parse_qsl, unquote_plus

from bloomcrawl.authoring.init.credentials import (
    JWT,
    SESSION_IN_PATH,
    Credentials,
    is_credential,
    is_secret_header,
    scheme_of,
)
from bloomcrawl.authoring.init.curl import CopiedRequest
from bloomcrawl.authoring.init.request_values import Keys, parameters_of
from bloomcrawl.errors import BadInput
from bloomcrawl.extract.urls import resolve
from bloomcrawl.infer.dom.links import literal
from bloomcrawl.logins import split_login
from bloomcrawl.sites.compiled.requests import FORM
from bloomcrawl.sites.templates.escaping import login_header

_BROWSER_HEADERS = re.compile(
    r"(sec|if|proxy|accept|x-b3|x-datadog)-.*|host|connection|keep-alive|content-length|transfer-encoding|te|dnt|pragma"
    r"|cache-control|priority|upgrade-insecure-requests|user-agent|alt-used|range|trace(parent|state)|baggage"
    r"|sentry-trace|x-client-data|x-request-id"
)
_ANALYTICS = re.compile(r"Hm_l|HMACCOUNT|_ga[_t=]|_gid=|_gcl|__utm|_fbp=|_pk_|CNZZDATA|UM_distinctid|_gscu|_trs_u")
_MOST_BRACKETS = 100


def site_keys(copied: CopiedRequest, credentials: Credentials, from_page: bool = False) -> Keys:
    """A site file that has only its list's request."""
    url, headers = copied.url.strip(), dict(copied.headers)
    if found := split_login(url):
        url, headers["Authorization"] = found.scheme + found.rest, login_header(found.login)
    url, _, fragment = SESSION_IN_PATH.sub("", url).partition("#")
    address, _, query = url.partition("?")
    request: Keys = {"url": url + f"#{fragment}" * fragment.startswith(("/", "!"))}
    if query and (parameters := _parsed_parameters(query)):
        request = {"url": request["url"].replace(url, address), "query": parameters}
        parameters.pop("_", None)  # jQuery adds it to avoid caches
    if copied.method not in (None, "POST" if copied.body else "GET") or copied.body == "":
        request["method"] = copied.method or "POST"
    content_type = copied.header("content-type") or (FORM if copied.body else "")
    request |= _body(copied.body, content_type) if copied.body else {}
    request = {key: _literal(value) for key, value in request.items() if value != {} or key == "json"}
    request = _with_secrets(request, credentials, from_page)
    shared, own = _headers(headers, credentials)
    is_implied = ("form" in request and FORM in content_type) or ("json" in request and "/json" in content_type)
    if content_type and not is_implied:
        own["Content-Type"] = literal(content_type)
    site = {"headers": shared, "list": request | ({"headers": own} if own else {})}
    return {key: value for key, value in site.items() if value}


def _with_secrets(request: Keys, credentials: Credentials, from_page: bool) -> Keys:
    for parameter in [parameter for parameter in parameters_of(request) if is_credential(parameter, from_page)]:
        scheme = scheme_of(str(parameter.value))
        value = _plain(str(parameter.value).removeprefix(scheme))
        value = unquote_plus(value) if parameter.before and parameter.before.endswith("=") else value
        value = (
            unescape(value)
            if parameter.before and parameter.before.endswith((">", '="', "='")) and ";" in value
            else value
        )
        origin = f"what follows the first word in `{parameter.name}`" if scheme else f"the value of `{parameter.name}`"
        request = parameter.with_template(request, scheme + credentials.refer(parameter.name, value, origin))
    # A JWT is known without a name, so it is found in a path too.
    path, mark, query = request["url"].partition("?")
    path = JWT.sub(lambda found: credentials.refer("token", found[0], "the token in the URL's path"), path)
    return request | {"url": path + mark + query}


def checked_url(text: str) -> str:
    text = text.strip().strip("\"'<>")
    if not re.match(r"\w+:(//|\D)", text) or re.match(r"[^/]*@", text):
        is_local = re.match(r"(localhost|[\d.]+|\[.*\])(:\d+)?(/|$)|[^/]+:\d+(/|$)", text)
        text = f"{'http' if is_local else 'https'}://{text}"
    if not (url := resolve("", text)):
        raise BadInput("give the address of a list page, beginning with http:// or https://, or use --curl")
    if found := split_login(text):
        url = url.replace("//", f"//{found.login}@", 1)
    # A query is kept as it was typed, since only the page can tell its encoding.
    return url.partition("?")[0] + "?" + text.partition("?")[2] if "?" in url.partition("#")[0] else url


def _literal(value: Any) -> Any:
    if isinstance(value, dict):
        return {literal(key): _literal(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_literal(item) for item in value]
    return literal(value) if isinstance(value, str) else value


def _plain(text: str) -> str:
    return text.replace(literal("{"), "{")


def _json(text: str) -> Any:
    """None too for JSON that is better left as text."""
    is_small = text.count("{") + text.count("[") <= _MOST_BRACKETS
    try:
        return json.loads(text) if is_small and text.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None


def _parsed_parameters(text: str) -> Keys | None:
    """None unless they can be sent again as they were. Text that is not UTF-8 stays in its escapes."""
    try:
        pairs = parse_qsl(text.strip("&"), keep_blank_values=True, strict_parsing=True, errors="strict")
    except ValueError:
        return None
    values: dict[str, list[Any]] = {}
    for name, value in pairs:
        values.setdefault(name, []).append(value)
    return {
        name: given if len(given) > 1 else inner if isinstance(inner := _json(given[0]), dict) else _typed(given[0])
        for name, given in values.items()
    }


def _typed(text: str) -> str | int:
    return int(text) if re.fullmatch(r"0|[1-9][0-9]{0,8}", text) else text


def _body(text: str, content_type: str) -> Keys:
    if (value := _json(text)) is not None:
        return {"json": value}
    is_form = FORM in content_type and not text.lstrip().startswith(("<", "{"))
    return {"form": form} if is_form and (form := _parsed_parameters(text)) else {"body": text}


def _headers(headers: dict[str, str], credentials: Credentials) -> tuple[Keys, Keys]:
    """Those that details may need too, and those of the list alone."""
    shared, own = {}, {}
    for name, value in headers.items():
        lower = name.lower()
        if lower == "cookie":
            value = "; ".join(pair for pair in re.split(r";\s*", value) if pair and not _ANALYTICS.match(pair))
        is_plain_accept = lower == "accept" and (value == "*/*" or value.startswith("text/html,"))
        if not value or is_plain_accept or lower == "content-type" or _BROWSER_HEADERS.fullmatch(lower):
            continue
        if lower == "referer":
            has_token = any(map(is_credential, parameters_of({"url": value.replace("#", "&")})))
            shared[name] = literal(JWT.sub("", re.split(r"[?;#]", value)[0] if has_token else value))
        elif is_secret_header(name, value):
            shared[name] = _secret_header(name, value, credentials)
        else:
            own[name] = literal(value)
    return shared, own


def _secret_header(name: str, value: str, credentials: Credentials) -> str:
    """The scheme stays in the file. The token alone is the secret, so it is hidden where a page echoes it."""
    named = re.match(r"\w+ (?=\S)", value) if name.lower() == "authorization" else None
    if not (scheme := named[0] if named else scheme_of(value)):
        return credentials.refer(name, value, f"the value of the {name} header")
    what = "user:password in Base64" if scheme == "Basic " else f"what follows `{scheme.strip()}`"
    return scheme + credentials.refer(name, value.removeprefix(scheme), f"{what} in the {name} header")
