"""The alerts that wait for one receiver. They share a record with the cursor, so one write queues them and moves it."""

from collections.abc import Callable

from msgspec import Struct

from bloomcrawl.alerts.leased_sender import edit_record, end_backoff
from bloomcrawl.crawl.state.records import Name, RecordTable
from bloomcrawl.monitor.health.survey import Health
from bloomcrawl.reasons import Reason
from bloomcrawl.store.contract import Store

MOST_WAITING_ALERTS = 1000


class NoticeAlert(Struct, frozen=True, omit_defaults=True):
    cursor: int
    site: str
    title: str
    url: str = ""
    day: str = ""
    word: str = ""  # that it matched
    buyer: str = ""
    budget: float | None = None
    currency: str = ""
    deadline: str = ""
    winners: str = ""
    is_candidate: bool = False  # they are only ranked first so far
    award_amount: float | None = None


class HealthAlert(Struct, frozen=True):
    site: str
    state: Health
    former: Health
    cause: Reason | None
    serial: int


class Outbox(Struct, omit_defaults=True, rename={"last_health": "standings", "sender": "courier"}):
    cursor: int  # the store has been read up to here
    rules: dict[str, int] = {}  # the store's cursor when each began
    unmarked: dict[str, list[str]] = {}  # notices queued by the last write, not yet among the marks of `new_notices`
    last_health: dict[str, tuple[int, Health]] = {}  # each site's latest serial and state that was queued
    notices: list[NoticeAlert] = []
    changes: list[HealthAlert] = []  # at most one for each site
    overflow: int = 0  # notices that found the outbox full
    overflow_after: int = 0  # a cursor before the first of them
    sender: str | None = None  # the id of the sender that holds the lease
    not_before: float = 0  # the end of the sender's lease, or of the pause after a message
    burst: int = 0  # consecutive messages that left alerts waiting
    failures: int = 0

    @property
    def is_empty(self) -> bool:
        return not (self.notices or self.changes or self.overflow)

    def queue(self, alert: NoticeAlert) -> None:
        if len(self.notices) < MOST_WAITING_ALERTS:
            self.notices.append(alert)
        else:
            self.overflow_after = self.overflow_after if self.overflow else alert.cursor - 1
            self.overflow += 1


OUTBOXES = RecordTable("alert-outbox", Outbox)


def read_outbox(store: Store, receiver: str) -> Outbox:
    return OUTBOXES.read(store, [""], receiver)["", receiver]


def change_outbox(store: Store, receiver: str, change: Callable[[Outbox], bool]) -> Outbox | None:
    return edit_record(OUTBOXES, store, receiver, change)


def open_outbox(store: Store, receiver: str, rules: list[str]) -> None:
    """A receiver or rule that is new begins now. The others go on where they were."""
    now = store.cursor()

    def with_rules(_: Name, box: Outbox | None) -> Outbox:
        box = box or Outbox(now)
        box.rules = {rule: box.rules.get(rule, now) for rule in rules}
        end_backoff(box)
        return box

    OUTBOXES.update(store, [("", receiver)], with_rules)
