"""Any game as a PettingZoo environment. It needs the extra `pettingzoo`."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete, Space
from pettingzoo import ParallelEnv

from kibitz.core.errors import InputError
from kibitz.core.games.files import GameSource, load_game
from kibitz.core.games.grid import GridGame

ByAgent = dict[str, Any]


class GameEnv(ParallelEnv):  # type: ignore[misc]
    """Every agent observes the game's state, and none the state of a machine.

    On a grid that is the array [x1, y1, x2, y2, ...]; in a table, the state's number. An info has
    the `state`'s name, the `label` that the agent sees, the `task_reward` within its reward, and
    whether its `task_ended`. A finished player still moves, so all are terminated together.
    """

    def __init__(self, game: GameSource, render_mode: str | None = None) -> None:
        if render_mode not in (None, "ansi"):
            raise InputError(f"render_mode: {render_mode!r} is not offered; 'ansi' is")
        self.game = load_game(game)
        self.metadata = {"name": self.game.name, "render_modes": ["ansi"]}
        self.render_mode, self.max_cycles = render_mode, self.game.episode_length
        self.possible_agents = [player.name for player in self.game.players]
        self.agents: list[str] = []
        self._model, self._generator = self.game.compile(), np.random.default_rng()
        self._sees = [self.game.seen_by(player).keys() for player in self.game.players]
        self._cells = np.array(list(self.game.cells)) if isinstance(self.game, GridGame) else None
        self.state_space = self._new_state_space()
        self.observation_spaces = {name: self._new_state_space() for name in self.possible_agents}
        counts = map(len, self._model.action_names)
        self.action_spaces = dict(zip(self.possible_agents, map(Discrete, counts), strict=True))

    def _new_state_space(self) -> Space[Any]:
        if isinstance(self.game, GridGame):
            return MultiDiscrete([*self.game.size] * len(self.game.players))
        return Discrete(len(self.game.states))

    def observation_space(self, agent: str) -> Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._generator = np.random.default_rng(seed)
        self._moment, self._steps = self._model.begin(self._generator), 0
        self.agents = list(self.possible_agents)
        return self._observations(), self._infos()

    def step(self, actions: ByAgent) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        agents, joint = self.possible_agents, self._joint_action(actions)
        if not self._moment.over:  # It can be from the start, which only a step can report.
            self._moment = self._model.step(self._moment, joint, self._generator)
        self._steps += 1
        over = self._moment.over
        cut = not over and self._steps >= self.max_cycles
        if over or cut:
            self.agents = []
        return (
            self._observations(),
            dict(zip(agents, self._moment.rewards.tolist(), strict=True)),
            dict.fromkeys(agents, over),
            dict.fromkeys(agents, cut),
            self._infos(),
        )

    def state(self) -> Any:
        if self._cells is None:
            return np.int64(self._moment.state)
        places = np.unravel_index(
            self._moment.state, [len(self._cells)] * len(self.possible_agents)
        )
        return self._cells[list(places)].ravel()

    def render(self) -> str | None:
        """The state's name."""
        return self._model.state_names[self._moment.state] if self.render_mode else None

    def _joint_action(self, actions: ByAgent) -> int:
        if not self.agents:
            raise InputError("step: no episode is in play; call reset()")
        joint = 0
        for agent, names in zip(self.agents, self._model.action_names, strict=True):
            action = actions.get(agent)
            if action not in range(len(names)):
                raise InputError(f"actions: {agent} needs one from 0 to {len(names) - 1}: {action}")
            joint = joint * len(names) + int(actions[agent])
        return joint

    def _observations(self) -> ByAgent:
        state = self.state()
        return {agent: state.copy() for agent in self.possible_agents}

    def _infos(self) -> ByAgent:
        state, memory, _, label, paid, _ = self._moment
        name, ended = self._model.state_names[state], self._model.tasks.finished[memory]
        rows = zip(self.possible_agents, self._sees, paid.tolist(), ended.tolist(), strict=True)
        return {
            agent: {
                "state": name,
                "label": sorted(label & sees),
                "task_reward": reward,
                "task_ended": finished,
            }
            for agent, sees, reward, finished in rows
        }
