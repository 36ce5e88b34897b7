"""Add the states of reward machines to observations, for any RL library.

It needs the extra `pettingzoo`.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Dict, MultiDiscrete, Space
from pettingzoo.utils.wrappers import BaseParallelWrapper

from kibitz.core.automata.guards import Label
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.errors import InputError
from kibitz.core.games.environments.adapters import is_gymnasium
from kibitz.core.games.environments.readings import Labeller, read_label

_KEY = "machines"
Machines = RewardMachine | Iterable[RewardMachine] | Mapping[str, RewardMachine]


def with_machine_states(env: Any, labeller: Labeller, machines: Machines) -> Any:
    """The same Gymnasium or Parallel environment, with rewards that need no further memory.

    An observation becomes {"observation": ..., "machines": ...}; one that is a dict already gains
    the second key. That holds each machine's position in its `states`, and every agent sees all.
    """
    tracker = _Tracker(labeller, machines)
    return (_GymnasiumStates if is_gymnasium(env) else _ParallelStates)(env, tracker)


class _Tracker:
    def __init__(self, labeller: Labeller, machines: Machines) -> None:
        given = machines.values() if isinstance(machines, Mapping) else machines
        self._machines = [given] if isinstance(given, RewardMachine) else list(given)
        if not self._machines or not all(isinstance(m, RewardMachine) for m in self._machines):
            raise InputError("machines: give a RewardMachine, or a list or a dict of them")
        self._labeller = labeller
        self._moves: dict[Label, list[Any]] = {}  # [machine][state]
        self.reset()

    def reset(self) -> None:
        self._states = [0] * len(self._machines)

    def advance(self, observation: Any, info: Any) -> None:
        label = read_label(self._labeller(observation, info), None)
        if label not in self._moves:
            self._moves[label] = [m.table([label]).successor[:, 0] for m in self._machines]
        self._states = [to[at] for to, at in zip(self._moves[label], self._states, strict=True)]

    def widen(self, space: Space[Any]) -> Dict:
        parts = dict(space.spaces) if isinstance(space, Dict) else {"observation": space}
        if _KEY in parts:
            raise InputError(f"env: its observations have the key {_KEY!r} already")
        return Dict(parts | {_KEY: MultiDiscrete([len(m.states) for m in self._machines])})

    def extend(self, observation: Any, space: Space[Any]) -> dict[str, Any]:
        parts = observation if isinstance(space, Dict) else {"observation": observation}
        return {**parts, _KEY: np.array(self._states, np.int64)}


class _GymnasiumStates(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, env: Any, tracker: _Tracker) -> None:
        super().__init__(env)
        self._tracker, self.observation_space = tracker, tracker.widen(env.observation_space)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Any, dict[str, Any]]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._tracker.reset()
        return self._tracker.extend(observation, self.env.observation_space), info

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        self._tracker.advance(observation, info)
        extended = self._tracker.extend(observation, self.env.observation_space)
        return extended, reward, terminated, truncated, info


class _ParallelStates(BaseParallelWrapper):  # type: ignore[misc]
    def __init__(self, env: Any, tracker: _Tracker) -> None:
        super().__init__(env)
        self._tracker = tracker
        self._inner = {agent: env.observation_space(agent) for agent in env.possible_agents}
        self.observation_spaces = {a: tracker.widen(space) for a, space in self._inner.items()}

    def observation_space(self, agent: Any) -> Dict:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        observations, infos = self.env.reset(seed=seed, options=options)
        self._tracker.reset()
        return self._extend(observations), infos

    def step(self, actions: Any) -> tuple[Any, ...]:
        observations, *outcome, infos = self.env.step(actions)
        self._tracker.advance(observations, infos)
        return self._extend(observations), *outcome, infos

    def _extend(self, observations: Mapping[Any, Any]) -> dict[Any, Any]:
        """An entry that is no agent's is left as it is."""
        return {
            key: self._tracker.extend(each, self._inner[key]) if key in self._inner else each
            for key, each in observations.items()
        }
