"""A user's environment, with what kibitz must be told about it."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from kibitz.core.automata.formats.sources import reading
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.errors import InputError
from kibitz.core.games.common import BaseGame, refuse_unknown
from kibitz.core.games.environments import adapters
from kibitz.core.games.environments.readings import Labeller, name_of, read_label
from kibitz.core.games.policy import PolicyTable
from kibitz.core.limits import GAME_OUTCOMES

Value = TypeVar("Value")
_EPISODE_LENGTH = 1_000


class Environment:
    """A discrete PettingZoo (Parallel) or Gymnasium environment, to train on with no model.

    `labeller(observation, info)` gives the propositions that hold after a step. It and `state`
    get what `env.step` returned, so for PettingZoo both arguments are dicts by agent. With a
    labeller every agent has a task, whose machine can be learned; with none, no agent has.

    propositions: their names, or names with meanings for an LLM to read.
    tasks, sees, machines: as for the players of a game; one for all agents, or a dict by agent.
    task_reward(reward, info): the part of an agent's reward that its task pays; by default, all.
    task_ended(terminated, info): whether an agent's task has ended; by default, when the agent is
        terminated on a step with a label.
    state(observation, info): the discrete state, if the observations will not do as they are.
    episode_length: by default the environment's own limit, or else 1,000.
    """

    kind = "environment"

    def __init__(
        self,
        env: Any,
        labeller: Labeller | None = None,
        propositions: Iterable[str] | Mapping[str, str] = (),
        *,
        tasks: str | Mapping[str, str] | None = None,
        sees: Sequence[str] | Mapping[str, Sequence[str]] | None = None,
        machines: RewardMachine | Mapping[str, RewardMachine] | None = None,
        task_reward: Callable[[float, Any], float] | None = None,
        task_ended: Callable[[bool, Any], bool] | None = None,
        state: Callable[[Any, Any], Any] | None = None,
        gamma: float = 0.95,
        episode_length: int | None = None,
    ) -> None:
        self._solo = adapters.is_gymnasium(env)
        self.env, self.parallel = env, adapters.Solo(env) if self._solo else env
        self.labeller, self.state = labeller, state
        self.task_reward, self.task_ended = task_reward, task_ended
        self.agents = tuple(self.parallel.possible_agents)
        self.actions = [
            adapters.list_actions(a, self.parallel.action_space(a)) for a in self.agents
        ]
        GAME_OUTCOMES.check(math.prod(map(len, self.actions)))
        names = [str(agent) for agent in self.agents]
        columns: dict[str, list[Any]] = {
            "name": names,
            "task": _by_agent("tasks", tasks, names),
            "sees": _by_agent("sees", sees, names),
            "machine": _by_agent("machines", machines, names),
        }
        if episode_length is None:
            episode_length = adapters.own_step_limit(env) or _EPISODE_LENGTH
        fields = {
            "name": adapters.own_name(env),
            "gamma": gamma,
            "episode_length": episode_length,
            "players": [{key: row[at] for key, row in columns.items()} for at in range(len(names))],
            "propositions": _with_meanings(propositions),
        }
        with reading():
            self.game = BaseGame.model_validate(fields)
        self.installed_as: str | None = None
        self._propositions = frozenset(self.game.meanings)
        self._check_functions()

    def _check_functions(self) -> None:
        for name in ("labeller", "task_reward", "task_ended", "state"):
            function = getattr(self, name)
            if function is not None and not callable(function):
                raise InputError(f"{name}: {function!r:.80} is not a function")
        if self.labeller and not self._propositions:
            raise InputError("propositions: list the names that the labeller may return")
        about_tasks = (player.task or player.machine for player in self.game.players)
        given = self._propositions or self.task_reward or self.task_ended or any(about_tasks)
        if given and not self.labeller:
            raise InputError("labeller: propositions and tasks need one, to say what holds")

    def __repr__(self) -> str:
        return f"Environment({self.game.name})"

    def label(self, observations: Any, infos: Any) -> frozenset[str]:
        """The label of a step. The arguments are by agent, here and below."""
        if self.labeller is None:
            return frozenset()
        if self._solo:
            observations, infos = observations[adapters.SOLE_AGENT], infos[adapters.SOLE_AGENT]
        return read_label(self.labeller(observations, infos), self._propositions)

    def view(self, observations: Any, infos: Any, present: Sequence[Any]) -> list[Any]:
        """The parts of the state: each agent's observation, or None for one that is not there."""
        if self.state is None:
            return [observations.get(a) if a in present else None for a in self.agents]
        if self._solo:
            observations, infos = observations[adapters.SOLE_AGENT], infos[adapters.SOLE_AGENT]
        return [self.state(observations, infos), *(str(a) for a in self.agents if a not in present)]

    def name(self, view: Sequence[Any]) -> str:
        return name_of(view, allow_fractions=self.state is not None)

    def actor(self, policy: PolicyTable, seed: int | None = None) -> Actor:
        """What plays a policy that was learned here, in a loop of the user's own."""
        if policy.actions != tuple(map(len, self.actions)):
            raise InputError(f"policy: it is for players with {list(policy.actions)} actions")
        return Actor(self, policy, np.random.default_rng(seed))


class Actor:
    """Give `start` what `env.reset` returned, and `step` each observation and info after that.

    Both return what `env.step` takes.
    """

    def __init__(
        self, environment: Environment, policy: PolicyTable, generator: np.random.Generator
    ) -> None:
        self._environment, self._policy, self._generator = environment, policy, generator
        self._solo = environment.parallel is not environment.env
        self.memory = policy.initial_memory

    def start(self, observation: Any, info: Any) -> Any:
        self.memory = self._policy.initial_memory
        return self._act(*self._by_agent(observation, info))

    def step(self, observation: Any, info: Any) -> Any:
        seen = self._by_agent(observation, info)
        self.memory = self._policy.advance(self.memory, self._environment.label(*seen))
        return self._act(*seen)

    def _by_agent(self, *parts: Any) -> list[Any]:
        return [{adapters.SOLE_AGENT: part} if self._solo else part for part in parts]

    def _act(self, observations: Any, infos: Any) -> Any:
        environment, present = self._environment, self._environment.parallel.agents
        if not present:
            return {}
        state = environment.name(environment.view(observations, infos, present))
        drawn = self._policy.act(state, self.memory, self._generator)
        choices = zip(environment.agents, environment.actions, drawn, strict=True)
        actions = {agent: listed[at] for agent, listed, at in choices if agent in present}
        return actions[adapters.SOLE_AGENT] if self._solo else actions


def _by_agent(
    place: str, given: Value | Mapping[str, Value] | None, names: list[str]
) -> list[Value | None]:
    if not isinstance(given, Mapping):
        return [given] * len(names)
    by_name = {str(agent): value for agent, value in given.items()}
    refuse_unknown(place, "agent", by_name, names)
    return [by_name.get(name) for name in names]


def _with_meanings(propositions: Iterable[str] | Mapping[str, str]) -> dict[str, dict[str, str]]:
    if isinstance(propositions, str):
        raise InputError(f"propositions: give a list of names, such as [{propositions!r}]")
    if isinstance(propositions, Mapping):
        return {name: {"meaning": meaning} for name, meaning in propositions.items()}
    ordered = sorted(propositions) if isinstance(propositions, set | frozenset) else propositions
    return {name: {"meaning": ""} for name in ordered}
