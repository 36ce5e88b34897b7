"""Push on, a whole component at a time, the probability that has spread too thin to follow.

A component's expected visits solve linear equations. They need not be exact: whatever they leave
over is counted as still in play. So a component costs only as much as the probability that gets to
it deserves, and most get next to none.
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.compiled import hot_kernel, kernel
from kibitz.core.equilibria.components import Components
from kibitz.core.equilibria.induced import Process
from kibitz.core.equilibria.sweeps import Equations, evaluate

_OUTSIDE = -1
# A component gets steps for this many terms in all, within bounds.
_TERMS, _FEWEST_STEPS, _MOST_STEPS = 50_000_000, 120, 2_000


class _Flow(NamedTuple):
    gamma: float
    stops: Bools  # [node]: what gets there goes no further
    left: Floats  # [node]: not pushed yet; below 0 where too much was
    visits: Floats  # [node]


class _Room(NamedTuple):
    """For one component, whose members are numbered from 0."""

    equations: Equations
    place: Ints  # [node]: its number, or _OUTSIDE
    visits: Floats
    only_choice: Ints


def flow_on(
    chain: Process, components: Components, gamma: float, stops: Bools, left: Floats, aim: float
) -> Floats:
    """[node]: the discounted visits of `left`, which keeps what stopped and about `aim` more."""
    nodes, moves = len(chain.nodes), len(chain.target)
    terms = np.empty(moves, np.uint32), np.empty(moves)
    equations = Equations(1, np.zeros(nodes + 2, np.uint32), *terms, np.empty(nodes))
    place = np.full(nodes, _OUTSIDE, np.int32)
    room = _Room(equations, place, np.empty(nodes), np.zeros(nodes, np.int32))
    flow = _Flow(float(gamma), stops, left, np.zeros(nodes))
    _flow_in_turn(chain, components, flow, aim / nodes, room)
    return flow.visits


def prospects(chain: Process, components: Components, wanted: Bools) -> tuple[Bools, Bools]:
    """[node]: where play is sure to get to a `wanted` node, and where it never can."""
    may_hit, may_miss = np.zeros((2, len(wanted)), bool)
    _look_ahead(chain, components, wanted, may_hit, may_miss)
    return wanted | ~may_miss, ~may_hit


@kernel
def _flow_in_turn(
    chain: Process, components: Components, flow: _Flow, enough: float, room: _Room
) -> None:
    """`enough` is what may be left at a node."""
    for component in range(len(components.first) - 2, -1, -1):
        members = components.members[components.first[component] : components.first[component + 1]]
        size, waiting = len(members), 0.0
        for node in members:
            waiting += 0.0 if flow.stops[node] else abs(flow.left[node])
        if waiting <= enough * size:
            continue
        _write_equations(chain, members, flow, room)
        visits = room.visits[:size]
        visits[:] = 0.0
        affordable = _TERMS // (1 + int(room.equations.first_term[size]))
        steps = min(max(affordable, _FEWEST_STEPS), _MOST_STEPS)
        evaluate(room.equations, 4 * enough, steps, visits, room.only_choice)
        _push(chain, members, visits, flow)


@hot_kernel
def _write_equations(chain: Process, members: Ints, flow: _Flow, room: _Room) -> None:
    """A node's visits are what is left there and what the others send it, self-loops solved."""
    _, first_term, other, weight, constant = room.equations
    place, size = room.place, len(members)
    for index in range(size):
        place[members[index]] = _OUTSIDE if flow.stops[members[index]] else index
        first_term[index + 2], constant[index] = 0, 1.0
    first_term[1] = 0
    for node in members:
        if not flow.stops[node]:
            for move in range(chain.first_move[node], chain.first_move[node + 1]):
                there = np.uint32(chain.target[move])
                if there == node:
                    constant[place[node]] -= flow.gamma * chain.chance[move]
                elif place[there] != _OUTSIDE:
                    first_term[np.uint32(place[there] + 2)] += 1
    for index in range(size):
        first_term[index + 2] += first_term[index + 1]
        constant[index] = 1 / constant[index] if constant[index] > 0 else 0.0
    for node in members:
        if not flow.stops[node]:
            for move in range(chain.first_move[node], chain.first_move[node + 1]):
                there = np.uint32(chain.target[move])
                if there != node and place[there] != _OUTSIDE:
                    line = np.uint32(place[there])
                    term = first_term[line + 1]
                    other[term] = place[node]
                    weight[term] = flow.gamma * chain.chance[move] * constant[line]
                    first_term[line + 1] = term + 1
    for index in range(size):
        node = members[index]
        constant[index] *= 0.0 if flow.stops[node] else flow.left[node]
        place[node] = _OUTSIDE


@hot_kernel
def _push(chain: Process, members: Ints, visits: Floats, flow: _Flow) -> None:
    for index, node in enumerate(members):
        flow.visits[node] = visits[index]
        flow.left[node] -= visits[index]
        onward = flow.gamma * visits[index]
        for move in range(chain.first_move[node], chain.first_move[node + 1]):
            flow.left[np.uint32(chain.target[move])] += onward * chain.chance[move]


@hot_kernel
def _look_ahead(
    chain: Process, components: Components, wanted: Bools, may_hit: Bools, may_miss: Bools
) -> None:
    """Until a component is marked, neither holds of it, which tells its own moves from the rest."""
    for component in range(len(components.first) - 1):
        members = components.members[components.first[component] : components.first[component + 1]]
        hit = miss = False
        for node in members:
            hit |= wanted[node]
            for move in range(chain.first_move[node], chain.first_move[node + 1]):
                there = np.uint32(chain.target[move])
                hit, miss = hit | may_hit[there], miss | may_miss[there]
        for node in members:
            may_hit[node], may_miss[node] = hit, miss or not hit
