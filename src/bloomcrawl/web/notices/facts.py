"""A notice's facts in the reader's language, for the results and for the notice's own page."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import msgspec

from bloomcrawl.alerts.fact_text import amount_text, deadline_text, minute_text
from bloomcrawl.logins import without_passwords
from bloomcrawl.notice import Attachment, Notice, Tender, TenderKind
from bloomcrawl.web.language import Translator
from bloomcrawl.web.scraped import beginning

CLOSING_SOON = timedelta(days=3)
LONGEST_WINNERS = 60  # characters, where a notice gets one line
KIND_NAMES: dict[TenderKind, str] = {
    "plan": "Plan",
    "tender": "Call for bids",
    "correction": "Correction",
    "candidates": "Candidates",
    "award": "Award",
    "cancellation": "Cancellation",
    "contract": "Contract",
    "other": "Other",
}


@dataclass(frozen=True)
class ShownFacts:
    """Each is empty if the notice does not state it."""

    notice: Notice
    _: Translator

    @property
    def tender(self) -> Tender:
        return self.notice.tender or Tender(kind="other")

    @property
    def kind(self) -> str:
        return self._(KIND_NAMES[self.tender.kind]) if self.notice.tender else ""

    @property
    def place(self) -> str:
        province, city = self.tender.province or "", self.tender.city or ""
        return city if city.removesuffix("市") == province else f"{province} {city}".strip()

    @property
    def budget(self) -> str:
        return self._amount(self.tender.budget)

    @property
    def award_amount(self) -> str:
        return self._amount(self.tender.award_amount)

    @property
    def winners(self) -> str:
        return self._(", ").join(self.tender.winners)

    @property
    def winner_label(self) -> str:
        return self._("First candidate") if self.tender.kind == "candidates" else self._("Winner")

    @property
    def outcome(self) -> str:
        return " · ".join(filter(None, [beginning(self.winners, LONGEST_WINNERS), self.award_amount]))

    @property
    def deadline(self) -> str:
        return deadline_text(self.notice)

    @property
    def stated_deadline(self) -> str:
        return minute_text(self.tender.deadline)

    @property
    def time_left(self) -> tuple[str, str] | None:
        """`open`, `soon` or `closed`, and the words. They round down, so they never promise time that is not there."""
        if not self.notice.open_until:
            return None
        _, left = self._, self.notice.open_until - datetime.now(UTC)
        if left < timedelta():
            return "closed", _("closed")
        state, minutes = "soon" if left < CLOSING_SOON else "open", left // timedelta(minutes=1)
        if left.days >= 2:
            return state, _("{} days left", left.days)
        return state, _("{} h left", minutes // 60) if minutes >= 60 else _("{} min left", minutes)

    @property
    def is_deadline_moved(self) -> bool:
        """A deadline at the end of its day is shown as that day."""
        return bool(self.stated_deadline) and self.stated_deadline not in (self.deadline, f"{self.deadline} 23:59")

    def particulars(self) -> dict[str, str]:
        """The names and numbers, by their labels."""
        _, tender = self._, self.tender
        return {
            self.winner_label: self.winners,
            _("Buyer"): tender.buyer or "",
            _("Agency"): tender.agency or "",
            _("Place"): self.place,
            _("Project number"): tender.project_number or "",
            _("Project"): tender.project_name or "",
        }

    def stated(self) -> dict[str, str]:
        """Every fact by its label, as this notice prints it."""
        _ = self._
        amounts = {_("Budget"): self.budget, _("Award amount"): self.award_amount}
        return {_("Kind"): self.kind, _("Deadline"): self.stated_deadline} | amounts | self.particulars()

    def _amount(self, amount: float | None) -> str:
        return "" if amount is None else amount_text(amount, self.tender.currency, self._.code)


def field_texts(notice: Notice) -> dict[str, str]:
    """The site's own values, by their names in the site file."""
    values = {"id": notice.id, **notice.fields}
    return {name: _field_text(value) for name, value in values.items() if value not in (None, "", [])}


def file_name(file: Attachment) -> str:
    """A link with no label is named by its URL."""
    return without_passwords(file.name)


def _field_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_field_text, value))
    return without_passwords(value) if isinstance(value, str) else msgspec.json.encode(value).decode()
