"""What one version of a notice changed in the version before it."""

from dataclasses import dataclass
from datetime import datetime

from bloomcrawl.notice import Notice
from bloomcrawl.search.marking import Span
from bloomcrawl.web.language import Translator
from bloomcrawl.web.notices.changes import Piece, changes_between, passages
from bloomcrawl.web.notices.facts import ShownFacts, field_texts, file_name
from bloomcrawl.web.scraped import ScrapedBody

SHOWN_PASSAGES = 30


@dataclass(frozen=True)
class Revision:
    found: datetime
    values: list[tuple[str, list[Piece]]]  # the title, facts, fields and attachments, each with its label
    passages: list[list[Piece]]  # of the body
    has_more: bool
    added: list[Span]  # in the new body's text


def compare_versions(found: datetime, old: Notice, new: Notice, new_body: ScrapedBody, _: Translator) -> Revision:
    old_text = ScrapedBody.of(old).text
    changes = changes_between(old_text, new_body.text)
    shown = passages(old_text, new_body.text, changes)
    values = _changed_values({_("Title"): old.title or ""}, {_("Title"): new.title or ""}, is_prose=True)
    if old.tender and new.tender:  # a version from before facts were read has none
        values += _changed_values(ShownFacts(old, _).stated(), ShownFacts(new, _).stated())
    values += _changed_values(field_texts(old), field_texts(new))
    if files := [Piece("del", name) for name in _only(old, new)] + [Piece("ins", name) for name in _only(new, old)]:
        values.append((_("Attachments"), files))
    return Revision(found, values, shown[:SHOWN_PASSAGES], len(shown) > SHOWN_PASSAGES, [each.new for each in changes])


def _changed_values(old: dict[str, str], new: dict[str, str], is_prose: bool = False) -> list[tuple[str, list[Piece]]]:
    changed = []
    for label in new | old:
        before, after = old.get(label, ""), new.get(label, "")
        if is_prose:
            changed += [(label, passage) for passage in passages(before, after, changes_between(before, after))]
        elif before != after:
            changed.append((label, [piece for piece in (Piece("del", before), Piece("ins", after)) if piece.text]))
    return changed


def _only(notice: Notice, other: Notice) -> list[str]:
    """The names of the attachments that the other lacks."""
    others = {(file.name, file.url) for file in other.attachments}
    return [file_name(file) for file in notice.attachments if (file.name, file.url) not in others]
