"""A game joined with the memory of its machines, and what a policy makes of it.

A product state is numbered `memory * states + state`, so arrays over them are [memory, state].
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Longs
from kibitz.core.compiled import kernel
from kibitz.core.games.memory import Tasks, tasks_of
from kibitz.core.games.model import Dynamics, GameModel
from kibitz.core.games.policy import NO_ROW, PolicyTable
from kibitz.core.limits import PRODUCT_STATES

UNREACHED = -1


@dataclass(frozen=True, eq=False)
class Product:
    """A Markov game (Def. 1). The dynamics and the machines may be true ones or estimates."""

    dynamics: Dynamics
    tasks: Tasks
    gamma: float

    def __post_init__(self) -> None:
        PRODUCT_STATES.check(self.shape[0] * self.shape[1])

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.tasks.over), len(self.dynamics.terminal)

    @property
    def players(self) -> range:
        return range(len(self.dynamics.actions))

    @cached_property
    def ended(self) -> Bools:
        """[memory, state]: play is over."""
        return np.logical_or.outer(self.tasks.over, self.dynamics.terminal)

    @property
    def outcomes(self) -> int:
        """Of every joint action in every product state."""
        return int((~self.tasks.over).sum()) * len(self.dynamics.successor)

    @cached_property
    def reward_scale(self) -> float:
        """A bound on the size of a reward, or 1 if there is none."""
        return float(np.abs(self.tasks.reward).max() + np.abs(self.dynamics.payoffs).max()) or 1.0

    def actions_of(self, player: int) -> slice:
        """A player's columns in a row of play."""
        first = int(self.dynamics.actions[:player].sum())
        return slice(first, first + int(self.dynamics.actions[player]))

    def at_start(self, values: Floats) -> float:
        """The mean of `values` [memory, state] under the start distribution."""
        dynamics = self.dynamics
        return float((values[0, dynamics.start_states] * dynamics.start_probabilities).sum())

    def spread(self, nodes: Ints, amounts: Floats) -> Floats:
        """[memory, state]: the amounts at these product states, and 0 elsewhere."""
        spread = np.zeros(self.shape)
        spread.ravel()[nodes] = amounts
        return spread

    @cached_property
    def reachable(self) -> Ints:
        """The product states that some play reaches, nearest first. Play may be over in them."""
        return search(self.dynamics, self.tasks.successor, self.tasks.over).order

    @cached_property
    def playable(self) -> Ints:
        """The reachable product states in which play goes on, nearest first."""
        return self.reachable[~self.ended.ravel()[self.reachable]]


class Profile(NamedTuple):
    """Every player's policy on a product."""

    rows: Ints  # [memory, state]: the row played there, or NO_ROW for uniform play
    play: Floats  # [row, action]: the players' probabilities, one after another


def true_product(model: GameModel) -> Product:
    return Product(model.dynamics, model.tasks, model.game.gamma)


def profile_on(product: Product, nodes: Ints, play: Floats) -> Profile:
    """The profile with a row of `play` for each of these product states, and no other."""
    rows = np.full(product.shape, NO_ROW, np.int32)
    rows.ravel()[nodes] = np.arange(len(nodes))
    return Profile(rows, play)


def uniform_play(product: Product, rows: int) -> Floats:
    """[row, action]"""
    actions = product.dynamics.actions
    return np.tile(np.repeat(1 / actions, actions), (rows, 1))


def uniform_profile(product: Product) -> Profile:
    return Profile(np.full(product.shape, NO_ROW, np.int32), uniform_play(product, 0))


def play_at(product: Product, profile: Profile, nodes: Ints) -> Floats:
    """[node, action]: what a profile plays at these product states."""
    rows, play = profile.rows.ravel()[nodes], uniform_play(product, len(nodes))
    play[rows != NO_ROW] = profile.play[rows[rows != NO_ROW]]
    return play


def join(model: GameModel, policy: PolicyTable) -> tuple[Product, Profile]:
    """The product with the true machines and the policy's own, and the policy on it."""
    machines = [player.machine for player in model.game.players]
    tasks = tasks_of(machines, model.alphabet, beside=policy.memory)
    product = Product(model.dynamics, tasks, model.game.gamma)
    rows = policy.rows_at(tasks.parts[:, len(machines) :])
    return product, Profile(np.ascontiguousarray(rows.T), np.ascontiguousarray(policy.play, float))


class Search(NamedTuple):
    """The tree of a breadth-first search. Positions count along `order`."""

    order: Ints  # [position]: a product state
    parent: Ints  # [position]: the position that it was reached from; UNREACHED at the start
    letter: Ints  # [position]: the letter of that step
    first_read: Longs  # [memory, letter]: the first position that reads it, or UNREACHED


def search(dynamics: Dynamics, successor: Ints, halts: Bools) -> Search:
    """Follow every joint action from the start, except from the memories that `halts` marks."""
    size = len(halts) * len(dynamics.terminal)
    PRODUCT_STATES.check(size)
    order, parent, letter = np.empty((3, size), np.int32)
    tree = Search(order, parent, letter, np.full(successor.shape, UNREACHED, np.int64))
    count = _search(dynamics, successor, halts, np.zeros(size, bool), tree)
    return Search(order[:count], parent[:count], letter[:count], tree.first_read)


@kernel
def _search(dynamics: Dynamics, successor: Ints, halts: Bools, seen: Bools, tree: Search) -> int:
    order, parent, via, first_read = tree
    states, position, count = len(dynamics.terminal), 0, 0
    for state in dynamics.start_states:
        order[count], parent[count], seen[state] = state, UNREACHED, True
        count += 1
    while position < count:
        memory, state = divmod(order[position], states)
        outcomes = dynamics.first_outcome[state]
        for outcome in range(outcomes[0], outcomes[0 if halts[memory] else -1]):
            letter = dynamics.letter[outcome]
            if first_read[memory, letter] == UNREACHED:
                first_read[memory, letter] = position
            reached = successor[memory, letter] * states + dynamics.successor[outcome]
            if not seen[reached]:
                order[count], parent[count], via[count] = reached, position, letter
                seen[reached] = True
                count += 1
        position += 1
    return count
