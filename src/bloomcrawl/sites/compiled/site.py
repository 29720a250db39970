"""A site, compiled: it builds its requests and reads their replies."""

import re
from collections.abc import Callable, Iterator
from copy import deepcopy
from datetime import datetime, timedelta
from functools import cached_property, wraps
from hashlib import blake2b
from pathlib import Path
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar

import msgspec

from bloomcrawl.extract import Reading, Source
from bloomcrawl.notice import Row
from bloomcrawl.sites.compiled import conditions
from bloomcrawl.sites.compiled.compiler import Compiler
from bloomcrawl.sites.compiled.proxies import ProxyTemplate
from bloomcrawl.sites.compiled.readers import ListPage, ReplyReader, StepReading, joined
from bloomcrawl.sites.compiled.request_builder import RequestBuilder
from bloomcrawl.sites.compiled.requests import codec_of
from bloomcrawl.sites.compiled.scope import Scope, Variables, unused_names
from bloomcrawl.sites.config.document import Document
from bloomcrawl.sites.config.hooks import Hooks
from bloomcrawl.sites.config.secrets import Secrets, all_in_environment, lift_passwords, stand_in
from bloomcrawl.sites.config.spec import RequestSpec
from bloomcrawl.sites.config.validation import validate
from bloomcrawl.sites.faults import Fault, SiteFault
from bloomcrawl.sites.templates.values import Name
from bloomcrawl.wire import Access, Reply, Request

P = ParamSpec("P")
T = TypeVar("T")

DEFINITION_VERSION = 1

_OTHER_PLACEHOLDER = re.compile(r"(?<![{ ])\{page(?: ?[-+] ?1)?\}|(?<=[_/-])\{0?\}")


class _Unfinished(Source):
    """A rendered page whose `wait` selector never appeared. Conditions may look at it, but it holds no notice."""

    cause: str
    says_no_rows: bool


