"""From a real store to a receiver on loopback, one step at a time."""

import asyncio
import email
import email.policy
import json
import re
from contextlib import closing
from datetime import date, timedelta
from hashlib import blake2b

import pytest
from apprise.plugins.base import NotifyBase

from bloomcrawl.alerts import leased_sender, new_notices, outbox, receivers, sender
from bloomcrawl.alerts.messages import compose, plain
from bloomcrawl.alerts.rules_file import load_alert_config
from bloomcrawl.crawl.services.backend import Backend
from bloomcrawl.monitor.repair import actions, forgotten
from bloomcrawl.notice import Row
from bloomcrawl.store import open_store
from bloomcrawl.store.contract import DetailResult, ListedRow, Selection
from tests.support import store_samples
from tests.support.tender_samples import DEADLINE, NAME, tender

HOSTILE = '<!channel> <at user_id="all">x</at> @all [click](http://127.0.0.1/) <b>&\r\nBcc: x@example.org'


def key(title):
    return blake2b(title.encode(), digest_size=16).digest()


def add(store, *titles, body=None, site="city", complete=True, backfill=False, url=None):
    rows = [Row(title=title, body=body, url=url or f"http://127.0.0.1/{key(title).hex()}") for title in titles]
    store.add_rows([ListedRow(key(row.title), site, row, complete, backfill) for row in rows])


class Process:
    """What one `run` does, without its pauses."""

    def __init__(self, store, config):
        self.store, self.config = store, config
        for receiver in config.receivers:
            outbox.open_outbox(store, receiver.name, [rule.name for rule in config.rules_for(receiver.name)])
        self.news = new_notices.NewNotices(store, config)
        self.senders = [sender.AlertSender(Backend(store, store.id, None), config, each) for each in config.receivers]

    def read(self):
        while self.news.step():
            pass

    async def send(self, times=1):
        self.read()
        for _ in range(times):
            await asyncio.gather(*(each.deliver() for each in self.senders))


class Clock:
    """Each reading is `step` later than the last."""

    now, step, wrong_by = 2e9, 1000.0, 0

    def time(self):
        self.now += self.step
        return self.now + self.wrong_by

    def monotonic(self):
        return self.now


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    monkeypatch.setattr(leased_sender, "time", made := Clock())
    monkeypatch.setattr("bloomcrawl.monitor.service.clock.time", made)
    monkeypatch.setattr(NotifyBase, "throttle", lambda *_, **__: None)
    return made


@pytest.fixture
def store(tmp_path):
    with closing(open_store(str(tmp_path / "store.db"))) as opened:
        yield opened


@pytest.fixture
def start(store, inbox, write_alerts):
    def start(more="", url=None, store=store):
        return Process(store, load_alert_config(write_alerts(f"receivers:\n  team: {url or inbox.url}\n{more}")))

    return start


def told(inbox):
    return re.findall(r"• (.*)", inbox.text)


async def test_only_news_that_matches_is_told(any_store, start, inbox):
    add(any_store, "bridge before the rule")
    rules = "rules: {a: {include: bridge, exclude: void, exclude_title: award, sites: 'ci*'}, b: {include_title: one}}"
    process = start(rules, store=any_store)
    add(any_store, "bridge of a first pass", backfill=True)
    add(any_store, "bridge elsewhere", site="port")
    add(any_store, "bridge one", "bridge award", "tunnel", body="one")
    add(any_store, "bridge withdrawn", body="VOID")
    add(any_store, "works", body="a ＢＲＩＤＧＥ, and its award")
    await process.send(2)
    any_store.add_version(key("works"), Row(title="works", body="a longer bridge"))
    await process.send()
    assert told(inbox) == ["bridge one", "works"]
    assert inbox.taken[0]["title"] == "bloomcrawl: 2 new notices"


async def test_a_notice_is_told_once_through_failure_completion_and_revision(store, start, inbox):
    rules, titles = "rules: {a: {include: bridge}}", ["bridge", "works"]
    process = start(rules)
    add(store, *titles, complete=False)
    await process.send()
    store.save([DetailResult(key(title), Row(title=title), failure="503") for title in titles])
    await process.send()
    assert told(inbox) == ["bridge"]
    store.save([DetailResult(key(title), Row(title=title, body="a bridge")) for title in titles])
    await start(rules).send()
    assert told(inbox) == titles
    for body in ("a bridge, revised", "a bridge, again"):
        for title in titles:
            assert store.add_version(key(title), Row(title=title, body=body))
        await start(rules).send()
    assert told(inbox) == titles


