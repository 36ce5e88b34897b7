"""The keeping of one Q-table: made, grown, carried over to new machines, and saved."""

import math
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from kibitz.core.arrays import Ints
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.games.memory import NO_TASK, Tasks, tasks_of
from kibitz.core.games.policy import PolicyTable
from kibitz.core.learners.carrying import match_memories
from kibitz.core.learners.interfaces import World
from kibitz.core.learners.nash_q import UNLEARNED, QTable, solve_rows
from kibitz.core.limits import Q_ENTRIES, TABLE_ENTRIES

_BY_ROW = ("q", "updates", "play", "values")


class QStore:
    memory: Tasks

    def __init__(self, world: World) -> None:
        self._world = world
        self.machines: list[RewardMachine] = []
        self.table = self._blank(1, np.zeros((0, 0), np.int32))

    def adopt(
        self, tasks: Sequence[RewardMachine | None], beside: Sequence[RewardMachine] = ()
    ) -> None:
        """Run these machines from now on: one for each player's rewards, then any others."""
        machines = [*(each or NO_TASK for each in tasks), *beside]
        memory = tasks_of(tasks, self._world.alphabet, beside)
        if self.table.used[0] == 1:
            self.table = self._blank(1, np.zeros((0, len(memory.over)), np.int32))
        elif machines != self.machines or not np.array_equal(memory.parts, self.memory.parts):
            self._carry_over(memory, machines)
        self.memory, self.machines = memory, machines

    def _carry_over(self, memory: Tasks, machines: list[RewardMachine]) -> None:
        """Keep a player's values wherever its own machine's state has an equivalent."""
        world, old = self._world, self.table
        source, alike = match_memories(self.memory, self.machines, memory, machines, world.alphabet)
        keep = alike[:, : len(world.actions)]
        old_row = np.where(keep.any(axis=1), old.row_of[:, source], UNLEARNED)
        states, memories = np.nonzero(old_row)
        self.table = new = self._blank(len(states) + 1, np.zeros(old_row.shape, np.int32))
        new.used[0] = len(new.q)
        new.row_of[states, memories] = np.arange(1, len(new.q))
        new.q[1:] = old.q[old_row[states, memories]] * keep[memories, :, None]
        solve_rows(new, world.actions[0])

    def follow(self, parts: Ints) -> None:
        """Take the agent's memories, each given as the states of this table's machines."""
        number = {tuple(row): index for index, row in enumerate(self.memory.parts.tolist())}
        memory_of = np.array([number[tuple(row)] for row in parts.tolist()], np.int32)
        self.table = self.table._replace(memory_of=memory_of)

    def make_room(self) -> int:
        """Grow as needed, and give the number of episodes that are sure to fit."""
        old, states, length = self.table, self._world.states, self._world.episode_length
        if states > len(old.row_of):
            TABLE_ENTRIES.check(states * old.row_of.shape[1])
            row_of = np.pad(old.row_of, ((0, states - len(old.row_of)), (0, 0)))
            self.table = old = old._replace(row_of=row_of)
        used, most = int(old.used[0]), old.row_of.size + 1
        if len(old.q) < min(most, used + used // 8 + length):  # Each step can add one row.
            grown = self._blank(min(most, 2 * used + 32 * length), old.row_of)
            for name in _BY_ROW:
                getattr(grown, name)[:used] = getattr(old, name)[:used]
            self.table = grown._replace(used=old.used, memory_of=old.memory_of)
        rows = len(self.table.q)
        return sys.maxsize if rows >= most else (rows - used) // length

    def _blank(self, rows: int, row_of: Ints) -> QTable:
        actions = self._world.actions
        players, joint = len(actions), math.prod(actions)
        Q_ENTRIES.check(rows * players * joint)
        table = QTable(
            q=np.zeros((rows, players, joint)),
            updates=np.zeros((rows, joint), np.int32),
            play=np.zeros((rows, sum(actions))),
            values=np.zeros((rows, players)),
            used=np.ones(1, np.int64),
            row_of=row_of,
            memory_of=np.zeros(0, np.int32),
        )
        table.play[UNLEARNED] = np.repeat(1 / np.array(actions), actions)
        return table

    def policy(self) -> PolicyTable:
        kept = [at for at, machine in enumerate(self.machines) if machine is not NO_TASK]
        states, memories = np.nonzero(self.table.row_of)
        return PolicyTable(
            tuple(self.machines[at] for at in kept),
            self._world.state_names,
            self._world.actions,
            np.column_stack([states, self.memory.parts[:, kept][memories]]).astype(np.int32),
            self.table.play[self.table.row_of[states, memories]],
        )

    def snapshot(self) -> dict[str, Any]:
        table = self.table
        return table._asdict() | {name: getattr(table, name)[: table.used[0]] for name in _BY_ROW}

    def restore(self, snapshot: dict[str, Any]) -> None:
        self.table = QTable(**snapshot)
