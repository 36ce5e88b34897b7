"""Policies: as users write them, and as arrays that can be saved, loaded and stepped."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from kibitz.core.archive import pack, unpack
from kibitz.core.arrays import Floats, Ints
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.errors import InputError
from kibitz.core.games.common import Probability, check_total, refuse_unknown
from kibitz.core.games.model import GameModel
from kibitz.core.schema import Schema

NO_ROW = -1
_FORMAT = "kibitz policy 1"


class PolicyRow(Schema):
    state: str
    memory: tuple[str, ...] = ()
    play: tuple[tuple[Probability, ...], ...]


class Policy(Schema):
    """`memory` lists the machines run on the labels. Where there is no row, play is uniform."""

    memory: tuple[RewardMachine, ...] = ()
    rows: tuple[PolicyRow, ...] = ()

    def table(self, model: GameModel) -> PolicyTable:
        """The policy as arrays, once it is checked against its game."""
        actions = tuple(len(names) for names in model.action_names)
        for index, machine in enumerate(self.memory):
            named = sorted(machine.named_propositions)
            refuse_unknown(f"policy.memory[{index}]", "proposition", named, model.game.meanings)
        columns = [model.state_names, *(machine.states for machine in self.memory)]
        numbers = [{name: index for index, name in enumerate(names)} for names in columns]
        keys: dict[tuple[int, ...], int] = {}
        for index, row in enumerate(self.rows):
            key = _check_row(f"policy.rows[{index}]", row, numbers, actions)
            if keys.setdefault(key, index) != index:
                raise InputError(f"policy.rows[{index}]: rows[{keys[key]}] is for the same state")
        play = [
            np.array([row.play[player] for row in self.rows]).reshape(-1, count)
            for player, count in enumerate(actions)
        ]
        return PolicyTable(
            self.memory,
            model.state_names,
            actions,
            np.array(list(keys), np.int32).reshape(-1, len(columns)),
            np.hstack([each / each.sum(axis=1, keepdims=True) for each in play]),
        )


def _check_row(
    place: str, row: PolicyRow, numbers: list[dict[str, int]], actions: tuple[int, ...]
) -> tuple[int, ...]:
    names = (row.state, *row.memory)
    if len(names) != len(numbers):
        raise InputError(f"{place}.memory: give a state for each of {len(numbers) - 1} machines")
    if tuple(map(len, row.play)) != actions:
        raise InputError(f"{place}.play: give each player's probabilities, {list(actions)} of them")
    for column, (name, known) in enumerate(zip(names, numbers, strict=True)):
        if name not in known:
            field = f"memory[{column - 1}]" if column else "state"
            refuse_unknown(f"{place}.{field}", "state", [name], known)
    for player, chances in enumerate(row.play):
        check_total(f"{place}.play[{player}]", chances)
    return tuple(known[name] for name, known in zip(names, numbers, strict=True))


@dataclass(frozen=True, eq=False)
class PolicyTable:
    memory: tuple[RewardMachine, ...]
    states: Sequence[str]
    actions: tuple[int, ...]  # [player]: how many it has
    keys: Ints  # [row, 1 + machine]: the number of the game's state, then of each machine's
    play: Floats  # [row, action]: the players' probabilities, one after another

    @property
    def initial_memory(self) -> tuple[str, ...]:
        return tuple(machine.initial for machine in self.memory)

    def advance(self, memory: Sequence[str], label: Iterable[str]) -> tuple[str, ...]:
        """The memory after a step whose label had these propositions."""
        true = frozenset(label)
        return tuple(m.step(state, true).to for m, state in zip(self.memory, memory, strict=True))

    def probabilities(self, state: str, memory: Sequence[str] = ()) -> list[Floats]:
        """Each player's action probabilities."""
        if len(memory) != len(self.memory):
            raise InputError(f"memory: give a state for each of {len(self.memory)} machines")
        row = self._rows.get((state, *memory))
        if row is None:
            return [np.full(count, 1 / count) for count in self.actions]
        return np.split(self.play[row], np.cumsum(self.actions)[:-1])

    def act(self, state: str, memory: Sequence[str], generator: np.random.Generator) -> list[int]:
        """Draw each player's action."""
        return [generator.choice(len(each), p=each) for each in self.probabilities(state, memory)]

    @cached_property
    def _rows(self) -> dict[tuple[str, ...], int]:
        columns = [self.states, *(machine.states for machine in self.memory)]
        named = (
            np.array(names, object)[at] for names, at in zip(columns, self.keys.T, strict=True)
        )
        return {key: row for row, key in enumerate(zip(*named, strict=True))}

    def rows_at(self, parts: Ints) -> Ints:
        """[state, memory]: the row played there or NO_ROW, given `parts` [memory, machine]."""
        # Number the distinct tuples of machine states one machine at a time, so no code overflows.
        both = np.vstack([parts, self.keys[:, 1:]])
        kinds = np.zeros(len(both), np.int64)
        for machine, column in zip(self.memory, both.T, strict=True):
            codes = kinds * len(machine.states) + column
            occurs = np.zeros(codes.max() + 1, bool)
            occurs[codes] = True
            kinds = (np.cumsum(occurs) - 1)[codes]
        rows = np.full((len(self.states), kinds.max() + 1), NO_ROW, np.int32)
        rows[self.keys[:, 0], kinds[len(parts) :]] = np.arange(len(self.keys))
        return np.ascontiguousarray(rows[:, kinds[: len(parts)]])

    def document(self) -> dict[str, Any]:
        """The policy as the JSON of a `Policy`."""
        plays = [part.tolist() for part in np.hsplit(self.play, np.cumsum(self.actions)[:-1])]
        return {
            "memory": [machine.model_dump(mode="json") for machine in self.memory],
            "rows": [
                {"state": state, "memory": memory, "play": play}
                for (state, *memory), *play in zip(self._rows, *plays, strict=True)
            ],
        }

    def to_bytes(self) -> bytes:
        fields = {
            "format": _FORMAT,
            "memory": [machine.model_dump(mode="json") for machine in self.memory],
            "states": list(self.states),
            "actions": self.actions,
            "keys": self.keys,
            "play": self.play,
        }
        return pack(fields, compress=True)

    @classmethod
    def from_bytes(cls, data: bytes) -> PolicyTable:
        fields = unpack(data)
        if fields.get("format") != _FORMAT:
            raise InputError("this archive is not a policy that this version of kibitz reads")
        memory = tuple(map(RewardMachine.model_validate, fields["memory"]))
        return cls(
            memory, fields["states"], tuple(fields["actions"]), fields["keys"], fields["play"]
        )

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_bytes(self.to_bytes())

    @classmethod
    def load(cls, path: str | PathLike[str]) -> PolicyTable:
        return cls.from_bytes(Path(path).read_bytes())
