"""What traces say about advice."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Longs
from kibitz.core.automata.machines import DFA
from kibitz.core.automata.replay import NOWHERE, first_steps, refuting_steps, states_reached
from kibitz.core.automata.traces import TraceSet


class Faults(NamedTuple):
    """[trace]: the first step with each kind of fault, or NOWHERE."""

    rejected: Longs  # paid, and not accepted: this refutes the advice (Def. 6)
    unpaid: Longs  # accepted, and not paid: this only shows that it could say more

    @property
    def refuted(self) -> bool:
        return bool((self.rejected != NOWHERE).any())

    @property
    def faulty(self) -> Longs:
        """The traces with a fault of either kind."""
        return np.flatnonzero((self.rejected != NOWHERE) | (self.unpaid != NOWHERE))


class Evidence:
    """Traces, read for where a reward above the baseline was and was not paid."""

    def __init__(self, traces: TraceSet, baseline: float, tolerance: float = 0.0) -> None:
        self.traces, self.baseline, self.tolerance = traces, baseline, tolerance
        paid = traces.rewards > baseline + tolerance
        self.first_rewards = first_steps(paid, traces)  # [trace]: a step, or NOWHERE
        self.rewarded = np.flatnonzero(self.first_rewards != NOWHERE)  # these traces paid
        # Advice may go on accepting once a trace has had its last reward, or one that was not seen.
        possible = np.concatenate([[0], np.cumsum(paid | np.isnan(traces.rewards))])
        lengths = np.diff(traces.offsets)
        start, end = (
            np.repeat(possible[at], lengths) for at in (traces.offsets[:-1], traces.offsets[1:])
        )
        over = (possible[:-1] > start) & (possible[:-1] == end)
        self._unpaid = (traces.rewards <= baseline + tolerance) & ~over

    def select(self, indices: Longs) -> "Evidence":
        return Evidence(self.traces.select(indices), self.baseline, self.tolerance)

    def faults(self, advice: DFA) -> Faults:
        if not len(self._unpaid):  # Spares a job with no traces the loading of a kernel.
            nowhere = np.full(len(self.traces), NOWHERE, np.int64)
            return Faults(nowhere, nowhere)
        accepting = np.array([state in advice.accepting for state in advice.states])
        accepted = accepting[states_reached(advice, self.traces)]
        rejected = refuting_steps(advice, self.traces, self.tolerance)
        return Faults(rejected, first_steps(accepted & self._unpaid, self.traces))

    def shortest(self, steps: Longs, propositions: Collection[str]) -> list[list[str]]:
        """Of the prefixes that end at `steps`, the one with the fewest events; empty if none."""
        found = np.flatnonzero(steps != NOWHERE)
        if not len(found):
            return []
        labels = [
            sorted(name for name in each if name in propositions) for each in self.traces.alphabet
        ]
        eventful = np.array([bool(label) for label in labels])[self.traces.letters]
        events = np.concatenate([[0], np.cumsum(eventful)])
        starts = self.traces.offsets[found]
        ends = starts + steps[found] + 1
        best = np.lexsort((ends - starts, events[ends] - events[starts]))[0]
        return [labels[letter] for letter in self.traces.letters[starts[best] : ends[best]]]
