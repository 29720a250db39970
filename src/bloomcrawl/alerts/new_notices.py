"""Follows the store, and queues each notice that matches once for each receiver.

A notice is read again when it is completed or revised, so those queued are marked. Marks are filed by the hour in
which the notice was first seen, and are dropped when it is too old for an alert. A copy is left out only for
a receiver that has the mark of another copy, so it does not matter which of them came first or matched.
"""

from datetime import UTC, datetime, timedelta
from functools import partial
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from bloomcrawl.alerts.messages import notice_alert
from bloomcrawl.alerts.outbox import NoticeAlert, Outbox, change_outbox, read_outbox
from bloomcrawl.alerts.rules import AlertConfig
from bloomcrawl.crawl.state.records import Name, RecordTable
from bloomcrawl.monitor.repair.forgotten import NEWS_FOR, first_arrivals
from bloomcrawl.search.selecting import on_reading
from bloomcrawl.store.contract import Entry, Key, Store
from bloomcrawl.store.follower import read_batch

ALERT_BATCH_NOTICES = 400  # read while the crawl waits for the store's thread

MARKS: RecordTable[set[str]] = RecordTable("alert-marks", set[str])


class Mark(NamedTuple):
    hour: str
    key: Key

    @property
    def text(self) -> str:
        return self.key[:8].hex()


class MatchedNotice(Struct):
    mark: Mark
    read_at: int  # its cursor, or that of the later notice that it is related to
    words: dict[str, str]  # by the name of each rule that it matches
    alert: NoticeAlert
    copies: list[Mark]
    listed: int = 0  # the store's clock when it was first admitted


class NewNotices:
    def __init__(self, store: Store, config: AlertConfig) -> None:
        self._store = store
        self._receivers = {receiver.name: config.rules_for(receiver.name) for receiver in config.receivers}
        used = {rule.name: rule for rules in self._receivers.values() for rule in rules if rule.spec.notices}
        self._rules = [rule.with_copies() for rule in used.values()]

    def step(self) -> int:
        """Queue the alerts of one batch. Returns how far the store's cursor is still ahead."""
        cursors = {receiver: read_outbox(self._store, receiver).cursor for receiver in self._receivers}
        batch = read_batch(self._store, min(cursors.values()), self._match, ALERT_BATCH_NOTICES)
        matches = self._with_first_arrival([match for matches in batch.items for match in matches])
        for receiver, cursor in cursors.items():
            if cursor < batch.through:
                change_outbox(self._store, receiver, partial(self._queue, receiver, matches, batch.through))
        return batch.behind

    def _match(self, read: Entry) -> list[MatchedNotice]:
        matches: dict[Key, MatchedNotice] = {}
        for rule in self._rules if _is_news(read) else ():
            # Only the entry itself counts as new, so a tender that has closed sends no alert along with its award.
            chosen = on_reading(self._store, rule.query, read, is_new=lambda each: each.key == read.key)
            for entry in filter(_is_news, chosen):
                if entry.key not in matches:
                    alert, copies = notice_alert(entry), self._copies(entry)
                    matches[entry.key] = MatchedNotice(_mark_of(entry), read.cursor, {}, alert, copies)
                matches[entry.key].words[rule.name] = rule.word_in(entry.notice) or ""
        return list(matches.values())

    def _copies(self, entry: Entry) -> list[Mark]:
        notice = entry.notice
        project = self._store.project(bytes.fromhex(notice.project)) if notice.project else []
        return [_mark_of(each) for each in project if each.notice.original == notice.original]

    def _with_first_arrival(self, matches: list[MatchedNotice]) -> list[MatchedNotice]:
        """Those still stored. One that was forgotten and fetched again counts from its first arrival."""
        keys = list({mark.key for match in matches for mark in (match.mark, *match.copies)})
        known, arrivals, kept = self._store.lookup(keys), first_arrivals(self._store, keys), []

        def as_first(mark: Mark) -> Mark:
            return Mark(_hour(arrivals[mark.key].first_seen), mark.key) if mark.key in arrivals else mark

        for match in (match for match in matches if match.mark.key in known):
            first = arrivals.get(match.mark.key)
            if first is None or (not first.backfill and first.first_seen > datetime.now(UTC) - NEWS_FOR):
                listed, copies = (first or known[match.mark.key]).listed, list(map(as_first, match.copies))
                kept.append(replace(match, mark=as_first(match.mark), copies=copies, listed=listed))
        return kept

    def _queue(self, receiver: str, matches: list[MatchedNotice], through: int, box: Outbox) -> bool:
        if box.cursor >= through:
            return False  # another process was first
        hours = box.unmarked.keys() | {mark.hour for match in matches for mark in (match.mark, *match.copies)}
        marks = {hour: self._mark(f"{hour} {receiver}", box.unmarked.get(hour, [])) for hour in hours}
        box.unmarked = {}
        for match in matches:
            own = match.mark
            if match.read_at <= box.cursor or any(mark.text in marks[mark.hour] for mark in (own, *match.copies)):
                continue
            for rule in self._receivers[receiver]:
                if rule.name in match.words and match.listed > box.rules.get(rule.name, box.cursor):
                    box.queue(replace(match.alert, word=match.words[rule.name]))
                    box.unmarked.setdefault(own.hour, []).append(own.text)
                    marks[own.hour].add(own.text)
                    break
        box.cursor = through
        return True

    def _mark(self, name: str, added: list[str]) -> set[str]:
        """Adds marks, and returns all of that hour."""
        marks = set(added)

        def add(_: Name, stored: set[str] | None) -> set[str] | None:
            marks.update(stored or ())
            return None if len(marks) == len(stored or ()) else marks

        MARKS.update(self._store, [("", name)], add)
        return marks


def drop_old_marks(store: Store) -> None:
    oldest = _hour(datetime.now(UTC) - NEWS_FOR - timedelta(days=1))
    MARKS.delete(store, [("", record.name) for record in store.records(MARKS.kind) if record.name < oldest])


def _is_news(entry: Entry) -> bool:
    return not entry.backfill and entry.notice.first_seen > datetime.now(UTC) - NEWS_FOR


def _mark_of(entry: Entry) -> Mark:
    return Mark(_hour(entry.notice.first_seen), entry.key)


def _hour(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H}"
