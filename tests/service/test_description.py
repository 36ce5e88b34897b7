"""Requests generated from the OpenAPI description, valid and not, never get a 5xx."""

import subprocess
from pathlib import Path

import pytest

from tests.service.servers import KIBITZ, Service


def test_every_reference_in_the_description_resolves(service):
    answer = service.http.get("/openapi.json")
    named = {part.partition('"')[0] for part in answer.text.split("#/components/schemas/")[1:]}
    assert {"RunRequest", "RunResult", "Job", "Trace"} <= named
    assert named <= answer.json()["components"]["schemas"].keys()


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(tmp_path, database_url):
    # A generated run may go on for ever, so nothing may wait for a job's end.
    (tmp_path / "schemathesis.toml").write_text("[parameters]\nwait = 0\n")
    with Service(tmp_path, database_url=database_url, slots=1) as api:
        command = [
            Path(KIBITZ).with_name("schemathesis"),
            *("run", f"{api.url}/openapi.json", "--checks=not_a_server_error"),
            *("--phases=fuzzing", "--max-examples=20", "--seed=1"),
            *("--exclude-operation-id=stream_events", "--suppress-health-check=all"),
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        assert '"status": 422' in api.log
        assert "met a bug" not in api.log
