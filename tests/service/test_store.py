"""The store's promises, on both databases."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from kibitz.core.advice.backend import Completion
from kibitz.core.errors import InputError, KibitzError, LimitError
from kibitz.service.store import attempts, jobs, ledger, queue
from kibitz.service.store.attempts import MOST_STRIKES, SupersededError
from kibitz.service.store.migration import open_database
from kibitz.service.store.records import NewJob, Progressed, Success, Sweep
from kibitz.service.store.tables import metadata

RUN = NewJob("run", "training", "digest", {"request": b"request"})
SUCCESS = Success({"result": b"{}"}, {})


@pytest.fixture
def database(database_url):
    opened = open_database(database_url)
    yield opened
    opened.engine.dispose()


def claim(database, job_id, assigned=True):
    return attempts.claim(database, job_id, lambda: assigned)


def test_the_migrations_make_todays_tables(database):
    ours = {"include_name": lambda name, kind, _: kind != "table" or name in metadata.tables}
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=ours), metadata) == []


def test_only_the_latest_attempt_writes(database):
    job_id = queue.submit(database, RUN, "ada")
    earlier = claim(database, job_id)
    earlier.report(Progressed({"done": 1}, checkpoint=b"first"))
    later = claim(database, job_id)
    assert claim(database, job_id, assigned=False) is None
    for write in (
        earlier.check,
        lambda: earlier.report(Progressed({"done": 2}, checkpoint=b"stale")),
        lambda: earlier.succeed(SUCCESS),
        lambda: earlier.fail("stale"),
    ):
        with pytest.raises(SupersededError):
            write()
    assert later.assignment().checkpoint == b"first"
    later.succeed(SUCCESS)
    assert claim(database, job_id) is None


def test_a_cancelled_job_is_never_revived(database):
    job_id = queue.submit(database, RUN, "ada")
    attempt = claim(database, job_id)
    jobs.cancel(database, job_id)
    with pytest.raises(SupersededError):
        attempt.succeed(SUCCESS)
    assert claim(database, job_id) is None
    assert jobs.get(database, job_id).status == "cancelled"


def test_a_job_fails_when_its_workers_keep_dying_before_a_checkpoint(database):
    job_id = queue.submit(database, RUN, "ada")
    for _ in range(2 * MOST_STRIKES):
        claim(database, job_id).report(Progressed({}, checkpoint=b"onward"))
    for _ in range(2 * MOST_STRIKES):
        claim(database, job_id).hand_back()
    assert all(claim(database, job_id) for _ in range(MOST_STRIKES - 1))
    assert claim(database, job_id) is None
    assert "worker died 5 times" in jobs.get(database, job_id).error


def test_an_experiment_is_queued_again_once_when_its_runs_end_together(database):
    job_id = queue.submit(database, NewJob("experiment", "quick", "", RUN.files), "ada")
    planning = claim(database, job_id)
    planning.start_runs(Sweep([RUN] * 8, b"plan"))
    with pytest.raises(SupersededError):
        planning.start_runs(Sweep([RUN] * 8, b"plan"))
    assert claim(database, job_id) is None
    runs = jobs.page(database, {"experiment": job_id}, None, 99).jobs
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda run: claim(database, run.id).succeed(SUCCESS), runs))
    assert len(database.dbos.list_workflows(workflow_id_prefix=job_id)) == 2
    assert [run.result for run in claim(database, job_id).assignment().runs] == [b"{}"] * 8


def test_a_reply_is_kept_until_a_checkpoint_holds_it(database, monkeypatch):
    attempt = claim(database, queue.submit(database, RUN, "ada"))
    call = (database, attempt.job, attempt.number, "backend", "model", "query")
    completion = Completion(reply="a\0b", prompt_tokens=30, completion_tokens=20)
    ledger.settle(database, ledger.admit(*call), completion)
    assert attempt.assignment().replies == [("query", completion.model_dump_json())]
    attempt.report(Progressed({}, checkpoint=b""))
    assert attempt.assignment().replies == []
    monkeypatch.setenv("KIBITZ_MAX_DAILY_LLM_TOKENS", "50")
    with pytest.raises(LimitError, match="KIBITZ_MAX_DAILY_LLM_TOKENS"):
        ledger.admit(*call)
    assert [row.prompt_tokens for row in ledger.usage(database)] == [30]


def test_a_database_from_a_newer_version_is_refused(tmp_path):
    with closing(sqlite3.connect(tmp_path / "newer.db")) as newer:
        newer.executescript("CREATE TABLE alembic_version AS SELECT '999' AS version_num")
    with pytest.raises(KibitzError, match="newer kibitz"):
        open_database(f"sqlite:///{tmp_path}/newer.db")


@pytest.mark.parametrize("url", ["mysql://ada:secret@db/x", "sqlite://", "secret"])
def test_other_databases_are_refused_without_quoting_the_address(url):
    with pytest.raises(InputError, match="KIBITZ_DATABASE_URL") as refusal:
        open_database(url)
    assert "secret" not in str(refusal.value)
