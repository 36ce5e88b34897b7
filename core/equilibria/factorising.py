"""Policy iteration by sparse LU, for a component that sweeps do not settle.

That takes many loops that play hardly ever leaves, and next to no discount.
"""

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import splu

from kibitz.core.arrays import Floats, Ints
from kibitz.core.equilibria.sweeps import ROUNDING, Equations, sweep

_MOST_POLICIES = 1000
# Added to the diagonal, which rounding could otherwise make singular. Refinement takes it out.
_DAMPING = 1e-12
_REFINEMENTS = 4


def settle_directly(equations: Equations, enough: float, values: Floats, best: Ints) -> float:
    """Improve `values` and `best`, and give what a last sweep moved the values by."""
    size, lines = len(values), len(values) * equations.choices
    first = equations.first_term[: lines + 1].astype(np.int32)
    terms = equations.weight[: first[-1]], equations.other[: first[-1]].astype(np.int32), first
    every_line = csr_array(terms, shape=(lines, size))
    for _ in range(_MOST_POLICIES):
        chosen = np.arange(size) * equations.choices + best
        weights, before = every_line[chosen], best.copy()
        system = (eye_array(size) * (1 + _DAMPING) - weights).tocsc()
        factors = splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0)
        for _ in range(_REFINEMENTS):
            values += factors.solve(equations.constant[chosen] + weights @ values - values)
        change = sweep(equations, values, best, True, True)
        if (best == before).all() or change <= max(enough, 4 * ROUNDING * np.abs(values).max()):
            break
    return change
