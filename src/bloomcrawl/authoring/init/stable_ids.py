"""An `id` for rows whose links change, each change of which would otherwise be stored as another notice."""

import re
import time
from collections.abc import Sequence
from urllib.parse import parse_qsl

from bloomcrawl.authoring.init.fixed_dates import DAY_SECONDS, epoch_seconds
from bloomcrawl.authoring.init.page_parameters import is_page_name
from bloomcrawl.crawl.identity.addresses import without
from bloomcrawl.extract.urls import canonical
from bloomcrawl.notice import Row

PATH = "the path"  # among the parts of a link, beside the names of its parameters
_SAME_MOMENT_SECONDS = 5


def changing_parts(earlier: list[Row], pages: Sequence[list[Row]]) -> list[str]:
    """Those that differed a moment `earlier`, that hold the time of the visit, or that name the row's page."""
    links = [[_parts(row.url) for row in rows if row.url and not row.id] for rows in pages]
    if not links or len(links[0]) < 2:
        return []
    later = {row.title: _parts(row.url) for rows in pages for row in rows if row.url}
    pairs = [(_parts(row.url), later[row.title]) for row in earlier if row.url and row.title in later]

    def changes(name: str) -> bool:
        values = [[parts.get(name, "") for parts in page] for page in links]
        has_changed = len(pairs) > 1 and all(one.get(name) != other.get(name) for one, other in pairs)
        return has_changed or _is_clock(values[0]) or _is_page_number(name, values)

    return list(filter(changes, links[0][0]))


def stable_pattern(rows: list[Row], changing: list[str]) -> str | None:
    """It finds every other part in which the links differ, as one alone may repeat further down the list."""
    urls = list({str(without(_parts(row.url), changing)): row.url for row in rows if row.url}.values())
    links = [_parts(url) for url in urls]
    names = sorted(links[0], key=lambda name: name != PATH and urls[0].find(f"{name}=", urls[0].find("?")))
    varying = [name for name in names if name not in changing and len({parts.get(name) for parts in links}) > 1]
    if not varying or set(changing) & set(names[names.index(varying[0]) : names.index(varying[-1])]):
        return None
    first, last = re.escape(varying[0]), re.escape(varying[-1])
    if varying[0] == PATH:
        pattern = r"([^/?#]+)/?(?:[?#]|$)" if varying == [PATH] else rf"([^/?#]+/?\?(?:.*&)?{last}=[^&#]*)"
    else:
        pattern = rf"[?&]{first}=([^&#]+)" if first == last else rf"[?&]{first}=(.*&{last}=[^&#]*)"
    ids = [found and found[1] for url in urls for found in [re.search(pattern, url)]]
    return pattern if all(ids) and len(set(ids)) == len(urls) else None


def _parts(url: str) -> dict[str, str]:
    path, _, query = canonical(url).partition("?")
    return {PATH: path} | dict(parse_qsl(query, errors="backslashreplace"))


def _is_clock(values: list[str]) -> bool:
    moments = [epoch_seconds(value) or 0 for value in values]
    return max(moments) - min(moments) < _SAME_MOMENT_SECONDS and abs(moments[0] - time.time()) < DAY_SECONDS


def _is_page_number(name: str, pages: list[list[str]]) -> bool:
    shown = [set(values) for values in pages]
    return shown in ([{"0"}, {"1"}], [{"1"}, {"2"}]) or (is_page_name(name) and shown in ([{"0"}], [{"1"}]))
