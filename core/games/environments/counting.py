"""The moves seen in an environment, and the dynamics that they suggest."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from kibitz.core.games.environments.stepping import ENDED
from kibitz.core.games.model import Dynamics, outcome_ranges

Move = tuple[int, int, int, int]
"""A state, a joint action, the next state and the letter."""


class Counts:
    def __init__(self, players: int) -> None:
        self._players = players
        self.starts: Counter[int] = Counter()
        # How often each was made, then each player's step rewards in all.
        self._moves: dict[Move, list[float]] = {}

    def add(self, move: Move, step_rewards: Sequence[float]) -> None:
        totals = self._moves.get(move)
        if totals is None:
            totals = self._moves[move] = [0.0] * (1 + self._players)
        totals[0] += 1
        if any(step_rewards):
            for column, reward in enumerate(step_rewards, 1):
                totals[column] += reward

    def snapshot(self) -> dict[str, Any]:
        return {
            "starts": np.array(list(self.starts.items()), np.int64).reshape(-1, 2),
            "moves": np.array(list(self._moves), np.int32).reshape(-1, 4),
            "totals": np.array(list(self._moves.values())).reshape(-1, 1 + self._players),
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        self.starts = Counter(dict(snapshot["starts"].tolist()))
        moves = map(tuple, snapshot["moves"].tolist())
        self._moves = dict(zip(moves, snapshot["totals"].tolist(), strict=True))


def counted_dynamics(
    snapshots: Sequence[dict[str, Any]], states: int, actions: Sequence[int]
) -> Dynamics:
    """A joint action never tried stays put and pays the least seen, so no plan rests on it."""
    saved = {name: np.concatenate([each[name] for each in snapshots]) for name in snapshots[0]}
    joints = math.prod(actions)
    (state, joint, successor, letter), times = saved["moves"].T, saved["totals"][:, 0]
    payoffs = saved["totals"][:, 1:] / times[:, None]
    line = state.astype(np.int64) * joints + joint
    tries = np.bincount(line, times, states * joints)
    untried = np.flatnonzero(tries == 0)
    untried = untried[untried // joints != ENDED]
    lines = np.concatenate([line, untried])
    order = np.argsort(lines, kind="stable")

    def column(seen: Any, otherwise: Any, kind: type) -> Any:
        both = np.concatenate([seen, np.broadcast_to(otherwise, untried.shape)])
        return both.astype(kind)[order]

    outcomes = np.bincount(lines, minlength=len(tries)).astype(np.int32)
    started = np.bincount(*saved["starts"].T)
    starts = np.flatnonzero(started)
    return Dynamics(
        actions=np.array(actions, np.int64),
        start_states=starts.astype(np.int32),
        start_probabilities=started[starts] / started.sum(),
        terminal=np.arange(states) == ENDED,
        first_outcome=outcome_ranges(outcomes.reshape(states, joints)),
        successor=column(successor, untried // joints, np.int32),
        probability=column(times / tries[line], 1.0, float),
        letter=column(letter, 0, np.int32),
        payoff=column(np.arange(len(line)), len(line), np.int32),
        payoffs=np.vstack([payoffs, payoffs.min(axis=0)]),
    )
