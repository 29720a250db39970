"""A request with templates in it becomes a `wire.Request`. This needs no site.

RequestTemplate("https://example.org/search", form={"pageNo": "{{ page }}"}).build({"page": 2})
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any
from urllib.parse import unquote_plus

from bloomcrawl.errors import BadInput
from bloomcrawl.extract import browser_encoding
from bloomcrawl.extract.urls import host_of, query_codec, resolve
from bloomcrawl.logins import split_login
from bloomcrawl.sites.faults import Fault, KeyPath, SiteFault
from bloomcrawl.sites.templates import escaping
from bloomcrawl.sites.templates.template import Escape, Template, compile_template
from bloomcrawl.sites.templates.values import BadTemplate, Context, json_of, text_of
from bloomcrawl.wire import Render, Request

FORM = "application/x-www-form-urlencoded"
JSON = "application/json"

_Renderer = Callable[[Context], Any]
_HEADER_NAME = re.compile(r"[-!#$%&'*+.^_`|~0-9A-Za-z]+")
_COMPUTED_HEADERS = ("content-length", "transfer-encoding")
_LOOKS_LIKE_JSON = re.compile(r'\s*(\[\s*)*(\{\s*"|\[\s*"|\{\s*\}|\[\s*\]|\[\s*\{\{.*\]\s*$)')
_FIXED_ORIGIN = re.compile(r"\s*https?://[^/?#{]+(?=[/?#]|$)", re.IGNORECASE)


class BadRequest(BadInput):
    def __init__(self, faults: list[Fault]) -> None:
        super().__init__("\n".join(fault.describe(("", 0)) for fault in faults))
        self.faults = faults


def codec_of(encoding: str | None) -> str:
    """The Python codec in which a browser writes the queries and forms of a page in this encoding."""
    return query_codec(browser_encoding(encoding or "utf-8") or "utf-8")


class _PartCompiler:
    """Compiles the parts of a request, and keeps every template and fault by its place in it."""

    def __init__(self) -> None:
        self.templates: list[tuple[KeyPath, Template]] = []
        self.faults: list[Fault] = []

    def template(self, source: str, path: KeyPath) -> Template:
        try:
            template = compile_template(source)
        except BadTemplate as error:
            self.faults.append(Fault(path, str(error)))
            return compile_template("")
        if not template.is_constant:
            self.templates.append((path, template))
        return template

    def value(self, spec: Any, path: KeyPath) -> _Renderer:
        if isinstance(spec, str):
            escape = escaping.in_json if _LOOKS_LIKE_JSON.match(spec) else None
            return partial(self.template(spec, path).value, escape=escape)
        if isinstance(spec, Mapping):
            pairs = [
                (self.template(str(key), (*path, key)), self.value(item, (*path, key))) for key, item in spec.items()
            ]
            return lambda context: {key.text(context): make(context) for key, make in pairs}
        if isinstance(spec, list | tuple):
            makers = [self.value(item, (*path, index)) for index, item in enumerate(spec)]
            return lambda context: [make(context) for make in makers]
        return lambda _: spec

    def parameters(self, spec: Mapping[str, Any], path: KeyPath) -> _Renderer:
        """`name:` with no value is sent empty, while a placeholder with no value is left out."""
        return self.value({key: "" if item is None else item for key, item in spec.items()}, path)

    def header(self, name: str, spec: Any) -> _Renderer:
        path = ("headers", name)
        if not _HEADER_NAME.fullmatch(name):
            self.faults.append(Fault(path, "this is not a header name; use letters, digits and hyphens"))
        elif isinstance(spec, Mapping | list):
            self.faults.append(Fault(path, "a header's value must be text; put it in quotes"))
        return self.value(spec, path)


class Headers:
    """Header templates. A later name replaces an earlier one, whatever its case."""

    def __init__(self, headers: Mapping[str, Any]) -> None:
        parts = _PartCompiler()
        makers = {name: parts.header(name, spec) for name, spec in headers.items()}
        # Lengths come along when headers are copied from a browser, and would be wrong.
        self._makers = {name: make for name, make in makers.items() if name.lower() not in _COMPUTED_HEADERS}
        self.templates, self.faults = parts.templates, parts.faults

    def build(self, context: Context) -> dict[str, str]:
        values = ((name, make(context)) for name, make in self._makers.items())
        return {name: escaping.in_header(value) for name, value in values if value is not None}


def merge_headers(*layers: Mapping[str, str]) -> dict[str, str]:
    return dict({name.lower(): (name, value) for layer in layers for name, value in layer.items()}.values())


class RequestTemplate:
    """Raises BadInput for a bad template. `build` raises SiteFault for one that fails on its values."""

    def __init__(
        self,
        url: str,
        *,
        method: str | None = None,
        query: Mapping[str, Any] | None = None,
        headers: Mapping[str, Any] | None = None,
        form: Mapping[str, Any] | None = None,
        json: Any = None,
        body: str | None = None,
        render: Render | None = None,
        encoding: str | None = None,
    ) -> None:
        parts = _PartCompiler()
        self._codec = codec_of(encoding)
        self.url = parts.template(url, ("url",))
        self._in_url = partial(escaping.in_url, codec=self._codec)
        origin = _FIXED_ORIGIN.match(url)
        self._fixed_host = host_of(address) if origin and (address := resolve("", origin[0])) else None
        self._query = parts.parameters(query, ("query",)) if query else None
        self._headers = Headers(headers or {})
        self._render = render
        self._body: Callable[[Context], bytes] | None = None
        self._content_type = ""
        kinds = [name for name, given in (("form", form), ("json", json), ("body", body)) if given is not None]
        if form is not None:
            make_form = parts.parameters(form, ("form",))
            self._body, self._content_type = lambda context: self._encode(make_form(context)).encode(), FORM
        if json is not None:
            self._body, self._content_type = _json_body(json, parts), JSON
        if body is not None:
            self._compile_text_body(body, headers or {}, parts)
        if len(kinds) > 1:
            parts.faults.append(Fault((kinds[1],), f"a request has one body; remove `{kinds[0]}` or `{kinds[1]}`"))
        self.body_kind = kinds[0] if kinds else None
        self.method = (method or ("POST" if kinds else "GET")).upper()
        self.templates = parts.templates + self._headers.templates
        self.names = frozenset(name for _, template in self.templates for name in template.names)
        if faults := parts.faults + self._headers.faults:
            raise BadRequest(faults)

    def uses(self, *roots: str, within: tuple[str, ...] = ()) -> bool:
        """Whether a template names one of these, in any part of the request or `within` the given ones."""
        templates = (template for path, template in self.templates if not within or path[0] in within)
        return any(root in roots for template in templates for root, _ in template.names)

    @property
    def uses_page(self) -> bool:
        return self.uses("page") or bool(self._render and self._render.click)

    def host(self, context: Context, base: str = "") -> str:
        return self._fixed_host or host_of(self.address(context, base))

    def address(self, context: Context, base: str = "") -> str:
        """The URL without `query`. A relative one is read from `base`."""
        return self._resolve(self.url.text(context, self._in_url), base)

    def login(self, context: Context) -> dict[str, str]:
        """A user and password in the URL travel as a header, so that no link inherits them."""
        return _login(self.url.text(context, self._in_url))

    def build(self, context: Context, base: str = "", *, link: str | None = None) -> Request:
        """`link` stands in for the template's URL, and keeps the parameters that it already has."""
        written = link or self.url.text(context, self._in_url)
        url = self._resolve(written, base)
        if self._query:
            url = self._with_query(url, self._query(context), keeps_own=link is not None)
        implied = _login(written) | ({"Content-Type": self._content_type} if self._body else {})
        headers = merge_headers(implied, self._headers.build(context))
        render = self._render
        if render and render.click:
            render = Render(render.wait, render.click, context.get("page", 1) - 1)
        return Request(url, self.method, headers, self._body(context) if self._body else None, render)

    def _resolve(self, written: str, base: str) -> str:
        url = resolve(base, written, self._codec) if written.strip() else None
        if url is None:
            shown = f"//{found.rest}" if (found := split_login(written)) else written
            raise SiteFault(f"`{shown[:200]}` is not a URL that begins with http:// or https://")
        return url

    def _with_query(self, url: str, parameters: dict[str, Any], keeps_own: bool) -> str:
        address, mark, fragment = url.partition("#")
        path, _, own = address.partition("?")
        pairs = [(unquote_plus(pair.partition("=")[0], self._codec), pair) for pair in own.split("&") if pair]
        if keeps_own:
            present = dict(pairs)
            parameters = {name: value for name, value in parameters.items() if name not in present}
        kept = [pair for name, pair in pairs if name not in parameters]
        # %20 means a space to every server; + only to most.
        query = "&".join(filter(None, [*kept, self._encode(parameters).replace("+", "%20")]))
        return path + ("?" + query if query else "") + mark + fragment

    def _encode(self, parameters: Mapping[str, Any]) -> str:
        encode = partial(escaping.form_text, codec=self._codec)
        pairs = []
        for name, value in parameters.items():
            repeats = isinstance(value, list) and not any(isinstance(item, dict | list) for item in value)
            pairs += [f"{encode(name)}={encode(item)}" for item in (value if repeats else [value]) if item is not None]
        return "&".join(pairs)

    def _compile_text_body(self, source: str, headers: Mapping[str, Any], parts: _PartCompiler) -> None:
        stated = next((str(value).lower() for name, value in headers.items() if name.lower() == "content-type"), "")
        escape: Escape | None = None
        codec, self._content_type = self._codec, f"text/plain; charset={self._codec}"
        if "json" in stated or _LOOKS_LIKE_JSON.match(source):
            escape, codec, self._content_type = escaping.in_json, "utf-8", JSON
        elif "xml" in stated or source.lstrip().startswith("<"):
            escape, self._content_type = escaping.in_xml, f"text/xml; charset={codec}"
        elif FORM in stated or (not stated and re.fullmatch(r"[^\s=]+=.*", source.strip())):
            escape, self._content_type = partial(escaping.in_form, codec=codec), FORM
            source = source.strip()
        template = parts.template(source, ("body",))

        def make(context: Context) -> bytes:
            value = template.value(context, escape)
            return text_of(value).encode(codec, "xmlcharrefreplace")

        self._body = make


def _json_body(spec: Any, parts: _PartCompiler) -> Callable[[Context], bytes]:
    make = parts.value(spec, ("json",))
    if isinstance(spec, str) and _LOOKS_LIKE_JSON.match(spec):  # already JSON, as copied from a browser
        return lambda context: text_of(make(context)).encode()
    return lambda context: json_of(make(context)).encode()


def _login(url: str) -> dict[str, str]:
    return {"Authorization": escaping.login_header(found.login)} if (found := split_login(url)) else {}
