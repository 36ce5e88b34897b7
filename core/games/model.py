"""A game compiled to flat arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Longs
from kibitz.core.automata.guards import Label
from kibitz.core.games.memory import Tasks, tasks_of

if TYPE_CHECKING:
    from kibitz.core.games.common import BaseGame


class Dynamics(NamedTuple):
    """Where each joint action leads. Joint actions count with the last player's changing fastest.

    The outcomes of joint action j in state s are `first_outcome[s, j]:first_outcome[s, j + 1]`.
    Each has a positive probability, and a terminal state has none.
    """

    actions: Longs  # [player]: how many it has
    start_states: Ints  # [start]
    start_probabilities: Floats  # [start]
    terminal: Bools  # [state]
    first_outcome: Ints  # [state, joint action + 1]
    successor: Ints  # [outcome]
    probability: Floats  # [outcome]
    letter: Ints  # [outcome]: its label's position in the alphabet
    payoff: Ints  # [outcome]: its row of `payoffs`
    payoffs: Floats  # [payoff, player]: step rewards


class Moment(NamedTuple):
    """Where play stands, with the label and rewards of the step that led there."""

    state: int
    memory: int  # of the true machines
    over: bool
    label: Label
    task_rewards: Floats  # [player]
    rewards: Floats  # [player]: with the step rewards


@dataclass(frozen=True, eq=False)
class GameModel:
    """Everything about a game, for the simulator and the evaluator. No learner is given one.

    Some states may be out of reach, such as two players in one cell of a grid with blocking.
    """

    game: BaseGame
    action_names: tuple[tuple[str, ...], ...]  # [player][action]
    alphabet: tuple[Label, ...]  # the labels of the outcomes
    dynamics: Dynamics
    name_states: Callable[[], Sequence[str]]

    @cached_property
    def state_names(self) -> Sequence[str]:
        return self.name_states()

    @cached_property
    def tasks(self) -> Tasks:
        """The true machines, run side by side."""
        return tasks_of([player.machine for player in self.game.players], self.alphabet)

    def begin(self, generator: np.random.Generator) -> Moment:
        dynamics, nothing = self.dynamics, np.zeros(len(self.action_names))
        state = dynamics.start_states[_draw(dynamics.start_probabilities, generator)]
        return Moment(state, 0, self._is_over(state, 0), frozenset(), nothing, nothing)

    def step(self, moment: Moment, joint: int, generator: np.random.Generator) -> Moment:
        """One step in Python, for callers that show it. Training has a kernel of its own."""
        dynamics, tasks = self.dynamics, self.tasks
        first, end = dynamics.first_outcome[moment.state, joint : joint + 2]
        outcome = first + _draw(dynamics.probability[first:end], generator)
        state, letter = dynamics.successor[outcome], dynamics.letter[outcome]
        memory, paid = tasks.successor[moment.memory, letter], tasks.reward[moment.memory, letter]
        over, rewards = self._is_over(state, memory), dynamics.payoffs[dynamics.payoff[outcome]]
        return Moment(state, memory, over, self.alphabet[letter], paid, paid + rewards)

    def _is_over(self, state: int, memory: int) -> bool:
        return bool(self.dynamics.terminal[state] or self.tasks.over[memory])


def _draw(probabilities: Floats, generator: np.random.Generator) -> int:
    return int(probabilities[:-1].cumsum().searchsorted(generator.random(), "right"))


def outcome_ranges(counts: Ints) -> Ints:
    """`first_outcome`, from the number of outcomes of each [state, joint action]."""
    ends = np.cumsum(counts, dtype=np.int32).reshape(counts.shape)
    return np.column_stack([ends[:, 0] - counts[:, 0], ends])
