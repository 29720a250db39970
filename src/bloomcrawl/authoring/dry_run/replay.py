"""Saves the replies of a dry run, and repeats it from them with no network, no secrets and a stopped clock."""

import codecs
import re
from contextlib import aclosing
from datetime import datetime, tzinfo
from hashlib import blake2b
from pathlib import Path
from typing import Any, Self, TypeVar
from urllib.parse import parse_qsl, urlsplit

import msgspec
from msgspec import Struct

from bloomcrawl.authoring.dry_run.recording import RecordedCall, RecordingSession
from bloomcrawl.authoring.dry_run.replay_results import differences, results_of
from bloomcrawl.authoring.trial import Trial, run_trial
from bloomcrawl.crawl.pages.page import Page, PageError
from bloomcrawl.errors import BadInput
from bloomcrawl.fetch import Fetcher, LocalGate, RateLimiter, Session
from bloomcrawl.reasons import Code, Reason
from bloomcrawl.sites import Site, site_from_definition
from bloomcrawl.wire import Reply

T = TypeVar("T")

FOLDER = "_replies"  # beside the site file; the underscore keeps it from being read as sites
INDEX = "replies.json"
EXPECTED = "expected.json"


class _SavedReply(Struct, omit_defaults=True):
    url: str = ""  # only after a redirect
    status: int = 0
    content_type: str = ""
    unfinished: str | None = None
    failure: str | None = None  # why there was no reply


class _Index(Struct):
    list_name: str
    now: datetime
    replies: dict[str, _SavedReply]  # by step


async def save(trial: Trial, recorder: RecordingSession) -> None:
    """Keep a dry run that works, in place of the list's last one. If that cannot be, the trial gains a problem."""
    site = recorder.site
    # The reply to a setup request may hold credentials that no field names.
    saved = {call.step: _saved(call, recorder) for call in recorder.calls if not call.is_setup}
    index = _Index(trial.list_name, recorder.now, {step: reply for step, (reply, _) in saved.items()})
    bodies = {step: body for step, (_, body) in saved.items()}
    # What is expected comes from a replay, so nothing in it can have been made from a secret.
    try:
        rehearsed = site_from_definition(site.definition, site.hooks, for_replay=True)
    except BadInput as error:
        trial.problems.append(f"not saved, as the site cannot be loaded without its secrets: {error}")
        return
    again = await _play(rehearsed, index, bodies)
    if not again.works or len(again.rows) != len(trial.rows):
        cause = again.problems[0] if again.problems else f"{len(again.rows)} rows are read"
        trial.problems.append(f"not saved, as it does not replay without its secrets and tokens: {cause}")
        return
    files = {_file_name(step): body for step, body in bodies.items()}
    files |= {INDEX: _json(index), EXPECTED: _json(results_of(again, rehearsed))}
    _write(folder_of(site, trial.list_name), files, clear="*.reply")


async def replay(site: Site, folder: Path, *, accept: bool = False) -> Trial:
    """Each change is a problem, unless it is to be accepted. The site must have been loaded with `for_replay`."""
    index = _read_json(folder / INDEX, _Index)
    if index.list_name not in site.lists:
        problem = f"the site no longer has this list; delete {folder} if that is meant"
        return Trial(site=site.name, list_name=index.list_name, problems=[problem])
    trial = await _play(site, index, {step: _read(folder / _file_name(step)) for step in index.replies})
    results = results_of(trial, site)
    if accept and trial.works:
        _write(folder, {EXPECTED: _json(results)})
    else:
        trial.problems += differences(_read_json(folder / EXPECTED, dict[str, Any]), results)
    return trial


def folder_of(site: Site, list_name: str) -> Path:
    folder = (site.path.parent if site.path else Path()) / FOLDER / site.name
    if not list_name:
        return folder
    # The hash tells apart names that a file system would not.
    return folder / f"{_slug(list_name)[:50]}-{blake2b(list_name.encode(), digest_size=3).hexdigest()}"


def saved_folders(site: Site) -> list[Path]:
    return sorted(index.parent for index in folder_of(site, "").rglob(INDEX))


def _saved(call: RecordedCall, recorder: RecordingSession) -> tuple[_SavedReply, bytes]:
    if call.page is None:
        return _SavedReply(failure=recorder.conceal(call.failure)), b""
    reply, text = call.page.reply, call.page.source.text
    concealed = recorder.conceal(text)
    is_as_sent = concealed == text and not recorder.site.spec.decode
    about = [
        _redirect(call.request.url, reply.url),
        reply.status,
        reply.headers.get("content-type", ""),
        reply.unfinished,
    ]
    # A byte order mark outranks whatever encoding the page declares.
    body = reply.body if is_as_sent else codecs.BOM_UTF8 + concealed.encode(errors="replace")
    return _SavedReply(*recorder.conceal(about)), body


def _redirect(asked: str, reached: str) -> str:
    """Without the parameters that were sent, since one may have been computed from a secret."""
    if reached == asked:
        return ""
    sent, url = parse_qsl(urlsplit(asked).query), urlsplit(reached)
    kept = [pair for pair in url.query.split("&") if not any(parsed in sent for parsed in parse_qsl(pair))]
    return url._replace(query="&".join(kept)).geturl()


async def _play(site: Site, index: _Index, bodies: dict[str, bytes]) -> Trial:
    async with Fetcher() as fetcher, aclosing(_Player(site, fetcher.session(site.access), index, bodies)) as player:
        return await run_trial(player, index.list_name, LocalGate(0))


class _Then(datetime):
    """A site with no time zone goes by the local one, which in a replay is that of the machine that saved it."""

    def astimezone(self, tz: tzinfo | None = None) -> Self:
        return super().astimezone(tz or self.tzinfo)


class _Player(RecordingSession):
    """Answers by step and not by request, so that a changed request is shown beside the saved one."""

    def __init__(self, site: Site, session: Session, index: _Index, bodies: dict[str, bytes]) -> None:
        super().__init__(site, session, _Then.fromisoformat(index.now.isoformat()))
        self._replies, self._bodies = index.replies, bodies

    async def answer(self, call: RecordedCall, limiter: RateLimiter) -> Page:
        if call.is_setup:
            reply = Reply(call.request.url, 200, {}, b"")
        elif (saved := self._replies.get(call.step)) is None:
            raise PageError(Reason(Code.NO_SAVED_REPLY))
        elif saved.failure is not None:
            raise PageError(Reason.of_text(saved.failure))
        else:
            headers = {"content-type": saved.content_type}
            reply = Reply(
                saved.url or call.request.url, saved.status, headers, self._bodies[call.step], saved.unfinished
            )
        return Page(reply, self.site.source(reply))


def _slug(text: str) -> str:
    return re.sub(r"\W+", "-", text).strip("-")


def _file_name(step: str) -> str:
    return f"{_slug(step)}.reply"


def _json(value: Any) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"


def _write(folder: Path, files: dict[str, bytes], clear: str | None = None) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for former in list(folder.glob(clear)) if clear else ():
            former.unlink()
        for name, content in files.items():
            (folder / name).write_bytes(content)
    except OSError as error:
        raise BadInput(f"{error.filename or folder}: cannot be written: {error.strerror}") from None


def _read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}; run `bloomcrawl test --save` again") from None


def _read_json(path: Path, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(_read(path).removeprefix(codecs.BOM_UTF8), type=kind)
    except (ValueError, msgspec.MsgspecError, RecursionError) as error:
        raise BadInput(f"{path}: is damaged ({error}); run `bloomcrawl test --save` again") from None