async def test_while_stopped_old_rules_go_on_and_new_ones_have_not_begun(store, start, inbox, monkeypatch):
    monkeypatch.setattr(new_notices, "ALERT_BATCH_NOTICES", 2)
    start("rules: {a: {include: bridge}}")
    add(store, "bridge", "tunnel", "x", "y", "z", "last bridge")
    store.add_version(key("bridge"), Row(title="bridge", body="revised before it was read"))
    process = start("rules: {a: {include: bridge}, b: {include: tunnel}}")
    store.add_version(key("tunnel"), Row(title="tunnel", body="older than its rule"))
    add(store, "new tunnel")
    await process.send()
    assert told(inbox) == ["last bridge", "bridge", "new tunnel"]


async def test_marks_are_dropped_only_when_their_notices_are_too_old_to_tell(store, start, inbox, monkeypatch):
    process = start()
    for title in ("one", "two"):
        add(store, title)
        await process.send()
    new_notices.drop_old_marks(store)
    assert new_notices.MARKS.read(store)
    monkeypatch.setattr(new_notices, "NEWS_FOR", timedelta(days=-2))
    new_notices.drop_old_marks(store)
    assert not new_notices.MARKS.read(store)
    store.add_version(key("one"), Row(title="one", body="revised"))
    await process.send()
    assert told(inbox) == ["one", "two"]


@pytest.mark.parametrize(
    ("language", "facts"),
    [
        ("en", "Buyer: 云溪市第一人民医院 · Budget: CNY 1,285,000 · Deadline: 2099-03-20 09:30"),
        ("zh", "采购人：云溪市第一人民医院 · 预算：128.5万元 · 截止：2099-03-20 09:30"),
    ],
)
async def test_an_alert_shows_buyer_budget_and_deadline(store, start, inbox, language, facts):
    process = start(f"language: {language}")
    store.add_rows([tender(1, budget=1_285_000, currency="CNY")])
    await process.send()
    assert f"• {NAME}招标公告\n{facts}\na · 2026-03-01\n" in inbox.text


@pytest.mark.parametrize(
    ("language", "kind", "facts"),
    [
        ("en", "award", "Winner: 甲公司, ＠all · Amount: CNY 1,186,000"),
        ("zh", "award", "中标人：甲公司, ＠all · 金额：118.6万元"),
        ("zh", "candidates", "第一候选人：甲公司, ＠all · 金额：118.6万元"),
    ],
)
async def test_a_result_shows_its_winners_and_amount(store, start, inbox, language, kind, facts):
    process = start(f"language: {language}")
    store.add_rows([tender(1, kind=kind, winners=["甲公司", "@all"], award_amount=1_186_000, currency="CNY")])
    await process.send()
    assert f"云溪市第一人民医院 · {facts}\n" in inbox.text


def numbers_told(inbox):
    return list(map(int, re.findall(r"example\.org/(\d+)", inbox.text)))


@pytest.mark.parametrize("together", [False, True])
@pytest.mark.parametrize("order", [(1, 2, 3), (2, 1, 3), (3, 2, 1)])
async def test_each_receiver_is_told_of_the_first_copy_that_it_asks_for(
    store, start, inbox, make_inbox, order, together
):
    other = make_inbox()
    process = start(f"  other: {other.url}\nrules: {{a: {{to: team}}, b: {{to: other, sites: [s2, s3]}}}}")
    for n in order:
        store.add_rows([tender(n, f"s{n}")])
        if not together:
            await process.send()
    await process.send()
    store.add_rows([tender(4, "s4", "correction", day=2, deadline="2099-04-01")])  # all copies are read again
    await process.send()
    assert numbers_told(inbox) == [order[0], 4]
    assert numbers_told(other) == [next(n for n in order if n != 1)]


async def test_a_copy_of_a_notice_that_was_never_told_is_news(store, start, inbox):
    store.add_rows([tender(1, "a")])
    process = start("rules: {a: {query: {no_copies: true}}}")
    store.add_rows([tender(2, "b"), tender(3, "c")])
    await process.send()
    assert numbers_told(inbox) == [2]


