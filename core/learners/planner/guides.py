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
_ACTING, _CLASHING = 3.0, 25.0  # factors of interest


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
        interest = _interest(own, _clashes(machine, own, holding)) * heard
        interests += [interest, np.zeros(accepting.shape), np.zeros(holding.shape)]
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


def _acts(machine: Table) -> Bools:
    """[state, letter]: it moves the machine, or pays."""
    moves: Bools = machine.successor != np.arange(len(machine.marked))[:, None]
    pays: Bools = machine.reward != 0
    return moves | pays


def _clashes(machine: RewardMachine, table: Table, holding: Bools) -> Bools:
    """[state, letter]: one of its propositions would do something that it leaves undone.

    Which of two events counts when they coincide is a guess until a trace settles it. Chance
    seldom brings one, and races turn on it.
    """
    alone = machine.table([frozenset([name]) for name in machine.propositions])
    clashes = np.zeros(table.successor.shape, bool)
    for acts, reached, holds in zip(_acts(alone).T, alone.successor.T, holding, strict=True):
        overruled = acts[:, None] & (reached[:, None] != table.successor)
        clashes |= holds & (overruled | acts[table.successor])
    several: Bools = holding.sum(axis=0) > 1
    return clashes & several


def _interest(machine: Table, clashes: Bools) -> Floats:
    """[state, letter]: more if the letter does something anywhere, and more again if here."""
    acts = _acts(machine)
    interest: Floats = _ACTING**acts * _ACTING ** acts.any(axis=0) * _CLASHING**clashes
    return interest * ~machine.marked[:, None]


def _to_rewards(machine: Table, heard: Bools) -> Bools:
    """[state, letter]: toward a reward or, from where none is left to earn, toward a penalty."""
    rewards = _toward(machine, machine.reward > 0, heard)
    penalties = _toward(machine, (machine.reward < 0) & rewards.any(), heard)
    return np.where(rewards.any(axis=1, keepdims=True), rewards, penalties)


def _toward(table: Table, wanted: Bools, heard: Bools) -> Bools:
    """[state, letter]: it begins a shortest word that ends with a `wanted` step."""
    toward = wanted & heard
    while True:
        near = np.asarray(toward.any(axis=1))
        nearing = near[table.successor] & heard & ~near[:, None]
        if not nearing.any():
            return toward
        toward |= nearing
