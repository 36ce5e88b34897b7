"""An equilibrium of one two-player matrix game."""

from typing import Self

import numpy as np
from pydantic import model_validator

from kibitz.core.equilibria.stage import solve_stage, stage_regret
from kibitz.core.errors import InputError
from kibitz.core.limits import STAGE_ACTIONS
from kibitz.core.schema import Payoff, Schema
from kibitz.core.work.context import Result

Matrix = list[list[Payoff]]


class EquilibriumRequest(Schema):
    """Each player's payoffs. The rows of both matrices are the first player's actions."""

    payoffs: tuple[Matrix, Matrix]

    @model_validator(mode="after")
    def _matrices_have_one_shape(self) -> Self:
        first = self.payoffs[0]
        if not first or not first[0]:
            raise InputError("payoffs[0]: each player needs at least one action")
        STAGE_ACTIONS.check(max(len(first), len(first[0])))
        for player, matrix in enumerate(self.payoffs):
            if len(matrix) != len(first):
                raise InputError(f"payoffs[{player}]: has {len(matrix)} rows, not {len(first)}")
            for index, row in enumerate(matrix):
                if len(row) != len(first[0]):
                    raise InputError(
                        f"payoffs[{player}][{index}]: has {len(row)} entries, not {len(first[0])}"
                    )
        return self


class EquilibriumResult(Result):
    """`regret` is the most that one player gains by leaving `play`."""

    play: tuple[list[float], list[float]]
    values: tuple[float, float]
    regret: float


def solve_stage_game(request: EquilibriumRequest) -> EquilibriumResult:
    matrices = np.array(request.payoffs)
    _, rows, columns = matrices.shape
    payoffs, play, values = matrices.reshape(2, -1), np.empty(rows + columns), np.empty(2)
    solve_stage(payoffs, rows, 0, play, values)
    # Measured from each player's lowest payoff, so that a large offset adds no rounding.
    regret = stage_regret(payoffs - payoffs.min(axis=1, keepdims=True), rows, play)
    return EquilibriumResult(
        play=(play[:rows].tolist(), play[rows:].tolist()),
        values=(values[0], values[1]),
        regret=regret,
        warnings=[],
    )
