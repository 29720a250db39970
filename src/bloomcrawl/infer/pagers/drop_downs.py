"""A drop-down of page numbers, as lists and long notices have."""

import re
from collections.abc import Iterator
from urllib.parse import urlencode

from turbohtml import Element

from bloomcrawl.extract import Source
from bloomcrawl.infer.pagers.words import page_label

_JOINED = re.compile(r"""["']([^"'\s]*[/=_p-])["']\s*\+\s*[\w.\[\]]+(?:\s*\+\s*["']([^"'\s]*)["'])?(?!\s*\+|[\w.\[])""")


def drop_downs(source: Source) -> Iterator[tuple[list[str], int]]:
    """For each, the addresses of its pages in order, and the number of the chosen page."""
    for menu in source.html.select("select"):
        if not any(page_label(option.text) for option in menu.select("option")[:3]):  # as in a menu of other sites
            continue
        options = [option for option in menu.select("option") if page_label(option.text)]
        if all(page_label(option.text) == number for number, option in enumerate(options, 1)):
            values = [option.attr("value") or option.text.strip() for option in options]
            before, after = ("", "") if re.search(r"[./?]", values[-1]) else _around_value(menu, source)
            if before is not None:
                chosen = next((number for number, option in enumerate(options, 1) if "selected" in option.attrs), 1)
                yield [source.resolve(before + value + after) or "" for value in values], chosen


def _around_value(menu: Element, source: Source) -> tuple[str | None, str]:
    """What its handler, a function that the handler calls, or its form puts before and after the chosen value."""
    script, form, name = menu.attr("onchange") or "", menu.closest("form:not([method=post i])"), menu.attr("name")
    if call := re.match(r"(?:javascript:)?\s*(\w+)\(", script):
        script += "".join(re.findall(rf"function\s+{call[1]}\s*\([^()]*\)\s*\{{([^}}]{{0,999}})", source.text))
    if "location" in script and (joined := _JOINED.search(script[:2000])):
        return joined[1], joined[2] or ""
    if form and name and "submit" in script:
        others = [pair for pair in form.form_data() if pair[0] != name]
        return f"{(form.attr('action') or '').partition('?')[0]}?{urlencode([*others, (name, '')])}", ""
    return None, ""
