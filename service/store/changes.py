"""The changes to a job that clients see. Each leaves an event in the same transaction."""

import json
import time
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from kibitz.service.store import queue
from kibitz.service.store.database import Transaction
from kibitz.service.store.records import ENDED, Status
from kibitz.service.store.tables import events, jobs, llm_calls


def lock(transaction: Transaction, job_id: str) -> Any:
    """The job's row, held until the transaction ends, or None."""
    return transaction.execute(sa.select(jobs).where(jobs.c.id == job_id).with_for_update()).first()


def lock_to_end(transaction: Transaction, job_id: str) -> Any:
    """Like `lock`, but take the job's experiment first: one order for all, so no deadlock."""
    experiment = sa.select(jobs.c.experiment).where(jobs.c.id == job_id).scalar_subquery()
    transaction.execute(sa.select(jobs.c.id).where(jobs.c.id == experiment).with_for_update())
    return lock(transaction, job_id)


def change(transaction: Transaction, job: Any, curve: Sequence[object] = (), **values: Any) -> None:
    """Update a row that this transaction has locked and not yet changed."""
    changed = sa.update(jobs).where(jobs.c.id == job.id).values(events=job.events + 1, **values)
    transaction.execute(changed)
    transaction.execute(sa.insert(events), _event(job, values, curve))
    transaction.topics.add(job.id)


def end(transaction: Transaction, job: Any, status: Status, **values: Any) -> None:
    change(transaction, job, status=status, finished_at=time.time(), **values)
    forget_replies(transaction, job.id)
    if job.experiment:
        _count_run(transaction, lock(transaction, job.experiment))


def cancel_runs(transaction: Transaction, experiment_id: str) -> list[Any]:
    """All in a few statements, as there may be thousands. It gives their rows as they were."""
    unfinished = (jobs.c.experiment == experiment_id) & jobs.c.status.not_in(ENDED)
    runs = list(transaction.execute(sa.select(jobs).where(unfinished).with_for_update()))
    if runs:
        values = {"status": "cancelled", "finished_at": time.time(), "events": jobs.c.events + 1}
        transaction.execute(sa.update(jobs).where(unfinished).values(values))
        transaction.execute(sa.insert(events), [_event(run, values) for run in runs])
        forget_replies(transaction, *(run.id for run in runs if run.attempt))
    return runs


def forget_replies(transaction: Transaction, *job_ids: str) -> None:
    recorded = llm_calls.c.job.in_(job_ids) & llm_calls.c.reply.is_not(None)
    transaction.execute(sa.update(llm_calls).where(recorded).values(reply=None))


def _event(job: Any, values: dict[str, Any], curve: Sequence[object] = ()) -> dict[str, Any]:
    seen = {name: values.get(name, getattr(job, name)) for name in ("status", "progress", "error")}
    data = json.dumps(seen | {"curve": curve} if curve else seen)
    return {"job": job.id, "number": job.events + 1, "data": data}


def _count_run(transaction: Transaction, experiment: Any) -> None:
    left, total = experiment.runs_left - 1, experiment.progress["total"]
    change(transaction, experiment, runs_left=left, progress={"done": total - left, "total": total})
    if not left:
        workflow_id = queue.summary_workflow(experiment.id)
        queue.enqueue(transaction, experiment.id, "quick", 1, workflow_id=workflow_id)
