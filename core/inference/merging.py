"""Evidence-driven state merging: a machine that fits, quickly, with no promise of its size.

The tree is folded into a growing core of red states. A blue edge leaves the core, and is either
bent back to the red state that agrees with it most, or makes its node red.
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Ints, Longs
from kibitz.core.automata.machines import Table
from kibitz.core.automata.traces import ENDED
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

_CLASH = -1
_MOST_COMPARED, _TRIED_IN_HASTE = 1_000, 200  # states
_NODES_PER_CONFLICT = 1_000
_MOST_CELLS = 50_000_000


class _Work(NamedTuple):
    nodes: Ints  # a copy of the tree's, changed by folding
    red_of: Ints  # [node]: the red state that the edge into this node leads to, or NONE
    edges: Ints  # [red state, letter]: the node that stands for the edge, or NONE
    blue: Ints  # edges that leave the core
    pending: Ints  # [pair, 2]: nodes still to fold together
    undo: Ints  # [change, 3]: row, column and old value; a row below 0 is one of `edges`
    counts: Longs  # blue edges and changes


def merge_states(sample: Sample, most_states: int, budget: Budget) -> tuple[Table, Bools] | None:
    """A fitting machine and the cells of its table that traces use, unless it is too large."""
    tree = sample.tree
    size, letters = len(tree.nodes), len(sample.traces.alphabet)
    rows = min(most_states - sample.has_terminal, size, _MOST_CELLS // max(letters, 1))
    if rows < 1:
        return None
    # Only the parts of these arrays that are reached ever take up memory.
    work = _Work(
        tree.nodes.copy(),
        np.full(size, NONE, np.int32),
        np.empty((rows, letters), np.int32),
        np.empty(size, np.int32),
        np.empty((size, 2), np.int32),
        np.empty((6 * size, 3), np.int32),
        np.zeros(2, np.int64),
    )
    states = _merge(work, sample.payments.zero, budget.alarm)
    budget.worked += 5 + size / _NODES_PER_CONFLICT
    return _tabulate(sample, work, states) if states else None


def _tabulate(sample: Sample, work: _Work, states: int) -> tuple[Table, Bools]:
    edges = np.pad(
        work.edges[:states], ((0, int(sample.has_terminal)), (0, 0)), constant_values=NONE
    )
    used, facts = edges != NONE, work.nodes[edges]
    own = np.arange(len(edges), dtype=np.int32)[:, None]
    successor = np.where(
        used, np.where(facts[..., ENDING] == ENDED, states, work.red_of[edges]), own
    )
    amounts = sample.payments.amounts[sample.payments.plainest(facts[..., LOW], facts[..., HIGH])]
    reward = np.where(used, amounts, 0.0)
    if sample.idle_amount is not None:
        used[:states, 0], reward[:states, 0] = True, sample.payments.amounts[sample.idle_amount]
    return Table(successor.astype(np.int32), reward, own[:, 0] == states), used


@hot_kernel
def _merge(work: _Work, zero: int, alarm: Ints) -> int:
    """Return the number of red states, or 0 if they outgrow `edges`."""
    nodes, blue, counts = work.nodes, work.blue, work.counts
    states = 0
    blue[0], counts[0] = 0, 1
    while counts[0]:
        heaviest = 0
        for at in range(0 if alarm[0] else counts[0]):
            if nodes[blue[at], WEIGHT] > nodes[blue[heaviest], WEIGHT]:
                heaviest = at
        edge = blue[heaviest]
        counts[0] -= 1
        blue[heaviest] = blue[counts[0]]
        if nodes[edge, ENDING] == ENDED:
            continue
        best = _best_host(work, edge, states, zero, bool(alarm[0]))
        if best != NONE:
            _fold(work, best, edge, zero)
        elif states < len(work.edges):
            _make_red(work, states, edge)
            states += 1
        else:
            return 0
    return states


@hot_kernel
def _best_host(work: _Work, edge: int, states: int, zero: int, hasty: bool) -> int:
    """Among very many states, or in haste, take any: the newest have the fewest edges to clash."""
    best, best_evidence, waiting = NONE, _CLASH, work.counts[0]
    for state in range(states - 1, max(states - _TRIED_IN_HASTE, 0) - 1 if hasty else -1, -1):
        evidence = _fold(work, state, edge, zero)
        _undo(work, edge)
        work.counts[0] = waiting
        if evidence != _CLASH and evidence >= best_evidence:
            best, best_evidence = state, evidence
            if hasty or states > _MOST_COMPARED:
                break
    return best


@hot_kernel
def _make_red(work: _Work, state: int, node: int) -> None:
    work.red_of[node] = state
    for letter in range(work.edges.shape[1]):
        work.edges[state, letter] = NONE
    child = work.nodes[node, CHILD]
    while child != NONE:
        work.edges[state, work.nodes[child, LETTER]] = work.blue[work.counts[0]] = child
        work.counts[0] += 1
        child = work.nodes[child, SIBLING]


@hot_kernel
def _fold(work: _Work, state: int, edge: int, zero: int) -> int:
    """Bend `edge` to `state` and fold its subtree in. Return the evidence for that, or _CLASH."""
    nodes, pending = work.nodes, work.pending
    work.red_of[edge], work.counts[1] = state, 0
    pending[0, 0], pending[0, 1] = edge, edge
    done, waiting, evidence = 0, 1, 0
    while done < waiting:  # Breadth first, since most clashes are near.
        host, child = pending[done, 0], nodes[pending[done, 1], CHILD]
        done += 1
        while child != NONE:
            following = nodes[child, SIBLING]
            twin = _edge_or_adopt(work, host, child)
            if twin != child:
                low, high, ending = nodes[child, LOW], nodes[child, HIGH], nodes[child, ENDING]
                if disagrees(nodes, twin, low, high, ending):
                    return _CLASH
                if low == high and nodes[twin, LOW] == nodes[twin, HIGH]:
                    evidence += 1 if low == zero else 4
                _change(work, twin, LOW, max(low, nodes[twin, LOW]))
                _change(work, twin, HIGH, min(high, nodes[twin, HIGH]))
                _change(work, twin, ENDING, max(ending, nodes[twin, ENDING]))
                _change(work, twin, WEIGHT, nodes[twin, WEIGHT] + nodes[child, WEIGHT])
                if nodes[twin, ENDING] != ENDED:
                    pending[waiting, 0], pending[waiting, 1] = twin, child
                    waiting += 1
            child = following
    return evidence


@hot_kernel
def _edge_or_adopt(work: _Work, host: int, child: int) -> int:
    """The edge on the child's letter from where `host` leads. With none, the child becomes it."""
    nodes, state, letter = work.nodes, work.red_of[host], work.nodes[child, LETTER]
    if state != NONE:
        if work.edges[state, letter] == NONE:
            _record(work, -1 - state, letter, NONE)
            work.edges[state, letter] = work.blue[work.counts[0]] = child
            work.counts[0] += 1
        return int(work.edges[state, letter])
    twin = nodes[host, CHILD]
    while twin != NONE:
        if nodes[twin, LETTER] == letter:
            return int(twin)
        twin = nodes[twin, SIBLING]
    _change(work, child, SIBLING, nodes[host, CHILD])
    _change(work, host, CHILD, child)
    return child


@hot_kernel
def _change(work: _Work, node: int, column: int, value: int) -> None:
    if work.nodes[node, column] != value:
        _record(work, node, column, work.nodes[node, column])
        work.nodes[node, column] = value


@hot_kernel
def _record(work: _Work, row: int, column: int, old: int) -> None:
    at = work.counts[1]
    work.undo[at, 0], work.undo[at, 1], work.undo[at, 2] = row, column, old
    work.counts[1] += 1


@hot_kernel
def _undo(work: _Work, edge: int) -> None:
    work.red_of[edge] = NONE
    for at in range(work.counts[1] - 1, -1, -1):
        row, column, old = work.undo[at, 0], work.undo[at, 1], work.undo[at, 2]
        if row < 0:
            work.edges[-1 - row, column] = old
        else:
            work.nodes[row, column] = old
