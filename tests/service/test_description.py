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
    # With no worker, no generated job starts, so none can go on for ever.
    with Service(tmp_path, "--no-worker", database_url=database_url) as api:
        command = [
            Path(KIBITZ).with_name("schemathesis"),
            *("run", f"{api.url}/openapi.json", "--checks=not_a_server_error"),
            *("--phases=coverage,fuzzing", "--max-examples=15", "--seed=1"),
            "--suppress-health-check=all",
        ]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        assert '"status": 5' not in api.log
