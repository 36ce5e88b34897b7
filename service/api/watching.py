"""Wake the requests that wait for a job, as soon as it changes."""

import asyncio
import math
from collections.abc import AsyncGenerator
from contextlib import suppress

from kibitz.service.store.database import Database

_POLL_SECONDS = 0.5  # for changes that the database does not announce


class Watcher:
    def __init__(self, database: Database) -> None:
        self._waiting: dict[str, set[asyncio.Event]] = {}
        self._loop: asyncio.AbstractEventLoop | None = None
        self._closed = False
        database.listen(self._hear)

    async def changes(self, job_id: str, seconds: float = math.inf) -> AsyncGenerator[None]:
        """Yield now, and whenever the job may have changed, until the time is up."""
        self._loop = loop = asyncio.get_running_loop()
        deadline, changed = loop.time() + seconds, asyncio.Event()
        self._waiting.setdefault(job_id, set()).add(changed)
        try:
            yield
            while not self._closed and (left := deadline - loop.time()) > 0:
                with suppress(TimeoutError):
                    async with asyncio.timeout(min(left, _POLL_SECONDS)):
                        await changed.wait()
                changed.clear()
                yield
        finally:
            self._waiting[job_id].remove(changed)
            if not self._waiting[job_id]:
                del self._waiting[job_id]

    def close(self) -> None:
        self._closed = True

    def _hear(self, topic: str) -> None:
        if self._loop and topic in self._waiting and not self._closed:
            self._loop.call_soon_threadsafe(self._wake, topic)

    def _wake(self, job_id: str) -> None:
        for changed in self._waiting.get(job_id, ()):
            changed.set()
