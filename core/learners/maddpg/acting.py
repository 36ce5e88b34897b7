"""MADDPG's part in the compiled loop: act by the actors, and record each step for replay.

An actor is run here, on a copy of its weights, since a call to JAX costs more than many steps.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.core.arrays import Bools, Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.games.memory import Tasks
from kibitz.core.learners.draws import Stream, select_action
from kibitz.core.learners.episodes import Episode
from kibitz.core.learners.simulation import Simulator, play_episodes

Singles = NDArray[np.float32]


class Replay(NamedTuple):
    """The latest steps, in a ring."""

    states: Ints  # [step, 2]: before and after
    memories: Ints  # [step, 2]
    actions: Ints  # [step]: the joint action
    rewards: Floats  # [step, player]
    over: Bools  # [step]


class ActorTables(NamedTuple):
    actors: tuple[Singles, ...]  # the fields of a `networks.Network`
    state_features: Ints  # [state, feature]: the numbers of the inputs that are 1
    memory_features: Ints  # [memory, feature]
    actions: Longs  # [player]: how many it has
    replay: Replay
    recorded: Longs  # [1]: the steps in all
    hidden: Singles  # [2, unit]: room for the hidden layers
    play: Floats  # [action]: room for one player's probabilities
    epsilon: float


@hot_kernel
def collect(
    simulator: Simulator, tables: ActorTables, memory: Tasks, episodes: int, watch: bool
) -> bool:
    return play_episodes(simulator, tables, memory, episodes, watch, act, record)


@hot_kernel
def act(tables: ActorTables, episode: Episode, t: int, stream: Stream) -> int:
    joint = 0
    for player in range(len(tables.actions)):
        play = tables.play[: tables.actions[player]]
        _run_actor(tables, player, episode.states[t], episode.memories[t], play)
        joint = joint * len(play) + select_action(play, tables.epsilon, stream)
    return joint


@hot_kernel
def _run_actor(tables: ActorTables, player: int, state: int, memory: int, play: Floats) -> None:
    first, first_bias, second, second_bias, last, last_bias = tables.actors
    lower, upper = tables.hidden[0], tables.hidden[1]
    for unit in range(len(lower)):
        lower[unit], upper[unit] = first_bias[player, unit], second_bias[player, unit]
    for features in (tables.state_features[state], tables.memory_features[memory]):
        for feature in features:
            _add(lower, np.float32(1), first[player, feature])
    for unit in range(len(lower)):
        if lower[unit] > 0:
            _add(upper, lower[unit], second[player, unit])
    largest, total = -math.inf, 0.0
    for action in range(len(play)):
        logit = last_bias[player, action]
        for unit in range(len(upper)):
            logit += max(upper[unit], 0) * last[player, unit, action]
        play[action], largest = logit, max(largest, logit)
    for action in range(len(play)):
        play[action] = math.exp(play[action] - largest)
        total += play[action]
    for action in range(len(play)):
        play[action] /= total


@hot_kernel
def _add(sums: Singles, times: np.float32, weights: Singles) -> None:
    for unit in range(len(sums)):
        sums[unit] += times * weights[unit]


@hot_kernel
def record(tables: ActorTables, episode: Episode, t: int, stream: Stream) -> None:
    replay = tables.replay
    at = tables.recorded[0] % len(replay.over)
    tables.recorded[0] += 1
    for side in range(2):
        replay.states[at, side] = episode.states[t + side]
        replay.memories[at, side] = episode.memories[t + side]
    replay.actions[at], replay.over[at] = episode.actions[t], episode.over[t + 1]
    for player in range(len(tables.actions)):
        replay.rewards[at, player] = (
            episode.task_rewards[t, player] + episode.step_rewards[t, player]
        )
