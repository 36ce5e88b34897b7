"""The time and work that one search has left."""

import math
import threading
from collections.abc import Callable
from typing import Self

import numpy as np


class Budget:
    """Work is counted in SAT conflicts. The clock only ever stops a search, and never steers it."""

    def __init__(self, seconds: float | None, conflicts: int | None) -> None:
        self.work_left = math.inf if conflicts is None else float(conflicts)
        self.alarm = np.zeros(1, np.int32)  # Kernels poll this.
        self.interrupt: Callable[[], None] | None = None  # Stops the solver that is running.
        self._timer = None if seconds is None else threading.Timer(seconds, self._ring)

    def __enter__(self) -> Self:
        if self._timer:
            self._timer.start()
        return self

    def __exit__(self, *exception: object) -> None:
        if self._timer:
            self._timer.cancel()

    def _ring(self) -> None:
        self.alarm[0] = 1
        if interrupt := self.interrupt:
            interrupt()

    @property
    def spent(self) -> bool:
        return bool(self.alarm[0]) or self.work_left <= 0

    def charge(self, work: float) -> None:
        self.work_left -= work
