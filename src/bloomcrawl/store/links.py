"""Keeps the links right. They are made inside the write that stores a notice, so no other writer comes between.

The store has short lists of keys: under each term the latest notices that have it, and under each project with
several notices its members. So linking takes a few lookups by primary key, however large the store is.
"""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from bloomcrawl.linking.pairs import relation
from bloomcrawl.linking.projects import NEIGHBOURS, Linked, link_projects
from bloomcrawl.linking.traits import with_listing
from bloomcrawl.store.backend import Change, Item, View
from bloomcrawl.store.contract import Key, State
from bloomcrawl.store.storable import traits_of


def add_links(view: View, change: Change, renews_cursors: bool = True) -> None:
    """Link the change's items, and add the other notices whose links change with them."""
    moves = []
    for old, new in change.items:
        before = old.links if old else None
        if (after := _with_traits(new, before) if new else None) is not before:
            moves.append((before, after))
    if not moves:
        return
    lists = view.link_lists({term for move in moves for each in move if each for term in each.traits.terms})
    moved = {each.key: after for before, after in moves if (each := before or after)}
    touched = {before.project for before, _ in moves if before}
    stored = _read(view, {key for keys in lists.values() for key in keys} - moved.keys())
    for notice in filter(None, moved.values()):
        for key in {key for term in notice.traits.terms if term in lists for key in lists[term]}:
            if (near := stored.get(key)) and near.project not in touched and relation(near.traits, notice.traits):
                touched.add(near.project)
    lists |= view.link_lists(touched)
    members = {key for project in touched for key in lists.get(project, [project])} - moved.keys()
    stored |= _read(view, members - stored.keys())

    projects = list(link_projects([*filter(None, moved.values()), *(stored[key] for key in members if key in stored)]))
    wanted = _term_lists(lists, moves)
    wanted.update({project: [] for project in touched})
    wanted |= {project[0].key: [each.key for each in project] for project in projects if len(project) > 1}
    change.link_lists = {name: keys for name, keys in wanted.items() if keys != lists.get(name, [])}
    _put_links(change, {each.key: each for project in projects for each in project}, stored, renews_cursors)


def _with_traits(item: Item, before: Linked | None) -> Linked | None:
    """Sets the item's links. They stay the same object if nothing that is compared has changed."""
    if item.row.tender and item.state is not State.COMPLETE:
        item.row = replace(item.row, tender=None)
    if not (traits := item.traits or traits_of(item.row)):
        item.links = None
        return None
    traits = with_listing(traits, item.site, item.day, item.first_seen)
    if before and before.traits == traits:
        item.links = before
    else:
        item.links = Linked(item.key, before.arrived if before else item.cursor, traits, item.key)
    return item.links


def _read(view: View, keys: Collection[Key]) -> dict[Key, Linked]:
    return {each.key: each for each in view.linked(keys)} if keys else {}


def _term_lists(
    lists: dict[bytes, list[Key]], moves: Iterable[tuple[Linked | None, Linked | None]]
) -> dict[bytes, list[Key]]:
    changed: dict[bytes, list[Key]] = {}
    for before, after in moves:
        if before:
            for term in before.traits.terms:
                changed[term] = [key for key in changed.get(term, lists.get(term, ())) if key != before.key]
        if after:
            for term in after.traits.terms:
                changed[term] = [*changed.get(term, lists.get(term, ())), after.key][-NEIGHBOURS:]
    return changed


def _put_links(change: Change, links: dict[Key, Linked], stored: dict[Key, Linked], renews_cursors: bool) -> None:
    for _, new in change.items:
        if new:
            new.links = links.pop(new.key, new.links)
    # Their records have changed, so followers must read them again.
    others = sorted((each for key, each in links.items() if each != stored[key]), key=lambda each: each.arrived)
    change.relinked += [(each, change.tick() if renews_cursors else 0) for each in others]