async def test_a_copy_of_a_forgotten_and_refetched_notice_is_no_news(store, start, inbox):
    process = start()
    store.add_rows([tender(1, "a")])
    await process.send()
    forgotten.keep_arrivals(store, selection := Selection(keys=[store_samples.key(1)]))
    store.forget(selection)
    store.add_rows([tender(1, "a"), tender(2, "b")])
    await process.send()
    assert numbers_told(inbox) == [1]


async def test_a_rule_follows_a_project_from_an_early_correction_to_its_award(store, start, inbox):
    process = start("rules: {a: {query: {place: 浙江, min_budget: 100万, open: true, related: true}}}")
    for notice in (
        tender(1, kind="correction", day=2, deadline=DEADLINE),
        tender(2, province="浙江"),
        tender(3, province="江苏", buyer="松川区图书馆", project_number="SC-1"),
        tender(4, province="浙江", buyer="柳汀县水务局", project_number="LT-1", deadline="2026-03-09"),
        tender(5, kind="award", day=20, winners=["东屿科技有限公司"]),
    ):
        store.add_rows([notice])
        await process.send()
    assert numbers_told(inbox) == [1, 2, 5]


@pytest.mark.parametrize("result", [{}, {"winners": ["甲" * 100], "award_amount": 123_456_789_012.34}])
async def test_the_longest_alert_with_facts_fits_the_smallest_message(store, start, result):
    process = start("language: zh\nrules: {a: {include: " + "医" * 40 + "}}", url="wecombot://HUSH")
    notice = tender(
        1, "站" * 60, title="医" * 300, buyer="院" * 100, budget=123_456_789_012.34, currency="CNY", **result
    )
    notice.row.url = "https://example.org/" + "x" * 680
    store.add_rows([notice])
    process.read()
    box = outbox.read_outbox(store, "team")
    box.overflow = box.overflow_after = 10**9
    message = compose(box, process.config.receivers[0], "zh")
    assert notice.row.url in message.body
    assert len(f"{message.title}\r\n{message.body}".encode()) <= 2048


async def test_a_receiver_that_is_down_is_tried_ever_less_often_and_loses_nothing(store, start, inbox, clock):
    process, inbox.status, clock.step = start(), 503, 0
    add(store, "bridge")
    tries = []
    for second in range(40):
        before = inbox.tries
        await process.send()
        tries += [second] * (inbox.tries - before)
        clock.now += 1
    assert tries == [0, 5, 15, 35]
    inbox.status = 200
    await start().send(2)
    assert told(inbox) == ["bridge"]


async def test_a_receiver_that_hangs_holds_up_no_other(store, start, inbox, make_inbox, monkeypatch):
    monkeypatch.setattr(receivers, "SEND_SECONDS", 1)
    other, inbox.hangs = make_inbox(), True
    process = start(f"  other: {other.url}")
    add(store, "bridge")
    await process.send()
    assert (told(inbox), told(other)) == ([], ["bridge"])
    assert outbox.read_outbox(store, "team").notices


async def test_several_processes_send_once_and_take_over_from_a_dead_one(store, start, inbox, clock):
    first, second, inbox.hangs, clock.step = start(), start(), True, 0
    add(store, "bridge")
    dying = asyncio.create_task(first.send())
    while not inbox.tries:
        await asyncio.sleep(0.01)
    await second.send()
    assert inbox.tries == 1
    dying.cancel()
    clock.now += leased_sender.SENDER_LEASE_SECONDS + 1
    inbox.hangs = False
    await asyncio.gather(second.send(), start().send())
    assert inbox.tries == 2
    assert outbox.read_outbox(store, "team").is_empty


async def test_alerts_within_the_pause_become_one_digest(store, start, inbox, clock):
    process, clock.step = start("language: 中文"), 0
    for title in "甲乙丙":
        add(store, title)
        await process.send()
    clock.now += 60
    await process.send()
    assert [payload["title"] for payload in inbox.taken] == ["bloomcrawl: 1 条新公告", "bloomcrawl: 2 条新公告"]


@pytest.mark.parametrize("wrong_by", [-3 * 3600, -50, 3 * 3600])
async def test_a_machine_with_a_wrong_clock_keeps_to_anothers_pause(store, start, inbox, clock, wrong_by):
    right, wrong, clock.step = start(), start(), 0
    for second in range(0, 130, 5):
        clock.wrong_by = wrong_by
        await wrong.send()
        add(store, f"at {second}")
        for process, clock.wrong_by in ((right, 0), (wrong, wrong_by)):
            await process.send()
        clock.now += 5
    assert len(inbox.taken) == 3


