"""Follow a profile from the start, only where play is likely to go.

Discounted probability is pushed forward, and each step's rewards are added up as it passes. A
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
_SPREAD_OUT = 0.01  # With more than this left after a first try, play does not keep to few states.
_FIRST_TRY = 0.125  # of the budget


class _Effort(NamedTuple):
    budget: int  # outcomes to follow: a small share of what solving costs
    aim: float  # what may be left
    allowed: float  # what may be left after the first try


class _Flow(NamedTuple):
    left: Floats  # [product state]: not pushed yet
    is_listed: Bools  # [product state]
    listed: Ints  # the product states that any has reached
    earned: Floats  # [player]
    stops: Bools  # [product state]: what gets there goes no further


class Pushed(NamedTuple):
    earned: list[float]  # [player]
    stopped: float
    left: Floats  # [memory, state]
    rounding: float  # the most probability that it may have lost

    @property
    def unaccounted(self) -> float:
        return float(self.left.sum()) + self.rounding


def push(
    product: Product, profile: Profile, gamma: float, stops: Bools, aim: float, allowed: float
) -> Pushed:
    """Push from the start until `aim` is left or, where that is dear, `allowed`; or give up."""
    dynamics, size, starts = product.dynamics, profile.rows.size, product.dynamics.start_states
    earned, listed = np.zeros(len(product.players)), np.empty(size, np.int32)
    flow = _Flow(np.zeros(size), np.zeros(size, bool), listed, earned, stops.flatten())
    flow.left[starts], flow.is_listed[starts] = dynamics.start_probabilities, True
    listed[: len(starts)] = starts
    effort = _Effort(product.outcomes // 4, max(aim, _NOTHING_LEFT), allowed)
    mix = JointPlay.empty(dynamics)
    stopped, sums = _push(dynamics, product.tasks, gamma, profile, effort, mix, flow)
    left = flow.left.reshape(product.shape)
    return Pushed(earned.tolist(), stopped, left, sums * sys.float_info.epsilon)


@hot_kernel
def _push(
    dynamics: Dynamics,
    tasks: Tasks,
    gamma: float,
    profile: Profile,
    effort: _Effort,
    mix: JointPlay,
    flow: _Flow,
) -> tuple[float, float]:
    """Gives what stopped, and the total size of the sums that were rounded."""
    stopped, sums, budget = 0.0, 0.0, effort.budget
    states, count, left = len(dynamics.terminal), len(dynamics.start_states), 1.0
    while left > effort.aim and budget > 0:
        if budget < (1 - _FIRST_TRY) * effort.budget and not effort.allowed < left < _SPREAD_OUT:
            break
        least, position = left / count / 8, 0
        while position < count and budget > 0:
            here, position, budget = flow.listed[position], position + 1, budget - 1
            amount = flow.left[here]
            if amount < least:
                continue
            flow.left[here] = 0.0
            memory, state = divmod(here, states)
            stopped, sums = stopped + amount * flow.stops[here], sums + flow.stops[here]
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
                        sums += paid != 0
                    there = tasks.successor[memory, letter] * states + dynamics.successor[outcome]
                    flow.left[there] += gamma * share
                    sums += 4 * flow.left[there]
                    if not flow.is_listed[there]:
                        flow.is_listed[there], flow.listed[count] = True, there
                        count += 1
                    budget -= 1
        left = 0.0
        for position in range(count):
            left += flow.left[flow.listed[position]]
    return stopped, sums
