"""Every call to an LLM: counted against the caps, and kept until it cannot be needed again."""

from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sa

from kibitz.core import limits
from kibitz.core.advice.backend import Completion
from kibitz.service.store.database import Database, Transaction
from kibitz.service.store.records import LlmUsage
from kibitz.service.store.tables import jobs, llm_calls

_COUNT = sa.select(sa.func.count()).select_from(llm_calls)
_MOST_TOKENS = 10**9  # a server can claim any number


def today() -> date:
    return datetime.now(UTC).date()


def admit(
    database: Database, job: Any, attempt: int, backend: str, model: str, query: str
) -> int | None:
    """Enter a call and give its number, or None while the backend is busy.

    Past a cap, it raises a `LimitError`.
    """
    with database.write(lock="ledger") as transaction:
        _check_caps(transaction, job)
        if _in_flight(transaction, backend) >= max(limits.LLM_CALLS_IN_FLIGHT.value, 1):
            return None
        row = sa.insert(llm_calls).values(
            owner=job.owner,
            day=today(),
            job=job.id,
            attempt=attempt,
            account=job.experiment or job.hypothesis or job.id,
            backend=backend,
            model=model,
            query=query,
            status="asked",
        )
        return int(transaction.execute(row.returning(llm_calls.c.number)).scalar_one())


def settle(database: Database, number: int, completion: Completion | None) -> None:
    outcome: dict[str, Any] = {"status": "failed"}
    if completion is not None:
        outcome = {"status": "answered", "reply": completion.model_dump_json()}
        for name in ("prompt_tokens", "completion_tokens"):
            outcome[name] = min(max(getattr(completion, name) or 0, 0), _MOST_TOKENS)
    with database.write() as transaction:
        transaction.execute(sa.update(llm_calls).filter_by(number=number).values(outcome))


def recorded_replies(database: Database, job_id: str) -> list[tuple[str, str]]:
    """The replies since the job's last checkpoint, in order, each after its query's digest."""
    query = sa.select(llm_calls.c.query, llm_calls.c.reply).filter_by(job=job_id)
    rows = database.read(query.where(llm_calls.c.reply.is_not(None)).order_by(llm_calls.c.number))
    return [(digest, reply) for digest, reply in rows]


def answered(database: Database, account: str, apart_from: str = "") -> int:
    """The completions that an account has had, leaving out one job's."""
    query = _COUNT.filter_by(account=account, status="answered")
    return int(database.value(query.where(llm_calls.c.job != apart_from)))


def usage(database: Database, since: date = date.min, owner: str | None = None) -> list[LlmUsage]:
    groups = [llm_calls.c[name] for name in ("day", "owner", "backend", "model")]
    sums = [sa.func.sum(llm_calls.c[n]).label(n) for n in ("prompt_tokens", "completion_tokens")]
    query = sa.select(*groups, sa.func.count().label("requests"), *sums)
    if owner is not None:
        query = query.where(llm_calls.c.owner == owner)
    rows = database.read(query.where(llm_calls.c.day >= since).group_by(*groups).order_by(*groups))
    return [LlmUsage(**row._mapping) for row in rows]


def _check_caps(transaction: Transaction, job: Any) -> None:
    tokens = sa.func.sum(llm_calls.c.prompt_tokens + llm_calls.c.completion_tokens)
    daily = _COUNT.add_columns(tokens).filter_by(owner=job.owner, day=today())
    requests, spent = transaction.execute(daily).one()
    limits.DAILY_LLM_REQUESTS.check(requests + 1)
    limits.DAILY_LLM_TOKENS.check(int(spent or 0) + 1)
    if experiment := job.id if job.kind == "experiment" else job.experiment:
        asked = transaction.execute(_COUNT.filter_by(account=experiment)).scalar_one()
        limits.EXPERIMENT_LLM_REQUESTS.check(asked + 1)


def _in_flight(transaction: Transaction, backend: str) -> int:
    """A call that died with its worker stops counting when its job passes to another."""
    live = (jobs.c.id == llm_calls.c.job) & (jobs.c.attempt == llm_calls.c.attempt)
    asked = _COUNT.filter_by(backend=backend, status="asked")
    return transaction.execute(asked.join(jobs, live & (jobs.c.status == "running"))).scalar_one()
