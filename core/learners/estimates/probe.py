"""An agent that learns nothing: it follows a policy, from which one player may deviate."""

import sys
from typing import Any, NamedTuple

import numpy as np

from kibitz.core.arrays import Floats, Ints, Longs
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.compiled import hot_kernel
from kibitz.core.equilibria.induced import NOBODY
from kibitz.core.games.memory import Tasks, tasks_of
from kibitz.core.games.policy import NO_ROW, PolicyTable
from kibitz.core.learners.draws import Stream, draw, uniform
from kibitz.core.learners.episodes import Episode
from kibitz.core.learners.estimates.responses import Response
from kibitz.core.learners.interfaces import Agent, Beliefs, Kernels, World
from kibitz.core.learners.simulation import Simulator, play_episodes


class Lookup(NamedTuple):
    """Entries found by bisection, since a table of all states and memories may be too large."""

    codes: Longs  # [position]: ascending
    entries: Ints  # [position]
    first_code: Longs  # [memory]: the code of state 0
    states: int  # later ones have no entry


class ProbeTables(NamedTuple):
    rows: Lookup
    play: Floats  # [row, action]
    actions: Longs  # [player]: how many it has
    deviator: int
    deviations: Lookup  # its actions
    epsilons: Floats  # [player]
    rows_met: Ints  # [step]: of the policy, in the last episode


@hot_kernel
def probe(
    simulator: Simulator, tables: ProbeTables, memory: Tasks, count: int, watch: bool
) -> bool:
    return play_episodes(simulator, tables, memory, count, watch, act, update)


@hot_kernel
def act(tables: ProbeTables, episode: Episode, t: int, stream: Stream) -> int:
    """It draws twice for each player, whatever happens, so that paired episodes stay in step."""
    state, memory = episode.states[t], episode.memories[t]
    row = tables.rows_met[t] = _find(tables.rows, state, memory)
    joint = column = 0
    for player, count in enumerate(tables.actions):
        explores = uniform(stream) < tables.epsilons[player]
        if explores or row == NO_ROW:
            action = int(uniform(stream) * count)
        else:
            action = draw(tables.play[row, column : column + count], stream)
        if player == tables.deviator and not explores:
            deviation = _find(tables.deviations, state, memory)
            action = action if deviation == NO_ROW else deviation
        joint, column = joint * count + action, column + count
    return joint


@hot_kernel
def update(tables: ProbeTables, episode: Episode, t: int, stream: Stream) -> None:
    pass


@hot_kernel
def _find(lookup: Lookup, state: int, memory: int) -> int:
    code, low, high = lookup.first_code[memory] + state, 0, len(lookup.codes)
    while low < high:
        middle = (low + high) // 2
        if lookup.codes[middle] < code:
            low = middle + 1
        else:
            high = middle
    found = state < lookup.states and low < len(lookup.codes) and lookup.codes[low] == code
    return int(lookup.entries[low]) if found else NO_ROW


class Probe(Agent):
    """Its memory is the believed machines, then the policy's."""

    kernels = Kernels(act, update, probe)

    def __init__(self, world: World, policy: PolicyTable) -> None:
        self._world, self._policy = world, policy
        self.deviator, self.epsilons = NOBODY, np.zeros(len(world.actions))
        self.rows_met = np.zeros(world.episode_length, np.int32)
        self._actions = np.array(world.actions, np.int64)
        self._play = np.ascontiguousarray(policy.play, float)
        self._machines: tuple[RewardMachine | None, ...] = ()
        self._responses: list[Response] = []

    def adopt(self, beliefs: Beliefs) -> None:
        self.memory = tasks_of(beliefs.machines, self._world.alphabet, self._policy.memory)
        own = self.memory.parts[:, len(beliefs.machines) :]
        self._rows = _index(self._policy.keys, np.arange(len(self._play), dtype=np.int32), own)
        # A response names the states of the machines that it was planned with.
        self.respond_with(self._responses if beliefs.machines == self._machines else [])
        self._machines = beliefs.machines

    def respond_with(self, responses: list[Response]) -> None:
        """One for each player, or none. Where it has no action, a deviator keeps to the policy."""
        parts = self.memory.parts
        self._responses = responses
        self._deviations = [_index(r.keys, r.actions, parts[:, r.parts]) for r in responses]

    def prepare(self, played: int) -> tuple[ProbeTables, int]:
        tables = ProbeTables(
            rows=self._rows,
            play=self._play,
            actions=self._actions,
            deviator=self.deviator if self._responses else NOBODY,
            deviations=self._deviations[self.deviator] if self._responses else self._rows,
            epsilons=self.epsilons,
            rows_met=self.rows_met,
        )
        return tables, sys.maxsize

    def policy(self) -> PolicyTable:
        return self._policy

    def snapshot(self) -> dict[str, Any]:
        return {}

    def restore(self, snapshot: dict[str, Any]) -> None:
        pass


def _index(keys: Ints, entries: Ints, parts: Ints) -> Lookup:
    """`keys` is [entry, 1 + part], a state first, and `parts` is [memory, part]."""
    largest = keys.max(axis=0, initial=0)
    states = int(largest[0]) + 1
    sizes = [*(np.maximum(largest[1:], parts.max(axis=0)) + 1), states]
    codes = np.ravel_multi_index((*keys.T[1:], keys[:, 0]), sizes)
    first_code = np.ravel_multi_index((*parts.T, np.zeros(len(parts), int)), sizes)
    order = np.argsort(codes)
    return Lookup(codes[order], entries[order], first_code, states)
