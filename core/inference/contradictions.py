"""Name two traces that no machine can both fit."""

import numpy as np

from kibitz.core.automata.machines import Table
from kibitz.core.automata.replay import NOWHERE
from kibitz.core.automata.traces import ENDED, GOES_ON
from kibitz.core.errors import InputError
from kibitz.core.inference.sample import Sample
from kibitz.core.inference.tree import NONE, PrefixTree


class ContradictionError(InputError):
    """Two traces have the same labels up to a step, and then differ in reward or ending."""


def finished_machine(letters: int) -> Table:
    """The machine whose only state is terminal."""
    return Table(np.zeros((1, letters), np.int32), np.zeros((1, letters)), np.ones(1, bool))


def refuse_contradictions(sample: Sample, tree: PrefixTree, earlier: int = 0) -> None:
    """The first `earlier` traces, in the order given, came in earlier batches."""

    def name(trace: int) -> str:
        index = int(sample.given_at[trace])
        return f"stored trace {index}" if index < earlier else f"trace {index - earlier}"

    traces = sample.traces
    if not tree.consistent:
        step = int(tree.clashes[tree.clashes != NONE].min())
        trace = int(np.argmax(tree.clashes == step))
        pair = sorted(
            (trace, _opponent(sample, tree, trace, step)), key=sample.given_at.__getitem__
        )
        first, second = (name(each) for each in pair)
        cause = _cause(sample, *(int(traces.offsets[each]) + step for each in pair))
        premise = "" if sample.idle_amount is None else ", not counting empty labels"
        raise ContradictionError(
            f"{first} and {second} contradict each other at step {step} (counting from 0"
            f"{premise}): their labels are the same so far, but {cause}. Log the proposition that "
            "tells them apart, or set max_wrong_traces"
        )
    over_at_once = (np.diff(traces.offsets) == 0) & (traces.endings == ENDED)
    if over_at_once.any():
        unfinished = sample.mistakes(finished_machine(len(traces.alphabet))) != NOWHERE
        if unfinished.any():
            raise ContradictionError(
                f"{name(int(over_at_once.argmax()))} and {name(int(unfinished.argmax()))} "
                "contradict each other at step 0: the first is empty and terminal, so the task "
                "is over before it starts, but in the second it is not"
            )


def _opponent(sample: Sample, tree: PrefixTree, trace: int, step: int) -> int:
    at = sample.traces.offsets[trace] + step
    (low, high), endings = sample.ranges, sample.step_endings
    others = np.flatnonzero(tree.node_of_step == tree.node_of_step[at])
    differs = (low[others] > high[at]) | (high[others] < low[at])
    differs |= endings[others] + endings[at] == ENDED + GOES_ON
    return int(np.searchsorted(sample.traces.offsets, others[differs.argmax()], side="right")) - 1


def _cause(sample: Sample, first: int, second: int) -> str:
    (low, high), rewards = sample.ranges, sample.traces.rewards
    if low[first] > high[second] or high[first] < low[second]:
        return (
            f"the first is paid {rewards[first]} and the second {rewards[second]} "
            f"(the tolerance for noise is {sample.payments.tolerance:g})"
        )
    ends, goes_on = ("first", "second")[:: 1 if sample.step_endings[first] == ENDED else -1]
    return f"the task ends there in the {ends} and goes on in the {goes_on}"
