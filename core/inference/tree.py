"""The prefix tree of a sample, as one array."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.core.arrays import Ints, Longs
from kibitz.core.automata.traces import UNKNOWN, TraceSet
from kibitz.core.compiled import hot_kernel

NONE = -1
# A node's columns. Node 0 is the root; any other also stands for the edge that leads to it.
LETTER, LOW, HIGH, ENDING, WEIGHT, CHILD, SIBLING = range(7)
COLUMNS = 7


class PrefixTree(NamedTuple):
    nodes: Ints  # [node, column], in preorder, with siblings in the order of their letters
    node_of_step: Ints  # [step]
    clashes: Ints  # [trace]: its first step that contradicts an earlier trace, or NONE

    @classmethod
    def of(cls, traces: TraceSet, low: Ints, high: Ints, endings: NDArray[np.int8]) -> "PrefixTree":
        """From sorted traces, with each step's range of amounts and its ending."""
        nodes = np.empty((len(traces.letters) + 1, COLUMNS), np.int32)
        node_of_step, clashes = np.empty_like(traces.letters), np.empty(len(traces), np.int32)
        path = np.empty(np.diff(traces.offsets).max(initial=0) + 1, np.int32)
        steps = (traces.letters, low, high, endings, traces.offsets)
        size = _grow(*steps, nodes, node_of_step, clashes, path)
        return cls(nodes[:size], node_of_step, clashes)

    @property
    def consistent(self) -> bool:
        return bool((self.clashes == NONE).all())


@hot_kernel
def _grow(
    letters: Ints,
    low: Ints,
    high: Ints,
    endings: NDArray[np.int8],
    offsets: Longs,
    nodes: Ints,
    node_of_step: Ints,
    clashes: Ints,
    path: Ints,
) -> int:
    """The traces are sorted, so each shares its prefix with the `path` of the one before."""
    for column in range(COLUMNS):
        nodes[0, column] = NONE
    size, path[0], known_depth = 1, 0, 0
    for trace in range(len(clashes)):
        clashes[trace] = NONE
        for step in range(offsets[trace], offsets[trace + 1]):
            depth = step - offsets[trace] + 1
            if depth > known_depth or nodes[path[depth], LETTER] != letters[step]:
                if depth > known_depth:
                    nodes[path[depth - 1], CHILD] = size
                else:
                    nodes[path[depth], SIBLING] = size
                nodes[size, LETTER], nodes[size, ENDING] = letters[step], endings[step]
                nodes[size, LOW], nodes[size, HIGH] = low[step], high[step]
                nodes[size, WEIGHT], nodes[size, CHILD], nodes[size, SIBLING] = 0, NONE, NONE
                path[depth], known_depth = size, depth
                size += 1
            node = node_of_step[step] = path[depth]
            nodes[node, WEIGHT] += 1
            if disagrees(nodes, node, low[step], high[step], endings[step]):
                if clashes[trace] == NONE:
                    clashes[trace] = depth - 1
            else:
                nodes[node, LOW] = max(nodes[node, LOW], low[step])
                nodes[node, HIGH] = min(nodes[node, HIGH], high[step])
                nodes[node, ENDING] = max(nodes[node, ENDING], endings[step])
    return size


@hot_kernel
def disagrees(nodes: Ints, node: int, low: int, high: int, ending: int) -> bool:
    """Whether no edge could both be the one into `node` and pay and end like this."""
    if nodes[node, LOW] > high or nodes[node, HIGH] < low:
        return True
    return bool(ending != UNKNOWN and nodes[node, ENDING] == 1 - ending)
