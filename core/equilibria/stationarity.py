"""First-order measures of how far a profile is from an equilibrium, and best responses."""

from functools import cached_property

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.equilibria.action_values import own_action_values
from kibitz.core.equilibria.certificate import Evaluation, side_by_side
from kibitz.core.equilibria.gradients import occupancy
from kibitz.core.equilibria.product import play_at, profile_on


def best_response_play(evaluation: Evaluation, player: int) -> Floats:
    """[playable state, action]: the profile's play, with one player switched to a best response.

    The player keeps as much of its own mix as is optimal, so that it strays no more than it must.
    """
    product, profile, nodes = evaluation.product, evaluation.profile, evaluation.product.playable
    play, own = play_at(product, profile, nodes), product.actions_of(player)
    best = evaluation.best_responses
    worth = own_action_values(product, profile, side_by_side(best), nodes)[:, own]
    optimal = worth >= worth.max(axis=1, keepdims=True) - best[player].error * (1 - product.gamma)
    kept = play[:, own] * optimal
    none_kept = np.flatnonzero(~kept.any(axis=1))
    kept[none_kept, worth[none_kept].argmax(axis=1)] = 1.0
    play[:, own] = kept / kept.sum(axis=1, keepdims=True)
    return play


class FirstOrder:
    """Of a profile evaluated from every reachable state, with gradients taken from `start`.

    Arrays are over the product's playable states.
    """

    def __init__(self, evaluation: Evaluation, start: Floats) -> None:
        self._evaluation, self._product = evaluation, evaluation.product
        product, profile, nodes = self._product, evaluation.profile, self._product.playable
        self._play = play_at(product, profile, nodes)
        self._worth = own_action_values(product, profile, side_by_side(evaluation.values), nodes)
        self.occupancy = occupancy(product, profile, start, relative=True).ravel()[nodes]

    @cached_property
    def _gains(self) -> list[Floats]:
        """[player][state, action]: max(0, Q_i(s, a_i) - V_i(s))."""
        gains = []
        for own in map(self._product.actions_of, self._product.players):
            value = (self._play[:, own] * self._worth[:, own]).sum(axis=1, keepdims=True)
            gains.append((self._worth[:, own] - value).clip(0))
        return gains

    def gradient(self) -> Floats:
        """[state, action]: the pseudo-gradient of Eq. 5."""
        return self.occupancy[:, None] * self._worth / (1 - self._product.gamma)

    def stationarity_gaps(self) -> list[float]:
        """[player]: the largest product of its gradient with a change of its policy (FOS)."""
        visits = self.occupancy / (1 - self._product.gamma)
        return [float((visits * gain.max(axis=1)).sum()) for gain in self._gains]

    def nash_map_residual(self) -> float:
        """The most that the map of Eq. 4 moves any probability."""
        residual = 0.0
        for player, gain in enumerate(self._gains):
            play = self._play[:, self._product.actions_of(player)]
            mapped = (play + gain) / (1 + gain.sum(axis=1, keepdims=True))
            residual = max(residual, float(np.abs(mapped - play).max(initial=0)))
        return residual

    def mismatch(self, start: Floats) -> float:
        """The term of Prop. 5's coefficient at this profile, for gaps taken from `start`.

        It is infinite if a best response visits a state that the profile never does.
        """
        product, nodes, largest = self._product, self._product.playable, 0.0
        for player in product.players:
            response = profile_on(product, nodes, best_response_play(self._evaluation, player))
            visits = occupancy(product, response, start, relative=True).ravel()[nodes]
            with np.errstate(divide="ignore", over="ignore"):
                ratios = visits[visits > 0] / self.occupancy[visits > 0]
            largest = max(largest, float(ratios.max(initial=0)))
        return largest
