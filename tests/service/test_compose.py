"""The compose file's own commands, settings and health checks, run as plain processes."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.service.postgres import Cluster, free_port
from tests.service.samples import SHORT_RUN
from tests.service.servers import PATIENCE, eventually

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]


@pytest.fixture
def resolve(tmp_path):
    """Gives the services as Compose reads them, in a folder with no developer's .env."""
    if not (compose := os.environ.get("KIBITZ_TEST_COMPOSE")):
        pytest.skip("set KIBITZ_TEST_COMPOSE to the docker-compose program")
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)

    def services():
        command = [compose, "config", "--format", "json"]
        return json.loads(subprocess.check_output(command, cwd=tmp_path))["services"]

    return services


def test_compose_publishes_only_the_api_on_loopback_and_uses_no_root(resolve, tmp_path):
    assert "ollama" not in resolve()
    ollama = (ROOT / "docker" / "ollama.env").read_text()
    (tmp_path / ".env").write_text(f"{ollama}KIBITZ_TOKEN=mine\n")
    services = resolve()
    assert services["api"]["environment"]["KIBITZ_TOKEN"] == "mine"
    published = {name: each["ports"] for name, each in services.items() if "ports" in each}
    assert {name: port["host_ip"] for name, (port,) in published.items()} == {"api": "127.0.0.1"}
    assert all("build" in each or each["user"] not in ("0", "root") for each in services.values())
    assert "USER 10001" in (ROOT / "docker" / "Dockerfile").read_text()
    model = services["worker"]["environment"]["KIBITZ_LLM_MODEL"]
    assert services["ollama-model"]["command"] == ["pull", model]


class Containers:
    """Stands in for Docker: moves the containers' addresses and paths to the test's own."""

    def __init__(self, services, folder, postgres):
        self.folder, self.port = folder, free_port()
        self.search = [ROOT / "docker", Path(sys.executable).parent, postgres.programs]
        text = json.dumps(services)
        moves = {
            "/tmp/heartbeat": f"{folder}/heartbeat",
            "/run/kibitz": str(folder),
            "@db:5432": f"@127.0.0.1:{postgres.port}",
            "=5432": f"={postgres.port}",
            "0.0.0.0": "127.0.0.1",
            '"8000"': f'"{self.port}"',
            ":8000/": f":{self.port}/",
        }
        for inside, here in moves.items():
            text = text.replace(inside, here)
        self.services = json.loads(text)

    def start(self, name, command=None):
        given = self.services[name].get("environment", {})
        environment = {key: value for key, value in given.items() if value is not None}
        path = os.pathsep.join([*map(str, self.search), os.environ["PATH"]])
        command = command or self.services[name]["command"]
        return subprocess.Popen(command, env=os.environ | environment | {"PATH": path})

    def is_healthy(self, name):
        form, *command = self.services[name]["healthcheck"]["test"]
        return self.start(name, ["sh", "-c", *command] if "SHELL" in form else command).wait() == 0


def test_compose_commands_make_a_working_service(resolve, tmp_path):
    postgres = Cluster(os.environ["KIBITZ_TEST_POSTGRES_BIN"])
    containers = Containers(resolve(), tmp_path, postgres)
    assert containers.start("setup").wait() == 0
    token = (tmp_path / "token").read_text().strip()
    assert containers.start("setup").wait() == 0, "and it keeps the token"
    settings = containers.services["db"]["environment"]
    postgres.user = settings["POSTGRES_USER"]
    postgres.password = Path(settings["POSTGRES_PASSWORD_FILE"]).read_text()
    assert not any(containers.is_healthy(name) for name in ("db", "api", "worker"))

    with postgres, ExitStack() as stack:
        postgres.create_database(settings["POSTGRES_DB"])
        assert containers.is_healthy("db")
        assert containers.start("migrate").wait() == 0
        processes = [containers.start(name) for name in ("api", "worker", "worker")]
        for process in processes:
            stack.callback(process.kill)
        url, headers = f"http://127.0.0.1:{containers.port}", {"Authorization": f"Bearer {token}"}
        eventually(lambda: containers.is_healthy("worker") and containers.is_healthy("api"))
        eventually(lambda: httpx.get(f"{url}/health").json()["workers"] == 2)
        assert httpx.get(f"{url}/v1/jobs").status_code == 401
        runs = f"{url}/v1/runs?wait={PATIENCE}"
        job = httpx.post(runs, json=SHORT_RUN, headers=headers, timeout=None).json()
        assert job["status"] == "succeeded"
        for process in processes:
            process.terminate()
        assert [process.wait(30) for process in processes] == [0, 0, 0]
