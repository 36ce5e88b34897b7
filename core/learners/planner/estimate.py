"""The Nash gap as far as the learner can tell, erring on the high side.

In the model that it was planned on, a policy's gap is about 0. So it is measured in games that the
counts could as well have come from, where whatever was never tried favours the deviator.
"""

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.equilibria.certificate import Evaluation
from kibitz.core.equilibria.product import Product
from kibitz.core.games.model import Dynamics, outcome_ranges
from kibitz.core.learners.planner.cycles import profile_of
from kibitz.core.learners.planner.experience import END, Experience
from kibitz.core.learners.planner.plan import Plan

_MOST_DRAWS = 20
_NODES_IN_ALL_DRAWS = 20_000
_TOLERANCE = 1e-4


def estimate_gap(experience: Experience, product: Product, plan: Plan) -> float:
    """The largest gap in a few such games. `plan` has exactly the product's shape."""
    profile = profile_of(plan)
    generator = np.random.default_rng(0)
    gap = 0.0
    for _ in range(min(_MOST_DRAWS, 1 + _NODES_IN_ALL_DRAWS // plan.fresh.size)):
        drawn = _redrawn(experience, product.dynamics, generator)
        dynamics = _with_unknown(drawn, letter=product.tasks.successor.shape[1])
        lucky = _paying_unknown(product, dynamics, plan.values.max(axis=1))
        unlucky = _paying_unknown(product, dynamics, plan.values.min(axis=1))
        responses = Evaluation(lucky, profile, tolerance=_TOLERANCE).best_responses
        values = Evaluation(unlucky, profile, tolerance=_TOLERANCE).values
        for best, own in zip(responses, values, strict=True):
            gap = max(gap, product.at_start(best.values) - product.at_start(own.values))
    return gap


def _redrawn(
    experience: Experience, dynamics: Dynamics, generator: np.random.Generator
) -> Dynamics:
    """The Bayesian bootstrap for chances, and the normal approximation for mean rewards."""
    tries, pair = experience.tries.ravel(), dynamics.payoff
    weights = generator.gamma(dynamics.probability * tries[pair])
    scatter = experience.scatter[: len(dynamics.terminal)].reshape(dynamics.payoffs.shape)
    return dynamics._replace(
        probability=weights / np.bincount(pair, weights)[pair],
        payoffs=generator.normal(dynamics.payoffs, scatter / tries.clip(1)[:, None]),
    )


def _with_unknown(dynamics: Dynamics, letter: int) -> Dynamics:
    """Let each untried pair end play, with a letter of its own."""
    counts = np.diff(dynamics.first_outcome)
    untried = (counts == 0) & ~dynamics.terminal[:, None]
    places = dynamics.first_outcome[:, :-1][untried]
    return dynamics._replace(
        first_outcome=outcome_ranges(counts + untried),
        successor=np.insert(dynamics.successor, places, END),
        probability=np.insert(dynamics.probability, places, 1.0),
        letter=np.insert(dynamics.letter, places, letter),
        payoff=np.insert(dynamics.payoff, places, np.flatnonzero(untried)),
    )


def _paying_unknown(product: Product, dynamics: Dynamics, worth: Floats) -> Product:
    """The product in which that letter pays `worth` [memory, player]."""
    tasks = product.tasks
    stays = np.arange(len(worth), dtype=np.int32)
    tasks = tasks._replace(
        successor=np.column_stack([tasks.successor, stays]),
        reward=np.concatenate([tasks.reward, worth[:, None]], axis=1),
    )
    return Product(dynamics, tasks, product.gamma)
