"""The decision process that one player faces when the others keep to a profile.

With no player free it is the profile's Markov chain. Either holds only what play can reach.
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel, kernel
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


def induce(product: Product, profile: Profile, free: int, roots: Ints | None = None) -> Process:
    """What can follow the product states `roots`, by default the start. `free` may be NOBODY."""
    dynamics, tasks = product.dynamics, product.tasks
    size, halts = profile.rows.size, tasks.over
    choices, payees = 1, len(product.players)
    if free != NOBODY:
        choices, payees = int(dynamics.actions[free]), 1
        if not dynamics.payoffs[:, free].any():
            halts = halts | tasks.finished[:, free]
    # Pages that are never written cost nothing, so there is room for the worst case.
    room = min(int((~halts).sum()) * len(dynamics.successor), PRODUCT_MOVES.value)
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
    scratch = np.full((3, size), UNREACHED, np.int32)
    count = _explore(dynamics, tasks, halts, profile, free, roots, room, scratch, process)
    first_move = process.first_move[: count * choices + 1]
    PRODUCT_MOVES.check(first_move[-1])
    target, chance = process.target[: first_move[-1]], process.chance[: first_move[-1]]
    reward = process.reward[: count * choices]
    return Process(choices, process.nodes[:count], first_move, target, chance, reward)


@kernel
def _explore(
    dynamics: Dynamics,
    tasks: Tasks,
    halts: Bools,
    profile: Profile,
    free: int,
    roots: Ints,
    room: int,
    scratch: Ints,
    process: Process,
) -> int:
    """Fill `process` and count its nodes. It takes one memory at a time, to stay in the cache."""
    node_of, behind, slot = scratch[0], scratch[1], scratch[2]
    states, choices = len(dynamics.terminal), process.choices
    queues = np.empty((len(halts), 2), np.int32)
    for memory in range(len(halts)):
        queues[memory, 0] = UNREACHED
    for root in roots:
        _enqueue(queues[root // states], behind, node_of, root)
    joints = np.empty(dynamics.first_outcome.shape[1], np.int64)
    weights = np.empty(len(joints), np.float64)
    stride = stride_of(dynamics.actions, free)
    count = end = memory = idle = process.first_move[0] = 0
    while idle < len(halts):
        here = queues[memory, 0]
        if here == UNREACHED:
            memory, idle = (memory + 1) % len(halts), idle + 1
            continue
        queues[memory, 0], node_of[here], process.nodes[count], idle = behind[here], count, here, 0
        state, played = here - memory * states, 0
        if not halts[memory]:
            row = profile.rows[memory, state]
            played = list_joint_actions(dynamics.actions, profile.play, row, free, joints, weights)
        for choice in range(choices):
            first, line = end, count * choices + choice
            for payee in range(process.reward.shape[1]):
                process.reward[line, payee] = 0.0
            for index in range(played):
                joint = joints[index] + choice * stride
                outcomes = dynamics.first_outcome
                for outcome in range(outcomes[state, joint], outcomes[state, joint + 1]):
                    chance = weights[index] * dynamics.probability[outcome]
                    letter, payoff = dynamics.letter[outcome], dynamics.payoff[outcome]
                    for payee in range(process.reward.shape[1]):
                        player = max(free, payee)
                        paid = (
                            tasks.reward[memory, letter, player] + dynamics.payoffs[payoff, player]
                        )
                        process.reward[line, payee] += chance * paid
                    after = tasks.successor[memory, letter]
                    there = after * states + dynamics.successor[outcome]
                    if slot[there] >= first:
                        process.chance[slot[there]] += chance
                        continue
                    slot[there], process.target[end], process.chance[end] = end, there, chance
                    end += 1
                    if node_of[there] == UNREACHED:
                        _enqueue(queues[after], behind, node_of, there)
            process.first_move[line + 1] = end
        count += 1
        if end > room:
            return count
    for move in range(end):
        process.target[move] = node_of[process.target[move]]
    return count


@hot_kernel
def _enqueue(ends: Ints, behind: Ints, node_of: Ints, added: int) -> None:
    """Append to a linked list whose first and last members are `ends`."""
    if ends[0] == UNREACHED:
        ends[0] = added
    else:
        behind[ends[1]] = added
    ends[1], node_of[added] = added, _QUEUED


@hot_kernel
def stride_of(actions: Longs, player: int) -> int:
    """How far apart a player's actions lie among the joint actions."""
    stride = 1
    for later in range(player + 1, len(actions)):
        stride *= actions[later]
    return stride


@hot_kernel
def list_joint_actions(
    actions: Longs, play: Floats, row: int, free: int, joints: Longs, weights: Floats
) -> int:
    """List the joint actions that a row plays, and count them. `free` takes its first action."""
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
