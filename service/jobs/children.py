"""Warm child processes that call one function at a time, and can be killed in the middle of it.

They are forked from a server that has imported the library, so a new one takes milliseconds.
Only kibitz's own objects are pickled, over a private pipe.
"""

import multiprocessing
import multiprocessing.forkserver
import os
import resource
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any, TypeVar

from kibitz.core.errors import KibitzError

Value = TypeVar("Value")

_CHECK_SECONDS = 0.2
_MOST_IDLE = 8
_MOST_BYTES_KEPT = 600 * 2**20
_parent: Connection  # set in a child


class ChildDiedError(Exception):
    """The process ended in the middle of a call."""


class BugError(Exception):
    """The function raised something unforeseen. Its traceback is a note of this error."""


@dataclass(frozen=True)
class _Finished:
    value: Any
    error: Exception | None
    reusable: bool


def start_fork_server() -> None:
    """Returns at once; the server imports the library while its parent starts."""
    os.environ["PYTHONSAFEPATH"] = "1"  # or it would import from the working directory
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # a slot is one core
    multiprocessing.set_forkserver_preload(["kibitz.service.jobs.preload"])
    multiprocessing.forkserver.ensure_running()


class Children:
    """A pool that grows as it is called. Callers limit how many calls they make at once."""

    def __init__(self, niceness: int = 0) -> None:
        self._niceness = niceness
        self._idle: list[_Child] = []

    def call(
        self,
        function: Callable[..., Value],
        *arguments: object,
        check: Callable[[], None] = lambda: None,
        hear: Callable[[Any], object] = lambda message: None,
    ) -> Value:
        """Call the function in a child. `hear` answers whatever it sends with `ask_parent`.

        `check` is called five times a second. If either raises, the child is killed.
        """
        child = self._take()
        try:
            finished = child.converse((function, arguments), check, hear)
        except BaseException:
            child.kill()
            raise
        if finished.reusable and len(self._idle) < _MOST_IDLE:
            self._idle.append(child)
        else:
            child.kill()
        if finished.error:
            raise finished.error
        value: Value = finished.value
        return value

    def _take(self) -> "_Child":
        # The last one in is the warmest.
        with suppress(IndexError):
            while (child := self._idle.pop()).pipe.poll():
                child.pipe.close()  # it died while idle
            return child
        return _Child(self._niceness)


class _Child:
    def __init__(self, niceness: int) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        context = multiprocessing.get_context("forkserver")
        self.process = context.Process(target=_serve, args=(theirs, niceness), daemon=True)
        try:
            with theirs:
                self.process.start()
        except (EOFError, OSError) as error:
            raise ChildDiedError(f"it could not start ({error})") from None
        self._alive = True

    def converse(
        self, call: object, check: Callable[[], None], hear: Callable[[Any], object]
    ) -> _Finished:
        self._through_pipe(self.pipe.send, call)
        checked = time.monotonic()
        while True:
            if self.pipe.poll(_CHECK_SECONDS):
                message = self._through_pipe(self.pipe.recv)
                if isinstance(message, _Finished):
                    return message
                self._through_pipe(self.pipe.send, hear(message))
            if time.monotonic() - checked >= _CHECK_SECONDS:
                check()
                checked = time.monotonic()

    def kill(self) -> None:
        # Not `process.kill`: that does nothing once the fork server itself has been killed.
        if self._alive and self.process.pid:
            with suppress(ProcessLookupError):
                os.kill(self.process.pid, signal.SIGKILL)
        self.pipe.close()

    def _through_pipe(self, operation: Callable[..., Any], *arguments: object) -> Any:
        try:
            return operation(*arguments)
        except (EOFError, OSError):
            self._alive = False
            self.process.join(1)
            raise ChildDiedError(_cause(self.process.exitcode)) from None


def _cause(exit_code: int | None) -> str:
    if exit_code == -signal.SIGKILL:
        return "it was killed (SIGKILL), as happens when memory runs out"
    if exit_code is not None and exit_code < 0:
        return f"it got signal {-exit_code} ({signal.strsignal(-exit_code)})"
    return f"it exited with code {exit_code}"


def ask_parent(message: object) -> Any:
    """In a child: wait for what the caller's `hear` answers."""
    _parent.send(message)
    return _parent.recv()


def _serve(pipe: Connection, niceness: int) -> None:
    global _parent
    _parent = pipe
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to handle
    os.nice(niceness)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            pipe.send(_perform(*pipe.recv()))


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _perform(function: Callable[..., Any], arguments: tuple[Any, ...]) -> _Finished:
    value = None
    error: Exception | None = None
    try:
        value = function(*arguments)
    except KibitzError as refusal:
        error = KibitzError(str(refusal))
    except MemoryError:
        error = KibitzError("there is not enough memory for this")
    except Exception as bug:
        error = BugError(f"{type(bug).__name__}: {bug}")
        error.add_note(traceback.format_exc())
    # One that has grown large is replaced, which gives its memory back.
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    return _Finished(value, error, reusable=peak < _MOST_BYTES_KEPT)
