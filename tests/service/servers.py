"""Start real `kibitz serve` and `kibitz worker` processes. Benchmarks use this too."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

import httpx
import psutil

KIBITZ = str(Path(sys.executable).with_name("kibitz"))
PATIENCE = 240  # seconds: enough to compile the kernels on a busy machine
_numbers = count()


def eventually(condition, seconds=PATIENCE):
    """Wait for the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.02)
    return value


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Command:
    """A running `kibitz ARGUMENTS`. `database_url=...` sets KIBITZ_DATABASE_URL, and so on."""

    def __init__(self, folder, *arguments, **settings):
        settings = {"database_url": f"sqlite:///{folder}/kibitz.db", "slots": 2} | settings
        variables = {f"KIBITZ_{name.upper()}": str(value) for name, value in settings.items()}
        self.environment = os.environ | variables
        self.log_file = Path(folder) / f"{arguments[0]}-{next(_numbers)}.log"
        with self.log_file.open("w") as log:
            self.process = subprocess.Popen(
                [KIBITZ, *arguments],
                env=self.environment,
                cwd=folder,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()

    @property
    def log(self):
        return self.log_file.read_text()

    def await_log(self, pattern):
        def found():
            assert self.process.poll() is None, self.log
            return re.search(pattern, self.log)

        return eventually(found)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def trainers(self):
        """The child processes that do runs, which are the ones with a lower priority."""
        found, own = [], psutil.Process(self.process.pid).nice()
        for process in self.descendants():
            with suppress(psutil.NoSuchProcess):
                if process.nice() > own and is_alive(process):
                    found.append(process)
        return found

    def signal_all(self, number):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)

    def kill(self):
        """`kill -9` of the main process alone."""
        self.process.kill()
        self.process.wait()

    def stop(self):
        if self.process.poll() is None:
            self.signal_all(signal.SIGCONT)
            self.process.terminate()
            try:
                self.process.wait(30)
            finally:
                self.signal_all(signal.SIGKILL)


class Worker(Command):
    def __init__(self, folder, **settings):
        super().__init__(folder, "worker", **settings)

    def __enter__(self):
        self.await_log("worker started")
        return self


class Service(Command):
    """In a `with` block it has `url`, and `http`: an httpx client that carries the token."""

    def __init__(self, folder, *arguments, **settings):
        super().__init__(folder, "serve", "--port", "0", *arguments, **settings)
        self.token = settings.get("token")

    def __enter__(self):
        self.url = self.await_log(r'"url": "(.*?)"')[1]
        self.http = self.client(self.token)
        self.http.get("/health").raise_for_status()
        return self

    def __exit__(self, *error):
        self.http.close()
        self.stop()

    def client(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=PATIENCE + 30)

    def get(self, path, **query):
        return _document(self.http.get(f"/v1/{path}", params=query))

    def post(self, path, body=None, **query):
        return _document(self.http.post(f"/v1/{path}", json=body, params=query))

    def job(self, job):
        return self.get(f"jobs/{job['id']}")

    def ended(self, job):
        return self.get(f"jobs/{job['id']}", wait=PATIENCE)

    def result(self, job):
        job = self.ended(job)
        assert job["status"] == "succeeded", job
        return job["result"]

    def await_progress(self, job, beyond=0):
        def progressed():
            now = self.job(job)
            assert now["status"] in ("queued", "running"), now
            return now["progress"]["done"] > beyond and now["progress"]["done"]

        return eventually(progressed)

    def events(self, job, **headers):
        """Every event as (id, data), once the job has ended."""
        answer = self.http.get(f"/v1/jobs/{job['id']}/events", headers=headers)
        assert answer.headers["content-type"].startswith("text/event-stream"), answer.text
        found = re.findall(r"^data: (.*)\nid: (\d+)$", answer.text, re.MULTILINE)
        return [(int(number), json.loads(data)) for data, number in found]


def _document(answer):
    assert answer.status_code == 200, f"{answer.status_code}: {answer.text}"
    return answer.json()