@pytest.mark.parametrize("restarts", [False, True])
async def test_a_clock_that_is_set_back_holds_up_no_alert(store, start, inbox, clock, restarts):
    process, clock.step = start(), 0
    add(store, "before")
    await process.send()
    add(store, "after")
    clock.wrong_by = -3 * 3600
    await process.send()
    clock.now += 60
    await (start() if restarts else process).send()
    assert told(inbox) == ["before", "after"]


async def test_a_title_that_the_service_refuses_does_not_block_the_rest(store, start, inbox):
    process, inbox.refuses = start(), "forbidden"
    add(store, "forbidden")
    await process.send(sender.FAILURES_BEFORE_COUNTS + 1)
    add(store, "bridge")
    await process.send()
    assert "Notices not shown here: 1." in inbox.text
    assert told(inbox) == ["bridge"]


# The URL, where Apprise keeps the service's address, its answers for yes and no, and the bytes of text that it takes.
SERVICES = {
    "dingtalk": ("dingtalk://HUSH", "NotifyDingTalk.notify_url", '{"errcode":0}', '{"errcode":130101}', 20_000),
    "feishu": ("feishu://HUSH", "NotifyFeishu.notify_url", '{"code":0}', '{"code":19001,"msg":"HUSH"}', 20_000),
    "lark": ("lark://HUSH", "NotifyLark.notify_url", '{"StatusCode":0}', '{"code":19001,"msg":"HUSH"}', 20_000),
    "wecombot": ("wecombot://HUSH", "NotifyWeComBot.notify_url", '{"errcode":0}', '{"errcode":45009}', 2048),
    "slack": ("slack://T1/B2/HUSH", "NotifySlack.webhook_url", "ok", "invalid_token HUSH", 8000),
}


@pytest.fixture(params=SERVICES)
def chat(request, monkeypatch, start, inbox):
    """A service's own plugin, with the inbox in place of the service's address."""
    url, address, inbox.reply, inbox.refusal, inbox.limit = SERVICES[request.param]
    monkeypatch.setattr(f"apprise.plugins.{request.param}.{address}", f"http://127.0.0.1:{inbox.port}/hook")
    process = start(url=url)
    plugin = process.config.receivers[0]._plugin
    assert getattr(plugin, address.partition(".")[2]).startswith("http://127.0.0.1:")
    return process


def chat_text(payload):
    if "attachments" in payload:
        assert not payload["mrkdwn"]
        return payload["attachments"][0]["text"]
    return payload["text"]["content"] if "msgtype" in payload else payload["content"]["text"]


async def test_an_error_inside_a_200_is_a_failure_and_shows_no_token(store, chat, inbox, caplog, capfd):
    yes, inbox.reply = inbox.reply, inbox.refusal
    add(store, "bridge")
    await chat.send()
    assert outbox.read_outbox(store, "team").failures == 1
    assert "HUSH" not in f"{caplog.text}{capfd.readouterr()}{store.records(outbox.OUTBOXES.kind)}"
    inbox.reply = yes
    await chat.send(2)
    assert inbox.tries == 2
    assert outbox.read_outbox(store, "team").is_empty


@pytest.mark.parametrize("page", ["<html>OK: /hook/HUSH</html>", "", "{}", '{"code":false,"errcode":false}', "[0]"])
async def test_a_gateways_200_is_no_receipt(store, chat, inbox, caplog, page):
    yes, inbox.reply = inbox.reply, page
    add(store, "bridge")
    await chat.send()
    assert outbox.read_outbox(store, "team").notices
    assert "not the service's receipt" in caplog.text
    assert "HUSH" not in caplog.text
    inbox.reply = yes
    await chat.send()
    assert outbox.read_outbox(store, "team").is_empty


async def test_a_chat_that_redirects_has_not_taken_the_message(store, chat, inbox, caplog):
    inbox.redirect = 301
    add(store, "bridge")
    await chat.send()
    assert outbox.read_outbox(store, "team").notices
    assert "a redirect (code 301)" in caplog.text
    assert "HUSH" not in caplog.text


