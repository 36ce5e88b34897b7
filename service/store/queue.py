"""Put jobs in line: a row, and a DBOS workflow in the same transaction."""

import secrets
import time
from collections.abc import Sequence
from typing import Any, get_args

import sqlalchemy as sa
from dbos import EnqueueOptions

from kibitz.core.errors import LimitError
from kibitz.core.limits import QUEUED_JOBS
from kibitz.service.store.database import Database, Transaction
from kibitz.service.store.records import ConflictError, Lane, NewJob, QueueFullError
from kibitz.service.store.tables import files, jobs

WORKFLOW = "job"
# DBOS runs a workflow only on the version that enqueued it. This one never changes, so that an
# upgrade strands no job.
WORKFLOW_VERSION = "1"
LANES: tuple[Lane, ...] = get_args(Lane)


def open_lanes(database: Database, slots: int) -> None:
    """Say how many jobs of each lane a worker does at once. It holds for every worker."""
    others = max(slots, 4)
    for lane in LANES:
        database.dbos.register_queue(
            lane,
            worker_concurrency={"training": slots, "advice": 2 * others}.get(lane, others),
            # A hypothesis takes its batches one at a time, in order.
            partition_concurrency=1 if lane == "hypotheses" else None,
            polling_interval_sec=0.5,
        )


def submit(database: Database, job: NewJob, owner: str, key: str | None = None) -> str:
    """The id of the new job, or of the one that this owner made before with this key."""
    with database.write(lock=f"submit {owner}") as transaction:
        if key is not None and (earlier := _with_key(transaction, owner, key)):
            if (earlier.digest, earlier.hypothesis) != (job.digest, job.hypothesis):
                raise ConflictError(
                    f"Idempotency-Key: it was used for a different request, job {earlier.id}"
                )
            return str(earlier.id)
        _check_room(transaction, owner, job.places)
        return add(transaction, [job], owner, idempotency_key=key)[0]


def add(transaction: Transaction, new: Sequence[NewJob], owner: str, **columns: Any) -> list[str]:
    """Queue jobs of one lane, in order."""
    ids = [secrets.token_hex(8) for _ in new]
    first_turn = _next_turn(transaction, new[0].lane, owner)
    for turn, (job_id, job) in enumerate(zip(ids, new, strict=True), first_turn):
        row = {
            "id": job_id,
            "kind": job.kind,
            "name": job.name,
            "owner": owner,
            "hypothesis": job.hypothesis,
            "digest": job.digest,
            "lane": job.lane,
            "turn": turn,
            "status": "queued",
            "progress": job.progress,
            "created_at": time.time(),
        }
        transaction.execute(sa.insert(jobs), row | columns)
        stored = [{"job": job_id, "name": name, "data": data} for name, data in job.files.items()]
        transaction.execute(sa.insert(files), stored)
        enqueue(transaction, job_id, job.lane, turn, job.hypothesis)
    return ids


def enqueue(
    transaction: Transaction,
    job_id: str,
    lane: Lane,
    turn: int,
    hypothesis: str | None = None,
    workflow_id: str | None = None,
) -> None:
    options = EnqueueOptions(
        workflow_name=WORKFLOW,
        app_version=WORKFLOW_VERSION,
        workflow_id=workflow_id or job_id,
        queue_name=lane,
        priority=1 if hypothesis else turn,  # batches go by arrival, whoever sent them
    )
    if hypothesis:
        options["queue_partition_key"] = hypothesis
    transaction.database.dbos.enqueue_in_transaction(transaction.connection, options, job_id, lane)
    transaction.topics.add(lane)


def summary_workflow(experiment_id: str) -> str:
    """An experiment has two workflows, so that it holds no slot while its runs train."""
    return f"{experiment_id}-summary"


def _next_turn(transaction: Transaction, lane: Lane, owner: str) -> int:
    """Owners take turns: a job joins the round now running, or goes behind its owner's last."""
    first, last = sa.func.min(jobs.c.turn), sa.func.max(jobs.c.turn)

    def turn(which: Any, *conditions: Any) -> Any:
        return sa.select(which).where(jobs.c.lane == lane, *conditions).scalar_subquery()

    running, queued = jobs.c.status == "running", jobs.c.status == "queued"
    query = sa.select(
        sa.func.coalesce(turn(last, running), turn(first, queued), 1),
        sa.func.coalesce(turn(last, running | queued, jobs.c.owner == owner), 0),
    )
    this_round, own_last = transaction.execute(query).one()
    return int(max(this_round, own_last + 1))


def _with_key(transaction: Transaction, owner: str, key: str) -> Any:
    query = sa.select(jobs).where(jobs.c.owner == owner, jobs.c.idempotency_key == key)
    return transaction.execute(query).first()


def _check_room(transaction: Transaction, owner: str, places: int) -> None:
    query = sa.select(sa.func.count()).where(jobs.c.status == "queued", jobs.c.owner == owner)
    try:
        QUEUED_JOBS.check(transaction.execute(query).scalar_one() + places)
    except LimitError as error:
        raise QueueFullError(str(error)) from None
