"""Bellman's equation on one strongly connected component."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.core.arrays import Floats, Ints
from kibitz.core.compiled import hot_kernel, kernel

ROUNDING = 2.0**-50  # A change this small, relative to the values, is only noise.
STALLED = -1.0
_PLAIN_SWEEPS = 16
_LEAST_STEPS = 1000
_STEPS_IN_A_ROUND = 200
_WINDOW = 6


class Equations(NamedTuple):
    """value[n] = the best, over lines n * choices + c, of constant + sum of weight * value[other].

    The weights of a line sum to at most gamma, and none is on its own node.
    """

    choices: int
    first_term: NDArray[np.uint32]  # [line + 1]
    other: NDArray[np.uint32]  # [term]
    weight: Floats  # [term]
    constant: Floats  # [line]


@kernel
def settle(equations: Equations, enough: float, values: Floats, best: Ints) -> float:
    """Improve `values` until a sweep moves none by more than `enough`; give what it moved them by.

    Sweeps alone suit a player who heads for a goal. Where they are slow, policy iteration takes
    over. Once that has cost about as much as factorising would, it gives STALLED.
    """
    steps = 0
    while steps < _LEAST_STEPS + len(values) // 5:
        change = sweep(equations, values, best, True, steps % 2 == 0)
        floor = max(enough, ROUNDING * _largest(values))
        if change <= floor:
            return change
        steps += 1
        if equations.choices == 1 or steps > _PLAIN_SWEEPS:
            aim = floor if equations.choices == 1 else max(floor, change / 1000)
            steps += evaluate(equations, aim, _STEPS_IN_A_ROUND, values, best)
    return STALLED


@hot_kernel
def sweep(equations: Equations, values: Floats, best: Ints, choose: bool, back: bool) -> float:
    """One Gauss-Seidel sweep, over every choice or only the `best`. Gives the largest change."""
    choices, first_term, other, weight, constant = equations
    change = 0.0
    for step in range(len(values)):
        node = len(values) - 1 - step if back else step
        top, chosen = -np.inf, best[node]
        for choice in range(0 if choose else chosen, choices if choose else chosen + 1):
            line = np.uint32(node * choices + choice)
            total = constant[line]
            for term in range(first_term[line], first_term[line + 1]):
                total += weight[term] * values[other[term]]
            if total > top:
                top, chosen = total, choice
        change = max(change, abs(top - values[node]))
        values[node], best[node] = top, chosen
    return change


@kernel
def evaluate(equations: Equations, enough: float, most: int, values: Floats, best: Ints) -> int:
    """Solve the linear equations of the choices `best`, by sweeps with Anderson acceleration.

    It keeps the last few differences between residuals, made orthonormal, each with the
    difference between values that goes with it. Gives the steps that it took, `most` at most.
    """
    size = len(values)
    scratch = np.empty((2 * _WINDOW + 3, size), np.float64)
    residuals, shifts = scratch[:_WINDOW], scratch[_WINDOW:]
    residual, last_residual, last_values = scratch[-1], scratch[-2], scratch[-3]
    kept = 0
    for step in range(most):
        for node in range(size):
            residual[node] = values[node]
        sweep(equations, values, best, False, False)
        if sweep(equations, values, best, False, True) <= max(enough, ROUNDING * _largest(values)):
            return step + 1
        newest = kept % _WINDOW
        for node in range(size):
            residual[node] = values[node] - residual[node]
            residuals[newest, node] = residual[node] - last_residual[node]
            shifts[newest, node] = values[node] - last_values[node]
            last_residual[node], last_values[node] = residual[node], values[node]
        if step > 0:
            independent = _orthonormalise(residuals, shifts, newest, min(kept + 1, _WINDOW))
            kept = kept + 1 if independent else 0
        for index in range(min(kept, _WINDOW)):
            _subtract(values, _dot(residual, residuals[index]), shifts[index])
    return most


@hot_kernel
def _orthonormalise(residuals: Floats, shifts: Floats, newest: int, count: int) -> bool:
    """Gram-Schmidt on the newest pair. False if nothing but rounding would be left of it."""
    residual, shift = residuals[newest], shifts[newest]
    before = _dot(residual, residual)
    for index in range(count):
        if index != newest:
            overlap = _dot(residual, residuals[index])
            _subtract(residual, overlap, residuals[index])
            _subtract(shift, overlap, shifts[index])
    after = _dot(residual, residual)
    if after <= ROUNDING * before:
        return False
    scale = 1 / math.sqrt(after)
    for node in range(len(residual)):
        residual[node] *= scale
        shift[node] *= scale
    return True


@hot_kernel
def _dot(one: Floats, other: Floats) -> float:
    """With four sums, so that no addition waits for the one before it."""
    first = second = third = fourth = 0.0
    for quarter in range(len(one) // 4):
        first += one[4 * quarter] * other[4 * quarter]
        second += one[4 * quarter + 1] * other[4 * quarter + 1]
        third += one[4 * quarter + 2] * other[4 * quarter + 2]
        fourth += one[4 * quarter + 3] * other[4 * quarter + 3]
    for index in range(len(one) // 4 * 4, len(one)):
        first += one[index] * other[index]
    return first + second + third + fourth


@hot_kernel
def _subtract(vector: Floats, times: float, other: Floats) -> None:
    for index in range(len(vector)):
        vector[index] -= times * other[index]


@hot_kernel
def _largest(values: Floats) -> float:
    largest = 0.0
    for index in range(len(values)):
        largest = max(largest, abs(values[index]))
    return largest
