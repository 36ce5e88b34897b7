"""Nash value iteration on a game that is only partly known, redoing only what has changed.

A *node* is a memory and a slot. It is stale when its counts, or the values that it leads to, have
moved since its stage game was solved.
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.compiled import hot_kernel, kernel
from kibitz.core.equilibria.action_values import write_stage
from kibitz.core.equilibria.product import Product
from kibitz.core.equilibria.stage import expected_payoff, solve_stage, stage_regret
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics
from kibitz.core.learners.planner.experience import END, grown

_NONE = -1
_FREE_SOLVES = 10  # of a node, after which it keeps its play while that is an equilibrium
_SMALL_VALUE = 0.01  # of the largest reward: below it, precision is no longer relative


class Plan(NamedTuple):
    values: Floats  # [memory, slot, player]
    play: Floats  # [memory, slot, action]: all 0 until it is solved
    fresh: Bools  # [memory, slot]: not stale

    @classmethod
    def blank(cls, memories: int, actions: tuple[int, ...]) -> "Plan":
        return cls(
            np.zeros((memories, 1, len(actions))),
            np.zeros((memories, 1, sum(actions))),
            np.zeros((memories, 1), bool),
        )

    def with_room(self, slots: int) -> "Plan":
        return Plan._make(grown(array, slots, axis=1) for array in self)

    def copy(self, slots: int) -> "Plan":
        return Plan._make(array[:, :slots].copy() for array in self.with_room(slots))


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


class _Rule(NamedTuple):
    outlook: Outlook
    precision: float
    sweeps: int


class _Sources(NamedTuple):
    """Linked lists of what leads to each slot and to each memory."""

    first_outcome: Ints  # [slot]
    next_outcome: Ints  # [outcome]
    slot: Ints  # [outcome]: where it starts
    first_memory: Ints  # [memory, letter]
    next_memory: Ints  # [memory, letter]


def improve(
    plan: Plan, product: Product, outlook: Outlook, within: Bools, precision: float, sweeps: int
) -> int:
    """Solve the stale nodes `within` [memory, slot], and count the stage games that this took.

    It stops when the values are good to about `precision` of their size, or after the work of
    `sweeps` sweeps, since general-sum games can cycle.
    """
    dynamics, tasks = product.dynamics, product.tasks
    rule = _Rule(outlook, precision * (1 - product.gamma), sweeps)
    sources = _Sources(
        np.full(len(dynamics.terminal), _NONE, np.int32),
        *np.empty((2, len(dynamics.successor)), np.int32),
        *np.full((2, *tasks.successor.shape), _NONE, np.int32),
    )
    solves = np.zeros(product.shape, np.int32)
    _settle(dynamics, tasks, rule, sources, within & ~product.ended, solves, plan)
    return int(solves.sum())


@kernel
def _settle(
    dynamics: Dynamics,
    tasks: Tasks,
    rule: _Rule,
    sources: _Sources,
    within: Bools,
    solves: Ints,
    plan: Plan,
) -> None:
    """Take the memories from the last to the first, each with a queue of its stale slots."""
    _link(dynamics, tasks, sources)
    memories, slots = within.shape
    payoffs = np.empty((len(dynamics.actions), dynamics.first_outcome.shape[1] - 1), np.float64)
    worth, queue = np.empty(len(payoffs), np.float64), np.empty(slots + 1, np.int32)
    busy = True
    while busy:
        busy = False
        for memory in range(memories - 1, -1, -1):
            head = tail = 0
            for slot in range(slots - 1, -1, -1):
                if within[memory, slot] and not plan.fresh[memory, slot]:
                    queue[tail], tail = slot, tail + 1
            while head != tail:
                slot, head = queue[head], (head + 1) % len(queue)
                if solves[memory, slot] == rule.sweeps:
                    continue
                busy = plan.fresh[memory, slot] = True
                solves[memory, slot] += 1
                node = memory * slots + slot
                write_guessed_stage(dynamics, tasks, rule.outlook, plan.values, node, payoffs)
                loyal = solves[memory, slot] > _FREE_SOLVES
                _solve(payoffs, dynamics.actions[0], loyal, plan.play[memory, slot], worth)
                if _moves(plan.values[memory, slot], worth, rule):
                    tail = _spread(dynamics, sources, within, plan.fresh, memory, slot, queue, tail)


@hot_kernel
def _link(dynamics: Dynamics, tasks: Tasks, sources: _Sources) -> None:
    for slot in range(len(dynamics.terminal)):
        for outcome in range(dynamics.first_outcome[slot, 0], dynamics.first_outcome[slot, -1]):
            reached = dynamics.successor[outcome]
            sources.next_outcome[outcome] = sources.first_outcome[reached]
            sources.first_outcome[reached], sources.slot[outcome] = outcome, slot
    for memory in range(len(tasks.over)):
        for letter in range(tasks.successor.shape[1]):
            reached = tasks.successor[memory, letter]
            sources.next_memory[memory, letter] = sources.first_memory[reached, letter]
            sources.first_memory[reached, letter] = memory


@hot_kernel
def write_guessed_stage(
    dynamics: Dynamics, tasks: Tasks, outlook: Outlook, values: Floats, node: int, payoffs: Floats
) -> None:
    """Write a node's stage game, with a guess for each joint action that was never tried."""
    write_stage(dynamics, tasks, outlook.gamma, values, node, payoffs)
    ranges = dynamics.first_outcome[node % len(dynamics.terminal)]
    joints, columns = payoffs.shape[1], payoffs.shape[1] // dynamics.actions[0]
    for player in range(len(payoffs)):
        own = payoffs[player]
        tried, total, worst, best = 0, 0.0, np.inf, -np.inf
        for joint in range(joints):
            if ranges[joint] < ranges[joint + 1]:
                tried, total = tried + 1, total + own[joint]
                worst, best = min(worst, own[joint]), max(best, own[joint])
        if tried == joints:
            return
        if not tried:
            total = worst = best = outlook.stranded[player]
        mean = total / max(tried, 1)
        # A player's own action is a row of the stage game, or a column.
        across, along = (1, columns) if player else (columns, 1)
        for action in range(dynamics.actions[player]):
            first = action * across
            end = first + along * (joints // dynamics.actions[player])
            guess = -np.inf
            for joint in range(first, end, along):
                if ranges[joint] < ranges[joint + 1]:
                    guess = max(guess, own[joint])
            if not outlook.hopeful:
                guess = worst - (1 - outlook.gamma) * abs(worst)
            elif guess == -np.inf:
                guess = best
            for joint in range(first, end, along):
                if ranges[joint] == ranges[joint + 1]:
                    own[joint] = mean + outlook.common_interest * (guess - mean)


@hot_kernel
def _solve(payoffs: Floats, rows: int, loyal: bool, play: Floats, worth: Floats) -> None:
    if loyal and len(payoffs) == 2 and stage_regret(payoffs, rows, play) <= 0:
        for player in range(2):
            worth[player] = expected_payoff(payoffs[player], rows, play)
    else:
        solve_stage(payoffs, rows, 0, play, worth)


@hot_kernel
def _moves(values: Floats, worth: Floats, rule: _Rule) -> bool:
    """Take the new worth if it is far enough from the old to tell the nodes before this one."""
    for player in range(len(values)):
        size = abs(worth[player]) + _SMALL_VALUE * rule.outlook.scale[player]
        if abs(worth[player] - values[player]) > rule.precision * size:
            for each in range(len(values)):
                values[each] = worth[each]
            return True
    return False


@hot_kernel
def _spread(
    dynamics: Dynamics,
    sources: _Sources,
    within: Bools,
    fresh: Bools,
    memory: int,
    slot: int,
    queue: Ints,
    tail: int,
) -> int:
    """Make stale what leads to a node, queue what shares its memory, and give the new tail."""
    outcome = sources.first_outcome[slot]
    while outcome != _NONE:
        source, letter = sources.slot[outcome], dynamics.letter[outcome]
        earlier = sources.first_memory[memory, letter]
        while earlier != _NONE:
            if fresh[earlier, source] and earlier == memory and within[memory, source]:
                queue[tail], tail = source, (tail + 1) % len(queue)
            fresh[earlier, source] = False
            earlier = sources.next_memory[earlier, letter]
        outcome = sources.next_outcome[outcome]
    return tail
