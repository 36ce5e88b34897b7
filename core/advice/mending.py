"""Mend a model's stages by a few small edits, where that makes them fit every trace exactly.

A small model's wrong answer is usually one slip from the right one, and it rarely finds the slip.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

import numpy as np

from kibitz.core.advice.compilation import accepts_something, compile_plan
from kibitz.core.advice.edits import single_edits
from kibitz.core.advice.evidence import Evidence
from kibitz.core.advice.forms import Answer, plan_of
from kibitz.core.advice.linking import Linker
from kibitz.core.advice.notation import write_plan
from kibitz.core.advice.options import Task
from kibitz.core.advice.stages import Event, Plan, join
from kibitz.core.advice.surprise import Surprise
from kibitz.core.arrays import Longs
from kibitz.core.automata.machines import DFA
from kibitz.core.errors import InputError, LimitError

_MOST_EDITS = 3
_TRACES_FOR_A_FURTHER_EDIT = 2
_BEAM_WIDTH = 3
_MOST_CONSIDERED, _MOST_TRIED = 1000, 300  # of one plan's neighbours
_MOST_EDGES = 300  # of any plan that is tried
_FIRST_SAMPLE = 40
_LONGEST_RUN_COPIED = 12  # A longer one has wandered.
_SURPRISE_OF_AN_EDIT = 1.5


def mend(answer: Answer, task: Task, evidence: Evidence) -> Answer | None:
    """The least surprising that fits, by a beam search led by how many traces each gets wrong."""
    names, surprise = list(task.propositions), Surprise(task)
    beam = [plan_of(answer, Linker(names))]
    try:
        dfa = compile_plan(beam[0], names, evidence.baseline, _MOST_EDGES)
    except LimitError:
        return None
    trial, tried = _Trial(evidence, dfa), set(beam)
    seen = [name for name in names if name in evidence.traces.propositions]
    best, least, shown = None, math.inf, _as_the_traces_show(beam[0], evidence, surprise.mentioned)
    # Enough edits would fit a few traces whatever the task is.
    for edits in range(min(_MOST_EDITS, 1 + len(evidence.traces) // _TRACES_FOR_A_FURTHER_EDIT)):
        # One plan for each set of traces got wrong, so that the beam does not fill with twins.
        by_faults: dict[tuple[int, ...], Plan] = {}
        for cost, plan in _neighbours(beam, shown, surprise, seen, tried):
            if (cost := cost + edits * _SURPRISE_OF_AN_EDIT) >= least:
                break
            with suppress(InputError):
                dfa = compile_plan(plan, names, evidence.baseline, _MOST_EDGES)
                if wrong := trial.faults(dfa):
                    by_faults.setdefault(wrong, plan)
                elif accepts_something(dfa):
                    best, least = _written(plan, names), cost
        beam = [by_faults[wrong] for wrong in sorted(by_faults, key=len)[:_BEAM_WIDTH]]
    return best


def _as_the_traces_show(plan: Plan, evidence: Evidence, names: Sequence[str]) -> list[Plan]:
    """With the events of the shortest rewarded run as its stages, with its bans and without."""
    steps = [label for label in evidence.shortest(evidence.first_rewards, names) if label]
    if not 0 < len(steps) <= _LONGEST_RUN_COPIED:
        return []
    goal = join("then", [join("together", [*map(Event, label)]) for label in steps])
    return [plan._replace(goal=goal), plan._replace(goal=goal, avoid=())]


def _written(plan: Plan, names: Sequence[str]) -> Answer:
    """It fails if that cannot be read back, as when an edit nests brackets past the limit."""
    answer = write_plan(plan)
    plan_of(answer, Linker(names))
    return answer


class _Trial:
    """Tries DFAs on a growing sample of the traces, and on all of them only if they pass it."""

    def __init__(self, evidence: Evidence, first: DFA) -> None:
        self._evidence, self._chosen = evidence, evidence.rewarded[:_FIRST_SAMPLE]
        self._add(evidence.faults(first).faulty)

    def faults(self, dfa: DFA) -> tuple[int, ...]:
        """Some of the traces that it gets wrong; none only if it fits them all."""
        wrong = self._chosen[self._sample.faults(dfa).faulty]
        if not len(wrong) and len(wrong := self._evidence.faults(dfa).faulty):
            self._add(wrong)
        return tuple(wrong.tolist())

    def _add(self, traces: Longs) -> None:
        self._chosen = np.union1d(self._chosen, traces[:_FIRST_SAMPLE])
        self._sample = self._evidence.select(self._chosen)


def _neighbours(
    beam: Sequence[Plan],
    shown: list[Plan],
    surprise: Surprise,
    seen: Sequence[str],
    tried: set[Plan],
) -> Iterator[tuple[float, Plan]]:
    """The new plans, `shown` or one edit away, least surprising first. They join `tried`."""
    usable = list(dict.fromkeys([*surprise.mentioned, *seen]))
    edits = (
        islice(single_edits(each, surprise.mentioned, usable), _MOST_CONSIDERED) for each in beam
    )
    plans = dict.fromkeys(chain(shown, *edits))
    costs = {plan: surprise(plan) for plan in plans if plan not in tried}
    for plan in sorted(costs, key=costs.__getitem__)[: _MOST_TRIED * len(beam)]:
        tried.add(plan)
        yield costs[plan], plan
