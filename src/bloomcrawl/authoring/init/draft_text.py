"""A draft as a commented site file."""

import textwrap

from bloomcrawl.authoring.init.drafting import Draft
from bloomcrawl.authoring.init.request_values import Keys
from bloomcrawl.infer.writing import KeyPath, comment, site_text
from bloomcrawl.sites.config.secrets import PREFIX

_ORDER = (
    "extends",
    "vars",
    "every",
    "rate",
    "encoding",
    "timezone",
    "robots",
    "verify_tls",
    "proxy",
    "headers",
    "setup",
    "list",
    "empty",
)
_WIDTH = 110
_COMMENTS: dict[KeyPath, str] = {
    ("extends",): "a bundled preset; keys written here override its own",
    ("every",): "`run` reads the list more often when it usually gets notices",
    ("encoding",): "of the replies, and of the form or query that is sent",
    ("timezone",): "of dates that name none",
    ("headers",): "sent to this site's own hosts only",
    ("headers", "User-Agent"): "as copied; the site showed no list without it",
    ("setup",): "fetched first, for its cookies",
    ("empty",): "how the site shows a span of days with no results",
    ("list", "first"): "page 1 has a request of its own",
    ("list", "next"): "the next page's address",
    ("list", "carry"): "read from each page, for the next request",
    ("list", "render"): "loaded in a browser",
    ("list", "rows"): "one match for each notice",
    ("list", "fields"): "read from each row; fields of other names are kept too",
    ("list", "total_rows"): "ending short of this is reported",
    ("list", "total_pages"): "ending short of this is reported",
    ("list", "window"): "read in spans of days, newest first",
    ("list", "window", "cap"): "perhaps the most that the site gives for one query; fuller spans are split",
}
_DETAIL = """\
# Each row's page is fetched once, and its text and attachments are found automatically. To choose them yourself:
# detail:
#   fields:
#     body: div.content
"""


def draft_text(draft: Draft) -> str:
    drafted: Keys = {"every": "auto"} | draft.values
    values = {key: drafted[key] for key in (*_ORDER, "detail") if key in drafted}
    if values.get("list", {}).get("render") == {}:
        values["list"] = values["list"] | {"render": True}
    head = [
        "Written by `bloomcrawl init`. After a change, check it with `bloomcrawl test FILE`.",
        *(f"Set {variable} to {origin}." for variable, origin in needed_variables(draft).items()),
        *(f"TO FIX: {fault}" for fault in draft.faults),
    ]
    lines = [comment(line) for text in head for line in textwrap.wrap(text, _WIDTH, break_long_words=False)]
    tail = "" if values.keys() & {"detail", "extends"} else _DETAIL
    return "\n".join([*lines, site_text(values, _COMMENTS) + tail])


def needed_variables(draft: Draft) -> dict[str, str]:
    """The environment variables that the file reads, each with where its value is found."""
    text = str(draft.values)
    origins = draft.credentials.origins.items()
    return {variable: origin for variable, origin in origins if f"secret.{variable.removeprefix(PREFIX)} " in text}
