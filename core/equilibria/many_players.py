"""Equilibria of stage games for three or more players.

No method is both quick and sure here, so a mixed answer is the best of a few tries. Whoever uses
it measures the gap that results. `payoffs` is [player, joint action].
"""

import math

import numpy as np

from kibitz.core.arrays import Floats, Longs
from kibitz.core.compiled import hot_kernel, kernel
from kibitz.core.equilibria.stage import rescale

_TRIES = 30
_NEWTON_STEPS = 50
_SOLVED = 1e-26  # The sum of the squared conditions, for payoffs on [0, 1].


@kernel
def solve_many(payoffs: Floats, actions: Longs, play: Floats) -> None:
    """Write a pure equilibrium that pays most in all, or else a mixed one found from `play`."""
    joint = _best_pure(payoffs, actions)
    if joint < 0:
        _solve_mixed(payoffs, actions, play)
        return
    column = len(play)
    for player in range(len(actions) - 1, -1, -1):
        joint, chosen = divmod(joint, actions[player])
        column -= actions[player]
        for action in range(actions[player]):
            play[column + action] = action == chosen


@hot_kernel
def _best_pure(payoffs: Floats, actions: Longs) -> int:
    chosen, best_total = -1, -np.inf
    for joint in range(payoffs.shape[1]):
        total, stable, stride = 0.0, True, payoffs.shape[1]
        for player in range(len(actions)):
            stride //= actions[player]
            first = joint - joint // stride % actions[player] * stride
            total += payoffs[player, joint]
            for action in range(actions[player]):
                stable &= payoffs[player, first + action * stride] <= payoffs[player, joint]
            if not stable:
                break
        if stable and total > best_total:
            chosen, best_total = joint, total
    return chosen


@kernel
def _solve_mixed(payoffs: Floats, actions: Longs, play: Floats) -> None:
    """Levenberg-Marquardt on the conditions of an equilibrium: from `play`, then from elsewhere."""
    scaled, size = rescale(payoffs), len(play) + len(actions)
    unknowns, best = np.empty(size, np.float64), np.empty(size, np.float64)
    least, draw = np.inf, 1
    for attempt in range(_TRIES):
        for index in range(size):
            draw = draw * 48271 % 2147483647
            unknowns[index] = draw / 2147483647 if attempt or index >= len(play) else play[index]
        _normalise(actions, unknowns, unknowns)
        miss = _descend(scaled, actions, unknowns)
        if miss < least:
            least = miss
            _normalise(actions, unknowns, best)
        if least <= _SOLVED:
            break
    _normalise(actions, best, play)


@hot_kernel
def _normalise(actions: Longs, weights: Floats, play: Floats) -> None:
    first = 0
    for count in actions:
        total = 0.0
        for column in range(first, first + count):
            play[column] = weights[column] if weights[column] > 1e-14 else 0.0
            total += play[column]
        for column in range(first, first + count):
            play[column] = play[column] / total if total else 1 / count
        first += count


@kernel
def _descend(payoffs: Floats, actions: Longs, unknowns: Floats) -> float:
    """`unknowns` holds the probabilities, then each player's value. Gives the squared miss."""
    size, miss = len(unknowns), np.inf
    linear, normal = np.empty((size, size + 1), np.float64), np.empty((size, size + 1), np.float64)
    for step in range(_NEWTON_STEPS + 1):
        _linearise(payoffs, actions, unknowns, linear)
        miss = 0.0
        for row in range(size):
            miss += linear[row, size] ** 2
        if miss <= _SOLVED or step == _NEWTON_STEPS:
            break
        for row in range(size):
            for column in range(size + 1):
                normal[row, column] = miss / 100 + 1e-14 if row == column else 0.0
                for term in range(size):
                    normal[row, column] += linear[term, row] * linear[term, column]
        _eliminate(normal)
        for row in range(size):
            unknowns[row] -= normal[row, size] / normal[row, row]
    return miss


@kernel
def _linearise(payoffs: Floats, actions: Longs, unknowns: Floats, linear: Floats) -> None:
    """Write each condition's derivatives and, in the last column, its value.

    An action's probability x and its shortfall y from the player's value are both at least 0, and
    one is 0, exactly where x + y = hypot(x, y) (Fischer and Burmeister).
    """
    players, size = len(actions), len(unknowns)
    for row in range(size):
        for column in range(size + 1):
            linear[row, column] = 0.0
    _add_payoffs(payoffs, actions, unknowns, np.empty(players, np.int64), linear)
    row = 0
    for player in range(players):
        value = size - players + player
        linear[value, size] = -1.0
        for _ in range(actions[player]):
            chance, shortfall = unknowns[row], unknowns[value] - linear[row, size]
            length = math.hypot(chance, shortfall)
            by_shortfall = 1 - shortfall / (length or 1.0)
            for column in range(size):
                linear[row, column] *= -by_shortfall
            linear[row, row], linear[row, value] = 1 - chance / (length or 1.0), by_shortfall
            linear[row, size] = chance + shortfall - length
            linear[value, row] = 1.0
            linear[value, size] += chance
            row += 1


@hot_kernel
def _add_payoffs(
    payoffs: Floats, actions: Longs, play: Floats, columns: Longs, linear: Floats
) -> None:
    """Add each action's expected payoff to the last column, and its derivatives to the others."""
    players = len(actions)
    for joint in range(payoffs.shape[1]):
        rest, first = joint, len(play) - players
        for player in range(players - 1, -1, -1):
            first -= actions[player]
            rest, columns[player] = rest // actions[player], first + rest % actions[player]
        for player in range(players):
            for other in range(players):
                term = payoffs[player, joint]
                for third in range(players):
                    term *= 1.0 if third in (player, other) else play[columns[third]]
                linear[columns[player], len(play) if other == player else columns[other]] += term


@hot_kernel
def _eliminate(system: Floats) -> None:
    """Gauss-Jordan on a positive definite system, whose last column is its right-hand side."""
    for pivot in range(len(system)):
        for row in range(len(system)):
            factor = 0.0 if row == pivot else system[row, pivot] / system[pivot, pivot]
            for column in range(pivot, system.shape[1]):
                system[row, column] -= factor * system[pivot, column]
