"""The keys of a site file. The descriptions become the JSON Schema that editors show."""

import re
from collections.abc import Callable
from datetime import date, timedelta
from functools import cached_property
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from bloomcrawl.extract import browser_encoding
from bloomcrawl.sites.config import units
from bloomcrawl.sites.faults import KeyPath
from bloomcrawl.wire import MAX_BODY

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS")
BODY_KEYS = ("form", "json", "body")  # a request has at most one
MOST_DETAIL_REQUESTS = 10


def _read(reader: Callable[[Any], Any], written_as: Any = str) -> PlainValidator:
    return PlainValidator(reader, json_schema_input_type=written_as)


def _section_or_switch(value: Any) -> Any:
    value = units.read_switch(value)
    return {} if value is True else None if value is False else value


def _duration_or_off(value: Any) -> timedelta | None:
    return None if units.read_switch(value) is False else units.read_duration(value)


def _download(value: Any) -> Any:
    value = _section_or_switch(value)
    return {"folder": value} if isinstance(value, str) else value


def _method(name: str) -> str:
    if name.upper() not in METHODS:
        raise ValueError(f"`{name}` is not an HTTP method; use GET or POST")
    return name.upper()


def _encoding(label: str) -> str:
    if not browser_encoding(label):
        raise ValueError(f"`{label}` is not an encoding; use a name such as utf-8, gbk or big5")
    return label


def _host(text: str) -> str:
    if not re.fullmatch(r"(https?://)?([\w.-]+|\[[0-9a-fA-F:.]+\])(:[0-9]+)?/?|[0-9a-fA-F:]+", text):
        raise ValueError("give one host name or address, such as files.example.org or 10.0.0.7")
    return text


