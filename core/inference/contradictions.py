"""Traces that no machine can both fit: name two of them, or set the fewer aside."""

from collections import Counter

import numpy as np

from kibitz.core.arrays import Bools, Longs
from kibitz.core.automata.machines import Table
from kibitz.core.automata.replay import NOWHERE
from kibitz.core.automata.traces import ENDED, GOES_ON
from kibitz.core.errors import InputError
from kibitz.core.inference.sample import Sample
from kibitz.core.inference.tree import NONE

_MOST_STEPS_TRIED = 10_000_000


class ContradictionError(InputError):
    """Two traces have the same labels up to a step, and then differ in reward or ending."""


def agreeing_part(sample: Sample, most_wrong: int, earlier: int = 0) -> Sample:
    """The sample without its contradictions, if leaving out `most_wrong` traces is enough.

    The first `earlier` traces, in the order given, came in earlier batches.
    """
    contradiction = _clash(sample, earlier) or _over_before_it_starts(sample, earlier)
    if not contradiction:
        return sample
    if not most_wrong:
        raise ContradictionError(
            f"{contradiction}. Log the proposition that tells them apart, or set max_wrong_traces"
        )
    kept = _majority(sample, most_wrong)
    if kept is None:
        raise ContradictionError(
            f"{contradiction}. No way was found to settle every contradiction by setting aside "
            f"at most max_wrong_traces ({most_wrong})"
        )
    return kept


def _majority(sample: Sample, most_wrong: int) -> Sample | None:
    """Leave out the fewer traces at each step where some disagree, unless they are too many."""
    least = len(sample.traces) - most_wrong
    if _over_at_once(sample).any():
        over = ~_unfinished(sample)
        sample = sample.select(
            np.flatnonzero(over if over.sum() >= least else ~_over_at_once(sample))
        )
    voted = sample
    while len(voted.traces) >= least:
        if voted.tree.consistent:
            return voted
        voted = voted.select(np.flatnonzero(~_outvoted(voted)))
    spare = len(sample.traces) - least
    affordable = spare <= 8 and 2**spare * len(sample.traces.letters) <= _MOST_STEPS_TRIED
    return _every_choice(sample, spare) if affordable and spare > 0 else None


def _every_choice(sample: Sample, most_wrong: int) -> Sample | None:
    """Where votes tie they can go wrong. But of two traces that clash, one has to go."""
    if sample.tree.consistent:
        return sample
    for trace in sample.trace_of(_clashing_steps(sample)) if most_wrong else ():
        rest = sample.select(np.delete(np.arange(len(sample.traces)), trace))
        if kept := _every_choice(rest, most_wrong - 1):
            return kept
    return None


def _outvoted(sample: Sample) -> Bools:
    tree, outvoted = sample.tree, np.zeros(len(sample.traces), bool)
    clashing = np.flatnonzero(tree.clashes != NONE)
    disputed = tree.node_of_step[sample.traces.offsets[clashing] + tree.clashes[clashing]]
    steps = np.flatnonzero(np.isin(tree.node_of_step, disputed))
    steps = steps[np.argsort(tree.node_of_step[steps], kind="stable")]
    for voters in np.split(steps, np.flatnonzero(np.diff(tree.node_of_step[steps])) + 1):
        voters = voters[~outvoted[sample.trace_of(voters)]]
        facts = (each[voters].tolist() for each in (*sample.ranges, sample.step_endings))
        claims = list(zip(*facts, strict=True))
        for claim, _ in Counter(claims).most_common():
            opposed = _opposed(sample, voters, voters[claims.index(claim)])
            if opposed.any():
                outvoted[sample.trace_of(voters[opposed])] = True
                break
    return outvoted


def _opposed(sample: Sample, steps: Longs, step: int) -> Bools:
    (low, high), endings = sample.ranges, sample.step_endings
    paid_otherwise = (low[steps] > high[step]) | (high[steps] < low[step])
    opposed: Bools = paid_otherwise | (endings[steps] + endings[step] == ENDED + GOES_ON)
    return opposed


def _clashing_steps(sample: Sample) -> Longs:
    """Two steps that disagree, as early in their traces as any."""
    tree = sample.tree
    depth = int(tree.clashes[tree.clashes != NONE].min())
    step = int(sample.traces.offsets[np.argmax(tree.clashes == depth)]) + depth
    others = np.flatnonzero(tree.node_of_step == tree.node_of_step[step])
    return np.array([step, others[_opposed(sample, others, step).argmax()]])


def _clash(sample: Sample, earlier: int) -> str | None:
    if sample.tree.consistent:
        return None
    steps = _clashing_steps(sample)
    steps = steps[np.argsort(sample.given_at[sample.trace_of(steps)])]
    depth = steps[0] - sample.traces.offsets[sample.trace_of(steps)[0]]
    first, second = (_name(sample, trace, earlier) for trace in sample.trace_of(steps))
    premise = "" if sample.idle_amount is None else ", without the empty labels"
    return (
        f"{first} and {second} contradict each other at step {depth} (counting from 0{premise}): "
        f"their labels are the same so far, but {_cause(sample, *steps)}"
    )


def _cause(sample: Sample, first: int, second: int) -> str:
    (low, high), rewards = sample.ranges, sample.traces.rewards
    if low[first] > high[second] or high[first] < low[second]:
        return (
            f"the first is paid {rewards[first]} and the second {rewards[second]} "
            f"(the tolerance for noise is {sample.payments.tolerance:g})"
        )
    ends, goes_on = ("first", "second")[:: 1 if sample.step_endings[first] == ENDED else -1]
    return f"the task ends there in the {ends} and goes on in the {goes_on}"


def _over_at_once(sample: Sample) -> Bools:
    over: Bools = (np.diff(sample.traces.offsets) == 0) & (sample.traces.endings == ENDED)
    return over


def _unfinished(sample: Sample) -> Bools:
    """[trace]: whether it rules out the machine whose only state is terminal."""
    shape = (1, len(sample.traces.alphabet))
    finished = Table(np.zeros(shape, np.int32), np.zeros(shape), np.ones(1, bool))
    wrong: Bools = sample.mistakes(finished) != NOWHERE
    return wrong


def _over_before_it_starts(sample: Sample, earlier: int) -> str | None:
    over = _over_at_once(sample)
    if not (over.any() and (unfinished := _unfinished(sample)).any()):
        return None
    first, second = (_name(sample, int(each.argmax()), earlier) for each in (over, unfinished))
    return (
        f"{first} and {second} contradict each other at step 0: the first is empty and terminal, "
        "so the task is over before it starts, but in the second it is not"
    )


def _name(sample: Sample, trace: int, earlier: int) -> str:
    index = int(sample.given_at[trace])
    return f"stored trace {index}" if index < earlier else f"trace {index - earlier}"
