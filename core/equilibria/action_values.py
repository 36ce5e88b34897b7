"""Q-values: what each action is worth now, given what the next product state is worth."""

import numpy as np

from kibitz.core.arrays import Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel, inlined_kernel, kernel
from kibitz.core.equilibria.induced import JointPlay, list_joint_actions, stride_of
from kibitz.core.equilibria.product import Product, Profile
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics
from kibitz.core.limits import PRODUCT_MOVES


def joint_action_values(product: Product, values: Floats, nodes: Ints) -> Floats:
    """[node, player, joint action]: Q_i(s, a), from `values` [memory, state, player]."""
    shape = len(nodes), len(product.players), product.dynamics.first_outcome.shape[1] - 1
    PRODUCT_MOVES.check(shape[0] * shape[1] * shape[2])
    found = np.empty(shape)
    _fill_stages(product.dynamics, product.tasks, product.gamma, values, nodes, found)
    return found


def own_action_values(product: Product, profile: Profile, values: Floats, nodes: Ints) -> Floats:
    """[node, action]: Q_i(s, a_i), averaged over the others' play, laid out as a row of play."""
    found = np.empty((len(nodes), profile.play.shape[1]))
    _fill_averages(product.dynamics, product.tasks, product.gamma, values, nodes, profile, found)
    return found


@hot_kernel
def write_stage(
    dynamics: Dynamics, tasks: Tasks, gamma: float, values: Floats, node: int, payoffs: Floats
) -> None:
    """Write the stage game [player, joint action] of a product state: the matrix of Eq. 11."""
    memory, state = divmod(node, len(dynamics.terminal))
    first_outcome = dynamics.first_outcome
    for player in range(payoffs.shape[0]):
        for joint in range(payoffs.shape[1]):
            total = 0.0
            first, last = first_outcome[state, joint], first_outcome[state, joint + 1]
            # Unsigned, so that no index is tested for being negative.
            for outcome in range(np.uint32(first), np.uint32(last)):
                worth = worth_of(dynamics, tasks, gamma, values, memory, outcome, player)
                total += dynamics.probability[outcome] * worth
            payoffs[player, joint] = total


@inlined_kernel
def worth_of(
    dynamics: Dynamics,
    tasks: Tasks,
    gamma: float,
    values: Floats,
    memory: int,
    outcome: int,
    player: int,
) -> float:
    """What an outcome pays, and the discounted value of where it leads."""
    letter = np.uint32(dynamics.letter[outcome])
    after = np.uint32(tasks.successor[np.uint32(memory), letter])
    worth: float = (
        tasks.reward[np.uint32(memory), letter, player]
        + dynamics.payoffs[np.uint32(dynamics.payoff[outcome]), player]
        + gamma * values[after, np.uint32(dynamics.successor[outcome]), player]
    )
    return worth


@kernel
def _fill_stages(
    dynamics: Dynamics, tasks: Tasks, gamma: float, values: Floats, nodes: Ints, found: Floats
) -> None:
    for index in range(len(nodes)):
        write_stage(dynamics, tasks, gamma, values, nodes[index], found[index])


@kernel
def _fill_averages(
    dynamics: Dynamics,
    tasks: Tasks,
    gamma: float,
    values: Floats,
    nodes: Ints,
    profile: Profile,
    found: Floats,
) -> None:
    actions, size = dynamics.actions, dynamics.first_outcome.shape[1] - 1
    payoffs = np.empty((len(actions), size), np.float64)
    mix = JointPlay(np.empty(size, np.int64), np.empty(size, np.float64))
    for index in range(len(nodes)):
        write_stage(dynamics, tasks, gamma, values, nodes[index], payoffs)
        row = profile.rows[divmod(nodes[index], len(dynamics.terminal))]
        average_over_others(actions, payoffs, profile.play, row, mix, found[index])


@hot_kernel
def average_over_others(
    actions: Longs,
    payoffs: Floats,
    play: Floats,
    row: int,
    mix: JointPlay,
    averages: Floats,
) -> None:
    """Write what each action of each player earns against the others' part of a row of play."""
    column = 0
    for player in range(len(actions)):
        played = list_joint_actions(actions, play, row, player, mix)
        stride = stride_of(actions, player)
        for action in range(actions[player]):
            averages[column] = 0.0
            for index in range(played):
                averages[column] += (
                    mix.weights[index] * payoffs[player, mix.joints[index] + action * stride]
                )
            column += 1
