"""Sweeps that put an equilibrium of its stage game in each product state.

On a two-player zero-sum game this is Shapley's operator (Eq. 11), and with one player, Bellman's.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel, inlined_kernel, kernel
from kibitz.core.equilibria.action_values import average_over_others, write_stage
from kibitz.core.equilibria.components import components_of
from kibitz.core.equilibria.induced import JointPlay
from kibitz.core.equilibria.many_players import solve_many
from kibitz.core.equilibria.product import Product, Profile, profile_on, uniform_play
from kibitz.core.equilibria.stage import solve_stage
from kibitz.core.equilibria.sweeps import ROUNDING
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics


class _Plan(NamedTuple):
    """Row r is the product state `nodes[r]`. Block b has the rows `first_row[b]:first_row[b + 1]`
    and never leads to a later block."""

    nodes: Ints
    first_row: Longs
    first_source: Longs  # [state + 1]: its part of `sources`
    sources: Ints  # the game's states that lead to it


class _Rule(NamedTuple):
    gamma: float
    most_sweeps: int
    enough: float
    loyal: bool


class Effort(NamedTuple):
    sweeps: int  # of the block that took most
    stage_games: int
    settled: bool  # no value would move by more than was asked


class NashSweeps:
    """Values and play on the product states that can be reached, as the sweeps have left them.

    `values` [memory, state, player] may be given, or written to, for a warm start. It must be 0
    where play is over.
    """

    def __init__(self, product: Product, values: Floats | None = None) -> None:
        self.product = product
        self.values = np.zeros((*product.shape, len(product.players))) if values is None else values
        self._plan = _plan(product)
        self.nodes = self._plan.nodes
        self.play = uniform_play(product, len(self.nodes))

    def profile(self) -> Profile:
        """A copy of the play so far. Its rows follow `nodes`."""
        return profile_on(self.product, self.nodes, self.play.copy())

    def run(self, most_sweeps: int, enough: float, *, loyal: bool = False) -> Effort:
        """Sweep each block of memories until no value moves by more than `enough`.

        A state is solved again only once one that it leads to has moved. With `loyal` it keeps its
        play while that is an equilibrium, which stops cycles between equally good ones.
        """
        product = self.product
        sweep = _sweep_few if len(product.players) <= 2 else _sweep_many
        rule = _Rule(product.gamma, most_sweeps, float(enough), loyal)
        done = sweep(product.dynamics, product.tasks, self._plan, rule, self.values, self.play)
        return Effort(*done)


def _plan(product: Product) -> _Plan:
    successor, (memories, states) = product.tasks.successor, product.shape
    blocks = components_of(np.arange(memories + 1) * successor.shape[1], successor.ravel())
    playable = np.zeros(product.shape, bool)
    playable.ravel()[product.playable] = True
    positions, state = np.nonzero(playable[blocks.members])
    nodes = (blocks.members[positions] * states + state).astype(np.int32)
    first_source = np.zeros(states + 2, np.int64)
    sources = _list_sources(product.dynamics, first_source, np.full((2, states), -1, np.int32))
    return _Plan(nodes, np.searchsorted(positions, blocks.first), first_source, sources)


@kernel
def _list_sources(dynamics: Dynamics, first: Longs, last_source: Ints) -> Ints:
    """A counting sort of the distinct moves between states: count them, then place them."""
    states, sources = len(dynamics.terminal), np.empty(len(dynamics.successor), np.int32)
    for placing in range(2):
        for state in range(states):
            for outcome in range(
                dynamics.first_outcome[state, 0], dynamics.first_outcome[state, -1]
            ):
                there = dynamics.successor[outcome]
                if last_source[placing, there] != state:
                    last_source[placing, there] = state
                    if placing:
                        sources[first[there + 1]] = state
                    first[there + 2 - placing] += 1
        for state in range(0 if placing else states):
            first[state + 2] += first[state + 1]
    return sources


@inlined_kernel
def _sweep(
    solve: Callable[[Floats, Longs, Floats, Floats], None],
    dynamics: Dynamics,
    tasks: Tasks,
    plan: _Plan,
    rule: _Rule,
    values: Floats,
    play: Floats,
) -> tuple[int, int, bool]:
    actions, states = dynamics.actions, len(dynamics.terminal)
    payoffs = np.empty((len(actions), dynamics.first_outcome.shape[1] - 1), np.float64)
    worth = np.empty(len(actions), np.float64)
    solved_at, stale_at = np.zeros(len(play), np.int64), np.zeros(states, np.int64)
    clock, most, settled = 0, 0, True
    for block in range(len(plan.first_row) - 1):
        first, last = plan.first_row[block], plan.first_row[block + 1]
        sweeps, moved = 0, first < last
        while moved and sweeps < rule.most_sweeps:
            sweeps, moved = sweeps + 1, False
            for step in range(last - first):
                row = first + step if sweeps % 2 else last - 1 - step
                node = plan.nodes[row]
                memory, state = divmod(node, states)
                if solved_at[row] > stale_at[state]:
                    continue
                clock += 1
                solved_at[row] = clock
                write_stage(dynamics, tasks, rule.gamma, values, node, payoffs)
                if not (rule.loyal and _still_holds(payoffs, actions, play[row], worth)):
                    solve(payoffs, actions, play[row], worth)
                if _replace(values[memory, state], worth, rule.enough):
                    moved = True
                    for index in range(plan.first_source[state], plan.first_source[state + 1]):
                        stale_at[plan.sources[index]] = clock
        most, settled = max(most, sweeps), settled and not moved
    return most, clock, settled


@kernel
def _sweep_few(
    dynamics: Dynamics, tasks: Tasks, plan: _Plan, rule: _Rule, values: Floats, play: Floats
) -> tuple[int, int, bool]:
    return _sweep(_solve_few, dynamics, tasks, plan, rule, values, play)


@kernel
def _sweep_many(
    dynamics: Dynamics, tasks: Tasks, plan: _Plan, rule: _Rule, values: Floats, play: Floats
) -> tuple[int, int, bool]:
    return _sweep(_solve_many, dynamics, tasks, plan, rule, values, play)


@hot_kernel
def _solve_few(payoffs: Floats, actions: Longs, play: Floats, worth: Floats) -> None:
    solve_stage(payoffs, actions[0], 0, play, worth)


@hot_kernel
def _solve_many(payoffs: Floats, actions: Longs, play: Floats, worth: Floats) -> None:
    solve_many(payoffs, actions, play)
    _still_holds(payoffs, actions, play, worth)


@kernel
def _still_holds(payoffs: Floats, actions: Longs, play: Floats, worth: Floats) -> bool:
    """Write what `play` pays to `worth`, and say whether it is an equilibrium, but for rounding."""
    averages, size = np.empty(len(play), np.float64), payoffs.shape[1]
    mix = JointPlay(np.empty(size, np.int64), np.empty(size, np.float64))
    average_over_others(actions, payoffs, play[None], 0, mix, averages)
    holds, first = True, 0
    for player in range(len(actions)):
        worth[player], best = 0.0, -np.inf
        for column in range(first, first + actions[player]):
            worth[player] += play[column] * averages[column]
            best = max(best, averages[column])
        holds &= best - worth[player] <= 16 * ROUNDING * abs(best)
        first += actions[player]
    return holds


@hot_kernel
def _replace(old: Floats, new: Floats, enough: float) -> bool:
    """Overwrite `old` only if it is too far off, so that small changes add up until they count."""
    moved = False
    for player in range(len(old)):
        moved |= abs(new[player] - old[player]) > max(enough, ROUNDING * abs(new[player]))
    for player in range(len(old) if moved else 0):
        old[player] = new[player]
    return moved
