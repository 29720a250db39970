"""Child processes: the workers of `--workers`, their readers, and background work for the dashboard.

Parent and child talk through a `multiprocessing.Pipe`, so no password is in an argument. The child is not a
`multiprocessing.Process`: that runs the user's main script again, imports from the current folder, and cannot be
started by a daemonic process such as a pool's worker.
"""

import asyncio
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, ParamSpec, TypeVar

if sys.platform == "win32":
    from multiprocessing.connection import PipeConnection as PipeEnd

    def _start_options(handle: int, own_group: bool) -> dict[str, Any]:
        os.set_handle_inheritable(handle, True)
        return {
            "startupinfo": subprocess.STARTUPINFO(lpAttributeList={"handle_list": [handle]}),
            "creationflags": subprocess.CREATE_NEW_PROCESS_GROUP if own_group else 0,
        }
else:
    from multiprocessing.connection import Connection as PipeEnd

    def _start_options(handle: int, own_group: bool) -> dict[str, Any]:
        return {"pass_fds": [handle], "start_new_session": own_group}


P = ParamSpec("P")
T = TypeVar("T")

PIPE_CLOSED = (EOFError, OSError)  # raised once the other process has ended
NICENESS = 10  # about a tenth of a busy core; with less, an export would seem to hang


async def on_daemon_thread(call: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    """For a call that may block for ever. An executor has few threads, and they hold up the program's exit."""
    outcome: Future[T] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(call(*args, **kwargs))
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return await asyncio.wrap_future(outcome)


@dataclass(frozen=True)
class ChildProcess:
    process: asyncio.subprocess.Process
    _pipe: "PipeEnd[Any, Any]"  # closes itself once no thread uses it

    async def send(self, message: object) -> None:
        with suppress(*PIPE_CLOSED):
            await on_daemon_thread(self._pipe.send, message)

    async def receive(self) -> Any:
        """None once the child has ended."""
        with suppress(*PIPE_CLOSED):
            return await on_daemon_thread(self._pipe.recv)

    async def failure(self) -> str | None:
        """Wait for the end of a `background_process`. None if it succeeded."""
        error: str | None = await self.receive()
        status = await self.process.wait()
        return error or (f"it ended with status {status}" if status else None)


@asynccontextmanager
async def child_process(module: str, *, own_group: bool, **streams: Any) -> AsyncIterator[ChildProcess]:
    """Run a module that begins with `ParentProcess()`. It is killed if it still runs when the block ends.

    In its own group it gets no Ctrl-C from the terminal, even while it starts.
    """
    ours, theirs = multiprocessing.Pipe()
    with theirs:
        arguments = ("-P", "-m", module, str(theirs.fileno()))
        options = _start_options(theirs.fileno(), own_group)
        streams.setdefault("stdin", subprocess.DEVNULL)
        process = await asyncio.create_subprocess_exec(sys.executable, *arguments, **streams, **options)
    try:
        yield ChildProcess(process, ours)
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
        await process.communicate()


class ParentProcess:
    """The child's side of `child_process`."""

    def __init__(self) -> None:
        # A terminal or a service manager signals all processes, and the parent decides when this one stops.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        self._pipe: PipeEnd[Any, Any] = PipeEnd(int(sys.argv[1]))
        if sys.platform != "win32":
            os.set_inheritable(self._pipe.fileno(), False)  # or a program that a hook starts could keep it open

    def send(self, message: object) -> None:
        with suppress(*PIPE_CLOSED):
            self._pipe.send(message)

    def receive(self) -> Any:
        """None if the parent has ended, or has sent None to stop this process."""
        with suppress(*PIPE_CLOSED):
            return self._pipe.recv()

    def listen(self, on_message: Callable[[Any], object], seconds_to_stop: float) -> None:
        """Pass on each message. After None, this process is ended within that time, whatever it is doing."""

        def run() -> None:
            try:
                for message in iter(self.receive, None):
                    on_message(message)
                on_message(None)
                time.sleep(seconds_to_stop)
            finally:
                os._exit(1)

        threading.Thread(target=run, daemon=True).start()


@asynccontextmanager
async def background_process(
    call: Callable[P, object], *args: P.args, **kwargs: P.kwargs
) -> AsyncIterator[ChildProcess]:
    """Make a call in a process of low priority, since a thread would take the interpreter from the crawl."""
    # It stays in this session, since Linux may weigh niceness only within one.
    async with child_process(__name__, own_group=False, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as child:
        await child.send((call, args, kwargs))
        yield child


def _run_in_background() -> None:
    parent = ParentProcess()
    if sys.platform != "win32":
        os.nice(NICENESS)
    try:
        call, args, kwargs = parent.receive()
        parent.listen(lambda _: None, seconds_to_stop=0)
        call(*args, **kwargs)
    except Exception as error:
        parent.send(str(error) or type(error).__name__)


if __name__ == "__main__":
    _run_in_background()
