"""Values and chances from the start, found forwards so that unlikely states cost nothing.

Probability is pushed state by state while it keeps to a few, and then through whole components.
What is left unaccounted for bounds the error.
"""

import numpy as np

from kibitz.core.arrays import Bools
from kibitz.core.equilibria.flowing import flow_on, prospects
from kibitz.core.equilibria.product import Product, Profile
from kibitz.core.equilibria.pushing import push
from kibitz.core.equilibria.sweeps import ROUNDING
from kibitz.core.equilibria.viewpoints import Viewpoint

CHANCE_TOLERANCE = 1e-6
# A component of up to this many nodes can be factorised if need be, so it is solved outright.
_MOST_SOLVED_OUTRIGHT = 3_000


def values_from_start(
    product: Product,
    profile: Profile,
    views: list[Viewpoint],
    most_value: float,
    aim: float,
    allowed: float,
) -> tuple[list[float], float] | None:
    """Each player's value and a bound on the error, or None if that is not within `allowed`.

    It goes on to `aim` while that is cheap. No player may earn more than `most_value` anywhere.
    """
    least_reward = product.tasks.reward.min() + product.dynamics.payoffs.min()
    size = max(most_value, -float(least_reward) / (1 - product.gamma))
    hoped, enough = aim / (size or 1.0), allowed / (size or 1.0)
    pushed = push(product, profile, product.gamma, product.ended, hoped, enough / 2)
    if pushed.unaccounted * size <= allowed:
        return pushed.earned, pushed.unaccounted * size
    if all(view.chain.components.largest <= _MOST_SOLVED_OUTRIGHT for view in views):
        return None
    values, error = pushed.earned, 0.0
    for view in dict.fromkeys(views):
        chain, left = view.chain.process, view.gather(pushed.left)
        ended = view.product.ended.ravel()[chain.nodes]
        visits = flow_on(chain, view.chain.components, product.gamma, ended, left, enough)
        for player in product.players:
            if views[player] is view:
                values[player] += float((visits * chain.reward[:, player]).sum())
        rounding = pushed.rounding + ROUNDING * float(np.abs(visits).sum())
        error = max(error, (float(np.abs(left[~ended]).sum()) + rounding) * size)
        if not error <= allowed:
            return None
    return values, error


def chance_from_start(view: Viewpoint, wanted: Bools) -> tuple[float, float]:
    """The chance that play is ever at a `wanted` [memory, state], and how far too low it may be."""
    product = view.product
    allowed = 1.0 if view.has_chain else CHANCE_TOLERANCE / 2  # Building it is what costs.
    pushed = push(product, view.profile, 1.0, wanted, 0.0, allowed)
    if pushed.unaccounted <= CHANCE_TOLERANCE:
        return pushed.stopped, 0.0
    solver = view.chain
    chain, components = solver.process, solver.components
    wanted = wanted.ravel()[chain.nodes]
    if components.largest <= _MOST_SOLVED_OUTRIGHT:
        return product.at_start(product.spread(chain.nodes, solver.chance_of(wanted))), 0.0
    sure, lost = prospects(chain, components, wanted)
    left = pushed.left.ravel()[chain.nodes]
    least, most = pushed.stopped + left[sure].sum(), 1 - left[lost].sum()
    flow_on(chain, components, 1.0, sure | lost, left, CHANCE_TOLERANCE)
    chance, undecided = pushed.stopped + left[sure].sum(), left[~(sure | lost)]
    least = max(least, chance + undecided[undecided < 0].sum())
    most = min(most, chance + undecided[undecided > 0].sum())
    return float(min(least, 1)), float(most - least)
