"""DBQRM's kernel: Nash Q-learning over the game's state and the state of some machines."""

from typing import NamedTuple

from kibitz.core.arrays import Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.equilibria.stage import solve_stage
from kibitz.core.games.memory import Tasks
from kibitz.core.learners.draws import Stream, random_integer, select_action, uniform
from kibitz.core.learners.episodes import Episode
from kibitz.core.learners.simulation import Simulator, play_episodes

UNLEARNED = 0
"""The row that all states share until they learn something: zeros, and uniform play."""

_OWN, _GUIDED, _ROAMING = range(3)


class QTable(NamedTuple):
    """A row for each (state, memory) that has learned something, in the order that they did."""

    q: Floats  # [row, player, joint action]
    updates: Ints  # [row, joint action]
    play: Floats  # [row, action]: an equilibrium of `q`, the players one after another
    values: Floats  # [row, player]: what that pays (Eq. 5)
    used: Longs  # [1]: the number of rows in use
    row_of: Ints  # [state, the table's memory]
    memory_of: Ints  # [the agent's memory]: the table's, which runs only some of the machines


class Rates(NamedTuple):
    gamma: float
    alpha: float  # 0 for a rate that falls with each entry's updates
    epsilon: float
    guided: float  # the share of episodes in which players follow their advice until it accepts
    roaming: float  # the share in which they act wholly at random


class NashQ(NamedTuple):
    real: QTable  # learns the rewards that play pays, and gives the policy
    guide: QTable  # learns the rewards that advice suggests, and only steers play
    advice: Tasks  # the guide's memory
    rates: Rates
    first_actions: int
    manner: Longs  # [1]: of the episode in play
    rewards: Floats  # [player]: scratch


@hot_kernel
def dbqrm(simulator: Simulator, agent: NashQ, memory: Tasks, episodes: int, watch: bool) -> bool:
    """Algorithm 2."""
    return play_episodes(simulator, agent, memory, episodes, watch, act, update)


@hot_kernel
def act(agent: NashQ, episode: Episode, t: int, stream: Stream) -> int:
    """Each player follows a stage game's equilibrium, or with chance epsilon acts at random."""
    rates = agent.rates
    if t == 0:
        lot = uniform(stream) - rates.roaming
        agent.manner[0] = _ROAMING if lot < 0 else _GUIDED if lot < rates.guided else _OWN
    epsilon = 1.0 if agent.manner[0] == _ROAMING else rates.epsilon
    joint = first = 0
    for player in range(len(agent.rewards)):
        end = agent.real.play.shape[1] if player else agent.first_actions
        if agent.manner[0] == _GUIDED and _has_advice_to_follow(agent, episode, t, player):
            play = agent.guide.play[_row(agent.guide, episode, t), first:end]
        else:
            play = agent.real.play[_row(agent.real, episode, t), first:end]
        joint, first = joint * len(play) + select_action(play, epsilon, stream), end
    return joint


@hot_kernel
def _has_advice_to_follow(agent: NashQ, episode: Episode, t: int, player: int) -> bool:
    accepted = agent.advice.finished[agent.guide.memory_of[episode.memories[t]], player]
    if accepted or episode.finished[t, player]:
        return False
    return not _is_contested(agent.real, _row(agent.real, episode, t))


@hot_kernel
def _is_contested(table: QTable, row: int) -> bool:
    """Whether one player gains and the other loses in as many updates as the row has entries."""
    q, opposed = table.q[row], 0
    for joint, updates in enumerate(table.updates[row]):
        opposed += updates if q[0, joint] * q[-1, joint] < 0 else 0
    return opposed >= len(table.updates[row])


@hot_kernel
def update(agent: NashQ, episode: Episode, t: int, stream: Stream) -> None:
    """Back up each step once, but last step first, so that one reward informs its whole path."""
    if not (episode.over[t + 1] or t + 1 == len(episode.actions)):
        return
    for step in range(t, -1, -1):
        for player, paid in enumerate(episode.task_rewards[step]):
            agent.rewards[player] = paid + episode.step_rewards[step, player]
        _back_up(agent.real, agent.rewards, agent.rates, agent.first_actions, episode, step, stream)
        advised = agent.guide.memory_of[episode.memories[step]]
        if not agent.advice.over[advised]:
            guessed = agent.advice.reward[advised, episode.letters[step]]
            _back_up(agent.guide, guessed, agent.rates, agent.first_actions, episode, step, stream)


@hot_kernel
def _back_up(
    table: QTable,
    rewards: Floats,
    rates: Rates,
    first_actions: int,
    episode: Episode,
    t: int,
    stream: Stream,
) -> None:
    """Eq. 6 on step t, then the equilibrium of the row that it changed."""
    row, joint = _row(table, episode, t), episode.actions[t]
    next_values = table.values[UNLEARNED if episode.over[t + 1] else _row(table, episode, t + 1)]
    rate, changed = _rate(rates, table.updates[row, joint]), False
    for player, reward in enumerate(rewards):
        error = reward + rates.gamma * next_values[player] - table.q[row, player, joint]
        if error != 0:
            if row == UNLEARNED:
                row = table.used[0]
                table.row_of[episode.states[t], table.memory_of[episode.memories[t]]] = row
                table.used[0] += 1
            table.q[row, player, joint] += rate * error
            changed = True
    if changed:
        table.updates[row, joint] += 1
        tie_break = random_integer(stream) << 11
        solve_stage(table.q[row], first_actions, tie_break, table.play[row], table.values[row])


@hot_kernel
def _row(table: QTable, episode: Episode, moment: int) -> int:
    row: int = table.row_of[episode.states[moment], table.memory_of[episode.memories[moment]]]
    return row


@hot_kernel
def _rate(rates: Rates, updates: int) -> float:
    """By default (H + 1) / (H + n) for an entry's nth update, with H = 1 / (1 - gamma)."""
    if rates.alpha > 0:
        return rates.alpha
    return (2 - rates.gamma) / (1 + (1 - rates.gamma) * (updates + 1))


@hot_kernel
def solve_rows(table: QTable, first_actions: int) -> None:
    for row in range(table.used[0]):
        solve_stage(table.q[row], first_actions, 0, table.play[row], table.values[row])
