"""The letters that a tour can head for, from what is believed of a player's task."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.automata.guards import Label
from kibitz.core.automata.machines import DFA, RewardMachine, Table
from kibitz.core.games.memory import NO_TASK
from kibitz.core.learners.interfaces import Beliefs

MACHINE, ADVICE, PROPOSITIONS, ROWS_END = range(4)
_NO_ADVICE = DFA(propositions=(), initial="h0", transitions=())
_DULLER = 3.0


class Guides(NamedTuple):
    """Each player has a row for each state of its machine, then for each of its advice, then for
    each proposition that it sees."""

    first_row: Ints  # [player, MACHINE, ADVICE, PROPOSITIONS or ROWS_END]
    letters: Bools  # [row, letter]: it leads toward a reward, toward acceptance, or makes it true
    successor: Ints  # [row, letter]: for a state, the next one's row
    interest: Floats  # [row, letter]: in testing it, for a machine's state; 0 if it cannot be


def guides_for(beliefs: Beliefs, alphabet: Sequence[Label], heard: Bools) -> Guides:
    """Only the letters that were `heard` in play count."""
    letters, successors, interests, first_rows, rows = [], [], [], [], 0
    for believed, advised in zip(beliefs.machines, beliefs.advice, strict=True):
        machine = believed or NO_TASK
        own, advice = machine.table(alphabet), (advised or _NO_ADVICE).table(alphabet)
        holding, pending = _holding(machine, alphabet) & heard, ~advice.marked[:, None]
        accepting = advice.marked[advice.successor] & pending
        letters += [_to_rewards(own, heard), _toward(advice, accepting, heard) & pending, holding]
        first_rows.append(rows + np.cumsum([0, len(own.marked), len(advice.marked), len(holding)]))
        successors += [own.successor + rows, advice.successor + first_rows[-1][ADVICE], holding]
        interests += [_interest(own) * heard, np.zeros(accepting.shape), np.zeros(holding.shape)]
        rows = first_rows[-1][ROWS_END]
    return Guides(
        np.array(first_rows, np.int32),
        np.vstack(letters),
        np.vstack(successors).astype(np.int32),
        np.vstack(interests),
    )


def _holding(machine: RewardMachine, alphabet: Sequence[Label]) -> Bools:
    """[proposition, letter]"""
    truths = [[name in label for label in alphabet] for name in machine.propositions]
    return np.array(truths, bool).reshape(len(truths), len(alphabet))


def _interest(machine: Table) -> Floats:
    """[state, letter]: highest where the letter does something, then where it does elsewhere."""
    acts = (machine.successor != np.arange(len(machine.marked))[:, None]) | (machine.reward != 0)
    interest: Floats = _DULLER**acts * _DULLER ** acts.any(axis=0) * ~machine.marked[:, None]
    return interest


def _to_rewards(machine: Table, heard: Bools) -> Bools:
    """[state, letter]: toward a reward or, from where none is left to earn, toward a penalty."""
    rewards = _toward(machine, machine.reward > 0, heard)
    penalties = _toward(machine, (machine.reward < 0) & rewards.any(), heard)
    return np.where(rewards.any(axis=1, keepdims=True), rewards, penalties)


def _toward(table: Table, wanted: Bools, heard: Bools) -> Bools:
    """[state, letter]: it begins a shortest word that ends with a `wanted` step."""
    toward = wanted & heard
    while True:
        near = toward.any(axis=1)
        nearing = near[table.successor] & heard & ~near[:, None]
        if not nearing.any():
            return toward
        toward |= nearing
