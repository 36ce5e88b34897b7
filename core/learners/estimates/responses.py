"""Plan one player's response to a policy, on a model that may be only roughly right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Ints
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.equilibria.induced import induce
from kibitz.core.equilibria.product import Product, Profile
from kibitz.core.equilibria.solver import Solver
from kibitz.core.games.memory import NO_TASK, Tasks, tasks_of
from kibitz.core.games.policy import NO_ROW, PolicyTable
from kibitz.core.learners.estimates.grounds import Ground

_TOLERANCE = 1e-4


class Response(NamedTuple):
    """What to play at some product states, which are told apart by some parts of the memory."""

    parts: slice  # of the players' machines, followed by the policy's
    keys: Ints  # [row, 1 + part]: the state, then each part's
    actions: Ints  # [row]


class Visits(NamedTuple):
    states: Ints  # [step]
    parts: Ints  # [step, player]: the state of its machine
    rows: Ints  # [step]: of the policy


def respond(ground: Ground, player: int, memory: Tasks, policy: PolicyTable) -> Response:
    """The best response in the model. `memory` is the players' machines, then the policy's."""
    product = Product(ground.dynamics(), memory, ground.gamma)
    rows = np.full(product.shape, NO_ROW, np.int32)
    rows[:, : len(policy.states)] = policy.rows_at(memory.parts[:, len(policy.actions) :]).T
    profile = Profile(rows, np.ascontiguousarray(policy.play, float))
    return _best(product, profile, player, slice(None))


def respond_on_average(
    ground: Ground,
    player: int,
    machine: RewardMachine | None,
    policy: PolicyTable,
    visits: Sequence[Visits],
) -> Response:
    """The same with no memory but the player's machine: the others play as they did on average."""
    machines = [machine if each == player else None for each in range(len(policy.actions))]
    memory = tasks_of(machines, ground.alphabet)
    product = Product(ground.dynamics(), memory, ground.gamma)
    none = Visits(*(np.zeros(shape, np.int32) for shape in (0, (0, len(machines)), 0)))
    states, parts, met = map(np.concatenate, zip(none, *visits, strict=True))
    rows = np.full((len((machine or NO_TASK).states), product.shape[1]), NO_ROW, np.int32)
    places, where = np.unique(parts[:, player] * rows.shape[1] + states, return_inverse=True)
    rows.ravel()[places] = np.arange(len(places))
    uniform = np.repeat(1 / np.array(policy.actions), policy.actions)
    plays = np.vstack([policy.play, uniform])  # NO_ROW is -1, which picks the last
    totals = np.column_stack([np.bincount(where, column[met]) for column in plays.T])
    profile = Profile(rows[memory.parts[:, player]], totals / np.bincount(where)[:, None])
    return _best(product, profile, player, slice(player, player + 1))


def _best(product: Product, profile: Profile, player: int, parts: slice) -> Response:
    process = induce(product, profile, player)
    solution = Solver(process).discounted(process.reward[:, 0], product.gamma, _TOLERANCE)
    memories, states = np.divmod(process.nodes, product.shape[1])
    keys = np.column_stack([states, product.tasks.parts[memories, parts]])
    return Response(parts, keys, solution.best)
