"""Optimal values of a decision process, with a bound on their error.

Components are solved one at a time, each after those that it leads to. When a sweep moves no value
by more than d, Bellman's equation holds to gamma * d. It is a gamma-contraction, so the values are
within gamma * d / (1 - gamma) of the truth, however they were found.
"""

import math
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.compiled import hot_kernel, kernel
from kibitz.core.equilibria.components import Components, components_of
from kibitz.core.equilibria.induced import Process
from kibitz.core.equilibria.sweeps import ROUNDING, STALLED, Equations, settle
from kibitz.core.errors import InputError

TOLERANCE = 1e-10
_OUTSIDE = -1
_SMALLEST_CHANGE_IN_A_CHANCE = 1e-14


class Solution(NamedTuple):
    values: Floats  # [node]
    best: Ints  # [node]: a choice that attains the value
    error: float  # at most, in any value


class Solver:
    def __init__(self, process: Process) -> None:
        self.process = process
        self.components = components_of(process.first_move[:: process.choices], process.target)

    def discounted(self, reward: Floats, gamma: float, tolerance: float = TOLERANCE) -> Solution:
        """`reward` is [node * choices]. The tolerance shrinks with rewards that are all below 1."""
        largest = float(np.abs(reward).max())
        if not math.isfinite(4 * largest / (1 - gamma)):
            raise InputError(f"rewards of {largest:.3g} with gamma {gamma} give values too large")
        # On rewards near 1, no square overflows or vanishes. A power of two scales them exactly.
        scale = 2.0 ** (math.frexp(largest)[1] - 1)
        enough = tolerance * min(1.0, 1 / scale) * (1 - gamma)
        stops = np.zeros(len(self.process.nodes), bool)
        values, best, change = self._solve(reward / scale, gamma, stops, enough)
        error = (gamma * change + ROUNDING * float(np.abs(values).max())) / (1 - gamma)
        # An error, however small, must not give a value a sign that no reward has.
        values = values.clip(-np.inf if reward.min() < 0 else 0, np.inf if reward.max() > 0 else 0)
        return Solution(values * scale, best, error * scale)

    def chance_of(self, wanted: Bools) -> Floats:
        """[node]: the chance that a Markov chain is ever at one of the `wanted` nodes."""
        values = self._solve(wanted.astype(float), 1.0, wanted, _SMALLEST_CHANGE_IN_A_CHANCE)[0]
        return values.clip(0, 1)

    def _solve(self, reward: Floats, gamma: float, stops: Bools, enough: float) -> Solution:
        process, components = self.process, self.components
        nodes, moves = len(process.nodes), len(process.target)
        values, best = np.zeros(nodes), np.zeros(nodes, np.int32)
        if not reward.any():
            return Solution(values, best, 0.0)
        equations = Equations(
            process.choices,
            np.zeros(len(reward) + 1, np.uint32),
            np.empty(moves, np.uint32),
            np.empty(moves),
            np.empty(len(reward)),
        )
        goal = _Goal(reward, float(gamma), stops, enough)
        work = _Work(equations, np.full(nodes, _OUTSIDE, np.int32), values.copy(), best.copy())
        change, first = 0.0, components.first
        while len(first) > 1:
            rest = Components(components.members, first)
            solved, moved = _solve_in_turn(process, rest, goal, work, values, best)
            change, first = max(change, moved), first[solved:]
            if len(first) > 1:
                members, first = components.members[first[0] : first[1]], first[1:]
                change = max(change, _rescue(work, members, enough, values, best))
        return Solution(values, best, change)


class _Goal(NamedTuple):
    reward: Floats  # [node * choices]
    gamma: float
    stops: Bools  # [node]: nothing counts after its reward
    enough: float  # the change in a sweep at which to stop


class _Work(NamedTuple):
    """Room for one component, whose members are numbered from 0."""

    equations: Equations
    place: Ints  # [node]: its number, or _OUTSIDE
    values: Floats
    best: Ints


def _rescue(work: _Work, members: Ints, enough: float, values: Floats, best: Ints) -> float:
    from kibitz.core.equilibria.factorising import settle_directly  # It imports SciPy.

    own_values, own_best = values[members], best[members]
    change = settle_directly(work.equations, enough, own_values, own_best)
    values[members], best[members] = own_values, own_best
    return change


@kernel
def _solve_in_turn(
    process: Process, components: Components, goal: _Goal, work: _Work, values: Floats, best: Ints
) -> tuple[int, float]:
    """Fill `values` and `best` until a component stalls.

    Gives the number that were solved, and the largest change in the last sweep of any.
    """
    equations, place, own_values, own_best = work
    change = 0.0
    for component in range(len(components.first) - 1):
        members = components.members[components.first[component] : components.first[component + 1]]
        size = len(members)
        for index in range(size):
            place[members[index]] = index
        guess = _write_equations(process, goal, members, place, values, equations)
        for index in range(size):
            own_values[index], own_best[index] = guess, 0
        moved = settle(equations, goal.enough, own_values[:size], own_best[:size])
        for index in range(size):
            node = members[index]
            values[node], best[node], place[node] = own_values[index], own_best[index], _OUTSIDE
        if moved == STALLED:
            return component, change
        change = max(change, moved)
    return len(components.first) - 1, change


@hot_kernel
def _write_equations(
    process: Process, goal: _Goal, members: Ints, place: Ints, values: Floats, equations: Equations
) -> float:
    """Fold what leaves a component into constants, and solve its self-loops. Gives a first guess.

    For a chain that is the mean worth of leaving, which is exact if all ways out are worth the
    same. With choices it is a lower bound, from which sweeps rise fastest.
    """
    choices, gamma = process.choices, goal.gamma
    end, all_earned, all_leaking, lower_bound = 0, 0.0, 0.0, np.inf
    for index in range(len(members)):
        node, assured = members[index], -np.inf
        for choice in range(choices):
            line, first = node * choices + choice, end
            moves = range(process.first_move[line], process.first_move[line + 1])
            earned, leaking, looping, staying = goal.reward[line], 1.0, 0.0, 0.0
            if len(moves) and not goal.stops[node]:
                leaking = 1 - gamma
                for move in moves:
                    there, weight = process.target[move], gamma * process.chance[move]
                    if place[there] == _OUTSIDE:
                        earned += weight * values[there]
                        leaking += weight
                    elif there == node:
                        looping += weight
                    else:
                        equations.other[end], equations.weight[end] = place[there], weight
                        staying += weight
                        end += 1
            # With no discount, a rare way out would be lost in the subtraction.
            moving = 1 - looping if gamma < 1 else leaking + staying
            for term in range(first, end):
                equations.weight[term] /= moving
            equations.constant[index * choices + choice] = earned / moving if moving else 0.0
            equations.first_term[index * choices + choice + 1] = end
            all_earned, all_leaking = all_earned + earned, all_leaking + leaking
            assured = max(assured, earned / leaking if leaking else 0.0)
        lower_bound = min(lower_bound, assured)
    if choices > 1:
        return lower_bound
    return all_earned / all_leaking if all_leaking else 0.0
