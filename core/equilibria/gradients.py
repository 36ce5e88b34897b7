"""The occupancy measure (Eq. 2) and the exact policy gradient (Eq. 5, Theorem 10)."""

import numpy as np

from kibitz.core.arrays import Floats, Longs
from kibitz.core.compiled import kernel
from kibitz.core.equilibria.action_values import own_action_values
from kibitz.core.equilibria.certificate import Evaluation, side_by_side
from kibitz.core.equilibria.induced import NOBODY, Process, induce
from kibitz.core.equilibria.product import Product, Profile
from kibitz.core.equilibria.solver import Solver
from kibitz.core.games.policy import NO_ROW

_TOLERANCE = 1e-13
_RESOLVED = 1e-6
_SMALLEST = 1e-280


def start_distribution(product: Product) -> Floats:
    """[memory, state]"""
    return product.spread(product.dynamics.start_states, product.dynamics.start_probabilities)


def uniform_distribution(product: Product) -> Floats:
    """[memory, state]: even over every reachable state in which play goes on."""
    return product.spread(
        product.playable, 1 / np.full(len(product.playable), len(product.playable))
    )


def occupancy(
    product: Product, profile: Profile, start: Floats, *, relative: bool = False
) -> Floats:
    """[memory, state]: the discounted share of time spent there, from `start` [memory, state].

    Play stays for ever where it ends, so the shares sum to 1. With `relative`, even the smallest
    are right to several digits, which takes a pass for every six orders of magnitude.
    """
    chain = induce(product, profile, NOBODY, np.flatnonzero(start).astype(np.int32))
    backwards, gamma = _reverse(chain), product.gamma
    inflow = start.ravel()[chain.nodes]
    visits = Solver(backwards).discounted(inflow, gamma, _TOLERANCE).values
    unit = np.ones(len(visits))
    while relative and ((visits < _RESOLVED * unit) & (unit > _SMALLEST)).any():
        # Solve again, with each state's visits counted in a unit of about their size.
        unit = np.maximum(visits, np.maximum(_RESOLVED * unit, _SMALLEST))
        ratio = unit[backwards.target] / np.repeat(unit, np.diff(backwards.first_move))
        solver = Solver(backwards._replace(chance=backwards.chance * ratio))
        visits = unit * solver.discounted(inflow / unit, gamma, _TOLERANCE).values
    shares = np.where(product.ended.ravel()[chain.nodes], visits, (1 - gamma) * visits)
    return product.spread(chain.nodes, shares)


def policy_gradient(evaluation: Evaluation, start: Floats) -> Floats:
    """[row, action]: the derivative of each player's value from `start` in its own probabilities.

    It is d(s) Q_i(s, a_i) / (1 - gamma), summed over the product states that share a row. The
    evaluation's roots must be `product.reachable`, since any action may be tried.
    """
    product, profile = evaluation.product, evaluation.profile
    visits = occupancy(product, profile, start) / (1 - product.gamma)
    counted = (visits > 0) & (profile.rows != NO_ROW) & ~product.ended
    nodes = np.flatnonzero(counted).astype(np.int32)
    action_values = own_action_values(product, profile, side_by_side(evaluation.values), nodes)
    gradient = np.zeros(profile.play.shape)
    np.add.at(gradient, profile.rows[counted], visits[counted][:, None] * action_values)
    return gradient


def _reverse(chain: Process) -> Process:
    """The chain with every move turned round."""
    first = np.zeros(len(chain.nodes) + 2, np.int64)
    target, chance = np.empty_like(chain.target), np.empty_like(chain.chance)
    backwards = chain._replace(first_move=first[:-1], target=target, chance=chance)
    _sort_by_target(chain, first, backwards)
    return backwards


@kernel
def _sort_by_target(chain: Process, first: Longs, backwards: Process) -> None:
    for there in chain.target:
        first[there + 2] += 1
    for node in range(len(chain.nodes)):
        first[node + 2] += first[node + 1]
    for node in range(len(chain.nodes)):
        for move in range(chain.first_move[node], chain.first_move[node + 1]):
            place = first[chain.target[move] + 1]
            backwards.target[place], backwards.chance[place] = node, chain.chance[move]
            first[chain.target[move] + 1] += 1
