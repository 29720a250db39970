from contextlib import closing
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from bloomcrawl.alerts import health_changes
from bloomcrawl.alerts.messages import compose
from bloomcrawl.alerts.outbox import HealthAlert, change_outbox, open_outbox, read_outbox
from bloomcrawl.alerts.receivers import Receiver
from bloomcrawl.alerts.rules_file import load_alert_config
from bloomcrawl.crawl.state.progress import LISTS, SITES, Gap, ListProgress, PassReport, SiteState
from bloomcrawl.crawl.state.round_plans import ROUND_PLANS, RoundPlan
from bloomcrawl.notice import Row
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.store import open_store
from bloomcrawl.store.contract import ListedRow


class Watch:
    """One site, looked at by two processes."""

    def __init__(self, store, config):
        self.store, self.round, self.now, self.told = store, 0, 2e9, []
        self.wrong_by, self.last_box = 0, None
        self.watchers = [health_changes.HealthWatcher(store, config) for _ in range(2)]
        open_outbox(store, "team", [])

    def time(self):
        return self.now + self.wrong_by

    def monotonic(self):
        return self.now

    def rounds(self, *troubles, **state):
        for trouble in troubles:
            self.round += 1
            moment = datetime.now(UTC)
            report = PassReport(
                "incremental",
                moment,
                moment,
                gaps=[Gap(trouble, Reason(Code.PAGE, page=1), Reason.of_text("<why>"))] if trouble else [],
            )
            values = {"round": self.round, "lists": [""], "every": 3600, "started": moment, "ended": moment} | state
            LISTS.update(self.store, [("city", "")], lambda *_, report=report: ListProgress(passes=[report]))
            SITES.update(self.store, [("city", "")], lambda *_, values=values: SiteState(**values))
            self.wait(1)
        return self.told

    def wait(self, seconds):
        self.now += seconds
        for watcher in self.watchers:
            watcher.check({"city"})
            change_outbox(self.store, "team", self._take)
        return self.told

    def _take(self, box):
        self.told += [change.state for change in box.changes]
        self.last_box = replace(box) if box.changes else self.last_box
        box.changes = []
        return True


@pytest.fixture
def make_watch(tmp_path, write_alerts, monkeypatch):
    def make(rules=""):
        watch = Watch(store, load_alert_config(write_alerts(f"receivers: {{team: 'json://127.0.0.1:9'}}\n{rules}")))
        monkeypatch.setattr(health_changes, "time", watch)
        return watch

    with closing(open_store(str(tmp_path / "store.db"))) as store:
        yield make


@pytest.mark.parametrize(
    ("rounds", "told"),
    [
        ([None, None], []),
        ([None, "down", None, "down", None], []),
        ([None, "down", "down", "down", None], ["down"]),
        ([None, "down", "down", None, None], ["down", "healthy"]),
        ([None, "partial", "down"], ["down"]),
        ([None, "broken", None, "broken", None, "broken"], ["broken"]),
        (["down", "down", None, None] * 6, ["down", "healthy"] * 2),
    ],
)
def test_changes_are_told_once_and_without_flapping(make_watch, rounds, told):
    assert make_watch().rounds(*rounds) == told


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", "• city is broken (was healthy)\npage 1: ＜why＞"),
        ("zh", "• city：解析失效（此前：正常）\n第 1 页：＜why＞"),
    ],
)
def test_the_cause_is_in_the_language_of_the_alert(make_watch, language, text):
    watch = make_watch()
    watch.rounds("broken")
    assert compose(watch.last_box, Receiver("team", "json://127.0.0.1:9"), language).body == text


def test_the_quick_retry_of_auto_is_no_reason_to_tell(make_watch):
    watch = make_watch()
    ROUND_PLANS.update(watch.store, [("city", "")], lambda *_: RoundPlan(round=3))
    assert watch.rounds(None, "down", "down") == []
    watch.wait(health_changes.SHORTEST_HOLD)
    assert watch.rounds("down") == ["down"]


def test_a_cause_that_was_queued_as_text_is_still_shown(make_watch):
    store = make_watch().store
    change_outbox(
        store, "team", lambda box: box.changes.append(HealthAlert("city", "down", "healthy", "HTTP 503", 1)) or True
    )
    assert compose(read_outbox(store, "team"), Receiver("team", "json://127.0.0.1:9"), "zh").body.endswith("\nHTTP 503")


def test_trouble_that_lasts_is_told_without_another_round(make_watch):
    watch = make_watch()
    watch.rounds(None)
    assert watch.rounds(None, blocked="429", ended=None) == watch.wait(3600) == []
    assert watch.wait(3600) == ["blocked"]


def test_a_clock_that_is_set_back_makes_no_hold_longer(make_watch):
    watch = make_watch()
    watch.rounds(None)
    watch.rounds(None, blocked="429", ended=None)
    watch.wrong_by = -10 * health_changes.DAY_SECONDS
    assert watch.wait(3600) == []
    assert watch.wait(7200) == ["blocked"]


def test_a_first_round_in_progress_and_a_pause_are_no_news(make_watch):
    watch = make_watch()
    watch.rounds(None, ended=None)
    watch.wait(health_changes.DAY_SECONDS)
    watch.rounds(None, None, None, paused=True)
    assert watch.wait(health_changes.DAY_SECONDS) == []


def test_a_site_that_falls_quiet_and_publishes_again(make_watch):
    watch, today = make_watch(), datetime.now(UTC).date()

    def publish(age):
        watch.store.add_rows(
            [ListedRow(bytes([age] * 16), "city", Row(published=str(today - timedelta(age))), True, False)]
        )

    publish(120)
    assert watch.rounds(None, None, None) == ["quiet"]
    publish(0)
    watch.wait(health_changes.FULL_CHECK_SECONDS)
    assert watch.rounds(None, None) == ["quiet", "healthy"]


@pytest.mark.parametrize("rule", ["health: no", "sites: port"])
def test_a_rule_may_leave_health_out(make_watch, rule):
    assert make_watch(f"rules: {{a: {{{rule}}}}}").rounds("broken") == []
