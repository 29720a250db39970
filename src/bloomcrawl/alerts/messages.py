"""The text of the messages. Text from sites is made harmless before it is queued."""

import re
from dataclasses import dataclass
from urllib.parse import quote

from msgspec.structs import replace

from bloomcrawl.alerts.fact_text import amount_text, deadline_text
from bloomcrawl.alerts.outbox import HealthAlert, NoticeAlert, Outbox
from bloomcrawl.alerts.receivers import Receiver
from bloomcrawl.logins import without_logins
from bloomcrawl.monitor.health.state_names import STATE_NAMES
from bloomcrawl.monitor.health.survey import WORST_FIRST
from bloomcrawl.reasons import Language
from bloomcrawl.store.contract import Entry

LONGEST_TEXT = 200
LONGEST_TITLE_WITH_FACTS = 110
LONGEST_TITLE_WITH_WINNERS = 70
LONGEST_BUYER = 40
LONGEST_WINNERS = 40
LONGEST_URL = 700  # with the longest text, one alert still fits WeCom's 2,048 bytes
MOST_IN_BURST = 5  # messages; the last says what was left out

PHRASES: dict[Language, dict[str, str]] = {
    "en": {
        "notice": "1 new notice",
        "notices": "{:,} new notices",
        "change": "1 change of health",
        "changes": "{:,} changes of health",
        "and": ", ",
        "untitled": "(no title)",
        "buyer": "Buyer: {}",
        "budget": "Budget: {}",
        "deadline": "Deadline: {}",
        "winner": "Winner: {}",
        "candidate": "First candidate: {}",
        "amount": "Amount: {}",
        "state": "{site} is {state} (was {former})",
        "more notices": "Notices not shown here: {:,}. They are in the dashboard, and in: bloomcrawl export --after {}",
        "more changes": "Changes of health not shown here: {:,}. See the dashboard, or: bloomcrawl status",
        "trial": "trial message",
        "trial body": "Alerts will arrive here.",
    }
    | STATE_NAMES["en"],
    "zh": {
        "notice": "1 条新公告",
        "notices": "{:,} 条新公告",
        "change": "1 个站点状态变化",
        "changes": "{:,} 个站点状态变化",
        "and": "，",
        "untitled": "（无标题）",
        "buyer": "采购人：{}",
        "budget": "预算：{}",
        "deadline": "截止：{}",
        "winner": "中标人：{}",
        "candidate": "第一候选人：{}",
        "amount": "金额：{}",
        "state": "{site}：{state}（此前：{former}）",
        "more notices": "另有 {:,} 条公告未列出。请查看面板，或运行：bloomcrawl export --after {}",
        "more changes": "另有 {:,} 个状态变化未列出。请查看面板，或运行：bloomcrawl status",
        "trial": "测试消息",
        "trial body": "提醒将发送到这里。",
    }
    | STATE_NAMES["zh"],
}

_BLANKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
# Feishu reads <at> and [links](…) even in plain text, others read @all, and a webhook may pass text on to any of them.
_LOOKALIKES = str.maketrans("<>@", "＜＞＠")


@dataclass(frozen=True)
class Message:
    summary: str  # how many alerts of each kind
    body: str
    # What leaves the outbox once the message is taken, whether it was shown or only counted.
    notices: list[NoticeAlert]
    changes: list[HealthAlert]
    overflow: int = 0
    is_last: bool = False  # of its burst

    @property
    def title(self) -> str:
        return _title(self.summary)


def plain(text: str, longest: int = LONGEST_TEXT) -> str:
    """One short line that no service takes for markup or a mention."""
    line = _BLANKS.sub(" ", text[: 10 * LONGEST_TEXT]).strip().translate(_LOOKALIKES).replace("](", "] (")
    return line if len(line) <= longest else line[: longest - 1] + "…"


def notice_alert(entry: Entry) -> NoticeAlert:
    notice = entry.notice
    url = quote(without_logins(notice.url or "", count=1), safe="%/:?#&=+,;!$*'()[]").replace("](", "]%28")
    title, day = plain(notice.title or ""), (notice.published or "")[:10]
    alert = NoticeAlert(entry.cursor, notice.site, title, url if len(url) <= LONGEST_URL else "", day)
    if not (tender := notice.tender):
        return alert
    winners = plain(", ".join(tender.winners), LONGEST_WINNERS)
    return replace(
        alert,
        title=plain(title, LONGEST_TITLE_WITH_WINNERS if winners else LONGEST_TITLE_WITH_FACTS),
        buyer=plain(tender.buyer or "", LONGEST_BUYER),
        budget=tender.budget,
        currency=plain(tender.currency or "")[:3],
        deadline=plain(deadline_text(notice)),
        winners=winners,
        is_candidate=tender.kind == "candidates",
        award_amount=tender.award_amount,
    )


