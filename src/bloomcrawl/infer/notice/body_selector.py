"""A selector for the element that holds a notice's body."""

from datetime import UTC, datetime

from bloomcrawl.extract import Source
from bloomcrawl.infer.notice.analysis import Analysis
from bloomcrawl.infer.notice.proposal import propose
from bloomcrawl.infer.notice.reader import is_file


def guess_body(source: Source) -> tuple[str | None, str] | None:
    """The selector, if one element with a name holds the body and nothing else, and the body. None for no notice."""
    if source.is_json or is_file(source):
        return None
    found = Analysis(source, now := datetime.now(UTC), None, None)
    template, body = propose(found, now, None), found.cut_out_notice(None).body
    is_named = template and not template.without and " > " not in template.body
    return (template.body if template and is_named else None, body) if body else None
