"""The tables of sampled policy gradient: made, grown and saved."""

import sys
from typing import Any

import numpy as np

from kibitz.core.games.memory import tasks_of
from kibitz.core.games.policy import PolicyTable
from kibitz.core.learners.interfaces import Agent, Beliefs, Kernels, World
from kibitz.core.learners.policy_gradient.ascent import ADAPTIVE
from kibitz.core.learners.policy_gradient.reinforce import (
    GradientTables,
    Learned,
    act,
    reinforce,
    update,
)
from kibitz.core.limits import Q_ENTRIES

_EPSILON = 0.1  # An action that is never tried has no sampled gradient, and would stay at 0.


class PolicyGradientAgent(Agent):
    """Its memory is the machines that it is given, which stay the same."""

    kernels = Kernels(act, update, reinforce)

    def __init__(self, world: World, alpha: float | None, epsilon: float | None) -> None:
        self._world, self._alpha = world, alpha or ADAPTIVE
        self._epsilon = _EPSILON if epsilon is None else epsilon
        self._tables = self._blank_tables(0, 0)
        self._parts: list[tuple[int, ...]] = []

    def adopt(self, beliefs: Beliefs) -> None:
        self._machines = beliefs.machines
        self.memory = tasks_of(beliefs.machines, self._world.alphabet)
        kept, known = self.snapshot(), self._parts
        self._parts = list(map(tuple, self.memory.parts.tolist()))
        # A larger alphabet can reach more memories, and number the old ones differently.
        number = {parts: memory for memory, parts in enumerate(self._parts)}
        renumbered = np.array([number[parts] for parts in known], np.int64)
        self.restore(kept | {"memories": renumbered[kept["memories"]]})

    def prepare(self, played: int) -> tuple[GradientTables, int]:
        if len(self._tables.last_visit) < self._world.states:
            self.restore(self.snapshot())
        return self._tables, sys.maxsize

    def _blank_tables(self, states: int, memories: int) -> GradientTables:
        world, actions = self._world, np.array(self._world.actions, np.int64)
        Q_ENTRIES.check(states * memories * (sum(world.actions) + 2 * len(actions)))
        return GradientTables(
            learned=Learned(
                play=np.tile(np.repeat(1 / actions, actions), (states, memories, 1)),
                history=np.zeros((states, memories, len(actions))),
                baseline=np.zeros((states, memories, len(actions))),
                visits=np.zeros((states, memories), np.int64),
            ),
            last_visit=np.zeros((states, memories), np.int32),
            gradient=np.zeros((world.episode_length, actions.sum())),
            returns=np.zeros((world.episode_length + 1, len(actions))),
            first_action=np.cumsum([0, *actions]),
            gamma=world.gamma,
            alpha=self._alpha,
            epsilon=self._epsilon,
        )

    def policy(self) -> PolicyTable:
        learned = self._tables.learned
        states, memories = np.nonzero(learned.visits)
        kept = [player for player, machine in enumerate(self._machines) if machine]
        return PolicyTable(
            tuple(filter(None, self._machines)),
            self._world.state_names,
            self._world.actions,
            np.column_stack([states, self.memory.parts[:, kept][memories]]).astype(np.int32),
            learned.play[states, memories],
        )

    def snapshot(self) -> dict[str, Any]:
        learned = self._tables.learned
        states, memories = np.nonzero(learned.visits)
        visited = {name: array[states, memories] for name, array in learned._asdict().items()}
        return {"states": states, "memories": memories, **visited}

    def restore(self, snapshot: dict[str, Any]) -> None:
        self._tables = self._blank_tables(self._world.states, len(self._parts))
        for name, array in self._tables.learned._asdict().items():
            array[snapshot["states"], snapshot["memories"]] = snapshot[name]
