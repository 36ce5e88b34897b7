"""The kernels of sampled policy gradient. A player uses no action or reward but its own."""

from typing import NamedTuple

from kibitz.core.arrays import Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.games.memory import Tasks
from kibitz.core.learners.draws import Stream, select_action
from kibitz.core.learners.episodes import Episode
from kibitz.core.learners.policy_gradient.ascent import ascend
from kibitz.core.learners.simulation import Simulator, play_episodes

_BASELINE_VISITS = 100  # A baseline is the mean of about this many of the latest returns.


class Learned(NamedTuple):
    play: Floats  # [state, memory, action]: the players' probabilities, one after another
    history: Floats  # [state, memory, player]: see `ascend`
    baseline: Floats  # [state, memory, player]: the return that it expects from there
    visits: Longs  # [state, memory]


class GradientTables(NamedTuple):
    learned: Learned
    # Room for the work on one episode. A state's gradient is kept under the step of its last visit.
    last_visit: Ints  # [state, memory]
    gradient: Floats  # [step, action]
    returns: Floats  # [moment, player]
    first_action: Longs  # [player + 1]: where its actions start in a row
    gamma: float
    alpha: float
    epsilon: float


@hot_kernel
def reinforce(
    simulator: Simulator, tables: GradientTables, memory: Tasks, episodes: int, watch: bool
) -> bool:
    return play_episodes(simulator, tables, memory, episodes, watch, act, update)


@hot_kernel
def act(tables: GradientTables, episode: Episode, t: int, stream: Stream) -> int:
    play, first, joint = (
        tables.learned.play[episode.states[t], episode.memories[t]],
        tables.first_action,
        0,
    )
    for player in range(len(first) - 1):
        own = play[first[player] : first[player + 1]]
        joint = joint * len(own) + select_action(own, tables.epsilon, stream)
    return joint


@hot_kernel
def update(tables: GradientTables, episode: Episode, t: int, stream: Stream) -> None:
    """One step of Eq. 14 at the end of each episode."""
    if episode.over[t + 1] or t + 1 == len(episode.actions):
        _add_up_returns(tables, episode, t + 1)
        _estimate_gradient(tables, episode, t + 1)
        for step in range(t + 1):
            _improve(tables, episode.states[step], episode.memories[step], step)


@hot_kernel
def _add_up_returns(tables: GradientTables, episode: Episode, length: int) -> None:
    """Where an episode was cut short, the baseline stands for the rest."""
    returns = tables.returns
    rest = tables.learned.baseline[episode.states[length], episode.memories[length]]
    for player in range(len(rest)):
        returns[length, player] = 0.0 if episode.over[length] else rest[player]
        for t in range(length - 1, -1, -1):
            reward = episode.task_rewards[t, player] + episode.step_rewards[t, player]
            returns[t, player] = reward + tables.gamma * returns[t + 1, player]


@hot_kernel
def _estimate_gradient(tables: GradientTables, episode: Episode, length: int) -> None:
    """Eq. 13 on one episode, less a baseline, which lowers the variance and keeps the mean."""
    learned, first, epsilon = tables.learned, tables.first_action, tables.epsilon
    for t in range(length):
        tables.last_visit[episode.states[t], episode.memories[t]] = t
        tables.gradient[t] = 0.0
    discount = 1.0
    for t in range(length):
        state, memory, joint = episode.states[t], episode.memories[t], int(episode.actions[t])
        gradient = tables.gradient[tables.last_visit[state, memory]]
        for player in range(len(first) - 2, -1, -1):
            count = first[player + 1] - first[player]
            joint, action = joint // count, first[player] + joint % count
            chance = (1 - epsilon) * learned.play[state, memory, action] + epsilon / count
            advantage = tables.returns[t, player] - learned.baseline[state, memory, player]
            gradient[action] += discount * advantage * (1 - epsilon) / chance
        discount *= tables.gamma


@hot_kernel
def _improve(tables: GradientTables, state: int, memory: int, t: int) -> None:
    learned, first = tables.learned, tables.first_action
    learned.visits[state, memory] += 1
    weight = 1 / min(learned.visits[state, memory], _BASELINE_VISITS)
    baseline, history = learned.baseline[state, memory], learned.history[state, memory]
    for player in range(len(baseline)):
        baseline[player] += weight * (tables.returns[t, player] - baseline[player])
        if tables.last_visit[state, memory] == t:
            play = learned.play[state, memory, first[player] : first[player + 1]]
            gradient = tables.gradient[t, first[player] : first[player + 1]]
            history[player] = ascend(play, gradient, history[player], tables.alpha)
