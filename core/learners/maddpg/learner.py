"""MADDPG on a game: `maddpg-sg` with no memory, `maddpg-as` with what has held so far."""

import numpy as np

from kibitz.core.arrays import Longs
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.games.grid import GridGame
from kibitz.core.games.model import GameModel
from kibitz.core.learners.fixed_machines import FixedMachines
from kibitz.core.learners.interfaces import Beliefs
from kibitz.core.learners.maddpg.agent import MaddpgAgent
from kibitz.core.learners.simulation import SimulatedWorld


class Maddpg(FixedMachines):
    def __init__(
        self,
        model: GameModel,
        memory: tuple[RewardMachine, ...],
        seed: int,
        alpha: float | None,
        epsilon: float | None,
    ) -> None:
        world, nothing = SimulatedWorld(model, seed), (None,) * len(model.game.players)
        agent = MaddpgAgent(world, state_features(model), seed, alpha, epsilon)
        super().__init__(world, agent, Beliefs(nothing, nothing, memory))


def state_features(model: GameModel) -> Longs:
    """[state, feature]: on a grid, each player's column and row; otherwise the state's number."""
    game = model.game
    if not isinstance(game, GridGame):
        return np.arange(len(model.dynamics.terminal))[:, None]
    cells = np.array(list(game.cells))
    places = np.indices([len(cells)] * len(game.players)).reshape(len(game.players), -1)
    return np.hstack(list(cells[places]))
