"""Selectors that find a pager's next link again on the other pages."""

import re
from collections.abc import Iterator
from typing import Any

from turbohtml import Element

from bloomcrawl.extract import Source, as_href, compile_extractor
from bloomcrawl.infer.dom.selectors import classes, path_to_root
from bloomcrawl.infer.pagers.next_links import NEXT_NAME, NextControl, find_next
from bloomcrawl.infer.pagers.page_numbers import PAGER_NAME
from bloomcrawl.infer.pagers.words import DECORATION, page_label


def next_extractor(control: NextControl, source: Source) -> Any:
    """An extractor that will find the next link on the other pages too, or None."""
    if not control.link or not control.link.is_url:
        return None
    for selector in (_after_current if page_label(control.element.text) else _button_selectors)(control.element):
        spec = control.link.extractor(selector)
        found = {source.resolve(as_href(value) or "") for value in compile_extractor(spec).all(source, {})}
        if found == {control.link.target}:
            return spec
    return None


def next_buttons(source: Source) -> list[str]:
    """Plain CSS, which a browser knows too, for what turns the page."""
    control, _ = find_next(source)
    if not control or control.number:
        return []
    plain = [css for css in _button_selectors(control.element) if css[0] != "/" and ":contains" not in css]
    return [css for css in [*plain, control.element.css_path()] if source.html.select_one(css) == control.element]


def normalized_text(element: Element) -> str:
    """As XPath's normalize-space gives it."""
    return " ".join(re.findall(r"[^ \t\r\n]+", element.text))


def _button_selectors(element: Element) -> Iterator[str]:
    tag, text = element.tag, element.text.strip(DECORATION) or element.text.strip()
    selectors = [f"{tag}[rel~=next]"] if element.matches("[rel~=next]") else []
    for at, step in enumerate(path_to_root(element)[:2]):
        named = [f"{step.tag}.{name}" for name in classes(step) if NEXT_NAME.search(name)]
        selectors += [f"{name} > {tag}" if at else name for name in named]
    blocks = [f"{above.tag}.{name}" for above in path_to_root(element)[1:5] for name in classes(above)]
    if text and (word := max(re.split(r"""["\\\n]""", text), key=len)):
        # Within the pager or by the whole text, as a title on a later page may contain "Next".
        selectors += [f'{block} {tag}:contains("{word}")' for block in blocks if PAGER_NAME.search(block)]
        if '"' not in element.text:
            selectors.append(f'//{tag}[normalize-space()="{normalized_text(element)}"]')
    for part in [element, *element.select("*")[:3]]:
        own = [f".{name}" for name in classes(part)]
        for name in ("title", "aria-label", "alt", "value", "id", "src"):
            if re.fullmatch(r"""[^"\\\n]{1,80}""", value := part.attr(name) or "") and not re.search(r"\d", value):
                own.append(f'[{name}="{value}"]')
        selectors += [f"{tag}{selector}" if part == element else f"{tag}:has({part.tag}{selector})" for selector in own]
    yield from selectors
    yield from (f"{block} {selector}" for block in blocks for selector in selectors if not selector.startswith("/"))


def _after_current(element: Element) -> Iterator[str]:
    """Selectors for "the link after the number that is marked as this page"."""
    for at, step in enumerate(path_to_root(element)[:3]):
        if before := next((node for node in step.previous_siblings if isinstance(node, Element)), None):
            after = f"{step.tag} a" if at else "a"
            names = re.findall(r"(?<!\S)[A-Za-z_][\w-]*(?!\S)", before.attr("class") or "")
            selectors = [f"{before.tag}.{name}" for name in names if not step.has_class(name)]
            selectors += [before.tag] if before.tag != step.tag else [f"{before.tag}:not(:has(a[href]))"] if at else []
            blocks = [f"{above.tag}.{name} " for above in path_to_root(step)[1:4] for name in classes(above)]
            yield from (f"{block}{selector} + {after}" for selector in selectors for block in [*blocks, ""])
