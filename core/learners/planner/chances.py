"""Chances from few tries, by empirical Bayes.

An outcome seen once in five tries may have a chance of 0.2 or of 0.005, and a plan that trusts the
first is exploitable. The other pairs tell which: their counts show what chances this game has.
"""

import numpy as np

from kibitz.core.arrays import Floats, Longs
from kibitz.core.games.model import Dynamics

_FEW = 64  # tries: with more, the frequencies stand
_GRID = 1 / (1 + np.exp(np.linspace(7.0, -7.0, 71)))
_ROUNDS = 60


def smoothed(dynamics: Dynamics, tries: Longs) -> Dynamics:
    """Replace frequencies by posterior means. `tries` is by pair, as `dynamics.payoff` is."""
    pair, chance = dynamics.payoff, dynamics.probability.copy()
    few = np.flatnonzero(tries[pair] <= _FEW)
    if (chance[few] == 1).all():
        return dynamics
    of = tries[pair[few]]
    cells = of * (_FEW + 1) + np.rint(chance[few] * of).astype(np.int64)
    pairs_by_tries = np.bincount(tries[tries <= _FEW])
    chance[few] = _posterior_means(np.bincount(cells), pairs_by_tries)[cells]
    return dynamics._replace(probability=chance / np.bincount(pair, chance)[pair])


def _posterior_means(outcomes: Longs, pairs_by_tries: Longs) -> Floats:
    """[cell]: a cell is a count out of some tries, and `outcomes` says how many fall in each.

    The prior is how many outcomes a pair has at each chance on a grid. It is fitted by EM, allowing
    for the outcomes that were never seen.
    """
    cells = np.flatnonzero(outcomes)
    tries, count = np.divmod(cells[:, None], _FEW + 1)
    likelihood = _GRID**count * (1 - _GRID) ** (tries - count)
    ever_seen = 1 - (1 - _GRID) ** np.arange(len(pairs_by_tries))[:, None]
    exposure = (pairs_by_tries[:, None] * ever_seen).sum(axis=0)
    prior = np.ones(len(_GRID))
    for _ in range(_ROUNDS):
        posterior = likelihood * prior
        posterior /= posterior.sum(axis=1, keepdims=True)
        prior = (outcomes[cells, None] * posterior).sum(axis=0) / exposure
    means = np.zeros(len(outcomes))
    means[cells] = (posterior * _GRID).sum(axis=1)
    return means
