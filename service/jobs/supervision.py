"""See one job through: hand it to a child, and keep what the child sends."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import TypeVar

import structlog

from kibitz.core.errors import KibitzError, LimitError
from kibitz.service.jobs.children import ChildDiedError, Children
from kibitz.service.jobs.execution import execute
from kibitz.service.jobs.metering import Answered, Asking
from kibitz.service.messages import presentable
from kibitz.service.store import attempts, ledger
from kibitz.service.store.attempts import MOST_STRIKES, Attempt, SupersededError
from kibitz.service.store.database import OUTAGES, Database
from kibitz.service.store.records import Progressed, Sweep

Value = TypeVar("Value")


class Stopping(BaseException):
    """The worker is stopping. DBOS records any `Exception` as an outcome, but not this."""


class Supervisor:
    def __init__(
        self, database: Database, children: Children, stopping: threading.Event, job_id: str
    ) -> None:
        self._database, self._children, self._stopping = database, children, stopping
        self._job_id = job_id
        self._log = structlog.get_logger(__name__).bind(job=job_id)
        self._call = 0  # the ledger's number for the LLM call in flight
        self._deaths = 0

    def run(self, still_assigned: Callable[[], bool]) -> None:
        with suppress(SupersededError):
            while attempt := self._claim(still_assigned):
                self._log.info("job started", kind=attempt.job.kind, attempt=attempt.number)
                if self._try(attempt):
                    return

    def _claim(self, still_assigned: Callable[[], bool]) -> Attempt | None:
        if self._stopping.is_set():
            raise Stopping
        return self._patiently(lambda: attempts.claim(self._database, self._job_id, still_assigned))

    def _try(self, attempt: Attempt) -> bool:
        """Whether the attempt settled the job."""
        try:
            self._perform(attempt)
        except SupersededError:
            self._log.info("job was cancelled, or passed to another worker")
        except Stopping:
            with suppress(SupersededError, *OUTAGES):
                attempt.hand_back()
            raise
        except ChildDiedError as death:
            self._deaths += 1
            self._log.warning("job's process died", cause=str(death))
            if self._deaths < MOST_STRIKES:
                time.sleep(0.2)  # whatever killed it may be killing the fork server too
                return False
            self._fail(attempt, f"the job's process died {self._deaths} times; last, {death}")
        except KibitzError as error:
            self._fail(attempt, str(error))
        except Exception as bug:
            self._log.exception("job met a bug")
            self._fail(attempt, f"internal error: {bug}")
        return True

    def _perform(self, attempt: Attempt) -> None:
        outcome = self._children.call(
            execute,
            self._patiently(attempt.assignment),
            check=partial(self._check, attempt),
            hear=partial(self._hear, attempt),
        )
        if isinstance(outcome, Sweep):
            self._patiently(lambda: attempt.start_runs(outcome))
        else:
            self._patiently(lambda: attempt.succeed(outcome))
            self._log.info("job succeeded")

    def _fail(self, attempt: Attempt, error: str) -> None:
        self._patiently(lambda: attempt.fail(presentable(error)))
        self._log.info("job failed", error=presentable(error))

    def _check(self, attempt: Attempt) -> None:
        if self._stopping.is_set():
            raise Stopping
        with suppress(*OUTAGES):  # the child can work on meanwhile
            attempt.check()

    def _hear(self, attempt: Attempt, message: Progressed | Asking | Answered) -> str | None:
        match message:
            case Progressed():
                self._patiently(lambda: attempt.report(message))
            case Asking():
                return self._admit(attempt, message)
            case Answered(completion):
                self._patiently(lambda: ledger.settle(self._database, self._call, completion))
        return None

    def _admit(self, attempt: Attempt, call: Asking) -> str | None:
        caller = (self._database, attempt.job, attempt.number)
        admit = partial(ledger.admit, *caller, call.backend, call.model, call.digest)
        while True:
            self._check(attempt)
            try:
                number = self._patiently(admit)
            except LimitError as cap:
                return str(cap)
            if number is not None:
                self._call = number
                return None
            time.sleep(0.1)

    def _patiently(self, operation: Callable[[], Value]) -> Value:
        """Wait out an outage of the database. Every operation is safe to repeat."""
        while True:
            try:
                return operation()
            except OUTAGES as error:
                self._log.warning("database unavailable", cause=type(error).__name__)
            if self._stopping.wait(1):
                raise Stopping
