"""Traces made ready for a search, once it is known that some machine fits them."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Longs
from kibitz.core.automata.machines import Table
from kibitz.core.automata.replay import NOWHERE
from kibitz.core.automata.traces import ENDED, TraceSet
from kibitz.core.errors import InputError
from kibitz.core.inference.contradictions import agreeing_part
from kibitz.core.inference.options import SearchOptions
from kibitz.core.inference.sample import Sample
from kibitz.core.limits import LEARNED_LABELS


@dataclass(frozen=True)
class Problem:
    options: SearchOptions
    sample: Sample  # what a machine must fit, but for the allowance of wrong traces
    agreeing: Sample  # the same, without traces that others contradict
    seconds: float  # of the time limit, that getting ready took

    @classmethod
    def of(
        cls,
        traces: TraceSet,
        options: SearchOptions,
        earlier: int = 0,
        baselines: Iterable[float] = (),
    ) -> "Problem":
        """Refuse traces that contradict. The first `earlier` came in earlier batches."""
        started = time.monotonic()
        LEARNED_LABELS.check(len(traces.alphabet))
        sample = Sample.of(traces, options.tolerance, baselines)
        agreeing = agreeing_part(sample, options.max_wrong_traces, earlier)
        if options.empty_label_stays and frozenset() in traces.alphabet:
            busy = sample.without_idle_steps()
            if busy is None:
                raise InputError(
                    "empty_label_stays: in these traces an empty label ends the task, "
                    "or is not always paid the same"
                )
            sample, agreeing = busy, agreeing_part(busy, options.max_wrong_traces, earlier)
        return cls(options, sample, agreeing, time.monotonic() - started)

    @cached_property
    def views(self) -> list[Sample]:
        """The samples to look for machines in, the likelier first. No proof rests on them."""
        allowance = self.options.max_wrong_traces
        if self.sample.idle_amount is not None:
            return [self.agreeing]
        busy = self._unless_idle_steps_differ(self.agreeing, allowance).without_idle_steps()
        usable = busy is not None and (allowance or busy.tree.consistent)
        return [busy, self.agreeing] if busy and usable else [self.agreeing]

    @staticmethod
    def _unless_idle_steps_differ(sample: Sample, allowance: int) -> Sample:
        """Leave out the traces in which an empty label does the unusual, if they may be wrong."""
        if not allowance or not len(idle := np.flatnonzero(sample.traces.letters == 0)):
            return sample
        low, high = (each[idle] for each in sample.ranges)
        usual = np.bincount(sample.payments.plainest(low, high)).argmax()
        unusual = (low > usual) | (high < usual) | (sample.step_endings[idle] == ENDED)
        odd = np.unique(sample.trace_of(idle[unusual]))
        rest = np.setdiff1d(np.arange(len(sample.traces)), odd)
        return sample.select(rest) if len(odd) <= allowance else sample

    def wrong_traces(self, table: Table) -> Longs:
        """Those that a machine gets wrong, by their positions in the order given."""
        return np.sort(self.sample.given_at[self.sample.mistakes(table) != NOWHERE])
