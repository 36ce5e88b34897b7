"""Traces in one canonical order, with what each step says of the edge that it takes."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from kibitz.core.arrays import Bools, Ints, Longs
from kibitz.core.automata.machines import Table
from kibitz.core.automata.replay import first_mistakes
from kibitz.core.automata.traces import ENDED, GOES_ON, UNKNOWN, TraceSet
from kibitz.core.compiled import hot_kernel
from kibitz.core.inference.payments import Payments
from kibitz.core.inference.tree import PrefixTree


@dataclass(frozen=True)
class Sample:
    traces: TraceSet  # sorted by their labels, so that no result depends on the order given
    given_at: Longs  # [trace]: where each was in the order given
    payments: Payments
    # Set where the steps with the empty label (letter 0) were left out: what that label pays.
    idle_amount: int | None = None

    @classmethod
    def of(cls, traces: TraceSet, tolerance: float, baselines: Iterable[float] = ()) -> "Sample":
        order = _canonical_order(traces)
        payments = Payments.explaining(traces.rewards, tolerance, baselines)
        return cls(_reordered(traces, order), order, payments)

    @cached_property
    def ranges(self) -> tuple[Ints, Ints]:
        """[step]: the first and last amount that the step may have been paid."""
        return self.payments.allowed_by(self.traces.rewards)

    @cached_property
    def has_terminal(self) -> bool:
        """Whether a fitting machine needs a terminal state. It never needs two."""
        return bool((self.traces.endings == ENDED).any())

    @cached_property
    def tree(self) -> PrefixTree:
        return PrefixTree.of(self.traces, *self.ranges, self.step_endings)

    @cached_property
    def step_endings(self) -> NDArray[np.int8]:
        """[step]: whether the step ended the task. One did not if a later step is paid."""
        traces, (low, high) = self.traces, self.ranges
        lengths = np.diff(traces.offsets)
        known = np.where(traces.endings == UNKNOWN, UNKNOWN, GOES_ON).astype(np.int8)
        endings = np.repeat(known, lengths)
        endings[traces.offsets[1:][(traces.endings == ENDED) & (lengths > 0)] - 1] = ENDED
        if (traces.endings == UNKNOWN).any():
            paid = np.flatnonzero((low > self.payments.zero) | (high < self.payments.zero))
            last_paid = np.append(-1, paid)[np.searchsorted(paid, traces.offsets[1:])]
            endings[np.arange(len(endings)) < np.repeat(last_paid, lengths)] = GOES_ON
        return endings

    def mistakes(self, table: Table) -> Longs:
        """[trace]: the first step that the machine gets wrong, or NOWHERE."""
        traces, tolerance = self.traces, self.payments.tolerance
        return first_mistakes(
            *table, traces.letters, traces.rewards, traces.offsets, traces.endings, tolerance
        )

    def without_idle_steps(self) -> "Sample | None":
        """The sample as it is if an empty label changes nothing, unless that plainly fails."""
        traces = self.traces
        if not traces.alphabet or traces.alphabet[0]:
            return None
        idle: Bools = traces.letters == 0
        low = self.ranges[0].max(where=idle, initial=0)
        high = self.ranges[1].min(where=idle, initial=len(self.payments.amounts) - 1)
        if low > high or (idle & (self.step_endings == ENDED)).any():
            return None
        kept = np.flatnonzero(~idle)
        offsets = np.searchsorted(kept, traces.offsets)
        busy = TraceSet(
            traces.alphabet, traces.letters[kept], traces.rewards[kept], offsets, traces.endings
        )
        order = _canonical_order(busy)
        amount = int(self.payments.plainest(low, high))
        return Sample(_reordered(busy, order), self.given_at[order], self.payments, amount)

    def trace_of(self, steps: Longs) -> Longs:
        return np.searchsorted(self.traces.offsets, steps, side="right") - 1

    def select(self, chosen: Longs) -> "Sample":
        """The traces at these ascending positions."""
        traces = _reordered(self.traces, chosen)
        return Sample(traces, self.given_at[chosen], self.payments, self.idle_amount)


def steps_taken(successor: Ints, traces: TraceSet, among: Bools | None = None) -> Longs:
    """[state, letter]: how many steps, of those flagged or of all, take each edge of a table."""
    counts = np.zeros(successor.shape, np.int64)
    counted = np.ones(len(traces.letters), bool) if among is None else among
    _count_steps(successor, traces.letters, traces.offsets, counted, counts)
    return counts


@hot_kernel
def _count_steps(
    successor: Ints, letters: Ints, offsets: Longs, counted: Bools, counts: Longs
) -> None:
    for trace in range(len(offsets) - 1):
        state = 0
        for step in range(offsets[trace], offsets[trace + 1]):
            counts[state, letters[step]] += counted[step]
            state = successor[state, letters[step]]


def spans(starts: Longs, offsets: Longs) -> Longs:
    """Consecutive positions from each start, laid end to end at `offsets`."""
    steps = np.repeat(starts - offsets[:-1], np.diff(offsets))
    steps += np.arange(len(steps))
    return steps


def _canonical_order(traces: TraceSet) -> Longs:
    letters, rewards = traces.letters.astype(">u4").tobytes(), (traces.rewards + 0.0).tobytes()
    spans = zip(pairwise(traces.offsets.tolist()), traces.endings.tolist(), strict=True)
    keys = [
        (letters[4 * start : 4 * end], rewards[8 * start : 8 * end], ending)
        for (start, end), ending in spans
    ]
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.int64)


def _reordered(traces: TraceSet, chosen: Longs) -> TraceSet:
    """`TraceSet.select`, but keeping the whole alphabet, so that letters keep their meaning."""
    starts, lengths = traces.offsets[chosen], np.diff(traces.offsets)[chosen]
    offsets = np.concatenate([[0], np.cumsum(lengths)])
    steps = spans(starts, offsets)
    return TraceSet(
        traces.alphabet,
        traces.letters[steps],
        traces.rewards[steps],
        offsets,
        traces.endings[chosen],
    )
