"""The checks before every page: the Host header, the token and the request's origin."""

import hmac
import secrets
from http import HTTPStatus

from aiohttp import web

from bloomcrawl.web.listener import Listener

COOKIE_SECONDS = 30 * 86400
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self';"
        " form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-DNS-Prefetch-Control": "off",
    "Referrer-Policy": "same-origin",  # with no-referrer, browsers would blank the Origin of our own forms
    "Cross-Origin-Resource-Policy": "same-origin",
}


class ErrorPage(Exception):
    """A request that gets a page of explanation. `reason` is translated, `detail` is not."""

    def __init__(self, status: HTTPStatus, reason: str, detail: str = "") -> None:
        self.status, self.reason, self.detail = status, reason, detail


class Guard:
    def __init__(self, listener: Listener) -> None:
        self._listener = listener
        self._cookie = f"bloomcrawl-{listener.port}"  # browsers share a host's cookies among its ports
        self._cookie_value = hmac.new(_encoded(listener.token or ""), b"dashboard", "sha256").hexdigest()
        self.form_key = secrets.token_urlsafe()

    def check_host(self, request: web.Request) -> None:
        if not self._listener.answers_to(request.headers.get("Host", "")):
            raise ErrorPage(
                HTTPStatus.FORBIDDEN, "The dashboard does not answer to this name. Add it with --allow-host."
            )

    async def check_origin(self, request: web.Request) -> None:
        """Other origins may link to a page, and do nothing else."""
        site, origin = request.headers.get("Sec-Fetch-Site"), request.headers.get("Origin")
        if request.method in ("GET", "HEAD"):
            is_own = site in (None, "none", "same-origin") or request.headers.get("Sec-Fetch-Dest") == "document"
        elif site:
            is_own = site == "same-origin"
        elif origin:
            is_own = origin.partition("://")[2].lower() == request.host.lower()
        else:
            is_own = self._has_bearer(request) or _same(await field(request, "key"), self.form_key)
        if not is_own:
            raise ErrorPage(HTTPStatus.FORBIDDEN, "This request did not come from the dashboard's own pages.")

    def admits(self, request: web.Request) -> bool:
        return self._listener.token is None or self.is_signed_in(request) or self._has_bearer(request)

    def is_signed_in(self, request: web.Request) -> bool:
        return self._listener.token is not None and _same(request.cookies.get(self._cookie, ""), self._cookie_value)

    def sign_in(self, request: web.Request, token: str) -> web.Response | None:
        """With the right token, a redirect to the same page, whose address then no longer holds it."""
        # In an address a + reads as a space, and tokens in Base64 are pasted there as they are.
        if not (self._is_token(token) or self._is_token(token.replace(" ", "+"))):
            return None
        response = see_other(str(request.rel_url.without_query_params("token")))
        is_https = request.headers.get("X-Forwarded-Proto") == "https"
        response.set_cookie(
            self._cookie, self._cookie_value, max_age=COOKIE_SECONDS, httponly=True, samesite="Lax", secure=is_https
        )
        return response

    async def sign_out(self, _: web.Request) -> web.Response:
        response = see_other("/")
        response.del_cookie(self._cookie)
        return response

    def _has_bearer(self, request: web.Request) -> bool:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        return scheme.lower() == "bearer" and self._is_token(token)

    def _is_token(self, token: str) -> bool:
        return self._listener.token is not None and _same(token.strip(), self._listener.token)


async def field(request: web.Request, name: str) -> str:
    try:
        value = (await request.post()).get(name)
    except (ValueError, LookupError):  # no form, or none in the encoding that it names
        return ""
    return value if isinstance(value, str) else ""


def see_other(path: str) -> web.Response:
    # To a browser, two leading slashes would name another host.
    return web.Response(status=HTTPStatus.SEE_OTHER, headers={"Location": "/" + path.lstrip("/\\")})


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(_encoded(given), _encoded(expected))


def _encoded(text: str) -> bytes:
    return text.encode(errors="backslashreplace")
