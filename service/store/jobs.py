"""Read, name, cancel and delete jobs."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from kibitz.service.store import changes, queue
from kibitz.service.store.database import Database
from kibitz.service.store.records import ENDED, ConflictError, Job, JobPage, NotFoundError
from kibitz.service.store.tables import events, files, jobs

_EVENTS_AT_ONCE = 500


def get(database: Database, job_id: str) -> Job:
    for row in database.read(sa.select(jobs).where(jobs.c.id == job_id)):
        return _job(row)
    raise NotFoundError(f"there is no job {job_id}")


def page(database: Database, equal: Mapping[str, str], before: int | None, size: int) -> JobPage:
    """The newest jobs whose columns have these values."""
    query = sa.select(jobs).filter_by(**equal).order_by(jobs.c.number.desc()).limit(size + 1)
    rows = database.read(query if before is None else query.where(jobs.c.number < before))
    following = rows[size - 1].number if len(rows) > size else None
    return JobPage(jobs=[_job(row) for row in rows[:size]], next=following)


def file(database: Database, job_id: str, name: str) -> bytes:
    data: bytes | None = database.value(sa.select(files.c.data).filter_by(job=job_id, name=name))
    if data is None:
        job = get(database, job_id)
        raise NotFoundError(f"job {job_id} ({job.kind}, {job.status}) has no {name}")
    return data


def events_after(database: Database, job_id: str, number: int) -> tuple[list[Any], bool]:
    """The next events as (number, JSON), and whether they are the last that there will be."""
    state = database.read(sa.select(jobs.c.status, jobs.c.events).where(jobs.c.id == job_id))
    if not state:
        return [], True
    status, latest = state[0]
    query = sa.select(events.c.number, events.c.data).filter_by(job=job_id).order_by("number")
    batch = query.where(events.c.number > number).limit(_EVENTS_AT_ONCE)
    found = database.read(batch) if number < latest else []
    return found, status in ENDED and number + len(found) >= latest


def counts(database: Database) -> list[Any]:
    """(kind, status, how many)."""
    groups = (jobs.c.kind, jobs.c.status)
    return database.read(sa.select(*groups, sa.func.count()).group_by(*groups))


def rename(database: Database, job_id: str, name: str | None) -> None:
    with database.write() as transaction:
        transaction.execute(sa.update(jobs).where(jobs.c.id == job_id).values(name=name))


def cancel(database: Database, job_id: str) -> None:
    """Cancel the job and its runs. A job that has ended stays as it is."""
    with database.write() as transaction:
        job = changes.lock_to_end(transaction, job_id)
        if job is None or job.status in ENDED:
            return
        changes.end(transaction, job, "cancelled")
        cancelled = [job, *changes.cancel_runs(transaction, job_id)]
    # Only to shorten the queue: a cancelled job's workflow would find nothing to do.
    database.dbos.cancel_workflows([each.id for each in cancelled if each.status == "queued"])


def delete(database: Database, job_id: str) -> None:
    """Delete an ended job, with its runs."""
    job = get(database, job_id)
    if job.status not in ENDED:
        raise ConflictError(f"job {job_id} is {job.status}; cancel it first")
    if job.experiment and get(database, job.experiment).status not in ENDED:
        raise ConflictError(f"experiment {job.experiment} still needs job {job_id}")
    with database.write() as transaction:
        family = (jobs.c.id == job_id) | (jobs.c.experiment == job_id)
        ids = transaction.execute(sa.delete(jobs).where(family).returning(jobs.c.id)).scalars()
        workflows = [*ids, queue.summary_workflow(job_id)]
    # A workflow outlasts its job by a moment, and must still find its row then.
    done = database.dbos.list_workflows(workflow_ids=workflows, status=["SUCCESS", "CANCELLED"])
    database.dbos.delete_workflows([each.workflow_id for each in done])


def _job(row: Any) -> Job:
    fields = {name: getattr(row, name) for name in Job.model_fields if name != "result"}
    return Job(**fields, result=row.headline)
