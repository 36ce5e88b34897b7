"""Nodes of the prefix tree that no machine can put in one state: a lower bound on its size."""

import numpy as np

from kibitz.core.arrays import Bools, Ints
from kibitz.core.automata.traces import ENDED, GOES_ON
from kibitz.core.compiled import hot_kernel
from kibitz.core.inference.budget import Budget
from kibitz.core.inference.sample import Sample
from kibitz.core.inference.tree import (
    CHILD,
    ENDING,
    HIGH,
    LETTER,
    LOW,
    NONE,
    SIBLING,
    WEIGHT,
    disagrees,
)

_MOST_PAIRS = 4096  # compared below two nodes, before they are taken to agree
_COMPARISONS_PER_CONFLICT = 500


def find_clique(sample: Sample, candidates: int, wanted: int, budget: Budget) -> Ints:
    """Nodes that pairwise differ and are not terminal, from among the heaviest. The root is first.

    That holds once the machine whose initial state is terminal has been ruled out.
    """
    nodes = sample.tree.nodes
    weights = nodes[:, WEIGHT] * (nodes[:, CHILD] != NONE)
    if sample.has_terminal:
        weights *= nodes[:, ENDING] == GOES_ON
    lighter = np.cumsum(np.bincount(weights[1:], minlength=1))
    least = max(int(np.searchsorted(lighter, lighter[-1] - candidates)), 1)
    heavy = np.flatnonzero(weights >= least)
    rest = heavy[np.argsort(-weights[heavy], kind="stable")[:candidates]].astype(np.int32)
    clique = [0]
    while len(clique) < wanted and not budget.alarm[0]:
        budget.worked += len(rest) / _COMPARISONS_PER_CONFLICT
        rest = rest[must_differ(nodes, np.array(clique[-1:], np.int32), rest)[0]]
        if not len(rest):
            break
        clique.append(int(rest[0]))
    return np.array(clique, np.int32)


def must_differ(nodes: Ints, some: Ints, others: Ints) -> Bools:
    """[some, other]: whether the same labels after the two nodes are paid or end differently."""
    differ = np.empty((len(some), len(others)), bool)
    _compare(nodes, some, others, differ, np.empty((_MOST_PAIRS, 2), np.int32))
    return differ


@hot_kernel
def _compare(nodes: Ints, some: Ints, others: Ints, differ: Bools, pending: Ints) -> None:
    for row in range(len(some)):
        for column in range(len(others)):
            pending[0, 0], pending[0, 1] = some[row], others[column]
            differ[row, column] = some[row] != others[column] and _clash_below(nodes, pending)


@hot_kernel
def _clash_below(nodes: Ints, pending: Ints) -> bool:
    done, waiting = 0, 1
    while done < waiting:
        one, other = nodes[pending[done, 0], CHILD], nodes[pending[done, 1], CHILD]
        done += 1
        while one != NONE and other != NONE:
            gap = nodes[one, LETTER] - nodes[other, LETTER]
            if gap == 0:
                ending = nodes[other, ENDING]
                if disagrees(nodes, one, nodes[other, LOW], nodes[other, HIGH], ending):
                    return True
                if waiting < len(pending) and ending != ENDED:
                    pending[waiting, 0], pending[waiting, 1] = one, other
                    waiting += 1
            if gap <= 0:
                one = nodes[one, SIBLING]
            if gap >= 0:
                other = nodes[other, SIBLING]
    return False
