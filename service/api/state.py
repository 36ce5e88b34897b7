"""What the routes share."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Annotated, TypeVar

from anyio import CapacityLimiter, to_thread
from fastapi import Depends, Request

from kibitz.core.limits import CALL_SECONDS
from kibitz.service.api.watching import Watcher
from kibitz.service.jobs.children import Children
from kibitz.service.store.database import Database

Value = TypeVar("Value")

_CHILDREN_AT_ONCE = 8


@dataclass(frozen=True)
class Service:
    database: Database
    children: Children
    watcher: Watcher
    token: str | None = field(repr=False)
    _limiter: CapacityLimiter = field(default_factory=lambda: CapacityLimiter(_CHILDREN_AT_ONCE))

    async def in_child(self, function: Callable[..., Value], *arguments: object) -> Value:
        """Parsing and computing hold the interpreter's lock, so they happen in another process."""

        def call() -> Value:
            start = time.monotonic()
            return self.children.call(
                function,
                *arguments,
                check=lambda: CALL_SECONDS.check(int(time.monotonic() - start)),
            )

        return await to_thread.run_sync(call, limiter=self._limiter)

    async def in_store(self, function: Callable[..., Value], *arguments: object) -> Value:
        """Call a function of the store, whose first argument is the database."""
        return await to_thread.run_sync(partial(function, self.database, *arguments))


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


TheService = Annotated[Service, Depends(_service)]
