"""DBQRM's kernel: Nash Q-learning over the game's state and the state of some machines."""

from typing import NamedTuple

from kibitz.core.arrays import Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.equilibria.stage import solve_stage
from kibitz.core.games.memory import Tasks
from kibitz.core.learners.draws import Stream, draw, random_integer, uniform
from kibitz.core.learners.episodes import Episode
from kibitz.core.learners.simulation import Simulator, play_episodes

UNLEARNED = 0
"""The row that all states share until they learn something: zeros, and uniform play."""


class Rows(NamedTuple):
    """A row for each (state, memory) that has learned something, in the order that they did."""

    q: Floats  # [row, player, joint action]
    updates: Ints  # [row, joint action]
    play: Floats  # [row, action]: an equilibrium of `q`, the players one after another
    values: Floats  # [row, player]: what that pays (Eq. 5)


class QTables(NamedTuple):
    rows: Rows
    row_of: Ints  # [state, memory]
    used: Longs  # [1]: the number of rows in use
    guesses: Floats  # [memory, letter, player]: the rewards that advice suggests
    doubts: Floats  # [player]: the share of episodes in which it ignores those and roams
    epsilons: Floats  # [player]: the chance of a random action in this episode
    first_actions: int
    gamma: float
    alpha: float  # 0 for a rate that falls with each entry's updates
    epsilon: float


@hot_kernel
def dbqrm(simulator: Simulator, tables: QTables, memory: Tasks, episodes: int, watch: bool) -> bool:
    """Algorithm 2."""
    return play_episodes(simulator, tables, memory, episodes, watch, act, update)


@hot_kernel
def act(tables: QTables, episode: Episode, t: int, stream: Stream) -> int:
    """Each player follows the stage game's equilibrium, or with chance epsilon acts at random."""
    if t == 0:
        for player, doubt in enumerate(tables.doubts):
            tables.epsilons[player] = 1.0 if uniform(stream) < doubt else tables.epsilon
    play = tables.rows.play[tables.row_of[episode.states[t], episode.memories[t]]]
    first = _select_action(play[: tables.first_actions], tables.epsilons[0], stream)
    if len(tables.epsilons) == 1:
        return first
    second_play = play[tables.first_actions :]
    return first * len(second_play) + _select_action(second_play, tables.epsilons[1], stream)


@hot_kernel
def _select_action(play: Floats, epsilon: float, stream: Stream) -> int:
    if uniform(stream) < epsilon:
        return int(uniform(stream) * len(play))
    return draw(play, stream)


@hot_kernel
def update(tables: QTables, episode: Episode, t: int, stream: Stream) -> None:
    """Back up each step once, but last step first, so that one reward informs its whole path."""
    if episode.over[t + 1] or t + 1 == len(episode.actions):
        for step in range(t, -1, -1):
            _back_up(tables, episode, step, stream)


@hot_kernel
def _back_up(tables: QTables, episode: Episode, t: int, stream: Stream) -> None:
    """Eq. 6 on step t, then the equilibrium of the row that it changed."""
    state, memory, joint = episode.states[t], episode.memories[t], episode.actions[t]
    rows, row = tables.rows, tables.row_of[state, memory]
    next_row = tables.row_of[episode.states[t + 1], episode.memories[t + 1]]
    next_values = rows.values[UNLEARNED if episode.over[t + 1] else next_row]
    rate, changed = _rate(tables, rows.updates[row, joint]), False
    for player, guess in enumerate(tables.guesses[memory, episode.letters[t]]):
        reward = episode.task_rewards[t, player] + episode.step_rewards[t, player] + guess
        error = reward + tables.gamma * next_values[player] - rows.q[row, player, joint]
        if error != 0:
            if row == UNLEARNED:
                row = tables.row_of[state, memory] = tables.used[0]
                tables.used[0] += 1
            rows.q[row, player, joint] += rate * error
            changed = True
    if changed:
        rows.updates[row, joint] += 1
        tie_break = random_integer(stream) << 11
        solve_stage(rows.q[row], tables.first_actions, tie_break, rows.play[row], rows.values[row])


@hot_kernel
def _rate(tables: QTables, updates: int) -> float:
    """By default (H + 1) / (H + n) for an entry's nth update, H being the horizon."""
    if tables.alpha > 0:
        return tables.alpha
    return (2 - tables.gamma) / (1 + (1 - tables.gamma) * (updates + 1))


@hot_kernel
def solve_rows(rows: Rows, used: int, first_actions: int) -> None:
    for row in range(used):
        solve_stage(rows.q[row], first_actions, 0, rows.play[row], rows.values[row])
