"""One player's step in one state (Eq. 14): along its gradient, then back onto the simplex."""

import math

from kibitz.core.arrays import Floats
from kibitz.core.compiled import hot_kernel

ADAPTIVE = 0.0
"""In place of a constant rate: AdaGrad's, with one rate for each player in each state."""

_FIRST_STEP = 0.2  # the length of an adaptive step, at most


@hot_kernel
def ascend(play: Floats, gradient: Floats, history: float, alpha: float) -> float:
    """Change `play` in place. `history` is the norm of all earlier gradients; the new one is given.

    A gradient carries the size of the rewards and the state's share of visits, and no constant
    rate suits all of those. The adaptive one divides them out, and has the same fixed points.
    """
    mean, steepest, size = 0.0, gradient[0], 0.0
    for slope in gradient:
        mean, steepest = mean + slope / len(gradient), max(steepest, slope)
    for slope in gradient:
        size = math.hypot(size, slope - mean)  # The projection ignores what all slopes share.
    if size > 0:
        history = math.hypot(history, size)
        for action in range(len(play)):
            slope = gradient[action] - steepest  # So no step, however long, overflows upwards.
            play[action] += _FIRST_STEP * (slope / history) if alpha == ADAPTIVE else alpha * slope
        project(play)
    return history


@hot_kernel
def project(point: Floats) -> None:
    """Move a point to the nearest vector of probabilities (Michelot's algorithm)."""
    # Measured from the largest, the entries that matter lie in (-1, 0], however long the step was.
    largest = point[0]
    for entry in point:
        largest = max(largest, entry)
    level, kept = -1.0, len(point) + 1
    while True:
        total, above = 0.0, 0
        for entry in point:
            if entry - largest > level:
                total, above = total + (entry - largest), above + 1
        if not 0 < above < kept:
            break
        level, kept = (total - 1) / above, above
    for action in range(len(point)):
        point[action] = min(max(point[action] - largest - level, 0.0), 1.0)
