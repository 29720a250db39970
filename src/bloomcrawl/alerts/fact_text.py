"""A tender's amounts and deadline as people read them, in alerts and on the dashboard."""

from datetime import datetime

from bloomcrawl.linking.timezones import guess_timezone
from bloomcrawl.notice import Notice
from bloomcrawl.reasons import Language
from bloomcrawl.search.criteria import Query

is_open = Query(open=True).matches


def amount_text(amount: float, currency: str | None, language: Language) -> str:
    """Never rounded: `128.5万元` or `CNY 1,285,000`."""
    if language == "zh" and currency == "CNY":
        return f"{_figure(amount / 10_000)}万元" if amount >= 10_000 else f"{_figure(amount)}元"
    return f"{currency or ''} {_figure(amount, places=2)}".strip()


def deadline_text(notice: Notice) -> str:
    """In the site's own time. While bids are taken, it is the deadline as corrections have left it."""
    stated = (notice.tender.deadline if notice.tender else None) or ""
    if not (notice.open_until and is_open(notice)):
        return minute_text(stated)
    try:
        zone = datetime.fromisoformat(stated).tzinfo
    except ValueError:
        zone = None
    zone = zone or guess_timezone(notice.title, notice.tender.buyer if notice.tender else None)
    return f"{notice.open_until.astimezone(zone):%Y-%m-%d %H:%M}".removesuffix(" 23:59")


def minute_text(moment: str | None) -> str:
    """An ISO 8601 day or time as the site wrote it, without seconds and offset."""
    return (moment or "")[:16].replace("T", " ")


def _figure(number: float, places: int = 6) -> str:
    return f"{number:,.{places}f}".rstrip("0").rstrip(".")
