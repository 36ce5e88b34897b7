"""Do a job here or on a service, show its progress, and print its result."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from kibitz.core.work.calls import Kind, Report
    from kibitz.core.work.context import Progress, Result

    AResult = TypeVar("AResult", bound=Result)

_DOING = {
    "run": "Training",
    "inference": "Inferring",
    "dfa": "Asking the LLM",
    "analysis": "Analysing",
    "experiment": "Comparing",
}
_SECONDS_BETWEEN_LINES = 5


def run_job(kind: Kind, fields: dict[str, Any], server: str | None) -> Any:
    from kibitz.core.work.calls import Calls

    with ExitStack() as stack:
        calls = Calls()
        if server:
            from kibitz.service.client import Client

            calls = stack.enter_context(Client(server))
        return calls.do(kind, fields, stack.enter_context(progress_bar(_DOING[kind])))


def show(result: AResult, as_json: bool, summary: Callable[[AResult], Iterable[str]]) -> None:
    print(result.model_dump_json() if as_json else "\n".join(map(printable, summary(result))))
    sys.stdout.flush()
    warn(result)


def warn(result: Result) -> None:
    for warning in result.warnings:
        print(printable(f"warning: {warning.message}"), file=sys.stderr)


def printable(line: str) -> str:
    """Names and LLM replies must not drive the terminal."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line)


@contextmanager
def progress_bar(doing: str) -> Iterator[Report]:
    """On standard error: a bar on a terminal, and otherwise a line now and then."""
    if not sys.stderr.isatty():
        yield _Lines(doing)
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (
        rich.SpinnerColumn(),
        rich.TextColumn(doing),
        rich.BarColumn(),
        rich.TextColumn("{task.description}", markup=False),
        rich.TimeElapsedColumn(),
    )
    with rich.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda now: bar.update(
            task, completed=now.get("done"), total=now.get("total"), description=_describe(now)
        )


class _Lines:
    def __init__(self, doing: str) -> None:
        self._doing, self._last = doing, ""
        self._next = time.monotonic() + _SECONDS_BETWEEN_LINES

    def __call__(self, progress: Progress) -> None:
        finished = "total" in progress and progress.get("done") == progress["total"]
        line = _describe(progress)
        if line and line != self._last and (finished or time.monotonic() >= self._next):
            self._last, self._next = line, time.monotonic() + _SECONDS_BETWEEN_LINES
            print(f"{self._doing}: {line}", file=sys.stderr)


def _describe(progress: Progress) -> str:
    latest = (progress.get("curve") or [{}])[-1] | progress
    forms = {
        "sweeps": "sweep {:,}",
        "states": "{:,} states",
        "lower_bound": "at least {:,} needed",
        "nash_gap": "Nash gap {:.3g}",
    }
    counted = [f"{latest['done']:,}/{latest['total']:,}"] if latest.get("total") else []
    known = [
        form.format(latest[name]) for name, form in forms.items() if latest.get(name) is not None
    ]
    return ", ".join(counted + known)
