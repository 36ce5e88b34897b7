"""A worker: DBOS takes jobs off the queues, each as a workflow of one step."""

import os
import secrets
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count

import structlog
from dbos import DBOS, DBOSConfig, DBOSPortableJSONSerializer, error
from filelock import FileLock, Timeout

from kibitz.service.jobs.children import Children
from kibitz.service.jobs.heartbeat import Heartbeat
from kibitz.service.jobs.supervision import Supervisor
from kibitz.service.settings import Settings
from kibitz.service.store import queue, workers
from kibitz.service.store.database import APPLICATION, OUTAGES, Database

_TRAINING_NICENESS = 5  # requests and short jobs get the cores first
_SECONDS_TO_EXIT = 6


@contextmanager
def working(database: Database, settings: Settings, children: Children) -> Iterator[None]:
    """Do jobs in the background. On leaving, hand back those that are not finished."""
    with ExitStack() as stack:
        worker = _Worker(database, settings, children, _take_id(database, stack))
        stack.callback(worker.stop)
        worker.start()
        yield


def _take_id(database: Database, stack: ExitStack) -> str:
    """On SQLite, a restarted worker takes its old id, and so resumes its jobs at once."""
    if not database.file:
        return f"{socket.gethostname()}-{secrets.token_hex(4)}"
    numbers = count(1)
    while True:
        name = f"worker-{next(numbers)}"
        with suppress(Timeout):
            stack.enter_context(FileLock(f"{database.file}.{name}.lock", blocking=False))
            return name


class _Worker:
    def __init__(self, database: Database, settings: Settings, children: Children, name: str):
        self._database, self._settings, self._id = database, settings, name
        self._children, self._trainers = children, Children(_TRAINING_NICENESS)
        self._stopping = threading.Event()
        self._held: list[str] = []  # the workflows that have a supervisor
        self._heartbeat = Heartbeat(database, settings, name, self._held)

    def start(self) -> None:
        self._heartbeat.beat()
        queue.open_lanes(self._database, self._settings.slots)
        DBOS(config=self._config())

        @DBOS.workflow(name=queue.WORKFLOW, max_recovery_attempts=None)
        def job(job_id: str, lane: str) -> None:
            DBOS.run_step({"name": "attempt"}, self._supervise, job_id, lane)

        DBOS.launch()
        self._database.listen(self._wake)
        threading.Thread(target=self._heartbeat.run, args=[self._stopping], daemon=True).start()
        log = structlog.get_logger(__name__)
        log.info("worker started", worker=self._id, slots=self._settings.slots)

    def stop(self) -> None:
        # DBOS's threads wait for a lost database, or for a job that another worker has taken
        # over, and would keep the process alive meanwhile.
        last_resort = threading.Timer(_SECONDS_TO_EXIT, os._exit, [0])
        last_resort.daemon = True
        last_resort.start()
        self._stopping.set()
        while self._held:
            time.sleep(0.01)
        with suppress(*OUTAGES):  # then the others wait for the lease instead
            workers.remove(self._database, self._id)
        DBOS.destroy()

    def _config(self) -> DBOSConfig:
        return DBOSConfig(
            name=APPLICATION,
            system_database_url=self._database.url.render_as_string(hide_password=True),
            system_database_engine=self._database.engine,
            application_version=queue.WORKFLOW_VERSION,
            executor_id=self._id,
            serializer=DBOSPortableJSONSerializer(),
            run_migrations=False,
            log_level="WARNING",
        )

    def _supervise(self, job_id: str, lane: str) -> None:
        workflow_id = str(DBOS.workflow_id)

        def still_assigned() -> bool:
            mine = self._database.dbos.list_workflows(
                workflow_ids=[workflow_id], executor_id=self._id
            )
            return bool(mine)

        children = self._trainers if lane == "training" else self._children
        self._held.append(workflow_id)
        try:
            Supervisor(self._database, children, self._stopping, job_id).run(still_assigned)
        finally:
            self._held.remove(workflow_id)
        threading.Thread(target=self._refill, args=[lane], daemon=True).start()

    def _refill(self, lane: str) -> None:
        # DBOS frees the slot a moment after the step, and would leave it empty until its next poll.
        for pause in (0.005, 0.01, 0.03, 0.1):
            time.sleep(pause)
            self._wake(lane)

    def _wake(self, topic: str) -> None:
        if topic in queue.LANES:
            with suppress(error.DBOSException):  # the worker has stopped
                DBOS.wake_queue(topic)