def _not_a_switch(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("must be a whole number")
    return value


# Checked when they are compiled. `json_schema` turns `shape` into a reference.
Extraction = Annotated[Any, WithJsonSchema({"shape": "Extractor"})]
Conditions = Annotated[Any, WithJsonSchema({"shape": "Conditions"})]
Count = Annotated[int, Field(ge=1, le=10**9), BeforeValidator(_not_a_switch)]
Duration = Annotated[timedelta, _read(units.read_duration)]
Values = Annotated[list[Any], BeforeValidator(units.read_list, json_schema_input_type=Any), Field(min_length=1)]
Host = Annotated[str, AfterValidator(_host)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, defer_build=True)


class RenderSpec(Section):
    """How a browser loads the page."""

    wait: str | None = Field(None, description="A CSS selector that must appear before the page is read.")
    click: str | None = Field(None, description="A CSS selector that turns the page: page N takes N - 1 clicks.")


class RequestSpec(Section):
    """A request. Every string in it is a template."""

    url: str | None = Field(None, description="Where the request goes.")
    method: Annotated[str, AfterValidator(_method)] | None = Field(None, description="GET, or POST with a body.")
    query: dict[str, Any] = Field({}, description="Parameters added to the URL, escaped. A mapping is sent as JSON.")
    headers: dict[str, Any] = Field({}, description="Headers of this request, over those of the site.")
    form: dict[str, Any] | None = Field(None, description="A form to post, escaped. A mapping is sent as JSON.")
    json_: Any = Field(None, alias="json", description="JSON to post. A lone placeholder keeps its type.")
    body: str | None = Field(None, description="Text to post, such as XML.")
    render: Annotated[
        RenderSpec | None, BeforeValidator(_section_or_switch, json_schema_input_type=RenderSpec | bool)
    ] = Field(None, description="Load the page in a browser.")
    sign: str | None = Field(None, description="A function in hooks.py that changes the request before it is sent.")


class FirstSpec(RequestSpec):
    """The request for page 1."""

    url: str = Field(description="The address of page 1.")


class SetupSpec(RequestSpec):
    """A request made before the others, for cookies or a token."""

    url: str = Field(description="Where the request goes.")
    fields: dict[str, Extraction] = Field({}, description="Values that later requests use as {{ setup.NAME }}.")


class Window(Section):
    """Reads the list in spans of days, from {{ start }} to {{ end }}, newest first."""

    since: Annotated[date | timedelta, _read(units.read_since)] = Field(
        description="The first day to read, such as 2020-01-01, or how far back, such as 90d."
    )
    days: Count = Field(30, description="The most days in one span.")
    cap: Count | None = Field(None, description="The most rows the site gives for a query. A span this full is split.")

    def first_day(self, today: date) -> date:
        return today - self.since if isinstance(self.since, timedelta) else self.since


class ListSpec(RequestSpec):
    """The pages that list notices."""

    url: str = Field(description="The address of a list page. {{ page }} counts from 1.")
    first: FirstSpec | None = Field(None, description="Replaces the whole request on page 1.")
    rows: Extraction = Field(description="Finds the rows of a page.")
    fields: dict[str, Extraction] = Field(
        description="What to read from a row: url, id, title, published, body, attachments, and names of your own."
    )
    next: Extraction = Field(None, description="Finds the URL of the next page.")
    carry: dict[str, Extraction] = Field({}, description="Values that the next request uses as {{ carry.NAME }}.")
    total_rows: Extraction = Field(None, description="Finds how many rows the site says it has.")
    total_pages: Extraction = Field(None, description="Finds how many pages the site says it has.")
    window: Window | None = Field(None, description="Read the list in spans of days.")
    quiet_pages: Count = Field(2, description="Stop after this many consecutive pages with no new rows.")
    max_pages: Count | None = Field(None, description="The most pages to read. Reaching it is reported.")


class DetailSpec(RequestSpec):
    """A request for one notice. With no url, the row's is fetched."""

    fields: dict[str, Extraction] = Field({}, description="What to read from the page, over the row's fields.")
    carry: dict[str, Extraction] = Field({}, description="Values that later requests use as {{ carry.NAME }}.")


def _detail_requests(value: Any) -> Any:
    if not isinstance(value, list):
        return [] if (one := _section_or_switch(value)) is None else [one]
    if not 1 <= len(value) <= MOST_DETAIL_REQUESTS:
        raise ValueError(f"give from 1 to {MOST_DETAIL_REQUESTS} requests")
    return value


DetailRequests = Annotated[
    list[DetailSpec],
    BeforeValidator(_detail_requests, json_schema_input_type=DetailSpec | list[DetailSpec] | bool | None),
]


def _download_size(value: Any) -> int:
    if (size := units.read_size(value)) > MAX_BODY:
        raise ValueError(f"no reply may be larger than {MAX_BODY >> 20}MB")
    return size


class Download(Section):
    """Saves attachments."""

    folder: str = Field(min_length=1, description="Where the files go.")
    max_size: Annotated[int, _read(_download_size, str | int)] = Field(
        default_factory=lambda: 50 * 1024**2, description="Larger files are not saved. The default is 50MB."
    )


class ProviderSpec(Section):
    """A service that gives short-lived proxy addresses."""

    provider: str = Field(description="The URL that answers with addresses, as ip:port lines or JSON.")
    scheme: Literal["http", "socks5"] = Field("http", description="The kind of proxy at those addresses.")
    user: str = Field("", description="The user name that the proxies ask for.")
    password: str = Field("", description="The password that the proxies ask for, as {{ secret.NAME }}.")


ProxyForms = ProviderSpec | str | list[str] | None


def _proxy(value: Any) -> ProxyForms:
    if isinstance(value, dict):
        return ProviderSpec.model_validate(value)
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list) and value and all(isinstance(each, str) for each in value):
        return value
    raise ValueError("give a proxy's URL, a list of them, or `provider: URL`")


def _duration(default: timedelta, description: str) -> Any:
    return Field(default_factory=lambda: default, description=description)


class AutoEvery(Section):
    """The bounds of `every: auto`."""

    min: Duration | None = Field(None, description="The shortest time between two passes. The default is 5m.")
    max: Duration | None = Field(None, description="The longest time between two passes. The default is 4h.")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min and self.max and self.min > self.max:
            raise ValueError("`min` must not be longer than `max`")
        return self

    @property
    def bounds(self) -> tuple[timedelta, timedelta]:
        """A default gives way to the other bound."""
        longest = self.max or max(timedelta(hours=4), 4 * (self.min or timedelta(0)))
        return self.min or min(timedelta(minutes=5), longest / 4), longest


def _every(value: Any) -> timedelta | AutoEvery:
    if isinstance(value, dict):
        return AutoEvery.model_validate(value)
    if str(value).strip().lower() == "auto":
        return AutoEvery(min=None, max=None)
    try:
        return units.read_duration(value)
    except ValueError as error:
        raise ValueError(f"{error}, or write `auto` or bounds such as {{min: 10m, max: 2h}}") from None


