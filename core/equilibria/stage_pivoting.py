"""Lemke-Howson with lexicographic pivoting, on floats when compiled and on fractions when not.

QuantEcon has a compiled one, but it is private, and its fixed tolerances rule out the exact run.

One array holds both tableaux of an m x n game, with a column for each label and then the
right-hand side. Rows 0..m-1 are `r + A y = 1`, and rows m..m+n-1 are `B' x + s = 1`.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz.core.compiled import two_way_kernel

Numbers = NDArray[Any]


@two_way_kernel
def lemke_howson(
    payoffs: Numbers, m: int, dropped: int, most_pivots: float, tolerance: float, play: Numbers
) -> bool:
    """Follow the path that drops one label, for `payoffs` [player, joint action] in [0, 1].

    Writes both players' probabilities to `play`, and says whether the path ended.
    """
    labels = len(play)
    tableau = _starting_tableau(payoffs, m, labels - m)
    basis = np.arange(labels)
    entering, in_second, pivots = dropped, dropped < m, 0
    while pivots < most_pivots:
        first, last = (m, labels) if in_second else (0, m)
        row = _leaving_row(tableau, first, last, entering, tolerance)
        if row < 0:
            return False
        _pivot(tableau, first, last, row, entering)
        basis[row], entering = entering, basis[row]
        if entering == dropped:
            _read_play(tableau, basis, m, play)
            return True
        in_second, pivots = not in_second, pivots + 1
    return False


@two_way_kernel
def _starting_tableau(payoffs: Numbers, m: int, n: int) -> Numbers:
    zero = 0 * payoffs[0, 0]  # Of the payoffs' own type: dividing integers would give floats.
    tableau = np.full((m + n, m + n + 1), zero)
    for row in range(m + n):
        tableau[row, row] = tableau[row, m + n] = zero + 1
    for i in range(m):
        for j in range(n):
            tableau[i, m + j] = payoffs[0, i * n + j] + 1
            tableau[m + j, i] = payoffs[1, i * n + j] + 1
    return tableau


@two_way_kernel
def _leaving_row(tableau: Numbers, first: int, last: int, entering: int, tolerance: float) -> int:
    """The minimum ratio test. Ties go to the slack columns in turn, which rules out cycles."""
    best = -1
    for row in range(first, last):
        if tableau[row, entering] <= tolerance:
            continue
        if best < 0:
            best = row
            continue
        for position in range(first - 1, last):
            column = -1 if position < first else position
            lead = (
                tableau[best, column] / tableau[best, entering]
                - tableau[row, column] / tableau[row, entering]
            )
            if abs(lead) > tolerance:
                best = row if lead > 0 else best
                break
    return best


@two_way_kernel
def _pivot(tableau: Numbers, first: int, last: int, row: int, entering: int) -> None:
    divisor = tableau[row, entering]
    for column in range(tableau.shape[1]):
        tableau[row, column] /= divisor
    for other in range(first, last):
        factor = tableau[other, entering]
        if other != row and factor != 0:
            for column in range(tableau.shape[1]):
                tableau[other, column] -= factor * tableau[row, column]


@two_way_kernel
def _read_play(tableau: Numbers, basis: Numbers, m: int, play: Numbers) -> None:
    for label in range(len(play)):
        play[label] = 0
    row_total = column_total = 0 * tableau[0, -1]
    for row in range(len(play)):
        if (basis[row] < m) != (row < m) and tableau[row, -1] > 0:
            play[basis[row]] = tableau[row, -1]
            if basis[row] < m:
                row_total += tableau[row, -1]
            else:
                column_total += tableau[row, -1]
    for label in range(len(play)):
        play[label] /= row_total if label < m else column_total
