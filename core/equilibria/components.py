"""Strongly connected components, by Tarjan's algorithm.

SciPy has one, but importing it would take longer than a small run does.
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Ints, Longs
from kibitz.core.compiled import kernel

_DONE = np.iinfo(np.int32).max


class Components(NamedTuple):
    """Component c is `members[first[c]:first[c + 1]]`, ascending. No edge leads to a later one."""

    members: Ints
    first: Longs

    @property
    def largest(self) -> int:
        return int(np.diff(self.first).max())


def components_of(first_edge: Longs, target: Ints) -> Components:
    """The edges of node n lead to `target[first_edge[n]:first_edge[n + 1]]`."""
    nodes = len(first_edge) - 1
    found = Components(np.empty(nodes, np.int32), np.zeros(nodes + 2, np.int64))
    count = _tarjan(np.ascontiguousarray(first_edge), target, np.zeros((6, nodes), np.int32), found)
    return Components(found.members, found.first[: count + 1])


@kernel
def _tarjan(first_edge: Longs, target: Ints, scratch: Ints, found: Components) -> int:
    low, component, waiting = scratch[0], scratch[1], scratch[2]
    path, edges_tried, entered = scratch[3], scratch[4], scratch[5]
    clock = count = held = 0
    for root in range(len(low)):
        depth = 0 if low[root] == 0 else -1
        path[0] = root
        while depth >= 0:
            node = path[depth]
            if low[node] == 0:
                clock += 1
                low[node], entered[depth], edges_tried[depth], waiting[held] = clock, clock, 0, node
                held += 1
            edge, least = first_edge[node] + edges_tried[depth], low[node]
            while edge < first_edge[node + 1] and low[target[edge]] != 0:
                least = min(least, low[target[edge]])
                edge += 1
            low[node], edges_tried[depth] = least, edge - first_edge[node]
            if edge < first_edge[node + 1]:
                depth += 1
                path[depth] = target[edge]
                continue
            if least == entered[depth]:
                while low[node] != _DONE:
                    held -= 1
                    low[waiting[held]], component[waiting[held]] = _DONE, count
                    found.first[count + 2] += 1
                count += 1
            depth -= 1
    # A counting sort, which leaves each component's start one place earlier.
    for index in range(count):
        found.first[index + 2] += found.first[index + 1]
    for node in range(len(low)):
        found.members[found.first[component[node] + 1]] = node
        found.first[component[node] + 1] += 1
    return count
