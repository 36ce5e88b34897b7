"""The rewards that a machine might pay, and which of them each logged reward allows."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Payments:
    """If any machine of some size fits, one does that pays only these `amounts`.

    A logged reward allows a range of them: one if it is exact, and all if it was not observed.
    """

    amounts: Floats  # ascending, with 0 among them
    tolerance: float

    @classmethod
    def explaining(
        cls, rewards: Floats, tolerance: float, baselines: Iterable[float]
    ) -> "Payments":
        logged = np.unique(rewards[np.abs(rewards) > 0])
        if not tolerance:
            return cls(np.union1d(logged, [0.0, *baselines]) + 0.0, 0.0)
        logged = np.union1d(logged, rewards[rewards == 0][:1])
        amounts = np.union1d(_group_centres(logged, tolerance), [0.0, *baselines]) + 0.0
        low, high = cls(amounts, tolerance).allowed_by(logged)
        return cls(np.union1d(amounts, logged[low > high]), tolerance)

    @cached_property
    def zero(self) -> int:
        return self.last_within(0.0)

    def last_within(self, ceiling: float) -> int:
        """The position of the largest amount that is at most `ceiling`."""
        return int(np.searchsorted(self.amounts, ceiling, side="right")) - 1

    def allowed_by(self, rewards: Floats) -> tuple[Ints, Ints]:
        """The first and last amount that each reward allows."""
        amounts, tolerance, last = self.amounts, self.tolerance, len(self.amounts) - 1
        if tolerance:
            # Search a little wide, then trim by the very test that a replay makes.
            reach = tolerance + 4 * np.spacing(np.abs(rewards) + tolerance)
            low = np.searchsorted(amounts, rewards - reach).astype(np.int32)
            high = np.searchsorted(amounts, rewards + reach, side="right").astype(np.int32) - 1
            while (far := (low <= last) & (rewards - amounts[low.clip(0, last)] > tolerance)).any():
                low += far
            while (far := (high >= 0) & (amounts[high] - rewards > tolerance)).any():
                high -= far
        else:
            low = np.searchsorted(amounts, rewards).astype(np.int32)
            high = low.copy()
        unobserved = np.isnan(rewards)
        low[unobserved], high[unobserved] = 0, last
        return low, high

    def plainest(self, low: Ints, high: Ints) -> Ints:
        """The amount to pay from each range: 0 if it may be, else the nearest to 0."""
        return np.minimum(np.maximum(low, self.zero), high)


def _group_centres(logged: Floats, tolerance: float) -> Floats:
    """A reward for each largest group of logged ones that a single reward can explain."""
    reach = 2 * tolerance + 4 * np.spacing(np.abs(logged) + tolerance)
    ends = np.searchsorted(logged, logged + reach, side="right") - 1
    largest = np.diff(ends, prepend=-1) > 0
    least, most = logged[largest], logged[ends[largest]]
    centres: Floats = least / 2 + most / 2
    finest = 1 - math.floor(math.log10(tolerance))
    rounder = (centres.round(digits) for digits in (finest, finest - 1))
    for rounded in (*rounder, np.zeros_like(centres)):
        explains = (np.abs(rounded - least) <= tolerance) & (np.abs(rounded - most) <= tolerance)
        centres = np.where(explains, rounded, centres)
    return centres
