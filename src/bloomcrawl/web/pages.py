"""Templates into responses."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import partial
from http import HTTPStatus
from urllib.parse import quote, urlencode

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined
from jinja2.filters import do_filesizeformat
from multidict import MultiDict

from bloomcrawl.alerts.fact_text import minute_text
from bloomcrawl.logins import without_logins
from bloomcrawl.store.storable import storable_text
from bloomcrawl.web.guard import Guard
from bloomcrawl.web.language import COOKIE, chosen_language, language_of
from bloomcrawl.web.scraped import beginning, body_of, excerpt, link_target, marked

LANGUAGE_SECONDS = 365 * 86400
BAR_HEIGHT = 40


class Pages:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._templates = Environment(
            loader=PackageLoader("bloomcrawl.web"),
            autoescape=True,
            undefined=StrictUndefined,
            finalize=_shown,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._templates.globals |= {"form_key": guard.form_key, "site_path": site_path, "address": address}
        self._templates.filters |= {
            "bars": bars,
            "beginning": beginning,
            "body": body_of,
            "clock": clock,
            "excerpt": excerpt,
            "link_target": link_target,
            "marked": marked,
            "minute": minute_text,
            "number": "{:,}".format,
            "size": lambda size: do_filesizeformat(size).replace("Bytes", "B"),  # which suits both languages
            "without_logins": without_logins,
        }

    def render(
        self, request: web.Request, template: str, status: HTTPStatus = HTTPStatus.OK, /, **values: object
    ) -> web.Response:
        text = self._templates.get_template(template).render(
            values,
            _=language_of(request),
            query=query_of(request),
            here=partial(_here, request),
            is_action="action" in request.match_info,
            is_signed_in=self._guard.is_signed_in(request),
        )
        response = web.Response(
            body=text.encode(errors="replace"), status=status, content_type="text/html", charset="utf-8"
        )
        if code := chosen_language(request):
            response.set_cookie(COOKIE, code, max_age=LANGUAGE_SECONDS, httponly=True, samesite="Lax")
        return response


def parameters_of(request: web.Request) -> MultiDict[str]:
    """Without those that every page takes."""
    given = ((storable_text(name), storable_text(value).strip()) for name, value in request.query.items())
    return MultiDict([(name, value) for name, value in given if name not in ("token", "lang")])


def query_of(request: web.Request) -> MultiDict[str]:
    return MultiDict([(name, value) for name, value in parameters_of(request).items() if value])


def address(path: str, query: Mapping[str, str], **changes: object) -> str:
    """A change to None removes a value."""
    kept = [(name, value) for name, value in query.items() if name not in changes]
    values = [(name, str(value)) for name, value in (*kept, *changes.items()) if value]
    return f"{path}?{urlencode(values)}" if values else path or "?"


def _here(request: web.Request, **more: str) -> str:
    """The address of this page. That of a button is no page, so it gives the page that has the button."""
    path = site_path(request.match_info["name"]) if "action" in request.match_info else ""
    query = urlencode([*parameters_of(request).items(), *more.items()])  # an empty value may count, as in `?list=`
    return f"{path}?{query}" if query else path or "?"


def site_path(name: str) -> str:
    return f"/sites/{quote(name, safe='')}"


def clock(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M %Z}"


def bars(counts: Sequence[int]) -> str:
    """One SVG path of upright strokes, a unit apart."""
    most = max(counts, default=0)
    return "".join(f"M{x} 0v-{max(3, BAR_HEIGHT * count // most)}" for x, count in enumerate(counts) if count)


def _shown(value: object) -> object:
    return "" if value is None else value
