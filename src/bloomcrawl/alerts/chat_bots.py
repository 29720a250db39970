"""Posts to Feishu, Lark and WeCom, and requires their receipt.

Apprise counts any 200 from them as sent unless it holds an error code, and does not show the reply to its caller.
So a gateway's own page would pass for a receipt. Here Apprise only reads the receiver's URL.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from bloomcrawl.reasons import Code, Reason

NO_CONNECTION = "the connection or login failed"
NO_RECEIPT = "the reply was not the service's receipt; a gateway or proxy may have answered in its place"


class ChatBot(NamedTuple):
    address: Callable[[Any], str]  # from Apprise's plugin
    payload: Callable[[str], object]
    code_keys: tuple[str, ...]  # the reply has 0 under one of these if the message was taken


_FEISHU = ChatBot(
    lambda plugin: plugin.notify_url.format(token=plugin.token),
    lambda text: {"msg_type": "text", "content": {"text": text}},
    ("code", "StatusCode"),  # the second is the older form
)
CHAT_BOTS = {
    "feishu": _FEISHU,
    "lark": _FEISHU._replace(address=lambda plugin: plugin.webhook_url),
    "wecombot": ChatBot(
        lambda plugin: plugin.api_url, lambda text: {"msgtype": "text", "text": {"content": text}}, ("errcode",)
    ),
}


def post_to_bot(bot: ChatBot, plugin: Any, text: str) -> str | None:
    """Returns why it failed, if it did. A reply may quote the token, so only its code is passed on."""
    import requests

    try:
        reply = requests.post(
            bot.address(plugin),
            data=msgspec.json.encode(bot.payload(text)),
            headers={"Content-Type": "application/json; charset=utf-8", "User-Agent": plugin.app_id},
            verify=plugin.verify_certificate,
            timeout=plugin.request_timeout,
        )
    except requests.RequestException:
        return NO_CONNECTION
    if reply.request.method != "POST":  # A 307 or 308 keeps the message. Other redirects drop it.
        return failure_of(reply.history[0].status_code)
    code = _code_in(reply.content, bot.code_keys)
    return None if (reply.status_code, code) == (200, 0) else failure_of(code or reply.status_code)


def failure_of(code: int) -> str:
    """`code` is an HTTP status, or a service's own error code."""
    if code in range(300, 309):
        return str(Reason(Code.SINK_REDIRECTS, status=code))
    return NO_RECEIPT if code in (0, *range(200, 300)) else str(Reason(Code.SINK_STATUS, status=code))


def _code_in(body: bytes, keys: tuple[str, ...]) -> int | None:
    with suppress(ValueError, RecursionError):
        reply = msgspec.json.decode(body, type=dict[str, Any])
        return next((reply[key] for key in keys if type(reply.get(key)) is int and abs(reply[key]) < 10**7), None)
    return None
