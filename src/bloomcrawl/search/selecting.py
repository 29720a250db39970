"""Applying a query to stored notices, with the parts that depend on a notice's copies and project."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from bloomcrawl.notice import Notice
from bloomcrawl.search.contract import Candidate
from bloomcrawl.search.criteria import Query
from bloomcrawl.search.order import position_of
from bloomcrawl.store.contract import Entry, Selection, Store

MOST_KEYS = 200  # in one call to the store

Reading = Callable[[Selection], Iterable[Entry]]  # at least the selection's matches, in cursor order
IsNew = Callable[[Entry], bool]  # whether a notice was stored since its reader began to follow the store


def scan(store: Store, query: Query, after: int = 0, read: Reading | None = None) -> Iterator[Entry]:
    """All that the query gives to a reader who is at this cursor. In cursor order, except with `related`."""
    read = read or store.entries
    if not (query.project or query.related):
        yield from matching(store, query, read(query.selection(after)))
        return
    through = store.cursor()  # what is stored meanwhile is left whole for the next scan
    if query.related and after:
        yield from _changed_projects(store, query, range(after + 1, through + 1))
        return
    if query.project:
        found: Iterable[Entry] = sorted(project_entries(store, query), key=lambda entry: entry.cursor)
    else:
        found = with_related(store, query, read(query.selection()))
    yield from (entry for entry in found if after < entry.cursor <= through)


def on_reading(store: Store, query: Query, entry: Entry, is_new: IsNew) -> list[Entry]:
    """`scan` for those who follow the store one entry at a time, such as alerts and sinks."""
    if query.related:
        return _project_news(store, query, entry, range(entry.cursor, entry.cursor + 1), is_new)
    return [entry] if selects(store, query, entry) else []


def selects(store: Store, query: Query, entry: Entry) -> bool:
    """Whether the query gives this notice, when it is asked with no cursor."""
    notice = entry.notice
    if query.project:
        return any(each.key == entry.key for each in project_entries(store, query))
    if notice.project and (query.related or (query.no_copies and notice.duplicate_of and query.matches(notice))):
        return any(each.key == entry.key for each in _chosen(query, store.project(bytes.fromhex(notice.project))))
    return query.matches(notice)


def matching(store: Store, query: Query, entries: Iterable[Entry]) -> Iterator[Entry]:
    """Those that match by themselves. A copy is left out only for an earlier one that matches too."""
    matches = (entry for entry in entries if query.matches(entry.notice))
    if not query.no_copies:
        yield from matches
        return
    while batch := list(islice(matches, MOST_KEYS)):
        keys = {bytes.fromhex(entry.notice.duplicate_of) for entry in batch if entry.notice.duplicate_of}
        originals = store.entries(Selection(keys=keys)) if keys else ()
        shown = {each.notice.key for each in originals if query.matches(each.notice)}
        for entry in batch:
            original = entry.notice.duplicate_of
            if not original or (original not in shown and selects(store, query, entry)):
                yield entry


def stored_entries(store: Store, candidates: Iterator[Candidate], step: int) -> Iterator[Entry]:
    """An index's candidates that the store still has at their position, in their order."""
    while batch := list(islice(candidates, step)):
        stored = {entry.key: entry for entry in store.entries(Selection(keys={each.key for each in batch}))}
        yield from (entry for at, _, key in batch if (entry := stored.get(key)) and position_of(entry) == at)
        step = min(4 * step, MOST_KEYS if stored else 10 * MOST_KEYS)  # a forgotten key costs little to ask for


def with_related(store: Store, query: Query, entries: Iterable[Entry]) -> Iterator[Entry]:
    """Each project that has a match among the entries, once and whole."""
    seen: set[str] = set()
    for entry in entries:
        if (project := entry.notice.project) not in seen and query.matches(entry.notice):
            seen.update(filter(None, [project]))
            yield from _chosen(query, store.project(bytes.fromhex(project))) if project else [entry]


def project_entries(store: Store, query: Query) -> list[Entry]:
    """What a query with `project` gives."""
    return _chosen(*named_project(store, query))


def named_project(store: Store, query: Query) -> tuple[Query, list[Entry]]:
    """The query with its project's present name, and that project. Projects can merge, so a name is a notice's key."""
    for entry in store.entries(Selection(keys=[bytes.fromhex(query.project)])):
        if project := entry.notice.project:
            return replace(query, project=project), store.project(bytes.fromhex(project))
    return query, []


def _changed_projects(store: Store, query: Query, unread: range) -> Iterator[Entry]:
    # Not filtered by the query, since a notice that does not match may belong to an old match.
    changed = Selection(keys=[bytes.fromhex(query.project)]) if query.project else Selection(after=unread.start - 1)
    seen: set[str] = set()
    for entry in store.entries(changed):
        if entry.notice.project not in seen:
            seen.update(filter(None, [entry.notice.project]))
            yield from _project_news(store, query, entry, unread, lambda each: each.cursor in unread)


def _project_news(store: Store, query: Query, entry: Entry, unread: range, is_new: IsNew) -> list[Entry]:
    """What `related` gives of this entry's project, as a reader passes these cursors."""
    name = entry.notice.project
    project = store.project(bytes.fromhex(name)) if name else [entry]
    if name and any(each.notice.key == query.project for each in project):
        query = replace(query, project=name)
    chosen = _chosen(query, project)
    if not chosen and query.open and _has_follow_up(project, is_new):
        # An award closes its project, and `open` must not hold it back from those who were given the tender.
        query = replace(query, open=False)
        chosen = _chosen(query, project)
    news = [each for each in chosen if each.cursor in unread]
    earlier = [each for each in chosen if each.cursor < unread.start]
    # Those that came before the project's first match were passed over at the time.
    return earlier + news if news and not any(query.matches(each.notice) for each in earlier) else news


def _has_follow_up(project: list[Entry], is_new: IsNew) -> bool:
    """Whether a correction or a result is new. A backfill brings many, of projects that no reader ever saw open."""
    follow_ups = [each for each in project if each.notice.tender and each.notice.tender.kind not in ("plan", "tender")]
    was_seen_open = any(_came_before_deadline(each.notice) for each in project)
    return any(is_new(each) and (was_seen_open or not each.backfill) for each in follow_ups)


def _came_before_deadline(notice: Notice) -> bool:
    return bool(notice.tender and (notice.tender.deadline or "") >= notice.first_seen.date().isoformat())


def _chosen(query: Query, project: list[Entry]) -> list[Entry]:
    chosen = [entry for entry in project if query.matches(entry.notice)]
    if chosen and query.related:
        chosen += project
    # Read backwards, so that the first of each notice's copies stays.
    firsts = {(query.no_copies and each.notice.duplicate_of) or each.notice.key: each.key for each in reversed(chosen)}
    keys = set(firsts.values())
    return [entry for entry in project if entry.key in keys]