class SiteSpec(Section):
    """A bloomcrawl site file."""

    extends: str | None = Field(None, description="A bundled preset, or the path of a file, that this file adds to.")
    vars: dict[str, Any] = Field({}, description="Values for templates. In a base, null marks one that must be given.")
    each: dict[str, Values] = Field({}, description="Named values or records. Every combination is a list of its own.")
    setup: Annotated[
        list[SetupSpec], BeforeValidator(units.read_list, json_schema_input_type=list[SetupSpec] | SetupSpec)
    ] = Field([], description="Requests made first. Their cookies and fields serve later requests.")
    hosts: Annotated[list[Host], BeforeValidator(units.read_list, json_schema_input_type=list[str] | str)] = Field(
        [], description="Private hosts that links may lead to, besides those in this file's URLs."
    )
    list: ListSpec = Field(description="The pages that list notices.")
    details: DetailRequests = Field(
        alias="detail",
        default_factory=lambda: [DetailSpec.model_validate({})],
        description="The page of one notice, or several requests in order; false stores the row alone.",
    )
    interval: Annotated[float, _read(units.read_interval)] = Field(
        alias="rate", default_factory=lambda: 0.5, description="For each host: 2/s (the default), 30/m or unlimited."
    )
    concurrency: Count = Field(4, description="Requests in flight to one host, over all workers.")
    every: Annotated[timedelta | AutoEvery, _read(_every, str | AutoEvery)] = _duration(
        timedelta(hours=1), "How often `run` starts a round: a duration, auto, or auto's bounds. The default is 1h."
    )
    deep_every: Annotated[timedelta | None, _read(_duration_or_off, str | Literal[False])] = _duration(
        timedelta(days=1), "How often a pass reads at least deep_pages, or false. The default is 1d."
    )
    deep_pages: Count = Field(10, description="Pages that a deep pass reads, to find back-dated notices.")
    recheck: Duration | None = Field(None, description="Notices this recent are fetched again, to find edits.")
    download: Annotated[
        Download | None, BeforeValidator(_download, json_schema_input_type=Download | str | Literal[False])
    ] = Field(None, description="The folder where attachments are saved.")
    blocked: Conditions = Field(None, description="How the site says that it refuses us for now.")
    empty: Conditions = Field(None, description="How the site says that a list has no rows.")
    end: Conditions = Field(None, description="How the site says that a list has no further page.")
    expired: Conditions = Field(None, description="How the site says that setup must be repeated.")
    encoding: Annotated[str, AfterValidator(_encoding)] | None = Field(
        None, description="Of replies, queries and forms, such as gbk."
    )
    timezone: Annotated[ZoneInfo, _read(units.read_timezone)] | None = Field(
        None, description="Of dates that name none, such as Asia/Shanghai."
    )
    decode: str | None = Field(None, description="A function in hooks.py that turns each reply into readable text.")
    process: str | None = Field(None, description="A function in hooks.py that changes each finished notice.")
    headers: dict[str, Any] = Field({}, description="Sent with every request to the site's own hosts.")
    proxy: Annotated[ProxyForms, _read(_proxy, ProxyForms)] = Field(
        None, description="An HTTP or SOCKS5 proxy, such as http://10.0.0.2:3128, a list of them, or a provider."
    )
    timeout: Annotated[timedelta, _read(units.read_timeout, str | float)] = _duration(
        timedelta(seconds=30), "The longest that one request may take. The default is 30s."
    )
    verify_tls: bool = Field(True, description="Refuse certificates that are not valid.")
    robots: bool = Field(True, description="Obey robots.txt.")

    @cached_property
    def notice_step(self) -> int:
        """Which request of `detail` gives the notice: the one with a `body`, or else the last not for attachments."""
        steps = dict(enumerate(self.details))
        with_body = [index for index, step in steps.items() if "body" in step.fields]
        return max(with_body or [index for index, step in steps.items() if "attachments" not in step.fields], default=0)

    @cached_property
    def detail(self) -> DetailSpec | None:
        """The request whose reply is the notice."""
        return self.details[self.notice_step] if self.details else None

    @cached_property
    def detail_fields(self) -> frozenset[str]:
        """The names in all its requests."""
        return frozenset(name for step in self.details for name in step.fields)

    def detail_path(self, index: int) -> KeyPath:
        return ("detail", index) if len(self.details) > 1 else ("detail",)

    tender: bool = Field(True, description="Read tender facts, and link the notices of one project.")
