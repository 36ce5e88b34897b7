"""The tables of Nash Q-learning: made, grown, carried over to new machines, and saved."""

import math
import sys
from typing import Any

import numpy as np

from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.games.memory import NO_TASK, Tasks, tasks_of
from kibitz.core.games.policy import PolicyTable
from kibitz.core.learners.carrying import match_memories
from kibitz.core.learners.interfaces import Agent, Beliefs, Kernels, World
from kibitz.core.learners.nash_q import UNLEARNED, QTables, Rows, act, dbqrm, solve_rows, update
from kibitz.core.limits import Q_ENTRIES

_EPSILON = 0.25
# Stage games are solved whatever their scale, so a guess this small steers play where nothing real
# has been earned, and bends no equilibrium where something has.
_GUESS = 1e-12
_DOUBT = 0.25  # Wrong advice may lead into a trap, away from the reward that would refute it.
X = dict(hint=0.0, drop=False)


def guessed_machine(advice: DFA | None) -> RewardMachine:
    """Advice as a task (Algorithm 3, line 8): it pays a little, once, on entering acceptance."""
    if advice is None:
        return NO_TASK
    edges = [
        edge.model_dump() | {"reward": _GUESS * (edge.to in advice.accepting)}
        for edge in advice.transitions
    ]
    fields = {"propositions": advice.propositions, "initial": advice.initial}
    return RewardMachine.model_validate(
        fields | {"transitions": edges, "terminal": advice.accepting}
    )


def _pays(machine: RewardMachine | None, advice: DFA) -> bool:
    return any(edge.reward > advice.baseline for edge in (machine or NO_TASK).transitions)


class QAgent(Agent):
    """Its memory is the believed machines, then each player's advice, then any others."""

    kernels = Kernels(act, update, dbqrm)

    def __init__(self, world: World, alpha: float | None, epsilon: float | None) -> None:
        self._world, self._alpha = world, alpha or 0.0
        self._epsilon = _EPSILON if epsilon is None else epsilon
        self._epsilons = np.full(len(world.actions), self._epsilon)
        self._machines: list[RewardMachine] = []
        self._rows, self._used = self._blank_rows(1), np.ones(1, np.int64)

    def adopt(self, beliefs: Beliefs) -> None:
        world, players = self._world, len(beliefs.machines)
        unproven = [
            advice if advice and not _pays(machine, advice) else None
            for advice, machine in zip(beliefs.advice, beliefs.machines, strict=True)
        ]
        guessed = [
            guessed_machine(advice) for advice in (unproven if X["drop"] else beliefs.advice)
        ]
        machines = [*(each or NO_TASK for each in beliefs.machines), *guessed, *beliefs.beside]
        memory = tasks_of(beliefs.machines, world.alphabet, machines[players:])
        if self._used[0] > 1:
            self._carry_over(memory, machines)
        else:
            self._row_of = np.zeros((0, len(memory.over)), np.int32)
        self.memory, self._machines = memory, machines
        own = zip(guessed, memory.parts.T[players:], strict=False)
        self._guesses = np.stack([m.table(world.alphabet).reward[at] for m, at in own], axis=-1)
        self._doubts = np.array([_DOUBT if advice else 0.0 for advice in unproven])
        self._make_room_for_states()

    def _carry_over(self, memory: Tasks, machines: list[RewardMachine]) -> None:
        """Keep a player's values wherever its own machine's state has an equivalent (line 22)."""
        world, players = self._world, len(self._world.actions)
        source, alike = match_memories(
            self.memory, self._machines, memory, machines, world.alphabet
        )
        keep = np.where(
            alike[:, :players] & (alike[:, players : 2 * players] | X["drop"]), 1.0, X["hint"]
        )
        old_row = np.where(keep.any(axis=1), self._row_of[:, source], UNLEARNED)
        states, memories = np.nonzero(old_row)
        used = len(states) + 1
        rows = self._blank_rows(used)
        rows.q[1:] = self._rows.q[old_row[states, memories]] * keep[memories, :, None]
        solve_rows(rows, used, world.actions[0])
        self._rows, self._used[0], self._row_of = rows, used, np.zeros(old_row.shape, np.int32)
        self._row_of[states, memories] = np.arange(1, used)

    def prepare(self, played: int) -> tuple[QTables, int]:
        world = self._world
        self._make_room_for_states()
        episodes = self._make_room_for_rows()
        tables = QTables(
            rows=self._rows,
            row_of=self._row_of,
            used=self._used,
            guesses=self._guesses,
            doubts=self._doubts,
            epsilons=self._epsilons,
            first_actions=world.actions[0],
            gamma=world.gamma,
            alpha=self._alpha,
            epsilon=self._epsilon,
        )
        return tables, episodes

    def _make_room_for_states(self) -> None:
        missing = self._world.states - len(self._row_of)
        if missing > 0:
            self._row_of = np.pad(self._row_of, ((0, missing), (0, 0)))

    def _make_room_for_rows(self) -> int:
        """Gives the number of episodes that are sure to fit: each step can add one row."""
        used, length, most = int(self._used[0]), self._world.episode_length, self._row_of.size + 1
        if len(self._rows.q) < min(most, used + used // 8 + length):
            grown = self._blank_rows(min(most, 2 * used + 32 * length))
            for new, old in zip(grown, self._rows, strict=True):
                new[:used] = old[:used]
            self._rows = grown
        return sys.maxsize if len(self._rows.q) >= most else (len(self._rows.q) - used) // length

    def _blank_rows(self, count: int) -> Rows:
        actions = self._world.actions
        players, joint = len(actions), math.prod(actions)
        Q_ENTRIES.check(count * players * joint)
        rows = Rows(
            q=np.zeros((count, players, joint)),
            updates=np.zeros((count, joint), np.int32),
            play=np.zeros((count, sum(actions))),
            values=np.zeros((count, players)),
        )
        rows.play[UNLEARNED] = np.repeat(1 / np.array(actions), actions)
        return rows

    def policy(self) -> PolicyTable:
        kept = [at for at, machine in enumerate(self._machines) if machine is not NO_TASK]
        states, memories = np.nonzero(self._row_of)
        return PolicyTable(
            tuple(self._machines[at] for at in kept),
            self._world.state_names,
            self._world.actions,
            np.column_stack([states, self.memory.parts[:, kept][memories]]).astype(np.int32),
            self._rows.play[self._row_of[states, memories]],
        )

    def snapshot(self) -> dict[str, Any]:
        rows = {name: array[: self._used[0]] for name, array in self._rows._asdict().items()}
        return {"row_of": self._row_of, "rows": rows}

    def restore(self, snapshot: dict[str, Any]) -> None:
        self._row_of, self._rows = snapshot["row_of"], Rows(**snapshot["rows"])
        self._used[0] = len(self._rows.q)
