"""Perform an experiment's runs on this machine's cores."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from kibitz.core.errors import InputError, KibitzError
from kibitz.core.work.context import Context
from kibitz.core.work.experiment_result import RunOutcome
from kibitz.core.work.run import train
from kibitz.core.work.run_request import RunRequest

if TYPE_CHECKING:
    from loky import ProcessPoolExecutor

_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class PlannedRun(NamedTuple):
    arm: str
    seed: int
    request: RunRequest


def perform_runs(
    runs: Sequence[PlannedRun], context: Context = Context(), workers: int | None = None
) -> Generator[RunOutcome, None, None]:
    """Each run's outcome as it ends. Closing the generator kills the runs that have not."""
    from loky import cpu_count

    if workers is not None and workers < 1:
        raise InputError(f"workers: at least 1 is needed, not {workers}")
    count = min(workers or cpu_count(), len(runs))
    quiet = Context(wrap_backend=context.wrap_backend)
    if count > 1:
        yield from _in_processes(deque(runs), quiet, count)
    else:
        yield from (_perform(run, quiet) for run in runs)


def _in_processes(
    waiting: deque[PlannedRun], context: Context, count: int
) -> Generator[RunOutcome, None, None]:
    # A pool for each worker: one that dies takes its whole pool along, and must lose only its run.
    pools = [_one_worker() for _ in range(count)]
    idle = list(range(count))
    busy: dict[Future[RunOutcome], tuple[PlannedRun, int]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                run, slot = waiting.popleft(), idle.pop()
                busy[pools[slot].submit(_perform_for, os.getpid(), run, context)] = run, slot
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                run, slot = busy.pop(future)
                idle.append(slot)
                if isinstance(future.exception(), BrokenExecutor):
                    pools[slot] = _one_worker()
                    yield _failure(run, "its process died, as happens when memory runs out")
                else:
                    yield future.result()
    finally:
        for pool in pools:
            pool.shutdown(kill_workers=True)


def _one_worker() -> "ProcessPoolExecutor":
    """Unlike multiprocessing, loky does not run the caller's script again in its workers."""
    from loky import ProcessPoolExecutor

    return ProcessPoolExecutor(
        max_workers=1,
        initializer=signal.signal,
        initargs=(signal.SIGINT, signal.SIG_IGN),  # Ctrl-C is for the parent to handle.
        env=_ONE_THREAD,
    )


def _perform_for(parent: int, run: PlannedRun, context: Context) -> RunOutcome:
    _die_with(parent)
    return _perform(run, context)


@cache
def _die_with(parent: int) -> None:
    """A parent that is killed cannot end its workers."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _perform(run: PlannedRun, context: Context) -> RunOutcome:
    try:
        return RunOutcome.of(run.arm, run.seed, train(run.request, context))
    except KibitzError as refusal:
        return _failure(run, str(refusal))
    except Exception as error:  # One run's fault must not cost the hours of the others.
        return _failure(run, f"{type(error).__name__}: {error}")


def _failure(run: PlannedRun, error: str) -> RunOutcome:
    return RunOutcome(arm=run.arm, seed=run.seed, status="failed", error=error)
