"""Tell a model, in plain words, what its answer did on a run."""

from itertools import groupby
from typing import NamedTuple

from kibitz.core.advice.forms import rename_words
from kibitz.core.advice.options import Task
from kibitz.core.advice.prompting import render
from kibitz.core.automata.comparison import Witness
from kibitz.core.automata.guards import write_guard
from kibitz.core.automata.machines import DFA

_MOST_STRETCHES_TOLD = 24


class _Stretch(NamedTuple):
    """Steps in a row that have one label and leave the DFA in one state."""

    label: list[str]
    steps: int
    before: str
    after: str


def describe_run(task: Task, dfa: DFA, labels: Witness, paid: bool) -> str:
    """What the DFA did on a run whose last step it got wrong."""
    stretches = _stretches(dfa, labels)
    hopeful = _states_that_can_accept(dfa)
    last = stretches[-1].after
    awaited = [guard for guard, move in dfa.choices[last] if move.to in hopeful - {last}]
    return render(
        "run",
        meanings=task.propositions,
        handles=task.handles,
        stretches=_shorten(stretches),
        paid=paid,
        accepting=dfa.accepting,
        hopeful=hopeful,
        awaited=[rename_words(write_guard(guard), task.handles) for guard in awaited[-3:]],
    )


def _stretches(dfa: DFA, labels: Witness) -> list[_Stretch]:
    stretches, state = [], dfa.initial
    steps = zip(labels, (move.to for move in dfa.run(labels)), strict=True)
    for (label, reached), same in groupby(steps):
        stretches.append(_Stretch(label, len(list(same)), state, reached))
        state = reached
    return stretches


def _shorten(stretches: list[_Stretch]) -> list[_Stretch | None]:
    """Leave out idle steps, then moves made before, then the middle. None marks a gap."""
    *earlier, last = stretches
    told: list[_Stretch | None] = [
        each for each in earlier if each.label or each.before != each.after
    ]
    if len(told) > _MOST_STRETCHES_TOLD:
        firsts = {(*each.label, each.before): each for each in reversed(earlier)}
        news = [
            each if each and firsts[*each.label, each.before] is each else None for each in told
        ]
        told = [each for each, _ in groupby(news)]
    if len(told) > _MOST_STRETCHES_TOLD:
        half = _MOST_STRETCHES_TOLD // 2
        told = [*told[:half], None, *told[-half:]]
    return [*told, last]


def _states_that_can_accept(dfa: DFA) -> set[str]:
    sources: dict[str, list[str]] = {state: [] for state in dfa.states}
    for edge in dfa.transitions:
        sources[edge.to].append(edge.source)
    found, frontier = set(dfa.accepting), list(dfa.accepting)
    while frontier:
        new = set(sources[frontier.pop()]) - found
        found |= new
        frontier += new
    return found
