"""What to play when Nash value iteration does not settle, as it need not in a general-sum game."""

import numpy as np

from kibitz.core.equilibria.certificate import Evaluation
from kibitz.core.equilibria.product import Product, Profile
from kibitz.core.learners.planner.guesses import Outlook
from kibitz.core.learners.planner.logit_path import MOST_UNKNOWNS, logit_equilibrium
from kibitz.core.learners.planner.plan import Plan, improve

_MOST_ROUNDS = 100
_NODES_IN_ALL_ROUNDS = 20_000
_SWEEPS = (1, 2, 3, 17)  # in turn; the last is enough for nodes to turn loyal
_SMALL_GAP = 1e-3  # of the smaller of the players' largest rewards
_PRECISION = 1e-4


def profile_of(plan: Plan) -> Profile:
    rows = np.arange(plan.fresh.size, dtype=np.int32).reshape(plan.fresh.shape)
    return Profile(rows, plan.play.reshape(rows.size, -1))


def out_of_cycle(plan: Plan, product: Product, outlook: Outlook) -> Plan:
    """The plan on the cycle with the least gap in the model or, if that is not small, the logit
    path's equilibrium. Large games can afford neither, and keep the plan as it is."""
    if plan.fresh.size * len(_SWEEPS) > _NODES_IN_ALL_ROUNDS:
        return plan
    nodes, slots = product.playable, product.shape[1]
    at = np.unravel_index(nodes, product.shape)
    if plan.fresh[at].all():
        return plan
    best, least = plan, np.inf
    for turn in range(min(_MOST_ROUNDS, _NODES_IN_ALL_ROUNDS // plan.fresh.size)):
        gap = Evaluation(product, profile_of(plan), tolerance=_PRECISION).gap.nash_gap
        if gap < least:
            best, least = plan.copy(slots), gap
        if least <= _SMALL_GAP * outlook.scale.min():
            return best
        improve(plan, product, outlook, ~product.ended, _PRECISION, _SWEEPS[turn % len(_SWEEPS)])
    if len(nodes) * plan.play.shape[2] <= MOST_UNKNOWNS and (
        found := logit_equilibrium(product, untried=best.values[at].min(axis=0))
    ):
        best.values[at], best.play[at] = found
    return best
