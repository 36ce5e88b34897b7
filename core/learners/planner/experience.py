"""What play has shown of the game: counts that hold for every state of every machine.

States get a *slot* in the order that they are first seen. A *pair* is a slot and a joint action.
"""

import math
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from kibitz.core.arrays import Bools, Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.games.model import Dynamics
from kibitz.core.learners.episodes import Episode

Array = TypeVar("Array", bound=NDArray[Any])

END = 0
"""The slot that play moves to when the game ends it. No outcome has this number either."""

SLOTS, OUTCOMES = range(2)
STARTS, LIVE = range(2)
TRIES, SURPRISES, FIRST = range(3)
SUCCESSOR, LETTER, COUNT, NEXT = range(4)


class Experience(NamedTuple):
    """A pair's outcomes form a linked list, the most frequent first."""

    used: Longs  # at SLOTS and OUTCOMES
    slot_of: Ints  # [state]: END if it was never seen
    slots: Longs  # [slot, STARTS or LIVE]: how often play began there, and was not over there
    pairs: Longs  # [slot, joint action, TRIES, SURPRISES or FIRST]
    paid: Floats  # [slot, joint action, player]: the mean step reward
    scatter: Floats  # [slot, joint action, player]: the root of its summed squared deviations
    outcomes: Longs  # [outcome, SUCCESSOR, LETTER, COUNT or NEXT]
    stakes: Floats  # the summed sizes of the players' rewards: taken together, and one by one

    @classmethod
    def blank(cls, players: int, joint_actions: int) -> "Experience":
        return cls(
            used=np.ones(2, np.int64),
            slot_of=np.zeros(0, np.int32),
            slots=np.zeros((1, 2), np.int64),
            pairs=np.zeros((1, joint_actions, 3), np.int64),
            paid=np.zeros((1, joint_actions, players)),
            scatter=np.zeros((1, joint_actions, players)),
            outcomes=np.zeros((1, 4), np.int64),
            stakes=np.zeros(2),
        )

    def with_room(self, states: int, steps: int) -> "Experience":
        """With room for that many more steps, among that many states."""
        slots = min(states + 1, self.used[SLOTS] + 2 * steps)
        return self._replace(
            slot_of=grown(self.slot_of, states),
            slots=grown(self.slots, slots),
            pairs=grown(self.pairs, slots),
            paid=grown(self.paid, slots),
            scatter=grown(self.scatter, slots),
            outcomes=grown(self.outcomes, self.used[OUTCOMES] + steps),
        )

    def trimmed(self) -> "Experience":
        slots, outcomes = self.used
        return self._replace(
            slots=self.slots[:slots],
            pairs=self.pairs[:slots],
            paid=self.paid[:slots],
            scatter=self.scatter[:slots],
            outcomes=self.outcomes[:outcomes],
        )

    @property
    def tries(self) -> Longs:
        """[slot, joint action]"""
        return self.pairs[: self.used[SLOTS], :, TRIES]

    @property
    def episodes(self) -> int:
        return int(self.slots[: self.used[SLOTS], STARTS].sum())

    @property
    def untried_share(self) -> float:
        """Of the pairs in which play goes on."""
        tries = self.tries[self.slots[: self.used[SLOTS], LIVE] > 0]
        return float(np.count_nonzero(tries == 0) / max(tries.size, 1))

    def states(self) -> Ints:
        """[slot]: its state."""
        states, seen = np.zeros(self.used[SLOTS], np.int32), np.flatnonzero(self.slot_of)
        states[self.slot_of[seen]] = seen
        return states

    @property
    def common_interest(self) -> float:
        """0 if the rewards seen were zero-sum, and 1 if they never pulled apart."""
        together, apart = self.stakes
        return float(together / apart) if apart else 1.0

    def usual_noise(self) -> float:
        """The chance that a try does something unusual, over the pairs that were tried again."""
        tries, surprises = self.tries, self.pairs[: self.used[SLOTS], :, SURPRISES]
        repeated = tries > 1
        return float(
            ((surprises[repeated] / (tries[repeated] - 1)).sum() + 1) / (repeated.sum() + 2)
        )

    def noise(self) -> Floats:
        """[slot, joint action]: that chance for each pair, with the usual one as its prior."""
        surprises = self.pairs[: self.used[SLOTS], :, SURPRISES]
        noise: Floats = (surprises + self.usual_noise()) / np.maximum(self.tries, 1)
        return noise

    def heard(self, letters: int) -> Bools:
        """[letter]: some step had it."""
        return np.bincount(self.outcomes[1 : self.used[OUTCOMES], LETTER], minlength=letters) > 0

    def dynamics(self, actions: tuple[int, ...]) -> Dynamics:
        """The game by its frequencies, over slots. A pair that was never tried has no outcomes."""
        slots, joints = self.tries.shape
        starts = self.slots[:slots, STARTS]
        successor, letter, payoff = np.empty((3, self.used[OUTCOMES] - 1), np.int32)
        dynamics = Dynamics(
            actions=np.array(actions, np.int64),
            start_states=np.flatnonzero(starts).astype(np.int32),
            start_probabilities=starts[starts > 0] / max(starts.sum(), 1),
            terminal=self.slots[:slots, LIVE] == 0,
            first_outcome=np.empty((slots, joints + 1), np.int32),
            successor=successor,
            probability=np.empty(len(successor)),
            letter=letter,
            payoff=payoff,
            payoffs=self.paid[:slots].reshape(slots * joints, -1),
        )
        _list_outcomes(self, dynamics)
        return dynamics


