"""The tables as they are today. A change here needs a migration. Times are Unix seconds."""

import sqlalchemy as sa

metadata = sa.MetaData()

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),  # the order of arrival
    sa.Column("id", sa.Text, nullable=False, unique=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("name", sa.Text),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("experiment", sa.Text, index=True),
    sa.Column("hypothesis", sa.Text, index=True),
    sa.Column("idempotency_key", sa.Text),
    sa.Column("digest", sa.Text, nullable=False),  # of the request
    sa.Column("lane", sa.Text, nullable=False),
    sa.Column("turn", sa.Integer, nullable=False),  # its place in the lane
    sa.Column("status", sa.Text, nullable=False),
    sa.Column("progress", sa.JSON, nullable=False),
    sa.Column("headline", sa.JSON),
    sa.Column("error", sa.Text),
    sa.Column("events", sa.Integer, nullable=False, default=0),
    sa.Column("attempt", sa.Integer, nullable=False, default=0),  # only the latest may write
    sa.Column("strikes", sa.Integer, nullable=False, default=0),  # attempts since a checkpoint
    sa.Column("runs_left", sa.Integer, nullable=False, default=0),
    sa.Column("created_at", sa.Double, nullable=False),
    sa.Column("started_at", sa.Double),
    sa.Column("finished_at", sa.Double),
    sa.UniqueConstraint("owner", "idempotency_key"),
    sa.Index("ix_jobs_queue", "status", "lane", "owner", "turn"),
)


def _job_key() -> sa.Column[str]:
    return sa.Column("job", sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True)


# A job's request, result, checkpoint and policy, apart from the row that changes often.
files = sa.Table(
    "job_files",
    metadata,
    _job_key(),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("data", sa.LargeBinary, nullable=False),
)

events = sa.Table(
    "job_events",
    metadata,
    _job_key(),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("data", sa.Text, nullable=False),
)

hypotheses = sa.Table(
    "hypotheses",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("state", sa.LargeBinary, nullable=False),
)

hypothesis_versions = sa.Table(
    "hypothesis_versions",
    metadata,
    sa.Column("hypothesis", sa.ForeignKey("hypotheses.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True),
    sa.Column("document", sa.JSON, nullable=False),
)

# It outlives the jobs, so that deleting one refunds nothing.
llm_calls = sa.Table(
    "llm_calls",
    metadata,
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("owner", sa.Text, nullable=False),
    sa.Column("day", sa.Date, nullable=False),
    sa.Column("job", sa.Text, nullable=False, index=True),
    sa.Column("attempt", sa.Integer, nullable=False),
    sa.Column("account", sa.Text, nullable=False, index=True),  # an experiment, hypothesis or job
    sa.Column("backend", sa.Text, nullable=False),
    sa.Column("model", sa.Text, nullable=False),
    sa.Column("query", sa.Text, nullable=False),  # a digest
    sa.Column("status", sa.Text, nullable=False, index=True),  # asked, answered or failed
    sa.Column("prompt_tokens", sa.BigInteger, nullable=False, default=0),
    sa.Column("completion_tokens", sa.BigInteger, nullable=False, default=0),
    sa.Column("reply", sa.Text),  # kept until a checkpoint or a result holds it
    sa.Index("ix_llm_calls_daily", "owner", "day"),
)

tokens = sa.Table(
    "tokens",
    metadata,
    sa.Column("owner", sa.Text, primary_key=True),
    sa.Column("digest", sa.Text, nullable=False, unique=True),
)

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("beats", sa.BigInteger, nullable=False),
)