@pytest.mark.parametrize("scheme", ["json", "form", "xml"])
@pytest.mark.parametrize("status", [301, 302, 303])
async def test_a_webhook_that_redirects_has_not_taken_the_message(store, start, inbox, caplog, scheme, status):
    process, inbox.redirect = start(url=inbox.url.replace("json", scheme)), status
    add(store, "bridge")
    await process.send()
    assert outbox.read_outbox(store, "team").notices
    assert f"a redirect (code {status})" in caplog.text
    assert "HUSH" not in caplog.text


async def test_a_webhook_may_be_told_to_follow_redirects(store, start, inbox):
    process, inbox.redirect = start(url=f"{inbox.url}?redirect=yes"), 308
    add(store, "bridge")
    await process.send()
    assert told(inbox) == ["bridge"]


async def test_a_burst_fits_the_service_and_accounts_for_every_notice(store, chat, inbox, clock):
    titles = [f"{number} 号{'道路&改造' * (number % 60)}" for number in range(1200)]
    add(store, *titles)
    chat.read()
    assert len(outbox.read_outbox(store, "team").notices) == outbox.MOST_WAITING_ALERTS
    clock.step, sent_at = 0, []
    for second in range(30):
        await chat.send()
        sent_at += [second] * (inbox.tries - len(sent_at))
        clock.now += 1
    assert sent_at == [0, 4, 8, 12, 16]
    texts = [chat_text(payload) for payload in inbox.taken]
    assert max(len(text.encode()) for text in texts) <= inbox.limit
    assert max(len(json.dumps(payload)) for payload in inbox.taken) <= 20_000
    shown = [int(number) for number in re.findall(r"• (\d+)", "".join(texts))]
    left_out, after = re.search(r"not shown here: ([\d,]+)\..*export --after (\d+)$", texts[-1]).groups()
    assert shown == list(range(1200 - int(left_out.replace(",", ""))))
    assert [entry.notice.title for entry in store.entries(Selection(after=int(after)))] == titles[len(shown) :]


async def test_scraped_text_stays_text_in_chat(store, chat, inbox):
    add(store, HOSTILE, url="http://me:HUSH@127.0.0.1/<!here>/@all/[a](b)")
    await chat.send()
    text = chat_text(inbox.taken[0])
    assert "＜!channel＞" in text
    assert not re.search(r"[<>@]|\]\(|\nBcc|HUSH", text)


@pytest.mark.parametrize(("form", "escaped"), [("markdown", r"\*\*bold\*\*"), ("html", "&amp;lt;")])
async def test_scraped_text_is_escaped_for_a_format_that_the_url_asks_for(store, start, inbox, form, escaped):
    process = start(url=f"{inbox.url}?format={form}")
    add(store, "**bold** &lt;")
    await process.send()
    assert escaped in inbox.text


async def test_mail_is_plain_text_with_no_header_from_a_site(store, start):
    letters = []

    async def smtp(reader, writer):
        writer.write(b"220 ready\r\n")
        async for line in reader:
            if line.upper().startswith(b"DATA"):
                writer.write(b"354 go on\r\n")
                letters.append((await reader.readuntil(b"\r\n.\r\n"))[:-3])
            writer.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")
        writer.close()

    async with await asyncio.start_server(smtp, "127.0.0.1", 0) as server:
        port = server.sockets[0].getsockname()[1]
        process = start("language: zh", f"mailto://127.0.0.1:{port}?from=me@example.org&to=you@example.org")
        add(store, HOSTILE, "桥梁")
        await process.send()
    [letter] = [email.message_from_bytes(each, policy=email.policy.default) for each in letters]
    assert (letter["Subject"], letter["Bcc"]) == ("bloomcrawl: 2 条新公告", None)
    assert letter.get_content_type() == "text/plain"
    assert "• 桥梁" in letter.get_content()


async def test_a_notice_that_is_forgotten_and_fetched_again_is_no_news(store, inbox):
    add(store, "before the rule")
    process = Process(store, load_alert_config(inbox.url))
    add(store, "history", backfill=True)
    add(store, "told")
    await process.send()
    add(store, "not yet read")
    titles = ["before the rule", "history", "told", "not yet read"]
    for _ in range(2):
        assert actions.forget(store, Selection(since=date.min), ["city"]) == len(titles)
        add(store, *titles)
        await process.send()
    assert re.findall("• (.*)", inbox.text) == ["told", "not yet read"]


def test_text_between_an_address_and_an_at_sign_is_kept():
    line = plain("（http://ggzy.example.cn）下载文件，9:30前发至zbb@example.cn")
    assert "下载文件，9:30前发至zbb" in line
