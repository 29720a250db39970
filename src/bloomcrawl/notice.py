"""The record, and the row that it starts from."""

from datetime import datetime
from typing import Any, Literal, get_args

from msgspec import Struct

TenderKind = Literal["plan", "tender", "correction", "candidates", "award", "cancellation", "contract", "other"]


class Attachment(Struct, frozen=True, omit_defaults=True):
    name: str
    url: str
    text: str | None = None  # of the downloaded file


class Row(Struct, kw_only=True, omit_defaults=True):
    """What has been read about a notice so far: its list row, then its detail page on top."""

    id: str | None = None
    url: str | None = None
    title: str | None = None
    published: str | None = None  # ISO 8601: a day, or a time with or without an offset
    body: str | None = None
    body_html: str | None = None
    attachments: list[Attachment] = []
    fields: dict[str, Any] = {}
    tender: "Tender | None" = None  # once the notice is finished

    def may_be(self, title: str | None) -> bool:
        """Whether that may be this notice's title too. Lists shorten titles and put labels before them."""
        own, other = ("".join((each or "").split()).rstrip(".…") for each in (self.title, title))
        return own in other or other in own


class Tender(Struct, kw_only=True, frozen=True):
    """The facts of a procurement notice. A fact that the notice does not state is None."""

    kind: TenderKind
    project_number: str | None = None
    project_name: str | None = None
    buyer: str | None = None
    agency: str | None = None
    province: str | None = None  # short: 湖南
    city: str | None = None  # in full: 长沙市
    budget: float | None = None  # in whole units of the currency
    currency: str | None = None  # ISO 4217, of both amounts
    deadline: str | None = None  # ISO 8601: a day, or a time with or without an offset
    winners: list[str] = []
    award_amount: float | None = None


class Notice(Struct, kw_only=True):
    """A stored notice, as `export` writes it."""

    site: str
    id: str | None
    url: str | None
    title: str | None
    published: str | None
    body: str | None
    body_html: str | None
    attachments: list[Attachment]
    fields: dict[str, Any]
    first_seen: datetime  # UTC
    complete: bool
    key: str = ""  # in hexadecimal
    tender: Tender | None = None
    duplicate_of: str | None = None  # the key of the first stored copy
    project: str | None = None  # the key of the project's first stored notice
    open_until: datetime | None = None  # UTC; the deadline as later notices of the project have left it

    @property
    def texts(self) -> list[str]:
        """Where words are searched for: the title, the body, and the text of each attachment that has one."""
        return [self.title or "", self.body or "", *(each.text for each in self.attachments if each.text)]

    @property
    def original(self) -> str:
        """The key of the first stored copy, which all its copies share."""
        return self.duplicate_of or self.key


def row_of(notice: Notice) -> Row:
    return Row(**{name: getattr(notice, name) for name in Row.__struct_fields__})


def stage_of(notice: Notice) -> int:
    """Sorts a project's notices into the usual order of their kinds."""
    return get_args(TenderKind).index(notice.tender.kind if notice.tender else "other")
