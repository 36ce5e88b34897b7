"""Games of players who move on a grid."""

from collections.abc import Mapping
from itertools import combinations, product
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from kibitz.core.arrays import Bools, Ints, Longs
from kibitz.core.automata.guards import Label, Proposition
from kibitz.core.errors import InputError
from kibitz.core.games.common import (
    BaseGame,
    Meaning,
    Name,
    Player,
    Probability,
    refuse_repeats,
    refuse_unknown,
)
from kibitz.core.games.grid_moves import list_outcomes
from kibitz.core.games.model import Dynamics, GameModel, outcome_ranges
from kibitz.core.limits import GAME_OUTCOMES
from kibitz.core.schema import Payoff, derived

Cell = tuple[int, int]
_Side = Annotated[int, Field(ge=1)]
STEPS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0), "stay": (0, 0)}


class GridPlayer(Player):
    start: tuple[Cell, ...] = Field(min_length=1)
    step_reward: Payoff = 0.0


class GridProposition(Meaning):
    """Holds when `player` is `at` a cell or was `bumped`, or two players are `within` reach."""

    player: Name | None = None
    at: tuple[Cell, ...] | None = None
    within: int | None = Field(None, ge=0)
    bumped: bool = False

    @model_validator(mode="after")
    def _has_one_test(self) -> Self:
        tests = (self.at is not None) + self.bumped + (self.within is not None)
        if tests != 1 or (self.player is None) != (self.within is not None):
            raise InputError('give "player" and "at", "player" and "bumped": true, or "within"')
        return self


class GridGame(BaseGame):
    kind: Literal["grid"] = "grid"
    players: tuple[GridPlayer, ...] = Field(min_length=1)
    propositions: Mapping[Proposition, GridProposition] = {}
    size: tuple[_Side, _Side]
    walls: tuple[Cell, ...] = ()
    barriers: tuple[tuple[Cell, Cell], ...] = ()
    slip: Probability = 0.0
    blocking: bool = False
    stay: bool = False

    @property
    def actions(self) -> tuple[str, ...]:
        return tuple(STEPS)[: 4 + self.stay]

    @derived
    def cells(self) -> dict[Cell, int]:
        """The cells that are not walls, numbered."""
        walls = set(self.walls)
        free = (cell for cell in np.ndindex(*self.size) if cell not in walls)
        return {(x, y): index for index, (x, y) in enumerate(free)}

    @model_validator(mode="after")
    def _cells_are_on_the_grid(self) -> Self:
        self._check_inside("walls", self.walls)
        free = self.size[0] * self.size[1] - len(set(self.walls))
        outcomes = 1
        for _ in self.players:
            outcomes *= free * len(self.actions) * (2 if self.slip else 1)
            GAME_OUTCOMES.check(outcomes)
        for index, (one, other) in enumerate(self.barriers):
            self._check_inside(f"barriers[{index}]", (one, other))
            if abs(one[0] - other[0]) + abs(one[1] - other[1]) != 1:
                raise InputError(f"barriers[{index}]: {[*one]} and {[*other]} are not neighbours")
        for index, player in enumerate(self.players):
            place = f"players[{index}].start"
            self._check_inside(place, player.start)
            refuse_repeats(place, player.start)
            for cell in sorted(set(player.start) & set(self.walls)):
                raise InputError(f"{place}: {player.name}'s start cell {[*cell]} is in a wall")
        names = [player.name for player in self.players]
        for name, test in self.propositions.items():
            self._check_inside(f"propositions.{name}.at", test.at or ())
            if test.player is not None:
                refuse_unknown(f"propositions.{name}.player", "player", [test.player], names)
        return self

    def _check_inside(self, place: str, cells: tuple[Cell, ...]) -> None:
        width, height = self.size
        for x, y in cells:
            if not (0 <= x < width and 0 <= y < height):
                raise InputError(f"{place}: the cell {[x, y]} is outside the {width}x{height} grid")

    def compile(self) -> GameModel:
        players, cells = len(self.players), self.cells
        counts, successor, probability, bumps = list_outcomes(
            self._targets(), players, self.slip, self.blocking
        )
        alphabet, letter = self._label_outcomes(successor, bumps)
        starts = list(product(*([cells[cell] for cell in p.start] for p in self.players)))
        start_states = np.ravel_multi_index(np.transpose(starts), [len(cells)] * players)
        dynamics = Dynamics(
            actions=np.full(players, len(self.actions), np.int64),
            start_states=np.asarray(start_states, np.int32),
            start_probabilities=np.full(len(starts), 1 / len(starts)),
            terminal=np.zeros(len(counts), bool),
            first_outcome=outcome_ranges(counts),
            successor=successor,
            probability=probability,
            letter=letter,
            payoff=np.zeros(len(successor), np.int32),
            payoffs=np.array([[player.step_reward for player in self.players]]),
        )
        return GameModel(self, (self.actions,) * players, alphabet, dynamics, self._name_states)

    def _name_states(self) -> list[str]:
        names = [f"{x},{y}" for x, y in self.cells]
        return [";".join(places) for places in product(names, repeat=len(self.players))]

    def _targets(self) -> Ints:
        """[cell, action]: where a move leads when no other player is in the way."""
        barred = {*self.barriers, *((other, one) for one, other in self.barriers)}
        targets = np.empty((len(self.cells), len(self.actions)), np.int32)
        for (x, y), here in self.cells.items():
            for action, name in enumerate(self.actions):
                there = (x + STEPS[name][0], y + STEPS[name][1])
                is_barred = ((x, y), there) in barred
                targets[here, action] = here if is_barred else self.cells.get(there, here)
        return targets

    def _label_outcomes(self, successor: Ints, bumps: Ints) -> tuple[tuple[Label, ...], Ints]:
        """The alphabet and each outcome's letter. `bumps` has a bit for each stopped player."""
        players = len(self.players)
        bit = {player.name: 1 << index for index, player in enumerate(self.players)}
        bumped = {name: bit[t.player or ""] for name, t in self.propositions.items() if t.bumped}
        placed = [name for name in self.propositions if name not in bumped]
        places = np.indices([len(self.cells)] * players).reshape(players, -1)
        truths = np.zeros((places.shape[1], len(placed) + 1), bool)
        for column, name in enumerate(placed):
            truths[:, column] = self._holds(self.propositions[name], places)
        packed = np.packbits(truths, axis=1)
        _, example, kind = np.unique(
            packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True
        )
        codes = kind.astype(np.int32)[successor] << players | bumps & sum(set(bumped.values()))
        occurs = np.zeros(len(example) << players, bool)
        occurs[codes] = True
        alphabet = tuple(
            frozenset(placed[at] for at in np.flatnonzero(truths[example[code >> players]]))
            | {name for name, mask in bumped.items() if code & mask}
            for code in np.flatnonzero(occurs)
        )
        return alphabet, (np.cumsum(occurs, dtype=np.int32) - 1)[codes]

    def _holds(self, test: GridProposition, places: Longs) -> Bools:
        """[state]: a test of where the players are, from each one's cell in each state."""
        if test.within is None:
            mover = [player.name for player in self.players].index(test.player or "")
            return np.isin(places[mover], [self.cells.get(cell, -1) for cell in test.at or ()])
        near = np.zeros(places.shape[1], bool)
        for one, other in combinations(np.array(list(self.cells))[places], 2):
            near |= np.abs(one - other).sum(axis=1) <= min(test.within, sum(self.size))
        return near
