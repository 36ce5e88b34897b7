"""Nash value iteration on a game that is only partly known, redoing only what has changed.

A *node* is a memory and a slot. It is stale when its counts, or the values that it leads to, have
moved since its stage game was solved.
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.compiled import hot_kernel, inlined_kernel
from kibitz.core.equilibria.product import Product
from kibitz.core.equilibria.stage import expected_payoff, solve_stage, stage_regret
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics
from kibitz.core.learners.planner.experience import grown
from kibitz.core.learners.planner.guesses import Outlook, Stage, write_guessed_stage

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


class _Rule(NamedTuple):
    outlook: Outlook
    precision: float
    sweeps: int


class _Sources(NamedTuple):
    """What leads to each slot, sorted, and a linked list of what leads to each memory."""

    first_step: Ints  # [slot + 2]
    steps: Ints  # [step, 2]: the slot where it starts, and its letter
    first_memory: Ints  # [memory, letter]
    next_memory: Ints  # [memory, letter]


class _Work(NamedTuple):
    within: Bools  # [memory, slot]
    solves: Ints  # [memory, slot]
    sources: _Sources
    stage: Stage
    worth: Floats  # [player]: of the stage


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
        np.zeros(len(dynamics.terminal) + 2, np.int32),
        np.empty((len(dynamics.successor), 2), np.int32),
        *np.full((2, *tasks.successor.shape), _NONE, np.int32),
    )
    solves, worth = np.zeros(product.shape, np.int32), np.empty(len(dynamics.actions))
    work = _Work(within & ~product.ended, solves, sources, Stage.of(dynamics), worth)
    _link(dynamics, tasks, sources)
    _settle(dynamics, tasks, rule, work, plan)
    return int(solves.sum())


@hot_kernel
def _settle(dynamics: Dynamics, tasks: Tasks, rule: _Rule, work: _Work, plan: Plan) -> None:
    """Take the memories from the last to the first, and sweep each to and fro until it is fresh.

    Sweeps read the model in order, which makes up for the fresh nodes that they pass.
    """
    busy = True
    while busy:
        busy = False
        for memory in range(len(tasks.over) - 1, -1, -1):
            back = True
            while _sweep(dynamics, tasks, rule, work, plan, memory, back):
                busy, back = True, not back


@inlined_kernel
def _sweep(
    dynamics: Dynamics, tasks: Tasks, rule: _Rule, work: _Work, plan: Plan, memory: int, back: bool
) -> bool:
    """Whether any node was solved."""
    within, solves, sources, stage, worth = work
    slots, solved = within.shape[1], False
    for step in range(slots):
        slot = slots - 1 - step if back else step
        due = within[memory, slot] & (not plan.fresh[memory, slot])
        if due and solves[memory, slot] < rule.sweeps:
            solved = plan.fresh[memory, slot] = True
            solves[memory, slot] += 1
            write_guessed_stage(dynamics, tasks, rule.outlook, plan.values, memory, slot, stage)
            loyal = solves[memory, slot] > _FREE_SOLVES
            _solve(stage.payoffs, dynamics.actions[0], loyal, plan.play[memory, slot], worth)
            if _moves(plan.values[memory, slot], worth, rule):
                _make_sources_stale(sources, plan.fresh, memory, slot)
    return solved


@hot_kernel
def _link(dynamics: Dynamics, tasks: Tasks, sources: _Sources) -> None:
    first = sources.first_step
    for reached in dynamics.successor:
        first[reached + 2] += 1
    for slot in range(len(dynamics.terminal)):
        first[slot + 2] += first[slot + 1]
    for slot in range(len(dynamics.terminal)):
        for outcome in range(dynamics.first_outcome[slot, 0], dynamics.first_outcome[slot, -1]):
            step = first[dynamics.successor[outcome] + 1]
            sources.steps[step, 0], sources.steps[step, 1] = slot, dynamics.letter[outcome]
            first[dynamics.successor[outcome] + 1] += 1
    for memory in range(len(tasks.over)):
        for letter in range(tasks.successor.shape[1]):
            reached = tasks.successor[memory, letter]
            sources.next_memory[memory, letter] = sources.first_memory[reached, letter]
            sources.first_memory[reached, letter] = memory


@inlined_kernel
def _solve(payoffs: Floats, rows: int, loyal: bool, play: Floats, worth: Floats) -> None:
    if loyal and len(payoffs) == 2 and stage_regret(payoffs, rows, play) <= 0:
        for player in range(2):
            worth[player] = expected_payoff(payoffs[player], rows, play)
    else:
        solve_stage(payoffs, rows, 0, play, worth)


@inlined_kernel
def _moves(values: Floats, worth: Floats, rule: _Rule) -> bool:
    """Take the new worth if it is far enough from the old to tell the nodes before this one."""
    for player in range(len(values)):
        size = abs(worth[player]) + _SMALL_VALUE * rule.outlook.scale[player]
        if abs(worth[player] - values[player]) > rule.precision * size:
            for each in range(len(values)):
                values[each] = worth[each]
            return True
    return False


@inlined_kernel
def _make_sources_stale(sources: _Sources, fresh: Bools, memory: int, slot: int) -> None:
    for step in range(np.uint32(sources.first_step[slot]), np.uint32(sources.first_step[slot + 1])):
        source, letter = np.uint32(sources.steps[step, 0]), np.uint32(sources.steps[step, 1])
        earlier = sources.first_memory[memory, letter]
        while earlier != _NONE:
            fresh[earlier, source] = False
            earlier = sources.next_memory[earlier, letter]
