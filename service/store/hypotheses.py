"""Stored hypotheses: the learner's latest state, and a document for every version."""

from typing import Any

import sqlalchemy as sa

from kibitz.service.store import ledger
from kibitz.service.store.database import Database, Transaction
from kibitz.service.store.records import ENDED, ConflictError, HypothesisUpdate, NotFoundError
from kibitz.service.store.tables import hypotheses, hypothesis_versions, jobs


def owner(database: Database, hypothesis_id: str) -> str:
    found = database.value(sa.select(hypotheses.c.owner).filter_by(id=hypothesis_id))
    if found is None:
        raise NotFoundError(f"there is no hypothesis {hypothesis_id}")
    return str(found)


def state(database: Database, hypothesis_id: str) -> bytes:
    found = database.value(sa.select(hypotheses.c.state).filter_by(id=hypothesis_id))
    if found is None:
        raise NotFoundError(f"hypothesis {hypothesis_id} was deleted")
    return bytes(found)


def document(database: Database, hypothesis_id: str, version: int | None = None) -> dict[str, Any]:
    """A version of the hypothesis: the latest, if none is named."""
    versions = hypothesis_versions
    query = sa.select(versions.c.document).filter_by(hypothesis=hypothesis_id)
    if version is not None:
        query = query.filter_by(version=version)
    found = database.value(query.order_by(versions.c.version.desc()).limit(1))
    if found is None:
        owner(database, hypothesis_id)
        raise NotFoundError(f"hypothesis {hypothesis_id} has no version {version}")
    shown: dict[str, Any] = {"id": hypothesis_id} | found
    if version is None:
        # A batch that failed since has left no document, but its replies were paid for.
        extra = max(ledger.answered(database, hypothesis_id) - found["queries_used"], 0)
        shown["queries_used"] += extra
        shown["budget_left"] = max(found["budget_left"] - extra, 0)
    return shown


def put(transaction: Transaction, job: Any, update: HypothesisUpdate) -> None:
    """Keep what a job has learned. A new hypothesis takes the id of the job that made it."""
    if job.hypothesis:
        revised = sa.update(hypotheses).filter_by(id=job.hypothesis)
        transaction.execute(revised.values(state=update.state))
    else:
        transaction.put(hypotheses, id=job.id, owner=job.owner, state=update.state)
    row = {"version": update.version, "document": update.document}
    transaction.put(hypothesis_versions, hypothesis=job.hypothesis or job.id, **row)


def delete(database: Database, hypothesis_id: str) -> None:
    busy = sa.select(jobs.c.id).filter_by(hypothesis=hypothesis_id)
    with database.write() as transaction:
        if job := transaction.execute(busy.where(jobs.c.status.not_in(ENDED))).first():
            raise ConflictError(f"job {job.id} is still revising hypothesis {hypothesis_id}")
        transaction.execute(sa.delete(hypotheses).filter_by(id=hypothesis_id))
