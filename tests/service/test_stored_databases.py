"""A database of each format must still open, with its work intact.

`python -m tests.service.test_stored_databases` stores one of today's format.
"""

import gzip
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest
from alembic.script import ScriptDirectory

from kibitz.service.store import jobs, migrations, tokens
from kibitz.service.store.migration import open_database
from tests.service.samples import DFA_REQUEST, SHORT_RUN, TRACES
from tests.service.servers import Service

FOLDER = Path(__file__).parent / "stored"
FORMATS = [each.revision for each in ScriptDirectory(migrations.__path__[0]).walk_revisions()]


@pytest.fixture(params=FORMATS)
def stored_url(request, tmp_path):
    file = tmp_path / "stored.db"
    file.write_bytes(gzip.decompress((FOLDER / f"format-{request.param}.db.gz").read_bytes()))
    return f"sqlite:///{file}"


def test_it_opens_with_its_jobs_and_tokens(stored_url):
    database = open_database(stored_url)
    found = {job.name: job.status for job in jobs.page(database, {}, None, 99).jobs}
    ended = dict.fromkeys(["dfa", "run", "hypothesis"], "succeeded")
    assert found == ended | {"waiting": "queued"}
    assert tokens.owners(database) == ["ada"]


@pytest.mark.slow
def test_its_work_can_be_carried_on(stored_url, tmp_path):
    with Service(tmp_path, database_url=stored_url) as service:
        named = {job["name"]: job for job in service.get("jobs")["jobs"]}
        assert service.result(named["dfa"])["dfa"]["accepting"] == ["c"]
        assert service.result(named["waiting"])["states"] == 3
        assert service.get(f"jobs/{named['run']['id']}/policy")["memory"]
        further = service.post(f"jobs/{named['run']['id']}/continue", {"episodes": 200})
        assert service.result(further)["episodes"] == 200
        batch = service.post(f"hypotheses/{named['hypothesis']['id']}/traces", {"traces": TRACES})
        assert service.result(batch)["traces_seen"] == 1 + len(TRACES)


def store_todays_format():
    with tempfile.TemporaryDirectory() as folder:
        with Service(folder) as service:
            service.result(service.post("dfas", DFA_REQUEST, name="dfa"))
            service.result(service.post("runs", SHORT_RUN, name="run"))
            service.post("hypotheses", {"traces": TRACES[:1]}, name="hypothesis")
        with Service(folder, "--no-worker") as service:
            service.post("inferences", {"traces": TRACES}, name="waiting")
        tokens.issue(open_database(f"sqlite:///{folder}/kibitz.db"), "ada")
        with closing(sqlite3.connect(f"{folder}/kibitz.db")) as connection:
            connection.execute("VACUUM INTO ?", [f"{folder}/whole.db"])
        FOLDER.mkdir(exist_ok=True)
        packed = gzip.compress(Path(folder, "whole.db").read_bytes(), mtime=0)
        (FOLDER / f"format-{FORMATS[0]}.db.gz").write_bytes(packed)


if __name__ == "__main__":
    store_todays_format()
