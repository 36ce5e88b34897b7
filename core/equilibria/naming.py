"""Product states and profiles in the user's terms."""

from collections.abc import Sequence

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.equilibria.product import Product
from kibitz.core.games.model import GameModel
from kibitz.core.games.policy import PolicyTable
from kibitz.core.schema import Schema


class Place(Schema):
    """A product state: the game's state, and that of each machine."""

    state: str
    memory: list[str]


class Naming:
    """For the product with the true machines and those `beside` them. Equal ones count once."""

    def __init__(
        self, model: GameModel, product: Product, beside: Sequence[RewardMachine] = ()
    ) -> None:
        self.model, self.product = model, product
        every = [*(player.machine for player in model.game.players), *beside]
        kept = {at: each for at, each in enumerate(every) if each and every.index(each) == at}
        self.machines = tuple(kept.values())
        self._parts = product.tasks.parts[:, list(kept)]

    def place(self, node: int) -> Place:
        memory, state = divmod(node, self.product.shape[1])
        parts = zip(self.machines, self._parts[memory], strict=True)
        return Place(state=self.model.state_names[state], memory=[m.states[at] for m, at in parts])

    def policy(self, nodes: Ints, play: Floats) -> PolicyTable:
        """The policy with a row of `play` for each of these product states."""
        memory, state = np.divmod(nodes, self.product.shape[1])
        keys = np.column_stack([state, self._parts[memory]]).astype(np.int32)
        actions = tuple(map(len, self.model.action_names))
        return PolicyTable(self.machines, self.model.state_names, actions, keys, play)
