"""The decision process that one player faces when the others keep to a profile.

With no player free it is the profile's Markov chain. Either holds only what play can reach.
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel, inlined_kernel
from kibitz.core.equilibria.product import UNREACHED, Product, Profile
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics
from kibitz.core.games.policy import NO_ROW
from kibitz.core.limits import PRODUCT_MOVES

NOBODY = -1
_QUEUED = -2


class Process(NamedTuple):
    """Choice c at node n has the moves `first_move[k]:first_move[k + 1]`, k = n * choices + c.

    Where play is over there are no moves.
    """

    choices: int
    nodes: Ints  # [node]: its product state
    first_move: Longs  # [node * choices + 1]
    target: Ints  # [move]: a node
    chance: Floats  # [move]
    reward: Floats  # [node * choices, payee]: expected, for the free player or else for each


class JointPlay(NamedTuple):
    """Room for a list of joint actions and their chances."""

    joints: Longs
    weights: Floats

    @staticmethod
    def empty(dynamics: Dynamics) -> "JointPlay":
        size = dynamics.first_outcome.shape[1]
        return JointPlay(np.empty(size, np.int64), np.empty(size))


class _Ways(NamedTuple):
    """The joint actions that one choice may be part of."""

    outcomes: Ints  # [joint action + 1]: as in `Dynamics.first_outcome`
    joints: Longs
    weights: Floats


class _Frontier(NamedTuple):
    node_of: Ints  # [product state]
    last_move: Ints  # [product state]: the latest that leads to it
    heap: Ints  # its size, then the product states still to explore


def induce(product: Product, profile: Profile, free: int, roots: Ints | None = None) -> Process:
    """What can follow the distinct product states `roots`, or the start. `free` may be NOBODY."""
    dynamics, tasks = product.dynamics, product.tasks
    size, choices, payees = profile.rows.size, 1, len(product.players)
    if free != NOBODY:
        choices, payees = int(dynamics.actions[free]), 1
    # Pages that are never written cost nothing, so there is room for the worst case.
    room = min(product.outcomes, PRODUCT_MOVES.value)
    spare = int((dynamics.first_outcome[:, -1] - dynamics.first_outcome[:, 0]).max())
    process = Process(
        choices,
        np.empty(size, np.int32),
        np.empty(size * choices + 1, np.int64),
        np.empty(room + spare, np.int32),
        np.empty(room + spare),
        np.empty((size * choices, payees)),
    )
    roots = dynamics.start_states if roots is None else roots
    node_of, last_move = np.full((2, size), UNREACHED, np.int32)
    frontier = _Frontier(node_of, last_move, np.empty(size + 1, np.int32))
    # A sorted list is a heap.
    frontier.heap[0], frontier.heap[1 : len(roots) + 1] = len(roots), np.sort(roots)
    frontier.node_of[roots], process.first_move[0] = _QUEUED, 0
    count = _explore(
        dynamics, tasks, profile, free, room, frontier, JointPlay.empty(dynamics), process
    )
    first_move = process.first_move[: count * choices + 1]
    PRODUCT_MOVES.check(first_move[-1])
    target, chance = process.target[: first_move[-1]], process.chance[: first_move[-1]]
    reward = process.reward[: count * choices]
    return Process(choices, process.nodes[:count], first_move, target, chance, reward)


@hot_kernel
def _explore(
    dynamics: Dynamics,
    tasks: Tasks,
    profile: Profile,
    free: int,
    room: int,
    frontier: _Frontier,
    mix: JointPlay,
    process: Process,
) -> int:
    """Fill `process` and count its nodes. Lowest first, it reads the game almost in order."""
    states, stride, count = len(dynamics.terminal), stride_of(dynamics.actions, free), 0
    while frontier.heap[0]:
        here = _pop(frontier.heap)
        frontier.node_of[here], process.nodes[count], played = count, here, 0
        memory, state = divmod(here, states)
        if not tasks.over[memory]:
            row = profile.rows[memory, state]
            played = list_joint_actions(dynamics.actions, profile.play, row, free, mix)
        for choice in range(process.choices):
            line, outcomes = count * process.choices + choice, dynamics.first_outcome[state]
            ways = _Ways(outcomes[choice * stride :], mix.joints[:played], mix.weights)
            _write_moves(dynamics, tasks, memory, ways, frontier, process, line)
            for payee in range(process.reward.shape[1]):
                process.reward[line, payee] = _mean_reward(
                    dynamics, tasks, memory, ways, max(free, payee)
                )
        count += 1
        if process.first_move[count * process.choices] > room:
            return count
    for move in range(process.first_move[count * process.choices]):
        process.target[move] = frontier.node_of[np.uint32(process.target[move])]
    return count


@inlined_kernel
def _write_moves(
    dynamics: Dynamics,
    tasks: Tasks,
    memory: int,
    ways: _Ways,
    frontier: _Frontier,
    process: Process,
    line: int,
) -> None:
    """Write one move to each product state that can follow. Indices are unsigned for speed."""
    states, first = len(dynamics.terminal), process.first_move[line]
    end = first
    for index, joint in enumerate(ways.joints):
        for outcome in range(np.uint32(ways.outcomes[joint]), np.uint32(ways.outcomes[joint + 1])):
            chance = ways.weights[index] * dynamics.probability[outcome]
            after = tasks.successor[memory, np.uint32(dynamics.letter[outcome])]
            there = after * states + dynamics.successor[outcome]
            move = frontier.last_move[np.uint32(there)]
            if move >= first:
                process.chance[np.uint32(move)] += chance
                continue
            if move == UNREACHED and frontier.node_of[there] == UNREACHED:
                frontier.node_of[there] = _QUEUED
                _push(frontier.heap, there)
            frontier.last_move[np.uint32(there)] = end
            process.target[np.uint32(end)], process.chance[np.uint32(end)] = there, chance
            end += 1
    process.first_move[line + 1] = end


@inlined_kernel
def _mean_reward(dynamics: Dynamics, tasks: Tasks, memory: int, ways: _Ways, player: int) -> float:
    total = 0.0
    for index, joint in enumerate(ways.joints):
        for outcome in range(np.uint32(ways.outcomes[joint]), np.uint32(ways.outcomes[joint + 1])):
            paid = tasks.reward[memory, np.uint32(dynamics.letter[outcome]), player]
            paid += dynamics.payoffs[np.uint32(dynamics.payoff[outcome]), player]
            total += ways.weights[index] * dynamics.probability[outcome] * paid
    return total


@hot_kernel
def _push(heap: Ints, added: int) -> None:
    heap[0] += 1
    place = heap[0]
    while place > 1 and heap[place >> 1] > added:
        heap[place] = heap[place >> 1]
        place >>= 1
    heap[place] = added


@hot_kernel
def _pop(heap: Ints) -> int:
    lowest: int = heap[1]
    last, place, child = heap[heap[0]], 1, 2
    heap[0] -= 1
    while child <= heap[0]:
        child += heap[child + 1] < heap[child]
        if last <= heap[child]:
            break
        heap[place], place, child = heap[child], child, 2 * child
    heap[place] = last
    return lowest


@hot_kernel
def stride_of(actions: Longs, player: int) -> int:
    """How far apart a player's actions lie among the joint actions."""
    stride = 1
    for later in range(player + 1, len(actions)):
        stride *= actions[later]
    return stride


@hot_kernel
def list_joint_actions(actions: Longs, play: Floats, row: int, free: int, mix: JointPlay) -> int:
    """List the joint actions that a row plays, and count them. `free` takes its first action."""
    joints, weights = mix
    joints[0], weights[0] = 0, 1.0
    count, stride, column = 1, 1, play.shape[1]
    for player in range(len(actions) - 1, -1, -1):
        column -= actions[player]
        if player != free:
            likely = 0
            for action in range(actions[player]):
                likely += row == NO_ROW or play[row, column + action] > 0
            # Written from the back, so that the list so far is overwritten last.
            end = count * likely
            for action in range(actions[player] - 1, -1, -1):
                chance = 1 / actions[player] if row == NO_ROW else play[row, column + action]
                if chance > 0:
                    end -= count
                    for index in range(count):
                        joints[end + index] = joints[index] + action * stride
                        weights[end + index] = weights[index] * chance
            count *= likely
        stride *= actions[player]
    return count
