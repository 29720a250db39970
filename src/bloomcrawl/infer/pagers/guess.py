"""How a list is paged: by a next link, a number in the URL, a script, a postback or a form."""

import re

from turbohtml import Element

from bloomcrawl.extract import Source, as_href, compile_extractor
from bloomcrawl.infer.dom.links import literal, url_template
from bloomcrawl.infer.pagers.drop_downs import drop_downs
from bloomcrawl.infer.pagers.next_links import NextControl
from bloomcrawl.infer.pagers.next_selectors import next_extractor
from bloomcrawl.infer.pagers.page_addresses import page_address
from bloomcrawl.infer.pagers.paging import Paging, numbered_keys
from bloomcrawl.infer.pagers.script_pagers import script_paging

_PAGE_FIELD = re.compile(
    r"(?:\w+\.)?(?:(?:curr?|current|now|to|go)_?)?pag(?:e|ing)_?(?:no|num|number|index|now)?|pn?", re.I
)
_POSTBACK = re.compile(r"""(?:__doPostBack|PostBackOptions)\(\s*['"]([^'"]+)['"]\s*,\s*['"]([^'"]*)['"]""")
# The link may be only a picture, yet its call names a pager and page 2.
_POSTBACK_TO_PAGE_2 = ", ".join(
    f"""[{name}*="Page$2'"], [{name}*=PostBack][{name}*=page i][{name}*="'2')"]""" for name in ("href", "onclick")
)
_STATE_FIELD = re.compile(r"^__VIEWSTATE|^__EVENTVALIDATION|token|csrf", re.I)
_LONGEST_CHOICE = 40


def guess_paging(source: Source, control: NextControl | None) -> Paging | None:
    if control and (spec := next_extractor(control, source)):
        return Paging("next", {"next": spec}, control.url)
    return (
        (control and (_by_link(source, control) or _by_postback(source, control.element)))
        or script_paging(source)
        or _by_drop_down(source)
        or (control and _by_form(source))
        or _by_postback(source, source.html.select_one(_POSTBACK_TO_PAGE_2))
    )


def _by_link(source: Source, control: NextControl) -> Paging | None:
    if not (link := control.link):
        return None
    if link.is_url:
        return _by_url(source, link.target.partition("#")[0], control.number or 2)
    template = link.target.isdecimal() and url_template([link], source)
    built = template and source.resolve(template.replace("{{ value }}", link.target))
    return _by_url(source, built, control.number or max(int(link.target), 2)) if built else None


def _by_url(source: Source, url: str, number: int, pages: int | None = None) -> Paging | None:
    """`url` is the address of page `number`, which is the next one."""
    runs = list(re.finditer(r"(?<![%\d])(?<!%\w)\d{1,6}(?!\d)", url))[::-1]
    runs = [run for run in runs if run.start() > url.index("/", 8) and not source.url.startswith(url[: run.end()])]
    for run in sorted(runs, key=lambda run: int(run[0]) != number):
        offset, step = int(run[0]) - number, 1
        if offset not in (0, -1):  # rows to skip
            if not re.search(r"(?:start|offset|from|skip)=$", url[: run.start()], re.I) or int(run[0]) % (number - 1):
                continue
            step = int(run[0]) // (number - 1)
            offset = -step
        keys = numbered_keys(url[: run.start()], url[run.end() :], source.url if number == 2 else None, offset, step)
        return Paging("url", keys, url, pages)
    return None


def _by_drop_down(source: Source) -> Paging | None:
    spec = "option[selected] + option::attr(value)"
    for urls, chosen in drop_downs(source):
        if url := "".join(urls[chosen : chosen + 1]):
            if source.resolve(as_href(compile_extractor(spec).first(source, {})) or "") == url:
                return Paging("next", {"next": spec}, url)
            # Bare numbers may as well choose a month or a district.
            if page_address(url).steps_from(page_address(source.url)) == 1 or "pag" in url.lower():
                return _by_url(source, url, chosen + 1, len(urls))
    return None


def _action(form: Element, source: Source) -> str:
    return literal((source.resolve(form.attr("action") or source.url) or source.url).partition("#")[0])


def _sent_and_carried(form: Element) -> tuple[dict[str, str], dict[str, str]]:
    """A form's values. State and tokens go stale, so those are read from the page before."""
    sent, carry = {}, {}
    for name, value in form.form_data():
        sent[name] = literal(value)
        if value and (len(value) > _LONGEST_CHOICE or _STATE_FIELD.search(name)) and re.fullmatch(r"[\w$.:-]+", name):
            short = re.sub(r"^[\d_]+", "", re.sub(r"\W", "_", name)).lower() or "state"
            carry[short] = f'[name="{name}"]::attr(value)'
            sent[name] = f"{{{{ carry.{short} }}}}"
    return sent, carry


def _by_postback(source: Source, link: Element | None) -> Paging | None:
    call = link and _POSTBACK.search(f"{link.attr('href')} {link.attr('onclick')}")
    form = link and link.closest("form")
    if not call or not form:
        return None
    values, carry = _sent_and_carried(form)
    values["__EVENTTARGET"] = literal(call[1])
    values["__EVENTARGUMENT"] = re.sub(r"(?<!\d)\d+$", "{{ page }}", literal(call[2]))
    keys = {"url": _action(form, source), "form": values, "first": {"url": literal(source.url)}}
    return Paging("postback", keys | ({"carry": carry} if carry else {}))


def _by_form(source: Source) -> Paging | None:
    """A script that puts the page's number into a form and submits it."""
    for form in source.html.select("form"):
        values = dict(form.form_data())
        if page := next(filter(_PAGE_FIELD.fullmatch, values), None):
            key = "form" if (form.attr("method") or "").lower() == "post" else "query"
            sent, carry = _sent_and_carried(form)
            sent[page] = "{{ page - 1 }}" if values[page] == "0" else "{{ page }}"
            url = _action(form, source)
            keys = {"url": url if key == "form" else url.partition("?")[0], key: sent}
            return Paging("form", keys | ({"first": {"url": literal(source.url)}, "carry": carry} if carry else {}))
    return None
