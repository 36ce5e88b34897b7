"""Equilibria of stage games for one or two players. Every mixed answer is checked.

`payoffs` is [player, joint action], `rows` is the number of the first player's actions, and `play`
holds the first player's probabilities and then the second's.
"""

import math
from fractions import Fraction

import numba
import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.compiled import hot_kernel, kernel, python_calling_kernel
from kibitz.core.equilibria.stage_pivoting import lemke_howson

REGRET_TOLERANCE = 1e-10  # of each player's payoff range
_PIVOT_TOLERANCE = 1e-13
_INDIFFERENT, _NONE_IS_PURE = -1, -2


@hot_kernel
def solve_stage(payoffs: Floats, rows: int, tie_break: int, play: Floats, values: Floats) -> None:
    """Write an equilibrium to `play`, and what it pays to `values`.

    Of the pure equilibria it takes one that pays most in all. `tie_break` picks among equals: a
    random integer draws one, and 0 takes the first. Where all joint actions are equal, it mixes
    them evenly. With no pure equilibrium, it runs Lemke-Howson.
    """
    players, columns = len(payoffs), payoffs.shape[1] // rows
    joint = _best_pure(payoffs, rows, columns, tie_break)
    if joint == _NONE_IS_PURE:
        _solve_mixed(payoffs, rows, play)
        for player in range(players):
            values[player] = expected_payoff(payoffs[player], rows, play)
        return
    for action in range(len(play)):
        play[action] = 0.0 if joint >= 0 else 1 / (rows if action < rows else columns)
    if joint >= 0:
        play[joint // columns] = 1.0
        if players == 2:
            play[rows + joint % columns] = 1.0
    for player in range(players):
        values[player] = payoffs[player, max(joint, 0)]


@hot_kernel
def _best_pure(payoffs: Floats, rows: int, columns: int, tie_break: int) -> int:
    first, second = payoffs[0], payoffs[len(payoffs) - 1]
    chosen, best_total, best_draw, ties = _NONE_IS_PURE, -np.inf, 0, 0
    for start in range(0, rows * columns, columns):
        reply = second[start]
        for column in range(1, columns):
            reply = max(reply, second[start + column])
        for column in range(columns):
            joint = start + column
            total = first[joint] + reply
            if second[joint] < reply or total < best_total:
                continue
            stable = True
            for other in range(rows):
                stable &= first[other * columns + column] <= first[joint]
            if stable:
                draw = (joint + 1) * tie_break
                ties = ties + 1 if total == best_total else 1
                if ties == 1 or draw > best_draw:
                    chosen, best_total, best_draw = joint, total, draw
    if ties == rows * columns and _is_constant(first) and _is_constant(second):
        return _INDIFFERENT
    return chosen


@hot_kernel
def _is_constant(payoff: Floats) -> bool:
    constant = True
    for entry in payoff:
        constant &= entry == payoff[0]
    return constant


@kernel
def _solve_mixed(payoffs: Floats, rows: int, play: Floats) -> None:
    scaled = rescale(payoffs)
    # Path lengths vary widely between labels, so try each briefly before any at length.
    for most_pivots in (4.0 * len(play), 400.0 * len(play)):
        for dropped in range(len(play)):
            ended = lemke_howson(scaled, rows, dropped, most_pivots, _PIVOT_TOLERANCE, play)
            if ended and stage_regret(scaled, rows, play) <= REGRET_TOLERANCE:
                return
    _leave_for_exact_arithmetic(scaled, rows, play)


@kernel
def rescale(payoffs: Floats) -> Floats:
    """Each player's payoffs on [0, 1]: real tables hold values far below any fixed tolerance."""
    scaled = np.empty(payoffs.shape)
    for player in range(len(payoffs)):
        low = high = payoffs[player, 0]
        for entry in payoffs[player]:
            low, high = min(low, entry), max(high, entry)
        for joint in range(payoffs.shape[1]):
            scaled[player, joint] = (payoffs[player, joint] - low) / ((high - low) or 1.0)
    return scaled


@python_calling_kernel
def _leave_for_exact_arithmetic(scaled: Floats, rows: int, play: Floats) -> None:
    with numba.objmode():
        solve_exactly(scaled, rows, play)


def solve_exactly(scaled: Floats, rows: int, play: Floats) -> None:
    """Lemke-Howson on fractions, where the lexicographic rule cannot fail."""
    if not np.isfinite(scaled).all():
        raise OverflowError("a stage game's payoffs are too large to compute with")
    exact_play = np.empty(len(play), object)
    fractions = np.vectorize(Fraction, otypes=[object])(scaled)
    lemke_howson(fractions, rows, 0, math.inf, 0, exact_play)
    play[:] = exact_play


@hot_kernel
def expected_payoff(payoff: Floats, rows: int, play: Floats) -> float:
    """Eq. 5: one of two players' payoffs [joint action], averaged over `play`."""
    columns, total = len(play) - rows, 0.0
    for row in range(rows):
        for column in range(columns):
            total += play[row] * play[rows + column] * payoff[row * columns + column]
    return total


@hot_kernel
def stage_regret(payoffs: Floats, rows: int, play: Floats) -> float:
    """The most that one of two players gains by leaving `play`; infinite if that holds a NaN."""
    columns = len(play) - rows
    first_value = expected_payoff(payoffs[0], rows, play)
    second_value = expected_payoff(payoffs[1], rows, play)
    if math.isnan(first_value + second_value):
        return math.inf
    regret = 0.0
    for row in range(rows):
        earned = 0.0
        for column in range(columns):
            earned += play[rows + column] * payoffs[0, row * columns + column]
        regret = max(regret, earned - first_value)
    for column in range(columns):
        earned = 0.0
        for row in range(rows):
            earned += play[row] * payoffs[1, row * columns + column]
        regret = max(regret, earned - second_value)
    return regret