def compose(box: Outbox, receiver: Receiver, language: Language) -> Message:
    """As much as fits. The rest waits for the next message or, at the end of a burst, is counted."""
    phrases = PHRASES[language]
    changes = sorted(box.changes, key=lambda change: WORST_FIRST.index(change.state))
    # Notices first: many unhealthy sites must not crowd out a tender.
    texts = [
        *(_notice_text(alert, language) for alert in box.notices),
        *(_change_text(alert, language) for alert in changes),
    ]
    room = receiver.room - receiver.size(_longest_title_and_footer(phrases))
    fitting = 0
    for text in texts:
        room -= receiver.size(f"{text}\n\n")
        if room < 0 and fitting:
            break
        fitting += 1
    notices, shown = box.notices[:fitting], changes[: max(0, fitting - len(box.notices))]
    if fitting < len(texts) and box.burst < MOST_IN_BURST - 1:
        return Message(_summary(len(notices), len(shown), phrases), "\n\n".join(texts[:fitting]), notices, shown)
    omitted = _left_out(box.notices[fitting:], len(changes) - len(shown), box.overflow, box.overflow_after, phrases)
    summary = _summary(len(box.notices) + box.overflow, len(changes), phrases)
    return Message(summary, "\n\n".join([*texts[:fitting], *omitted]), box.notices, changes, box.overflow, is_last=True)


def counts_only(message: Message, box: Outbox, language: Language) -> str:
    """A body with no text from any site, for a service that refuses some words."""
    phrases = PHRASES[language]
    return "\n\n".join(_left_out(message.notices, len(message.changes), message.overflow, box.overflow_after, phrases))


def trial_message(language: Language) -> tuple[str, str]:
    return _title(PHRASES[language]["trial"]), PHRASES[language]["trial body"]


def _title(summary: str) -> str:
    return f"bloomcrawl: {summary}"


def _summary(notices: int, changes: int, phrases: dict[str, str]) -> str:
    counts = {"notice": notices, "change": changes}
    parts = [phrases[kind if count == 1 else f"{kind}s"].format(count) for kind, count in counts.items() if count]
    return phrases["and"].join(parts)


def _notice_text(alert: NoticeAlert, language: Language) -> str:
    phrases = PHRASES[language]
    budget, amount = (
        "" if each is None else amount_text(each, alert.currency, language)
        for each in (alert.budget, alert.award_amount)
    )
    values = {"buyer": alert.buyer, "budget": budget, "deadline": alert.deadline}
    values |= {"candidate" if alert.is_candidate else "winner": alert.winners, "amount": amount}
    facts = " · ".join(phrases[name].format(value) for name, value in values.items() if value)
    source = " · ".join(filter(None, [plain(alert.site)[:60], alert.day, plain(alert.word)[:30]]))
    return "\n".join(filter(None, [f"• {alert.title or phrases['untitled']}", facts, source, alert.url]))


def _change_text(alert: HealthAlert, language: Language) -> str:
    phrases, cause = PHRASES[language], plain(alert.cause.text(language)) if alert.cause else ""
    head = phrases["state"].format(site=plain(alert.site), state=phrases[alert.state], former=phrases[alert.former])
    return f"• {head}\n{cause}".strip()


def _left_out(
    notices: list[NoticeAlert], changes: int, overflow: int, after: int, phrases: dict[str, str]
) -> list[str]:
    cursors = [alert.cursor - 1 for alert in notices] + ([after] if overflow else [])
    lines = [phrases["more notices"].format(len(notices) + overflow, min(cursors))] if cursors else []
    return lines + ([phrases["more changes"].format(changes)] if changes else [])


def _longest_title_and_footer(phrases: dict[str, str]) -> str:
    many = 10**9
    return "\n\n".join([_title(_summary(many, many, phrases)), *_left_out([], many, many, many * many, phrases)])
