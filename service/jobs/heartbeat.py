"""Show that this worker lives, and take up the jobs of those that do not. DBOS does neither."""

import threading
import time
from collections.abc import Container, Hashable, Iterable
from itertools import count

import structlog
from dbos import DBOS

from kibitz.service.settings import Settings
from kibitz.service.store import workers
from kibitz.service.store.database import Database

_BEATS_A_LEASE = 5
_log = structlog.get_logger(__name__)


class Heartbeat:
    def __init__(
        self, database: Database, settings: Settings, worker_id: str, held: Container[str]
    ) -> None:
        self._database, self._settings, self._id, self._held = database, settings, worker_id, held
        self._beats = count(time.time_ns() // 10**6)  # a restart never repeats a number
        self._beats_seen: dict[Hashable, int] = {}

    def beat(self) -> None:
        workers.beat(self._database, self._id, next(self._beats))
        if self._settings.heartbeat_file:
            self._settings.heartbeat_file.touch()

    def run(self, stopping: threading.Event) -> None:
        while not stopping.wait(self._settings.lease_seconds / _BEATS_A_LEASE):
            try:
                self.beat()
                self._recover()
            except Exception as error:
                # In an outage nobody can beat, so everybody's lease starts again.
                self._beats_seen.clear()
                _log.warning("heartbeat failed", cause=type(error).__name__)

    def _recover(self) -> None:
        # In this order, as a worker beats before it takes a job.
        pending = self._database.dbos.list_workflows(
            status="PENDING", load_input=False, load_output=False
        )
        beats = workers.beats(self._database)
        unheld = [
            each.workflow_id
            for each in pending
            if each.executor_id == self._id and each.workflow_id not in self._held
        ]
        stale = self._seen_for_a_lease([*beats.items(), *unheld])
        for worker_id in [name for name, number in beats.items() if (name, number) in stale]:
            _log.warning("a worker has gone silent", worker=worker_id)
            workers.remove(self._database, worker_id)
            del beats[worker_id]
        gone = {each.executor_id for each in pending if each.executor_id} - beats.keys()
        if stale.intersection(unheld):
            gone.add(self._id)
        for worker_id in gone:
            _log.info("queueing a worker's jobs again", worker=worker_id)
            DBOS.recover_workflows([worker_id])

    def _seen_for_a_lease(self, signs: Iterable[Hashable]) -> set[Hashable]:
        """Time is counted in this worker's own beats, which stop when it is frozen."""
        self._beats_seen = {sign: self._beats_seen.get(sign, 0) + 1 for sign in signs}
        return {sign for sign, beats in self._beats_seen.items() if beats > _BEATS_A_LEASE}
