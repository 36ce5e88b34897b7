"""What a learner sees of play: states, labels, rewards, and whether a task has ended."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Longs
from kibitz.core.automata.guards import Label
from kibitz.core.automata.traces import TraceSet
from kibitz.core.compiled import hot_kernel
from kibitz.core.games.memory import Tasks

EPISODES, STEPS, LAST_LENGTH = range(3)


class Episode(NamedTuple):
    """The episode in play. Step t leads from moment t to moment t + 1."""

    states: Ints  # [moment]
    memories: Ints  # [moment]: the joint state of the learner's own machines
    finished: Bools  # [moment, player]: its task has ended
    over: Bools  # [moment]: play has ended, as against being cut short
    actions: Ints  # [step]: the joint action
    letters: Ints  # [step]
    task_rewards: Floats  # [step, player]
    step_rewards: Floats  # [step, player]

    @classmethod
    def blank(cls, length: int, players: int) -> "Episode":
        return cls(
            states=np.zeros(length + 1, np.int32),
            memories=np.zeros(length + 1, np.int32),
            finished=np.zeros((length + 1, players), bool),
            over=np.zeros(length + 1, bool),
            actions=np.zeros(length, np.int32),
            letters=np.zeros(length, np.int32),
            task_rewards=np.zeros((length, players)),
            step_rewards=np.zeros((length, players)),
        )


class Tally(NamedTuple):
    """Totals over all the episodes played."""

    counts: Longs  # at EPISODES, STEPS and LAST_LENGTH
    returns: Floats  # [player]: the sum of discounted returns

    @classmethod
    def blank(cls, players: int) -> "Tally":
        return cls(np.zeros(3, np.int64), np.zeros(players))

    @property
    def episodes(self) -> int:
        return int(self.counts[EPISODES])

    @property
    def steps(self) -> int:
        return int(self.counts[STEPS])

    @property
    def last_length(self) -> int:
        return int(self.counts[LAST_LENGTH])


@hot_kernel
def close_episode(episode: Episode, length: int, memory: Tasks, gamma: float, tally: Tally) -> bool:
    """Count an episode, and say whether it contradicts the machines in `memory`."""
    tally.counts[EPISODES] += 1
    tally.counts[STEPS] += length
    tally.counts[LAST_LENGTH] = length
    contradicted = False
    for player in range(len(tally.returns)):
        contradicted |= episode.finished[0, player] != memory.finished[0, player]
        earned = 0.0
        for step in range(length - 1, -1, -1):
            paid = episode.task_rewards[step, player]
            earned = paid + episode.step_rewards[step, player] + gamma * earned
            before, after = episode.memories[step], episode.memories[step + 1]
            contradicted |= paid != memory.reward[before, episode.letters[step], player]
            contradicted |= episode.finished[step + 1, player] != memory.finished[after, player]
        tally.returns[player] += earned
    return contradicted


def trace_of(
    episode: Episode, length: int, player: int, alphabet: Sequence[Label], sees: frozenset[str]
) -> TraceSet:
    """One player's trace: the labels as it sees them, up to the end of its task."""
    finished = episode.finished[: length + 1, player]
    end = int(finished.argmax()) if finished[-1] else length
    return TraceSet.from_arrays(
        [label & sees for label in alphabet],
        episode.letters[:end],
        episode.task_rewards[:end, player].copy(),
        [0, end],
        [finished[-1]],
    )
