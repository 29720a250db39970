"""Folding matches into the entries of a result page: a notice with its copies, or a whole project."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from bloomcrawl.search.criteria import Query
from bloomcrawl.search.order import position_of
from bloomcrawl.store.contract import Entry, Store


@dataclass(frozen=True)
class Hit:
    """One entry of the results. No notice is in two hits, on whichever pages they stand."""

    entry: Entry  # the first stored of the copies that match; with `related`, the project's first match
    copies: list[Entry] = field(default_factory=list)  # the other copies that the query gives; none with `no_copies`
    related: list["Hit"] = field(default_factory=list)  # with `related`, the rest of the project, oldest first


def group_of(query: Query, entry: Entry) -> str:
    """The same for all matches of one hit."""
    notice = entry.notice
    return (notice.project if query.related else notice.duplicate_of) or notice.key


def hits_of(store: Store, query: Query, matches: Iterable[Entry]) -> Iterator[Hit]:
    """The hits that these matches lead, in their order. The other matches are folded under some hit."""
    projects: dict[str, list[Hit]] = {}
    for entry in matches:
        if not (name := entry.notice.project):
            yield Hit(entry)
            continue
        if name not in projects:
            projects[name] = _project_hits(query, store.project(bytes.fromhex(name)))
        yield from (hit for hit in projects[name] if hit.entry.key == entry.key)


def _project_hits(query: Query, project: list[Entry]) -> list[Hit]:
    chosen = {entry.key: entry for entry in project if query.matches(entry.notice)}
    if chosen and query.related:
        chosen |= {entry.key: entry for entry in project}
    copies: dict[str, list[Entry]] = {}
    for entry in chosen.values():
        copies.setdefault(entry.notice.original, []).append(entry)
    hits = [Hit(first, [] if query.no_copies else others) for first, *others in copies.values()]
    if hits and query.related:
        return [Hit(hits[0].entry, hits[0].copies, sorted(hits[1:], key=lambda hit: position_of(hit.entry)))]
    return hits
