"""One worker's attempt at a job. Once a later attempt begins, this one can write nothing."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from kibitz.service.store import changes, hypotheses, ledger, queue
from kibitz.service.store.database import Database, Transaction
from kibitz.service.store.records import ENDED, Assignment, EndedRun, Progressed, Success, Sweep
from kibitz.service.store.tables import files, jobs

MOST_STRIKES = 5


class SupersededError(Exception):
    """The job was cancelled, or has passed to another worker."""


def claim(database: Database, job_id: str, still_assigned: Callable[[], bool]) -> "Attempt | None":
    """Begin an attempt, unless there is nothing to do."""
    with database.write() as transaction:
        job = changes.lock_to_end(transaction, job_id)
        if job is None or job.status in ENDED or job.runs_left:
            return None
        # A worker that froze just before its claim must not take the job back from its heir.
        if job.attempt and not still_assigned():
            return None
        if job.strikes >= MOST_STRIKES:
            error = (
                f"the job's worker died {job.strikes} times in a row before it reached a "
                "checkpoint; it may need more memory than the worker has"
            )
            changes.end(transaction, job, "failed", error=error)
            return None
        counts = {"attempt": job.attempt + 1, "strikes": job.strikes + 1}
        started = job.started_at or time.time()
        changes.change(transaction, job, status="running", started_at=started, **counts)
    return Attempt(database, job, job.attempt + 1)


@dataclass(frozen=True)
class Attempt:
    database: Database
    job: Any  # the row, as it was claimed
    number: int

    def check(self) -> None:
        current = sa.select(jobs.c.id).filter_by(attempt=self.number, status="running")
        if self.database.value(current.filter_by(id=self.job.id)) is None:
            raise SupersededError

    def assignment(self) -> Assignment:
        job, database = self.job, self.database
        stored = dict(database.read(sa.select(files.c.name, files.c.data).filter_by(job=job.id)))
        if not stored:
            raise SupersededError
        return Assignment(
            job.kind,
            stored["request"],
            job.progress,
            stored.get("checkpoint"),
            ledger.recorded_replies(database, job.id),
            hypotheses.state(database, job.hypothesis) if job.hypothesis else None,
            ledger.answered(database, job.hypothesis, apart_from=job.id) if job.hypothesis else 0,
            self._runs() if job.kind == "experiment" else [],
        )

    def report(self, news: Progressed) -> None:
        with self._write(changes.lock) as (transaction, job):
            if news.checkpoint is None:
                changes.change(transaction, job, progress=news.progress)
            else:
                self._keep(transaction, {"checkpoint": news.checkpoint})
                changes.forget_replies(transaction, job.id)
                changes.change(transaction, job, news.curve, progress=news.progress, strikes=1)

    def succeed(self, success: Success) -> None:
        with self._write(changes.lock_to_end) as (transaction, job):
            self._keep(transaction, success.files)
            if success.hypothesis:
                hypotheses.put(transaction, job, success.hypothesis)
            changes.end(transaction, job, "succeeded", headline=success.headline)

    def fail(self, error: str) -> None:
        with self._write(changes.lock_to_end) as (transaction, job):
            changes.end(transaction, job, "failed", error=error)

    def start_runs(self, sweep: Sweep) -> None:
        """Queue an experiment's runs. The last of them to end queues the experiment again."""
        with self._write(changes.lock) as (transaction, job):
            self._keep(transaction, {"checkpoint": sweep.checkpoint})
            queue.add(transaction, sweep.runs, job.owner, experiment=job.id)
            total = len(sweep.runs)
            progress = {"done": 0, "total": total}
            changes.change(transaction, job, progress=progress, runs_left=total, strikes=0)

    def hand_back(self) -> None:
        """The worker is stopping, which is no fault of the job's."""
        with self._write(changes.lock) as (transaction, job):
            changes.change(transaction, job, status="queued", strikes=job.strikes - 1)

    @contextmanager
    def _write(self, lock: Callable[[Transaction, str], Any]) -> Iterator[tuple[Transaction, Any]]:
        with self.database.write() as transaction:
            job = lock(transaction, self.job.id)
            if not job or (job.attempt, job.status, job.runs_left) != (self.number, "running", 0):
                raise SupersededError
            yield transaction, job

    def _keep(self, transaction: Transaction, named: dict[str, bytes]) -> None:
        for name, data in named.items():
            transaction.put(files, job=self.job.id, name=name, data=data)

    def _runs(self) -> list[EndedRun]:
        results = jobs.outerjoin(files, (files.c.job == jobs.c.id) & (files.c.name == "result"))
        query = sa.select(jobs.c.id, files.c.data, jobs.c.error).select_from(results)
        ordered = query.where(jobs.c.experiment == self.job.id).order_by(jobs.c.number)
        return [EndedRun(*row) for row in self.database.read(ordered)]
