"""A PostgreSQL cluster of the tests' own, in a temporary folder."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, programs, user="kibitz", password=None):
        self.programs, self.user, self.password = Path(programs), user, password
        self.port = free_port()
        self._account = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="kibitz-postgres-"))
        if self._account:
            shutil.chown(self.folder, self._account)
        access = ["--auth=trust"]
        if self.password:
            (self.folder / "password").write_text(self.password)
            access = ["--auth-local=trust", "--auth-host=scram-sha-256", "--pwfile=password"]
        self._run("initdb", "-D", "data", "-U", self.user, "-E", "UTF8", "--no-sync", *access)
        self.start()
        return self

    def __exit__(self, *error):
        self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -k {self.folder} -h 127.0.0.1"
        self._run("pg_ctl", "-D", "data", "-l", "log", "-o", options, "start")

    def crash(self):
        self._run("pg_ctl", "-D", "data", "-m", "immediate", "stop")

    def create_database(self, name):
        self._run("createdb", "-h", self.folder, "-p", str(self.port), "-U", self.user, name)
        return f"postgresql://{self.user}@127.0.0.1:{self.port}/{name}"

    def _run(self, program, *arguments):
        command = [self.programs / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self._account, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
