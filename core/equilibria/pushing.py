"""A profile's values from the start, found by following only where play is likely to go.

Discounted probability is pushed forward, and each step's rewards are added up as it passes. What
is left unpushed can earn no more than a best response does, which bounds the error. A
trained policy keeps nearly all its probability on a few states, so the rest are never seen.
"""

import sys
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.compiled import hot_kernel
from kibitz.core.equilibria.induced import NOBODY, JointPlay, list_joint_actions
from kibitz.core.equilibria.product import Product, Profile
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics

_NOTHING_LEFT = 1e-15


class _Flow(NamedTuple):
    left: Floats  # [product state]: not pushed yet
    is_listed: Bools  # [product state]
    listed: Ints  # the product states that any has reached
    earned: Floats  # [player]
    stops: Bools  # [product state]: what gets there goes no further


class _Pushed(NamedTuple):
    earned: list[float]
    stopped: float
    left: float


def push_values(
    product: Product, profile: Profile, most_value: float, aim: float
) -> tuple[list[float], float]:
    """Each player's value, and a bound on the error that is near `aim` if the budget allowed.

    No player may earn more than `most_value` from any state.
    """
    least_reward = product.tasks.reward.min() + product.dynamics.payoffs.min()
    size = max(most_value, -float(least_reward) / (1 - product.gamma))
    enough = max(aim / (size or 1.0), _NOTHING_LEFT)
    earned, _, left = _follow(product, profile, product.gamma, product.ended, enough)
    return earned, (left + _budget(product) * sys.float_info.epsilon) * size


def push_chance(product: Product, profile: Profile, wanted: Bools) -> tuple[float, float]:
    """The chance that was followed to a `wanted` [memory, state], and the chance still in play."""
    _, stopped, left = _follow(product, profile, 1.0, wanted, _NOTHING_LEFT)
    return stopped, left


def _budget(product: Product) -> int:
    """The outcomes to follow before giving up: a small share of what solving costs."""
    return product.outcomes // 4


def _follow(
    product: Product, profile: Profile, gamma: float, stops: Bools, enough: float
) -> _Pushed:
    dynamics, size, starts = product.dynamics, profile.rows.size, product.dynamics.start_states
    earned, listed = np.zeros(len(product.players)), np.empty(size, np.int32)
    flow = _Flow(np.zeros(size), np.zeros(size, bool), listed, earned, stops.flatten())
    flow.left[starts], flow.is_listed[starts] = dynamics.start_probabilities, True
    listed[: len(starts)] = starts
    mix, budget = JointPlay.empty(dynamics), _budget(product)
    stopped, left = _push(dynamics, product.tasks, gamma, profile, enough, budget, mix, flow)
    return _Pushed(earned.tolist(), stopped, left)


@hot_kernel
def _push(
    dynamics: Dynamics,
    tasks: Tasks,
    gamma: float,
    profile: Profile,
    enough: float,
    budget: int,
    mix: JointPlay,
    flow: _Flow,
) -> tuple[float, float]:
    """Push until `enough` is left or the budget is spent. Gives what stopped, and what is left."""
    stopped = 0.0
    states, count, left = len(dynamics.terminal), len(dynamics.start_states), 1.0
    while left > enough and budget > 0:
        least, position = left / count / 8, 0
        while position < count and budget > 0:
            here, position, budget = flow.listed[position], position + 1, budget - 1
            amount = flow.left[here]
            if amount < least:
                continue
            flow.left[here] = 0.0
            memory, state = divmod(here, states)
            stopped += amount * flow.stops[here]
            if flow.stops[here] or tasks.over[memory]:
                continue
            row, outcomes = profile.rows[memory, state], dynamics.first_outcome[state]
            for index in range(
                list_joint_actions(dynamics.actions, profile.play, row, NOBODY, mix)
            ):
                for outcome in range(outcomes[mix.joints[index]], outcomes[mix.joints[index] + 1]):
                    share = amount * mix.weights[index] * dynamics.probability[outcome]
                    letter, payoff = dynamics.letter[outcome], dynamics.payoff[outcome]
                    for player in range(len(flow.earned)):
                        paid = (
                            tasks.reward[memory, letter, player] + dynamics.payoffs[payoff, player]
                        )
                        flow.earned[player] += share * paid
                    there = tasks.successor[memory, letter] * states + dynamics.successor[outcome]
                    flow.left[there] += gamma * share
                    if not flow.is_listed[there]:
                        flow.is_listed[there], flow.listed[count] = True, there
                        count += 1
                    budget -= 1
        left = 0.0
        for position in range(count):
            left += flow.left[flow.listed[position]]
    return stopped, left