def grown(array: Array, length: int, axis: int = 0) -> Array:
    """The array itself if it is that long, or else padded with zeros to at least twice its size."""
    if array.shape[axis] >= length:
        return array
    shape = list(array.shape)
    shape[axis] = max(length, 2 * shape[axis])
    larger = np.zeros_like(array, shape=shape)
    larger[tuple(map(slice, array.shape))] = array
    return cast(Array, larger)


@hot_kernel
def begin(experience: Experience, state: int) -> None:
    slot = _slot(experience, state)
    experience.slots[slot, STARTS] += 1
    experience.slots[slot, LIVE] += 1


@hot_kernel
def record(experience: Experience, episode: Episode, t: int, tasks_ended: bool) -> None:
    """Count step t. If play ended with the tasks, the game itself might have gone on."""
    slot, joint = experience.slot_of[episode.states[t]], episode.actions[t]
    over, reached = episode.over[t + 1], END
    if tasks_ended or not over:
        reached = _slot(experience, episode.states[t + 1])
        experience.slots[reached, LIVE] += not over
    pair, paid = experience.pairs[slot, joint], experience.paid[slot, joint]
    usual = _count(experience, pair, reached, episode.letters[t])
    pair[TRIES] += 1
    scatter, together = experience.scatter[slot, joint], 0.0
    for player in range(len(paid)):
        reward = episode.step_rewards[t, player]
        error = reward - paid[player]
        usual &= error == 0
        paid[player] += error / pair[TRIES]
        scatter[player] = math.hypot(scatter[player], error * math.sqrt(1 - 1 / pair[TRIES]))
        together += reward + episode.task_rewards[t, player]
        experience.stakes[1] += abs(reward + episode.task_rewards[t, player])
    experience.stakes[0] += abs(together)
    pair[SURPRISES] += pair[TRIES] > 1 and not usual


@hot_kernel
def _slot(experience: Experience, state: int) -> int:
    if experience.slot_of[state] == END:
        experience.slot_of[state] = experience.used[SLOTS]
        experience.used[SLOTS] += 1
    slot: int = experience.slot_of[state]
    return slot


@hot_kernel
def _count(experience: Experience, pair: Longs, reached: int, letter: int) -> bool:
    """Count an outcome of a pair, and say whether it was already the most frequent."""
    outcomes, first = experience.outcomes, pair[FIRST]
    before, outcome = END, first
    while outcome != END and (
        outcomes[outcome, SUCCESSOR] != reached or outcomes[outcome, LETTER] != letter
    ):
        before, outcome = outcome, outcomes[outcome, NEXT]
    if outcome == END:
        outcome = experience.used[OUTCOMES]
        experience.used[OUTCOMES] += 1
        outcomes[outcome, SUCCESSOR], outcomes[outcome, LETTER] = reached, letter
        if before != END:
            outcomes[before, NEXT] = outcome
    outcomes[outcome, COUNT] += 1
    if outcomes[outcome, COUNT] > outcomes[first, COUNT]:
        outcomes[before, NEXT], outcomes[outcome, NEXT] = outcomes[outcome, NEXT], first
        pair[FIRST] = outcome
    return bool(outcome == first)


@hot_kernel
def _list_outcomes(experience: Experience, dynamics: Dynamics) -> None:
    outcomes, joints, end = experience.outcomes, experience.pairs.shape[1], 0
    for slot in range(len(dynamics.terminal)):
        dynamics.first_outcome[slot, 0] = end
        for joint in range(joints):
            tries, outcome = (
                experience.pairs[slot, joint, TRIES],
                experience.pairs[slot, joint, FIRST],
            )
            while outcome != END:
                dynamics.successor[end] = outcomes[outcome, SUCCESSOR]
                dynamics.letter[end] = outcomes[outcome, LETTER]
                dynamics.probability[end] = outcomes[outcome, COUNT] / tries
                dynamics.payoff[end] = slot * joints + joint
                outcome, end = outcomes[outcome, NEXT], end + 1
            dynamics.first_outcome[slot, joint + 1] = end
