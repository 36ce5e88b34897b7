"""An environment's steps in kibitz's terms: numbered states and letters, and split rewards."""

import math
from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any

import numpy as np

from kibitz.core.automata.guards import Label
from kibitz.core.errors import InputError, LimitError
from kibitz.core.games.environments.environment import Environment
from kibitz.core.games.environments.readings import key_of, read_reward
from kibitz.core.limits import ENVIRONMENT_LABELS, ENVIRONMENT_STATES, GAME_OUTCOMES

ENDED = 0
"""The state in which the environment has stopped play, with some task unfinished."""


class Stepper:
    """Numbers states and labels as it meets them. The lists by player describe the last step."""

    def __init__(
        self,
        environment: Environment,
        states: Sequence[str] = ("ended",),
        alphabet: Sequence[Label] = (frozenset(),),
    ) -> None:
        self.states, self.alphabet = list(states), list(alphabet)
        self._named = {name: number for number, name in enumerate(states)}
        self._keyed: dict[Hashable, int] = {}
        self._letters = {label: letter for letter, label in enumerate(alphabet)}
        self._environment, self._env, game = environment, environment.parallel, environment.game
        self._players = {agent: player for player, agent in enumerate(environment.agents)}
        self._sees = [frozenset(game.seen_by(player)) for player in game.players]
        self._actions = cache(self._list_joint_action)
        self.task_rewards, self.step_rewards = [0.0] * len(self._sees), [0.0] * len(self._sees)
        self.finished = [False] * len(self._sees)

    def reset(self, seed: int) -> int:
        """Gives the first state."""
        observations, infos = self._env.reset(seed=seed)
        if not self._env.agents:
            raise InputError("env: reset() left env.agents empty, so there is nobody to play")
        self.finished = [False] * len(self.finished)
        return self._number(observations, infos, self._env.agents)

    def step(self, joint: int) -> tuple[int, int, bool, bool]:
        """Gives the next state, the letter, whether play is over, and whether it is cut short."""
        env, chosen = self._env, self._actions(joint)
        live = tuple(env.agents)
        observations, rewards, terminations, truncations, infos = env.step(
            {agent: chosen[agent] for agent in live}
        )
        label = self._environment.label(observations, infos)
        self.task_rewards, self.step_rewards = [0.0] * len(chosen), [0.0] * len(chosen)
        stopped, cut = 0, False
        for agent in live:
            reward, terminated = rewards.get(agent, 0.0), bool(terminations.get(agent))
            self._settle(agent, read_reward("reward", reward), terminated, infos.get(agent), label)
            stopped += terminated
            cut = cut or (not terminated and bool(truncations.get(agent)))
        letter = self._letters.get(label)
        if letter is None:
            letter = self._add_letter(label)
        if all(self.finished):
            return self._number(observations, infos, live), letter, True, False
        present = env.agents
        if stopped == len(live) and all(agent in live for agent in present):
            return ENDED, letter, True, False
        if cut or not present:
            cut, present = True, [a for a in live if a in present or not terminations.get(a)]
        return self._number(observations, infos, present), letter, False, cut

    def _settle(self, agent: Any, reward: float, terminated: bool, info: Any, label: Label) -> None:
        """Split an agent's reward, and see whether its task has ended."""
        environment, player = self._environment, self._players[agent]
        if environment.labeller is None:
            self.step_rewards[player] = reward
            return
        paid = reward
        if environment.task_reward:
            paid = read_reward("task_reward", environment.task_reward(reward, info))
            self.step_rewards[player] = reward - paid
        self.task_rewards[player] = paid
        if self.finished[player]:
            if paid:
                raise InputError(
                    f"task_reward: {agent}'s task paid {paid} after it had ended; "
                    "give task_reward= or task_ended= to say what belongs to the task"
                )
        elif environment.task_ended:
            self.finished[player] = bool(environment.task_ended(terminated, info))
        elif terminated:
            # An agent that sees only part of the labels may be stopped by what it cannot see.
            sees = self._sees[player]
            explained = bool(paid) or len(sees) == len(environment.game.meanings)
            self.finished[player] = explained and not label.isdisjoint(sees)

    def _list_joint_action(self, joint: int) -> dict[Any, Any]:
        listed = self._environment.actions
        own = np.unravel_index(joint, [len(each) for each in listed])
        return {agent: listed[player][int(own[player])] for agent, player in self._players.items()}

    def _add_letter(self, label: Label) -> int:
        ENVIRONMENT_LABELS.check(len(self.alphabet) + 1)
        self._letters[label] = len(self.alphabet)
        self.alphabet.append(label)
        return self._letters[label]

    def _number(self, observations: Any, infos: Any, present: Sequence[Any]) -> int:
        view = self._environment.view(observations, infos, present)
        key = key_of(view)
        number = self._keyed.get(key)
        if number is None:
            name = self._environment.name(view)
            if name not in self._named:
                self._add_state(name)
            number = self._keyed[key] = self._named[name]
        return number

    def _add_state(self, name: str) -> None:
        count = len(self.states) + 1
        try:
            ENVIRONMENT_STATES.check(count)
            GAME_OUTCOMES.check(count * math.prod(map(len, self._environment.actions)))
        except LimitError as error:
            raise LimitError(
                f"observation: {error}; give state=, to leave out what does not matter, "
                f"such as a clock. The last was {name:.200}"
            ) from None
        self._named[name] = len(self.states)
        self.states.append(name)
