"""Which states behave alike: minimisation, and matching the states of two automata."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from kibitz.core.arrays import Longs
from kibitz.core.automata.cases import joint_cases
from kibitz.core.automata.comparison import joint_moves
from kibitz.core.automata.guards import Label
from kibitz.core.automata.machines import DFA, Automaton, Table

AnAutomaton = TypeVar("AnAutomaton", bound=Automaton)


def table_classes(tables: Sequence[Table]) -> list[Longs]:
    """Number the states of tables over one alphabet, alike exactly when they behave alike."""
    offsets = np.cumsum([0, *(len(table.marked) for table in tables)])
    successor = np.vstack([t.successor + at for t, at in zip(tables, offsets[:-1], strict=True)])
    outputs = np.vstack([np.column_stack([table.reward + 0.0, table.marked]) for table in tables])
    classes = _number_rows(outputs)
    while True:
        finer = _number_rows(np.column_stack([classes, classes[successor]]))
        if finer.max() == classes.max():
            return np.split(classes, offsets[1:-1])
        classes = finer


def _number_rows(rows: np.ndarray) -> Longs:
    numbers: dict[bytes, int] = {}
    return np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in rows], np.int64)


def state_classes(automata: Sequence[Automaton]) -> list[dict[str, int]]:
    """Number the states of automata, alike exactly when they behave alike on every label."""
    labels: list[Label] = [frozenset()]
    while True:
        numbers = table_classes([each.table(labels) for each in automata])
        classes = [
            dict(zip(each.states, row.tolist(), strict=True))
            for each, row in zip(automata, numbers, strict=True)
        ]
        splitting = _splitting_labels(automata, classes)
        if not splitting:
            return classes
        labels += splitting


def _splitting_labels(automata: Sequence[Automaton], classes: list[dict[str, int]]) -> list[Label]:
    """Labels on which some state parts from the first of its class."""
    leaders: dict[int, tuple[Automaton, dict[str, int], str]] = {}
    found: dict[Label, None] = {}
    for automaton, own in zip(automata, classes, strict=True):
        for state, number in own.items():
            if number not in leaders:
                leaders[number] = (automaton, own, state)
                continue
            other, theirs, leader = leaders[number]
            for label, (move, led) in joint_moves([automaton, other], [state, leader]):
                if (own[move.to], move.reward) != (theirs[led.to], led.reward):
                    found[label] = None
    return list(found)


def matching_states(old: Automaton, new: Automaton) -> dict[str, str]:
    """Map each state of `old` that has an equivalent in `new` to that equivalent."""
    before, after = state_classes([old, new])
    named = {number: state for state, number in reversed(after.items())}
    return {state: named[number] for state, number in before.items() if number in named}


def minimise(automaton: AnAutomaton) -> AnAutomaton:
    """The equivalent automaton with the fewest states. Those that stay keep their names."""
    (classes,) = state_classes([automaton])
    leaders = {number: state for state, number in reversed(classes.items())}
    outgoing: dict[str, list[dict[str, object]]] = {state: [] for state in automaton.states}
    for edge in automaton.transitions:
        outgoing[edge.source].append(edge.model_dump() | {"to": leaders[classes[edge.to]]})
    reached, edges = [automaton.initial], []
    for state in reached:
        listed = len(automaton.choices[state]) - 1
        cases = joint_cases([[guard for guard, _ in automaton.choices[state][:listed]]])
        for position in sorted(at for (at,) in cases if at < listed):
            edges.append(outgoing[state][position])
            if edges[-1]["to"] not in reached:
                reached.append(str(edges[-1]["to"]))
    marks = "accepting" if isinstance(automaton, DFA) else "terminal"
    marked = [state for state in reached if state in automaton.marked]
    return automaton.model_validate(automaton.model_dump() | {"transitions": edges, marks: marked})
