"""Stage games in which some joint actions were never tried."""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Floats, Longs
from kibitz.core.compiled import inlined_kernel
from kibitz.core.equilibria.action_values import worth_of
from kibitz.core.equilibria.product import Product
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics
from kibitz.core.learners.planner.experience import END


class Outlook(NamedTuple):
    """What a joint action that was never tried is taken to be worth.

    Between opponents it is the mean of those that were. With common interests, a hopeful player
    expects the best that its own action has brought, whatever the other did. A cautious one
    expects a step's delay below the worst, which keeps it on ground that it knows.
    """

    gamma: float
    common_interest: float
    hopeful: bool
    stranded: Floats  # [player]: the worth of a slot from which nothing has been tried
    scale: Floats  # [player]: the size of its largest reward

    @classmethod
    def of(cls, product: Product, common_interest: float, hopeful: bool) -> "Outlook":
        dynamics, gamma = product.dynamics, product.gamma
        rows = dynamics.payoff if len(dynamics.payoff) else [END]
        paid = [column[rows] for column in dynamics.payoffs.T]
        scale = np.abs(product.tasks.reward).max(axis=(0, 1), initial=0) + np.abs(paid).max(axis=1)
        return cls(gamma, common_interest, hopeful, np.min(paid, axis=1) / (1 - gamma), scale)


class Stage(NamedTuple):
    """Room for a stage game, and for the joint actions of it that were tried."""

    payoffs: Floats  # [player, joint action]
    joints: Longs  # [tried]
    earned: Floats  # [tried, player]
    guesses: Floats  # [a player's action]
    own_action: Longs  # [player, joint action]

    @classmethod
    def of(cls, dynamics: Dynamics) -> "Stage":
        own_action = np.indices(dynamics.actions.tolist()).reshape(len(dynamics.actions), -1)
        players, joints = own_action.shape
        tried = np.empty(joints, np.int64), np.empty((joints, players))
        return cls(np.empty((players, joints)), *tried, np.empty(joints), own_action)


@inlined_kernel
def write_guessed_stage(
    dynamics: Dynamics,
    tasks: Tasks,
    outlook: Outlook,
    values: Floats,
    memory: int,
    slot: int,
    stage: Stage,
) -> None:
    """It goes by the outcomes, since a test of each joint action is a branch often mispredicted."""
    payoffs, joints, earned, _, _ = stage
    (players, size), ranges = payoffs.shape, dynamics.first_outcome[slot]
    at, last = -1, -1
    for outcome in range(np.uint32(ranges[0]), np.uint32(ranges[size])):
        pair = dynamics.payoff[outcome]
        is_new, last = pair != last, pair
        at += is_new
        joints[np.uint32(at)] = pair - slot * size
        for player in range(players):
            worth = worth_of(dynamics, tasks, outlook.gamma, values, memory, outcome, player)
            before = 0.0 if is_new else earned[np.uint32(at), player]
            earned[np.uint32(at), player] = before + dynamics.probability[outcome] * worth
    for player in range(players):
        if at + 1 < size:
            _guess(outlook, player, dynamics.actions[player], at + 1, stage)
        for each in range(at + 1):
            payoffs[player, np.uint32(joints[each])] = earned[each, player]


@inlined_kernel
def _guess(outlook: Outlook, player: int, actions: int, tried: int, stage: Stage) -> None:
    """Fill a player's payoffs with what each joint action would be worth if it were untried."""
    payoffs, joints, earned, guesses, own_action = stage
    for action in range(actions):
        guesses[action] = -np.inf
    total, worst, best = 0.0, np.inf, -np.inf
    for each in range(tried):
        own, played = earned[each, player], np.uint32(own_action[player, np.uint32(joints[each])])
        total, worst, best = total + own, min(worst, own), max(best, own)
        guesses[played] = max(guesses[played], own)
    if not tried:
        total = worst = best = outlook.stranded[player]
    mean, delayed = total / max(tried, 1), worst - (1 - outlook.gamma) * abs(worst)
    for action in range(actions):
        hope = best if guesses[action] == -np.inf else guesses[action]
        guess = hope if outlook.hopeful else delayed
        guesses[action] = mean + outlook.common_interest * (guess - mean)
    for joint in range(payoffs.shape[1]):
        payoffs[player, joint] = guesses[np.uint32(own_action[player, joint])]
