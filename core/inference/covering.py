"""Turn a table over the labels that occur into short guards over propositions."""

from collections import defaultdict

import numpy as np

from kibitz.core.arrays import Bools
from kibitz.core.automata.machines import RewardMachine, Table
from kibitz.core.inference.drafts import END, FINISHED, Alphabet, Draft, Rule
from kibitz.core.inference.sample import Sample, steps_taken

_Outcome = tuple[int, float]
_MOST_RULES_CHOSEN = 8  # for one state. A longer list is past saving, and speed matters more.


def cover(table: Table, used: Bools, alphabet: Alphabet) -> Draft:
    """A draft that agrees with the table wherever `used`. The rest goes as the guards fall."""
    if table.marked[0]:
        return FINISHED
    targets = [END if terminal else state for state, terminal in enumerate(table.marked.tolist())]
    empty = sum(1 << letter for letter, label in enumerate(alphabet.labels) if not label)
    rows = []
    for state in range(len(targets)):
        letters = used[state].nonzero()[0]
        moves = (letters, table.successor[state, letters], table.reward[state, letters])
        groups: defaultdict[_Outcome, int] = defaultdict(int)
        for letter, successor, reward in zip(*(each.tolist() for each in moves), strict=True):
            groups[targets[successor], reward] |= 1 << letter
        otherwise = next((key for key, group in groups.items() if group & empty), (state, 0.0))
        rules = _decision_list(groups, otherwise, alphabet.letter_sets)
        rows.append(rules if otherwise == (state, 0.0) else [*rules, Rule((), *otherwise)])
    return Draft.reachable_part(rows)


def cover_as_used(table: Table, sample: Sample, alphabet: Alphabet) -> Draft:
    """A draft that agrees with the table on the edges that the sample takes."""
    used = steps_taken(table.successor, sample.traces) > 0
    if sample.idle_amount is not None:
        used[:, 0] = True
    return cover(table, used, alphabet)


def draft_of(machine: RewardMachine, alphabet: Alphabet) -> Draft:
    """A draft that agrees with the machine on the alphabet."""
    table = machine.table(alphabet.labels)
    return cover(table, np.ones(table.successor.shape, bool), alphabet)


def _decision_list(groups: dict[_Outcome, int], otherwise: _Outcome, sets: list[int]) -> list[Rule]:
    """Take single propositions while any decides an outcome, and else the best conjunction."""
    unsettled = sum(groups.values())
    waiting = {outcome: group for outcome, group in groups.items() if outcome != otherwise}
    rules: list[Rule] = []
    while waiting:
        found = _single_propositions(waiting, unsettled, sets)
        if not found:
            found = [
                (*_conjunction(group, unsettled & ~group, sets), outcome)
                for outcome, group in waiting.items()
            ]
            if len(rules) < _MOST_RULES_CHOSEN:
                found = [min(found, key=lambda each: (len(each[0]), -each[1].bit_count()))]
        for literals, letters, outcome in found:
            if letters & unsettled:
                rules.append(Rule(literals, *outcome))
                unsettled &= ~letters
        waiting = {key: group & unsettled for key, group in waiting.items() if group & unsettled}
    return rules


def _single_propositions(
    waiting: dict[_Outcome, int], unsettled: int, sets: list[int]
) -> list[tuple[tuple[int, ...], int, _Outcome]]:
    """The propositions that decide an outcome alone, widest first within each outcome."""
    widest = sorted(range(0, len(sets), 2), key=lambda at: -(sets[at] & unsettled).bit_count())
    holding = [(literal, letters) for literal in widest if (letters := sets[literal] & unsettled)]
    return [
        ((literal,), letters, outcome)
        for outcome, group in waiting.items()
        for literal, letters in holding
        if not letters & ~group
    ]


def _conjunction(wanted: int, unwanted: int, sets: list[int]) -> tuple[tuple[int, ...], int]:
    """Literals true of the smallest wanted letter and no unwanted one, and the letters covered.

    The first is positive, so that a label of unknown propositions acts as the empty one does.
    """
    seed = wanted & -wanted
    options = [literal for literal, letters in enumerate(sets) if letters & seed]
    literals: list[int] = []

    def gain(literal: int) -> float:
        kept, excluded = sets[literal] & wanted, unwanted & ~sets[literal]
        return kept.bit_count() * excluded.bit_count() - literal % 2 / 2

    while unwanted or not literals:
        literal = max((each for each in options if literals or each % 2 == 0), key=gain)
        literals.append(literal)
        wanted, unwanted = wanted & sets[literal], unwanted & sets[literal]
    return tuple(literals), wanted
