"""Mend a model's stages by a few small edits, where that makes them fit every trace exactly.

A small model's wrong answer is usually one slip from the right one, and it rarely finds the slip.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np

from kibitz.core.advice.edits import single_edits
from kibitz.core.advice.evidence import Evidence
from kibitz.core.advice.forms import Answer, Stages, accepts_something, build_dfa
from kibitz.core.advice.mentions import mentioned
from kibitz.core.advice.options import Task
from kibitz.core.automata.machines import DFA
from kibitz.core.errors import InputError

_MOST_EDITS = 3
_TRACES_FOR_A_FURTHER_EDIT = 3
_BEAM_WIDTH = 3
_MOST_NEIGHBOURS = 300
_MOST_EDGES = 300
_FIRST_SAMPLE = 40


def mend(answer: Answer, task: Task, evidence: Evidence) -> Answer | None:
    """A beam search over edits, led by how many traces of a growing sample each gets wrong."""
    beam = [Stages.model_validate(answer)]
    dfa = build_dfa(answer, list(task.propositions), evidence.baseline)
    if len(dfa.transitions) > _MOST_EDGES:
        return None
    chosen = np.union1d(
        evidence.faults(dfa).faulty[:_FIRST_SAMPLE], evidence.rewarded[:_FIRST_SAMPLE]
    )
    sample = evidence.select(chosen)
    # Enough edits would fit a few traces whatever the task is.
    for _ in range(min(_MOST_EDITS, 1 + len(evidence.traces) // _TRACES_FOR_A_FURTHER_EDIT)):
        # One answer for each set of traces got wrong, so that the beam does not fill with twins.
        by_faults: dict[tuple[int, ...], Stages] = {}
        for edited, dfa in _neighbours(beam, task, evidence):
            wrong = sample.faults(dfa).faulty
            if len(wrong):
                by_faults.setdefault(tuple(wrong.tolist()), edited)
            elif len(elsewhere := evidence.faults(dfa).faulty):
                by_faults.setdefault((int(elsewhere[0]),), edited)
                chosen = np.union1d(chosen, elsewhere[:_FIRST_SAMPLE])
                sample = evidence.select(chosen)
            elif accepts_something(dfa):
                return edited.model_dump()
        beam = [by_faults[wrong] for wrong in sorted(by_faults, key=len)[:_BEAM_WIDTH]]
    return None


def _neighbours(
    beam: Sequence[Stages], task: Task, evidence: Evidence
) -> Iterator[tuple[Stages, DFA]]:
    names, likely = list(task.propositions), mentioned(task.task, task.propositions)
    seen = evidence.traces.propositions
    usable = list(dict.fromkeys([*likely, *(name for name in names if name in seen)]))
    for answer in beam:
        edits = single_edits(answer, names, likely, usable)
        for edited in islice(edits, _MOST_NEIGHBOURS):
            with suppress(InputError):
                yield edited, build_dfa(edited.model_dump(), names, evidence.baseline)
