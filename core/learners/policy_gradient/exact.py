"""Policy gradient with the exact gradient. It reads the true model, and plays no episode."""

from typing import Any

import numpy as np

from kibitz.core.arrays import Floats, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.equilibria.certificate import Evaluation
from kibitz.core.equilibria.gradients import policy_gradient, uniform_distribution
from kibitz.core.equilibria.naming import Naming
from kibitz.core.equilibria.product import profile_on, true_product, uniform_play
from kibitz.core.games.model import GameModel
from kibitz.core.games.policy import PolicyTable
from kibitz.core.learners.episodes import EPISODES, Tally
from kibitz.core.learners.interfaces import Learner
from kibitz.core.learners.policy_gradient.ascent import ADAPTIVE, ascend


class ExactPolicyGradient(Learner):
    """A step counts as an episode, whose returns are the values of the policy before it."""

    def __init__(self, model: GameModel, alpha: float | None) -> None:
        self._model, self._alpha = model, alpha or ADAPTIVE
        self._product = product = true_product(model)
        rows = len(product.playable)
        self._profile = profile_on(product, product.playable, uniform_play(product, rows))
        self._history = np.zeros((rows, len(product.players)))
        self._tally = Tally.blank(len(product.players))

    @property
    def tally(self) -> Tally:
        return self._tally

    def train(self, until: int) -> None:
        product, profile, tally = self._product, self._profile, self._tally
        # From the game's own start, a state that play avoids would have no gradient, and a
        # stationary point need not be an equilibrium (Prop. 5).
        start = uniform_distribution(product)
        while tally.episodes < until:
            evaluation = Evaluation(product, profile, product.reachable)
            gradient = policy_gradient(evaluation, start)
            tally.returns[:] += [product.at_start(each.values) for each in evaluation.values]
            tally.counts[EPISODES] += 1
            _step(profile.play, gradient, self._history, product.dynamics.actions, self._alpha)

    def policy(self) -> PolicyTable:
        naming = Naming(self._model, self._product)
        return naming.policy(self._product.playable, self._profile.play.copy())

    def snapshot(self) -> dict[str, Any]:
        return {"play": self._profile.play, "history": self._history, **self._tally._asdict()}

    def restore(self, snapshot: dict[str, Any]) -> None:
        for name, array in self.snapshot().items():
            array[:] = snapshot[name]


@hot_kernel
def _step(play: Floats, gradient: Floats, history: Floats, actions: Longs, alpha: float) -> None:
    for row in range(len(play)):
        end = 0
        for player in range(len(actions)):
            first, end = end, end + actions[player]
            history[row, player] = ascend(
                play[row, first:end], gradient[row, first:end], history[row, player], alpha
            )
