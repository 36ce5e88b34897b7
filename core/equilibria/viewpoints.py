"""The product as one player sees it: without the memory that makes no difference to it.

Another player's machine counts only through the policy and the end of play, and the policy's memory
only while it still changes what is played.
"""

from collections.abc import Hashable, Iterable
from functools import cached_property

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.equilibria.induced import NOBODY, induce
from kibitz.core.equilibria.product import Product, Profile
from kibitz.core.equilibria.solver import Solver
from kibitz.core.games.memory import Tasks
from kibitz.core.limits import PRODUCT_MOVES

_MOST_SPLITS = 30  # A long counter needs one for each count, and gains nothing by them.


class Viewpoint:
    """A product in which each lump of memories is one, with the profile and roots on it."""

    def __init__(
        self, whole: Product, profile: Profile, roots: Ints | None, lump: Ints, halts: Bools
    ) -> None:
        self.lump, tasks, states = lump, whole.tasks, whole.shape[1]
        kept = np.unique(lump, return_index=True)[1]
        lumped = Tasks(
            lump[tasks.successor[kept]],
            tasks.parts[kept],
            tasks.reward[kept],
            tasks.finished[kept],
            halts[kept],
        )
        self.product = Product(whole.dynamics, lumped, whole.gamma)
        self.profile, self.roots = Profile(profile.rows[kept], profile.play), roots
        if roots is not None:
            is_root = np.zeros(self.product.shape, bool)
            is_root[lump[roots // states], roots % states] = True
            self.roots = np.flatnonzero(is_root).astype(np.int32)

    @cached_property
    def chain(self) -> Solver:
        return self.facing(NOBODY)

    @property
    def has_chain(self) -> bool:
        return "chain" in vars(self)

    def gather(self, amounts: Floats) -> Floats:
        """[node of the chain]: the sum of `amounts` [memory, state] of the whole product."""
        lumped = np.zeros(self.product.shape)
        for memory, lump in enumerate(self.lump):
            lumped[lump] += amounts[memory]
        return lumped.ravel()[self.chain.process.nodes]

    def facing(self, player: int) -> Solver:
        return Solver(induce(self.product, self.profile, player, self.roots))


def viewpoints(product: Product, profile: Profile, roots: Ints | None) -> list[Viewpoint]:
    """[player]. Players who lump the same memories share one."""
    tasks, found = product.tasks, []
    shared: dict[bytes, Viewpoint] = {}
    played = _number(rows.tobytes() for rows in profile.rows)
    for player in product.players:
        finished = tasks.finished[:, player]
        # With no step rewards, what follows the end of its task is nothing to a player.
        halts = tasks.over if product.dynamics.payoffs[:, player].any() else tasks.over | finished
        paid = (rewards.tobytes() for rewards in tasks.reward[:, :, player])
        traits = zip(finished.tolist(), halts.tolist(), played.tolist(), paid, strict=True)
        lump = _refine(_number(each[:2] if each[1] else each for each in traits), tasks, halts)
        key = lump.tobytes() + halts.tobytes()
        if key not in shared:
            shared[key] = Viewpoint(product, profile, roots, lump, halts)
        found.append(shared[key])
    return found


def fewest_chains(views: list[Viewpoint], whole: Viewpoint) -> list[Viewpoint]:
    """[player]: a view to follow play in. One serves all, unless their own are smaller in all."""
    own = sum(view.product.outcomes for view in set(views))
    shared = whole.product.outcomes <= min(own, PRODUCT_MOVES.value) and len(set(views)) > 1
    return [whole] * len(views) if shared else views


def _refine(lump: Ints, tasks: Tasks, halts: Bools) -> Ints:
    """Split lumps until every letter takes all of a lump to one lump (Moore's algorithm)."""
    for _ in range(_MOST_SPLITS):
        onward = np.where(halts[:, None], 0, lump[tasks.successor])
        split = _number(row.tobytes() for row in np.column_stack([lump, onward]))
        if split.max() == lump.max():
            return lump
        lump = split
    return np.arange(len(lump), dtype=np.int32)


def _number(keys: Iterable[Hashable]) -> Ints:
    """Number the distinct keys as they come, so that the initial memory stays 0."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int32)
