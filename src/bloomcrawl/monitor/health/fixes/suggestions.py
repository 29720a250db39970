"""The suggestions for one site: one for each way in which its lists broke, and one for its details."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from bloomcrawl.crawl.state.progress import LISTS, KeptReply, ListProgress, SiteState, site_states
from bloomcrawl.extract import Source
from bloomcrawl.extract.errors import UnreadablePage
from bloomcrawl.infer.blocking.block_page import find_block_page
from bloomcrawl.infer.lists.data_lists import guess_data_list
from bloomcrawl.infer.lists.reader import guess_list
from bloomcrawl.infer.notice.body_selector import guess_body
from bloomcrawl.infer.writing import KeyPath, site_text
from bloomcrawl.monitor.health.fixes.checker import FixChecker, Keys
from bloomcrawl.monitor.health.fixes.paging import TOTAL_KEYS, PagingRepair
from bloomcrawl.monitor.health.fixes.rows import IDENTITY_FIELDS, RowRepair
from bloomcrawl.monitor.health.replies import detail_reply, list_reply
from bloomcrawl.monitor.health.survey import survey
from bloomcrawl.notice import Notice, Row
from bloomcrawl.sites import NoBody, Site, SiteFault
from bloomcrawl.store.contract import Selection, Store

SAMPLE = 5
MOST_LISTS = 10  # a site's lists nearly always break alike
COMPARED_NOTICES = 200

Phrase = Callable[[str], str]


class Fix(Struct, frozen=True):
    list: str  # its name; empty for a site's only list, for several with the same fix, and for the detail
    yaml: str  # keys to put into the site file; empty if they would read only a part of the list
    sample: tuple[str, ...]  # the first titles that they find, or the first lines of the body
    unrepaired: tuple[str, ...] = ()  # keys that still find nothing, such as `list.next`


def suggest_fixes(store: Store, site: Site, phrase: Phrase = str) -> list[Fix]:
    """`phrase` may translate the comments in the keys."""
    names = [site.name]
    fixes: list[Fix | None] = []
    for health in survey(store, names, daily={}):
        broken = [each.name for each in health.lists if each.state == "broken" and each.name in site.lists]
        progress, stored = LISTS.read(store, names), _compared_notices(store, site) if broken else []
        for name in broken[:MOST_LISTS]:
            known = progress.get((site.name, name), ListProgress())
            if checker := _checker(site, name, list_reply(store, site.name, name, known)):
                fixes.append(_list_fix(checker, stored, known.rows, phrase))
        state = site_states(store, names).get(site.name, SiteState())
        is_broken = site.has_detail and health.incomplete and state.detail_gap and state.detail_gap.kind == "broken"
        if is_broken and (checker := _checker(site, next(iter(site.lists)), detail_reply(store, site.name, state))):
            fixes.append(_detail_fix(checker, phrase))
    distinct: dict[object, Fix] = {}
    for fix in filter(None, fixes):
        same = fix.yaml, fix.unrepaired
        distinct[same] = replace(fix, list="") if same in distinct else fix
    return list(distinct.values())


def _compared_notices(store: Store, site: Site) -> list[Notice]:
    """Those likely to be on page 1. It holds the notices stored last, or after a backfill those stored first."""
    selection = Selection(sites=[site.name])
    return [
        entry.notice for is_newest in (False, True) for entry in store.entries(selection, is_newest, COMPARED_NOTICES)
    ]


def _checker(site: Site, list_name: str, reply: KeptReply | None) -> FixChecker | None:
    """An error page has menus too, and no selector fixes it."""
    if reply is None:
        return None
    source = Source(reply.text, reply.url)
    return FixChecker(site, list_name, source, reply.at) if reply.status < 300 and not find_block_page(source) else None


def _list_fix(checker: FixChecker, stored: list[Notice], former_rows: int, phrase: Phrase) -> Fix | None:
    guess = guess_data_list(checker.source) or guess_list(checker.source)
    keys = RowRepair(checker, guess if guess and guess.is_sure else None, stored).keys()
    name, page = checker.scope.list, checker.read_list(keys)
    if not page or not page.rows:
        identity = tuple(f"list.fields.{key}" for key in IDENTITY_FIELDS if key in checker.written["list"]["fields"])
        return Fix(name, "", (), ("list.rows", *identity)) if guess and guess.is_sure else None
    paging = PagingRepair(checker, guess, keys)
    paging.repair(former_rows)
    lost_fields = [field for field, rows in page.filled.items() if not rows]
    unrepaired = (*(f"list.fields.{field}" for field in lost_fields), *(f"list.{key}" for key in paging.unrepaired))
    # Without a total or an ordinary field, every notice is still stored once.
    if set(lost_fields) & set(IDENTITY_FIELDS) or set(paging.unrepaired) - set(TOTAL_KEYS):
        return Fix(name, "", (), unrepaired)
    if not paging.keys:
        return Fix(name, "", (), unrepaired) if unrepaired else None
    removed: dict[KeyPath, str] = {
        ("list", key): phrase("null removes this key") for key in paging.keys if paging.keys[key] is None
    }
    sample = tuple(row.title or row.url or row.id or "" for row in page.rows[:SAMPLE])
    return Fix(name, site_text({"list": paging.keys}, removed), sample, unrepaired)


def _detail_fix(checker: FixChecker, phrase: Phrase) -> Fix | None:
    detail = checker.written.get("detail")
    # Of several requests, the kept reply does not tell which one it answered.
    if isinstance(detail, list) or not (guess := guess_body(checker.source)):
        return None
    selector = guess[0]
    written: Keys = detail.get("fields", {}) if isinstance(detail, dict) else {}
    # Fields that lay inside the old body, as attachments do, lie inside the new one.
    inside = f"{written.get('body')} "
    fields = {"body": selector} | {
        name: selector and f"{selector} {extractor.removeprefix(inside)}"
        for name, extractor in written.items()
        if isinstance(extractor, str) and extractor.startswith(inside) and (selector or name == "attachments")
    }
    keys = {"detail": {"fields": fields}}
    if site := checker.compile(keys):
        with suppress(SiteFault, NoBody, UnreadablePage):
            reading = site.read_detail(checker.source, checker.scope, Row(url=checker.source.url), checker.fetched)
            # Many notices have no attachments.
            lost = [name for name in written if name not in (*reading.found, *fields) and name != "attachments"]
            advice = (
                phrase("or remove this key, and the body is found automatically")
                if selector
                else phrase("remove this key, and the body is found automatically")
            )
            lines = [line[:100] for line in (reading.row.body or "").splitlines() if line.strip()]
            text = site_text(keys, {("detail", "fields", "body"): advice})
            return Fix("", text, tuple(lines[:SAMPLE]), tuple(f"detail.fields.{name}" for name in lost))
    return None
