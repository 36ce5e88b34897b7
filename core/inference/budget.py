"""The time and work that one search has left."""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np


class Budget:
    """Work is counted in SAT conflicts. The clock only ever stops a search, and never steers it."""

    def __init__(self, seconds: float | None, conflicts: int | None) -> None:
        self.worked = 0.0
        self.alarm = np.zeros(1, np.int32)  # Kernels poll this.
        self._most_work = math.inf if conflicts is None else conflicts
        self._timer = None if seconds is None else threading.Timer(seconds, self._ring)
        self._interrupt: Callable[[], None] | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        if self._timer:
            self._timer.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._timer:
            self._timer.cancel()

    def _ring(self) -> None:
        with self._lock:
            self.alarm[0] = 1
            if self._interrupt:
                self._interrupt()

    @contextmanager
    def interrupting(self, interrupt: Callable[[], None]) -> Iterator[None]:
        """Within the block, call this when time runs out."""
        with self._lock:
            self._interrupt = interrupt
            if self.alarm[0]:
                interrupt()
        try:
            yield
        finally:
            with self._lock:
                self._interrupt = None

    @property
    def left(self) -> float:
        return 0.0 if self.alarm[0] else max(self._most_work - self.worked, 0.0)
