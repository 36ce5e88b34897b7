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
from kibitz.core.learners.planner.experience import grown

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

    def carried_over(self, source: Ints, equivalent: Bools) -> "Plan":
        """For new memories, each of which keeps the plan of its `source` if they are equivalent."""
        plan = Plan._make(np.zeros((len(source), *old.shape[1:]), old.dtype) for old in self)
        for new, old in zip(plan, self, strict=True):
            new[equivalent] = old[source[equivalent]]
        return plan


class _Rule(NamedTuple):
    gamma: float
    caution: float
    stranded: Floats  # [player]: the worth of a slot from which nothing has been tried
    small: Floats  # [player]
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
    plan: Plan, product: Product, caution: float, within: Bools, precision: float, sweeps: int
) -> int:
    """Solve the stale nodes `within` [memory, slot], and count the stage games that this took.

    It stops when the values are good to about `precision` of their size, or after the work of
    `sweeps` sweeps, since general-sum games can cycle.
    """
    dynamics, tasks, gamma = product.dynamics, product.tasks, product.gamma
    paid = dynamics.payoffs[dynamics.payoff] if len(dynamics.payoff) else dynamics.payoffs
    paid = np.ascontiguousarray(paid.T)
    largest = np.abs(tasks.reward).max(axis=(0, 1), initial=0) + np.abs(paid).max(axis=1)
    stranded = paid.min(axis=1) / (1 - gamma)
    rule = _Rule(gamma, caution, stranded, _SMALL_VALUE * largest, precision * (1 - gamma), sweeps)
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
                write_stage(
                    dynamics, tasks, rule.gamma, plan.values, memory * slots + slot, payoffs
                )
                _guess_untried(dynamics.first_outcome[slot], rule, payoffs)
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
def _guess_untried(first_outcome: Ints, rule: _Rule, payoffs: Floats) -> None:
    """Give the joint actions that were never tried a worth, from those that were.

    Between opponents it is their mean. With common interests it is a step's delay below their
    worst, which keeps the players on ground that they know.
    """
    for player in range(len(payoffs)):
        tried, total, worst = 0, 0.0, np.inf
        for joint in range(payoffs.shape[1]):
            if first_outcome[joint] < first_outcome[joint + 1]:
                worth = payoffs[player, joint]
                tried, total, worst = tried + 1, total + worth, min(worst, worth)
        if tried == payoffs.shape[1]:
            return
        guess = rule.stranded[player]
        if tried:
            mean = total / tried
            guess = mean - rule.caution * (mean - worst + (1 - rule.gamma) * abs(worst))
        for joint in range(payoffs.shape[1]):
            if first_outcome[joint] == first_outcome[joint + 1]:
                payoffs[player, joint] = guess


@hot_kernel
def _solve(payoffs: Floats, rows: int, loyal: bool, play: Floats, worth: Floats) -> None:
    if loyal and len(payoffs) == 2 and stage_regret(payoffs, rows, play) <= 0:
        for player in range(2):
            worth[player] = expected_payoff(payoffs[player], rows, play)
    else:
        solve_stage(payoffs, rows, np.int64(0), play, worth)


@hot_kernel
def _moves(values: Floats, worth: Floats, rule: _Rule) -> bool:
    """Take the new worth if it is far enough from the old to tell the nodes before this one."""
    for player in range(len(values)):
        size = abs(worth[player]) + rule.small[player]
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
