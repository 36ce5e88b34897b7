"""Zero-sum (Def. 7) and identical-interest games, judged by the expected rewards of real play."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.equilibria.action_values import joint_action_values
from kibitz.core.equilibria.product import Product

NEGLIGIBLE = 1e-12  # of the largest reward
_BATCH = 1_000_000  # numbers


class Stage(NamedTuple):
    """A joint action in a product state, and what it pays each player on average."""

    node: int
    actions: list[int]
    rewards: list[float]


def batches(product: Product, values: Floats | None = None) -> Iterator[tuple[Ints, Floats]]:
    """The playable states a batch at a time, each with its Q-values [node, player, joint action].

    With no `values` for what follows, those are the expected rewards.
    """
    values = np.zeros((*product.shape, len(product.players))) if values is None else values
    size = max(1, _BATCH // (len(product.players) * int(product.dynamics.actions.prod())))
    for first in range(0, len(product.playable), size):
        nodes = product.playable[first : first + size]
        yield nodes, joint_action_values(product, values, nodes)


def not_zero_sum(product: Product) -> Stage | None:
    """The nearest stage whose rewards do not cancel, if there is one."""
    return _first_stage(product, lambda rewards: np.abs(rewards.sum(axis=1)))


def not_identical(product: Product) -> Stage | None:
    """The nearest stage that pays the players differently, if there is one."""
    return _first_stage(product, lambda rewards: np.ptp(rewards, axis=1))


def _first_stage(product: Product, departure: Callable[[Floats], Floats]) -> Stage | None:
    """`departure` takes rewards with the players on axis 1, and is 0 in a game of the class."""
    parts = product.tasks.reward.reshape(-1, len(product.players)), product.dynamics.payoffs
    if not any(departure(part).any() for part in parts):
        return None
    for nodes, rewards in batches(product):
        for index, joint in np.argwhere(departure(rewards) > NEGLIGIBLE * product.reward_scale):
            actions = np.unravel_index(joint, product.dynamics.actions.tolist())
            return Stage(int(nodes[index]), [*map(int, actions)], rewards[index, :, joint].tolist())
    return None
