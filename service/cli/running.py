"""Do a job here or on a service, show its progress, and print its result."""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from kibitz.core.schema import Schema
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


def run_job(
    kind: Kind,
    fields: dict[str, Any],
    server: str | None,
    summary: Callable[[AResult], Iterable[str]] | None,
) -> AResult:
    """Print the result's `summary` or, with none, the JSON that a service keeps of it."""
    with progress_bar(_DOING[kind]) as report:
        result, document = (
            _there(kind, fields, report, server) if server else _here(kind, fields, report)
        )
    if summary:
        show(summary(result))
    else:
        print(json.dumps(document()), flush=True)
    warn(result)
    return cast("AResult", result)


def _here(kind: Kind, fields: dict[str, Any], report: Report) -> tuple[Any, Callable[[], object]]:
    from kibitz.core.work.calls import perform

    request, result = perform(kind, fields, report)
    return result, lambda: _recorded(request, result)


def _recorded(request: Schema, result: Result) -> dict[str, Any]:
    from kibitz.service.jobs.requests import recorded

    return recorded(request, result)


def _there(
    kind: Kind, fields: dict[str, Any], report: Report, server: str
) -> tuple[Any, Callable[[], object]]:
    from kibitz.service.client import Client

    with Client(server) as client:
        job = client.attend(client.submit(kind, **fields), report)
        return client.result(job), lambda: job.result


def show(lines: Iterable[str]) -> None:
    print("\n".join(map(printable, lines)), flush=True)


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
