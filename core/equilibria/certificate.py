"""Values, best responses and the Nash gap of a policy (Def. 3), for any number of players."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.equilibria.induced import NOBODY, induce
from kibitz.core.equilibria.product import Product, Profile, join
from kibitz.core.equilibria.solver import TOLERANCE, Solver
from kibitz.core.games.model import GameModel
from kibitz.core.games.policy import NO_ROW, PolicyTable


class Gap(NamedTuple):
    """From the start distribution. Lists are by player."""

    values: list[float]
    best_response_values: list[float]
    error: float  # at most, in any value or gap

    @property
    def gaps(self) -> list[float]:
        pairs = zip(self.best_response_values, self.values, strict=True)
        return [max(best - value, 0.0) for best, value in pairs]

    @property
    def nash_gap(self) -> float:
        return max(self.gaps)


class Worth(NamedTuple):
    """What one player earns. Both arrays hold 0 where play cannot get."""

    values: Floats  # [memory, state]
    actions: Ints  # [memory, state]: for a best response, what it plays
    error: float  # at most, in any value


def side_by_side(worths: list[Worth]) -> Floats:
    """[memory, state, player]"""
    return np.stack([each.values for each in worths], axis=-1)


def measure_gap(model: GameModel, policy: PolicyTable, tolerance: float = TOLERANCE) -> Gap:
    """A policy's values and gaps under the true rewards, each to within `tolerance`."""
    return Evaluation(*join(model, policy), tolerance=tolerance).gap


class Evaluation:
    """A profile, wherever play can get from the product states `roots`: by default, the start."""

    def __init__(
        self,
        product: Product,
        profile: Profile,
        roots: Ints | None = None,
        tolerance: float = TOLERANCE,
    ) -> None:
        self.product, self.profile, self.roots = product, profile, roots
        self._tolerance = tolerance / 2  # A gap is the difference of two values.

    @cached_property
    def chain(self) -> Solver:
        return Solver(induce(self.product, self.profile, NOBODY, self.roots))

    @cached_property
    def values(self) -> list[Worth]:
        """[player]: what it earns under the profile."""
        return [self._worth(self.chain, player) for player in self.product.players]

    @cached_property
    def best_responses(self) -> list[Worth]:
        """[player]: the most that it can earn while the others keep to the profile."""
        return [
            self._worth(Solver(induce(self.product, self.profile, player, self.roots)), 0)
            for player in self.product.players
        ]

    @cached_property
    def gap(self) -> Gap:
        best, own = self.best_responses, self.values
        return Gap(
            [self.product.at_start(each.values) for each in own],
            [self.product.at_start(each.values) for each in best],
            max(each.error for each in own) + max(each.error for each in best),
        )

    def worst_gaps(self) -> tuple[list[float], list[int]]:
        """Each player's largest gap over the states evaluated, and the product states with them."""
        nodes = self.chain.process.nodes
        pairs = zip(self.best_responses, self.values, strict=True)
        gaps = np.array([(best.values - own.values).ravel()[nodes] for best, own in pairs])
        return gaps.max(axis=1).clip(0).tolist(), nodes[gaps.argmax(axis=1)].tolist()

    def finish_chance(self, player: int) -> float:
        """The chance that the player's machine ever ends."""
        finished = self.product.tasks.finished[:, player, None]
        return self._chance_of(np.broadcast_to(finished, self.product.shape))

    def no_row_chance(self) -> float:
        """The chance that play ever goes on from a state for which the profile has no row."""
        return self._chance_of((self.profile.rows == NO_ROW) & ~self.product.ended)

    def _chance_of(self, wanted: Bools) -> float:
        nodes = self.chain.process.nodes
        chances = self.chain.chance_of(wanted.ravel()[nodes])
        return min(self.product.at_start(self.product.spread(nodes, chances)), 1.0)

    def _worth(self, solver: Solver, payee: int) -> Worth:
        process = solver.process
        found = solver.discounted(process.reward[:, payee], self.product.gamma, self._tolerance)
        actions = np.zeros(self.product.shape, np.int32)
        actions.ravel()[process.nodes] = found.best
        return Worth(self.product.spread(process.nodes, found.values), actions, found.error)
