"""Where an estimate is made: a world to play in, and the best model of it that there is."""

import dataclasses
import math
from collections.abc import Sequence
from typing import Any, Protocol

from kibitz.core.games.environments.counting import counted_dynamics
from kibitz.core.games.environments.environment import Environment
from kibitz.core.games.model import Dynamics, GameModel
from kibitz.core.learners.draws import Stream
from kibitz.core.learners.environment_world import EnvironmentWorld
from kibitz.core.learners.interfaces import World
from kibitz.core.learners.simulation import SimulatedWorld

_NEGLIGIBLE = 1e-3
_LONGEST_EPISODE = 10_000


class Ground(World, Protocol):
    stream: Stream

    def dynamics(self) -> Dynamics: ...


class KnownGround(SimulatedWorld):
    """A game. Values have no horizon, so its episodes last until little is left to earn."""

    def __init__(self, model: GameModel) -> None:
        horizon = math.ceil(math.log(_NEGLIGIBLE, max(model.game.gamma, _NEGLIGIBLE)))
        game = model.game.model_copy(update={"episode_length": min(horizon, _LONGEST_EPISODE)})
        super().__init__(dataclasses.replace(model, game=game), seed=0)
        self.stream, self._named = self._simulator.stream, model

    @property
    def state_names(self) -> Sequence[str]:
        return self._named.state_names

    def dynamics(self) -> Dynamics:
        return self._named.dynamics


class CountedGround(EnvironmentWorld):
    """A copy of the world that training plays in, so that measuring changes nothing there."""

    def __init__(self, environment: Environment, trained_in: dict[str, Any]) -> None:
        super().__init__(environment, seed=0)
        self._counted_before = trained_in["counts"]
        self.restore(trained_in | {"counts": self.counts.snapshot()})

    def dynamics(self) -> Dynamics:
        counts = self._counted_before, self.counts.snapshot()
        return counted_dynamics(counts, len(self.state_names), self.actions)
