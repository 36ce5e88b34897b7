"""What an analysis is asked to do."""

import math
from dataclasses import replace
from functools import cached_property
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from kibitz.core.arrays import Floats
from kibitz.core.equilibria.classes import not_zero_sum
from kibitz.core.equilibria.naming import Naming
from kibitz.core.equilibria.product import true_product
from kibitz.core.errors import InputError
from kibitz.core.games.catalogue import GameChoice, resolve
from kibitz.core.games.common import Probability, check_total, refuse_unknown
from kibitz.core.games.model import GameModel
from kibitz.core.games.policy import Policy, PolicyTable
from kibitz.core.limits import LISTED_VALUES
from kibitz.core.schema import Schema

Method = Literal[
    "evaluate", "best-response", "gradient", "classify", "shapley", "nash-value-iteration"
]
Distribution = dict[str, Probability]

_SOLVERS = ("shapley", "nash-value-iteration")
_TAKEN_BY = {
    "policy": ("evaluate", "best-response", "gradient", "classify"),
    "player": ("best-response",),
    "gradient_start": ("gradient",),
    "tolerance": _SOLVERS,
    "max_sweeps": _SOLVERS,
}
_STATES_LISTED, _VALUES_LISTED = 100, 50_000
_SMALL_PRODUCT = 100_000


class AnalysisRequest(Schema):
    game: GameChoice
    method: Method = "evaluate"
    policy: Policy | None = Field(None, description="Left out, everyone plays uniformly.")
    player: str | None = Field(None, description="For best-response: who responds.")
    start: Distribution | None = Field(None, description="In place of the game's own.")
    gradient_start: Distribution | Literal["uniform"] | None = Field(
        None, description="For gradient: where gradients are taken from, if not from `start`."
    )
    tolerance: float | None = Field(None, gt=0, description="The gap at which iteration stops.")
    max_sweeps: int | None = Field(None, ge=1, le=10**9)
    states: int | None = Field(None, ge=0, description="How many to list: 100, in a small game.")

    @model_validator(mode="after")
    def _fits_the_game(self) -> Self:
        for field in _TAKEN_BY:
            if getattr(self, field) is not None:
                self.check_taken(field)
        names = [player.name for player in resolve(self.game).players]
        if self.method == "best-response" and self.player is None and len(names) > 1:
            raise InputError(f"player: say who responds, one of {', '.join(names)}")
        refuse_unknown("player", "player", [] if self.player is None else [self.player], names)
        if self.method == "shapley":
            _check_zero_sum(self.model)
        # Reading these checks them.
        if self.policy or self.start is not None or isinstance(self.gradient_start, dict):
            _ = self.policy_table
        if self.states:
            _ = self.states_listed
        return self

    def check_taken(self, field: str) -> None:
        if self.method not in _TAKEN_BY[field]:
            takers = ", ".join(_TAKEN_BY[field])
            raise InputError(f"{field}: {self.method} takes none; it is for {takers}")

    @cached_property
    def model(self) -> GameModel:
        """The game, with `start`. The states of `gradient_start` are starts too, of no weight."""
        model = resolve(self.game).compile()
        if self.start is None and not isinstance(self.gradient_start, dict):
            return model
        dynamics, chances = model.dynamics, np.zeros(len(model.dynamics.terminal))
        chances[dynamics.start_states] = dynamics.start_probabilities
        if self.start is not None:
            chances = read_distribution("start", self.start, model)
        roots = chances > 0
        if isinstance(self.gradient_start, dict):
            roots |= read_distribution("gradient_start", self.gradient_start, model) > 0
        states = np.flatnonzero(roots).astype(np.int32)
        dynamics = dynamics._replace(start_states=states, start_probabilities=chances[states])
        return replace(model, dynamics=dynamics)

    @cached_property
    def policy_table(self) -> PolicyTable:
        return (self.policy or Policy()).table(self.model)

    @cached_property
    def states_listed(self) -> int:
        """By default, fewer where each has very many Q-values, and none in a large game: there,
        ranking them by occupancy takes longer than the certificate does."""
        actions, size = self.model.action_names, math.prod(true_product(self.model).shape)
        each = len(actions) * math.prod(map(len, actions))
        if self.states is None:
            return min(_STATES_LISTED, _VALUES_LISTED // each) if size <= _SMALL_PRODUCT else 0
        LISTED_VALUES.check(min(self.states, size) * each)
        return self.states


def read_distribution(field: str, chances: Distribution, model: GameModel) -> Floats:
    """[state]"""
    number = {name: index for index, name in enumerate(model.state_names)}
    refuse_unknown(field, "state", chances, number)
    total, read = check_total(field, chances.values()), np.zeros(len(number))
    read[[number[name] for name in chances]] = list(chances.values())
    return read / total


def _check_zero_sum(model: GameModel) -> None:
    game, instead = model.game, "nash-value-iteration takes any game"
    if len(game.players) != 2:
        raise InputError(
            f"method: shapley is for zero-sum games of two players, and {game.name} has "
            f"{len(game.players)}; {instead}"
        )
    product = true_product(model)
    if stage := not_zero_sum(product):
        place = Naming(model, product).place(stage.node)
        memory = f" with machine states {place.memory}" if place.memory else ""
        actions = [names[at] for names, at in zip(model.action_names, stage.actions, strict=True)]
        raise InputError(
            f"method: shapley is for zero-sum games, and {game.name} is not one: in state "
            f"{place.state!r}{memory}, the actions {actions} pay {stage.rewards[0]:.12g} and "
            f"{stage.rewards[1]:.12g}; {instead}"
        )
