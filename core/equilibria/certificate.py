"""Values, best responses and the Nash gap of a policy (Def. 3), for any number of players."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.equilibria.following import chance_from_start, values_from_start
from kibitz.core.equilibria.product import Product, Profile, join
from kibitz.core.equilibria.solver import TOLERANCE, Solver
from kibitz.core.equilibria.viewpoints import Viewpoint, fewest_chains, viewpoints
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
    """What one player earns. The arrays say nothing of states that were not evaluated."""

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
    """A profile, wherever play can get from the product states `roots`: by default, the start.

    `leeway` is an error above `tolerance` that will do for the gap, if it saves solving for values.
    """

    def __init__(
        self,
        product: Product,
        profile: Profile,
        roots: Ints | None = None,
        tolerance: float = TOLERANCE,
        leeway: float = 0.0,
    ) -> None:
        self.product, self.profile, self.roots = product, profile, roots
        self._tolerance = tolerance / 2  # A gap is the difference of two values.
        self._leeway = leeway
        self.chance_error = 0.0  # by this much, at most, a chance given so far is too low
        self._views = viewpoints(product, profile, roots)

    @cached_property
    def _whole(self) -> Viewpoint:
        memories, tasks = np.arange(self.product.shape[0], dtype=np.int32), self.product.tasks
        return Viewpoint(self.product, self.profile, self.roots, memories, tasks.over)

    @cached_property
    def _chains(self) -> list[Viewpoint]:
        return fewest_chains(self._views, self._whole)

    @cached_property
    def values(self) -> list[Worth]:
        """[player]: what it earns under the profile."""
        return [self._worth(view, view.chain, player) for player, view in enumerate(self._chains)]

    @cached_property
    def best_responses(self) -> list[Worth]:
        """[player]: the most that it can earn while the others keep to the profile."""
        return [self._worth(view, view.facing(at), 0) for at, view in enumerate(self._views)]

    @cached_property
    def gap(self) -> Gap:
        best, best_error = self._at_start(self.best_responses)
        own, own_error = self._followed(best_error) or self._at_start(self.values)
        return Gap(own, best, own_error + best_error)

    def _followed(self, best_error: float) -> tuple[list[float], float] | None:
        """The values from the start and their error, if following the likely states is enough."""
        if self.roots is not None:
            return None
        unit = min(1.0, self.product.reward_scale)
        aim, allowed = unit * self._tolerance / 100, unit * max(self._tolerance, self._leeway)
        most = max(float(each.values.max()) for each in self.best_responses) + best_error
        return values_from_start(self.product, self.profile, self._chains, most, aim, allowed)

    def worst_gaps(self) -> tuple[list[float], list[int]]:
        """Each player's largest gap over the roots, and the product states that have them."""
        nodes = self.product.dynamics.start_states if self.roots is None else self.roots
        pairs = zip(self.best_responses, self.values, strict=True)
        gaps = np.array([(best.values - own.values).ravel()[nodes] for best, own in pairs])
        return gaps.max(axis=1).clip(0).tolist(), nodes[gaps.argmax(axis=1)].tolist()

    def finish_chance(self, player: int) -> float:
        """The chance that the player's machine ever ends."""
        view = self._chains[player]
        finished = view.product.tasks.finished[:, player, None]
        return self._chance_of(view, np.broadcast_to(finished, view.product.shape))

    def no_row_chance(self) -> float:
        """The chance that play ever goes on from a state for which the profile has no row."""
        return self._chance_of(self._whole, (self.profile.rows == NO_ROW) & ~self.product.ended)

    def _chance_of(self, view: Viewpoint, wanted: Bools) -> float:
        if not wanted.any():
            return 0.0
        chance, undecided = chance_from_start(view, wanted)
        self.chance_error = max(self.chance_error, undecided)
        # Past these digits there is only rounding, which would make certainty read 0.999...
        return round(chance, 12)

    def _at_start(self, worths: list[Worth]) -> tuple[list[float], float]:
        values = [self.product.at_start(each.values) for each in worths]
        return values, max(each.error for each in worths)

    def _worth(self, view: Viewpoint, solver: Solver, payee: int) -> Worth:
        process, product = solver.process, view.product
        found = solver.discounted(process.reward[:, payee], product.gamma, self._tolerance)
        actions = np.zeros(product.shape, np.int32)
        actions.ravel()[process.nodes] = found.best
        values = product.spread(process.nodes, found.values)
        return Worth(values[view.lump], actions[view.lump], found.error)