def _redacting(method: Callable[Concatenate["Site", P], T]) -> Callable[Concatenate["Site", P], T]:
    """A failing template or hook may quote its values, secrets among them."""

    @wraps(method)
    def call(site: "Site", /, *args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return method(site, *args, **kwargs)
        except SiteFault as fault:
            raise SiteFault(site.redact(str(fault))) from None

    return call


class Site:
    """Made by `load_site` and the like. A template or hook that fails in a method raises SiteFault."""

    def __init__(
        self, name: str, document: Document, find_hooks: Callable[[], Hooks | str], for_replay: bool = False
    ) -> None:
        """With `for_replay` the site has stand-ins for secrets and setup values, so it needs no environment."""
        self._for_replay = for_replay
        self.name = name
        self.files = document.files
        self.path: Path | None = document.files[0] if document.files else None
        passwords: dict[str, str] = {}
        self._data = document.data = lift_passwords(document.data, passwords)
        self.spec = spec = validate(document)
        self.interval, self.concurrency = spec.interval, spec.concurrency
        self.is_auto = not isinstance(spec.every, timedelta)
        # With `auto`, `every` is the upper bound.
        self.shortest_every, self.every = (
            (spec.every, spec.every) if isinstance(spec.every, timedelta) else spec.every.bounds
        )
        self.timezone, self.has_detail, self.setup_count = spec.timezone, spec.detail is not None, len(spec.setup)
        self.quiet_pages, self.max_pages, self.window = spec.list.quiet_pages, spec.list.max_pages, spec.list.window
        self.follows_next, self.carries = spec.list.next is not None, bool(spec.list.carry)
        compiler = Compiler(spec, passwords, find_hooks, for_replay)
        self._compile(compiler)
        # After another fault, some templates have not been read.
        if not compiler.faults and not document.faults:
            compiler.faults += unused_names(compiler, document)
        if compiler.faults or document.faults:
            raise document.refusal(*compiler.faults)

    def _compile(self, compiler: Compiler) -> None:
        spec = self.spec
        self._variables = variables = Variables(compiler)
        paging: dict[str, Any] = {"page": None}
        paging |= {"carry": list(spec.list.carry)} if self.carries else {}
        paging |= {"start": None, "end": None} if self.window else {}
        self._requests = requests = RequestBuilder(compiler, variables, paging)
        self._reader = ReplyReader(compiler, variables, paging)
        shared = variables.names(secret=False, varying=False)
        self._conditions = {
            name: conditions.compile_conditions(getattr(spec, name), name, compiler, shared)
            for name in conditions.NAMES
        }
        self._decode = compiler.wire_hook(spec.decode, ("decode",))
        self._process = compiler.hook(spec.process, ("process",)) if spec.process else None
        proxy = ProxyTemplate(compiler, variables.names(secret=True, varying=False))
        self.hooks = compiler.hooks
        if self.hooks and not self._for_replay:  # Nothing tells which secrets a hook will use.
            compiler.secrets |= all_in_environment()
        self.secrets = requests.secrets = self._reader.secrets = Secrets(
            compiler.secrets, codec_of(spec.encoding), requests.secrets_sent()
        )
        self.lists, self.setup_varies = variables.lists, requests.setup_varies
        self.uses_page = requests.list.template.uses_page
        self.asks_for_hours = {("start", "time"), ("end", "time")} <= requests.list.template.names
        self.has_more_pages = self.uses_page or self.follows_next or self.carries
        self.has_body_selector = self._reader.has_body_selector
        if compiler.faults:
            return
        compiler.faults += [Fault(("list", key), advice) for key, advice in self._idle_keys()]
        names_row = any(detail.template.uses("row") or detail.sign for detail in requests.details)
        if requests.details and not (names_row or self._reader.may_pick_row):
            advice = "every notice would get the same page; name the row in the request, as in {{ row.id }}"
            compiler.faults.append(Fault((*spec.detail_path(0), "url"), advice))
        try:
            requests.check_lists(compiler)
            proxies = proxy.render(variables.context(""))
        except SiteFault as fault:
            compiler.faults.append(Fault(("vars",), self.redact(str(fault))))
            return
        self.named_hosts = frozenset(requests.hosts)
        private = frozenset(map(_without_port, [*requests.hosts, *spec.hosts]))
        timeout = spec.timeout.total_seconds()
        self.access = Access(self.named_hosts, private, proxies, timeout, spec.verify_tls, spec.robots)

    def _idle_keys(self) -> Iterator[tuple[str, str]]:
        """Keys that would do nothing, and so leave notices unread without a word."""
        request = self._requests.list.template
        is_signed = self._requests.list.sign is not None
        if self.window and not (request.uses("start", "end") or is_signed):
            yield ("window", "the list's request must use {{ start }} and {{ end }}")
        if self.carries and not (request.uses("carry") or is_signed):
            yield ("carry", "the list's request must use these, as {{ carry.NAME }}")
        if not self.has_more_pages and (mistake := _single_braces(self.spec.list)):
            yield (mistake[0], f"`{mistake[1]}` would be sent as it stands; the page's number is {{{{ page }}}}")
        if self.spec.list.first and not self.has_more_pages:
            yield ("first", "only this page would be read; put {{ page }} in the list's own request")

    def __repr__(self) -> str:
        return f"<Site {self.name}>"

    @cached_property
    def shares_session(self) -> bool:
        """Where only page 1 need name the list, the site may keep that choice in the session. So each list has its own.

        A session that takes a setup or a browser is costly, and is shared unless the setup differs from list to list.
        """
        listing = self.spec.list
        is_costly = self.setup_count or listing.render or any(detail.render for detail in self.spec.details)
        return not self.setup_varies and bool(is_costly or not (self.follows_next or listing.first))

    @cached_property
    def definition(self) -> bytes:
        return msgspec.json.encode({"version": DEFINITION_VERSION, "name": self.name, "site": self._data})

    @cached_property
    def digest(self) -> str:
        return blake2b(self.definition, digest_size=16).hexdigest()

    @cached_property
    def content_digest(self) -> str:
        """The same under any name. It covers everything, as two sites may differ in a header alone."""
        return blake2b(msgspec.json.encode(self._data), digest_size=16).hexdigest()

    @cached_property
    def fields_digest(self) -> str:
        """Changes when the same rows may be read to other values."""
        return blake2b(msgspec.json.encode(self._data["list"]["fields"]), digest_size=8).hexdigest()

    @cached_property
    def id_field(self) -> str:
        """The extractor of the rows' `id` as written, or "" if they have none."""
        written = self._data["list"]["fields"].get("id")
        return "" if written is None else msgspec.json.encode(written).decode()

    @cached_property
    def list_digest(self) -> str:
        """Changes when a list may cover other notices than before. `each` has no part: it is in the lists' names."""
        listing = {key: value for key, value in self._data["list"].items() if key != "quiet_pages"}
        fields, identity = listing["fields"], {"id", "url"}
        for name in reversed(fields):
            if name in identity and re.search(r'"call"|\brow\b', written := msgspec.json.encode(fields[name]).decode()):
                earlier = list(fields)[: list(fields).index(name)]
                identity.update(other for other in earlier if other in written or '"call"' in written)
        listing["fields"] = {name: spec for name, spec in fields.items() if name in identity}
        templates = re.findall(r"\{[{%].*?[%}]\}", msgspec.json.encode(listing).decode())
        named: set[Name] = {(word, None) for word in re.findall(r"\w+", " ".join(templates))}
        used = self.spec.vars if self.hooks else {root for root, _ in self._variables.sources_of(named)}
        variables = {
            name: value for name, value in self.spec.vars.items() if name in used and name not in self.spec.each
        }
        others = [self._data.get(key) for key in ("encoding", "decode", "empty", "end")]
        covered = msgspec.json.encode([listing, variables, others], order="sorted")
        return blake2b(covered, digest_size=16).hexdigest()

    @_redacting
    def list_request(self, scope: Scope) -> Request:
        return self._requests.list_request(scope)

    @_redacting
    def detail_request(self, scope: Scope, row: Row) -> Request | None:
        """None if the row has no URL, or none of the values that the detail's request is made from."""
        return self._requests.detail_request(scope, row)

    def has_detail_values(self, scope: Scope, row: Row) -> bool:
        return self._requests.detail_context(scope, row) is not None

    @_redacting
    def setup_request(self, index: int, scope: Scope) -> Request:
        return self._requests.setup_request(index, scope)

    @_redacting
    def file_request(self, scope: Scope, url: str, referer: str | None) -> Request:
        """A GET for an attachment."""
        return self._requests.file_request(scope, url, referer)

    def list_host(self, scope: Scope) -> str:
        return self._requests.list_host(scope)

    def detail_host(self, scope: Scope, row: Row) -> str | None:
        return self._requests.detail_host(scope, row)

    @_redacting
    def source(self, reply: Reply) -> Source:
        body: Any = reply.body
        if self._decode and not self._for_replay:
            body = self._decode(reply, self._variables.context(""))
            if isinstance(body, dict | list):
                body = msgspec.json.encode(body).decode()
            if not isinstance(body, bytes | str):
                raise SiteFault("a `decode` hook must return bytes, text or a JSON value")
        about = (body, reply.url, reply.headers.get("content-type", ""), self.spec.encoding)
        if not reply.unfinished:
            return Source(*about)
        source = _Unfinished(*about)
        source.cause = reply.unfinished
        source.says_no_rows = self.matches("empty", reply, source) or self.matches("end", reply, source)
        return source

    @_redacting
    def matches(self, condition: Literal["blocked", "empty", "end", "expired"], reply: Reply, source: Source) -> bool:
        for each in self._conditions[condition]:
            if each.holds(reply.status, source, self._variables.context("")):
                return True
        return False

    @_redacting
    def read_list(self, source: Source, scope: Scope, now: datetime) -> ListPage:
        if isinstance(source, _Unfinished) and not source.says_no_rows:
            raise SiteFault(f"{source.cause}; if the page is an empty list or a block, add `empty` or `blocked`")
        return self._reader.read_list(source, scope, now)

    @_redacting
    def read_detail(self, source: Source, scope: Scope, row: Row, now: datetime, found: Row | None = None) -> Reading:
        """Raises NoBody if the page holds no notice. `found` is what the caller has inferred from it already."""
        _require_finished(source)
        reading = self._reader.read_detail(source, scope, row, now, found)
        if len(self.spec.details) > 1:  # The other requests' attachments stay.
            reading.row.attachments = joined(reading.row.attachments, row.attachments)
        return reading

    @_redacting
    def read_step(self, source: Source, scope: Scope, row: Row, now: datetime) -> StepReading:
        """The fields and carried values in the reply to one of several requests of `detail`."""
        _require_finished(source)
        return self._reader.read_step(source, scope, row, now)

    @_redacting
    def read_setup(self, index: int, source: Source, scope: Scope) -> dict[str, Any]:
        if self._for_replay:
            return {name: stand_in(name) for name in self.spec.setup[index].fields}
        _require_finished(source)
        return self._reader.read_setup(index, source, scope)

    @_redacting
    def process(self, scope: Scope, notice: Row) -> Row:
        """The notice as the `process` hook leaves it."""
        if self._process is None:
            return notice
        given = deepcopy(notice)  # A hook that fails halfway must not change the row that is tried again.
        result = self._process(given, self._variables.context(scope.list))
        if not isinstance(result, Row | None):
            raise SiteFault("a `process` hook must return the notice")
        try:
            plain = msgspec.json.decode(msgspec.json.encode(result or given))
            processed = msgspec.convert(self.secrets.hide(plain), Row)
        except (TypeError, ValueError, msgspec.MsgspecError) as error:
            raise SiteFault(f"the `process` hook left a value that cannot be stored: {error}") from None
        if (processed.id, processed.url) != (notice.id, notice.url):
            raise SiteFault("a `process` hook cannot change `id` or `url`; use a `call` step in `list.fields`")
        if processed.published != notice.published and not _is_iso_date(processed.published):
            raise SiteFault("a `process` hook must write `published` in ISO 8601, as in 2026-03-01")
        return processed

    def redact(self, text: str) -> str:
        return self.secrets.redact(text)


def _single_braces(request: RequestSpec) -> tuple[str, str] | None:
    """A key and its placeholder for the page, as other tools write one."""
    for key, written in request.model_dump(include={"url", "query", "form", "json_", "body"}, by_alias=True).items():
        if mistake := _OTHER_PLACEHOLDER.search(repr(written)):
            return key, mistake[0]
    return None


def _is_iso_date(text: str | None) -> bool:
    try:
        return text is None or datetime.fromisoformat(text).date().isoformat() == text[:10]
    except ValueError:
        return False


def _require_finished(source: Source) -> None:
    if isinstance(source, _Unfinished):
        raise SiteFault(source.cause)


def _without_port(host: str) -> str:
    host = re.sub(r"^https?://|/$", "", host)
    return (re.sub(r":[0-9]+$", "", host) if host.count(":") == 1 or "]" in host else host).strip("[]").lower()
