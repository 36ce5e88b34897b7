"""Estimate a policy's values by playing it, and its gap by playing a response to it.

A response is planned on a model, but judged only by episodes that played no part in the plan. So
a wrong model can make the estimate too low, and never, but for noise, too high.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import cycle
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Floats, Longs
from kibitz.core.equilibria.induced import NOBODY
from kibitz.core.errors import LimitError
from kibitz.core.games.policy import NO_ROW, PolicyTable
from kibitz.core.learners.estimates.grounds import Ground
from kibitz.core.learners.estimates.probe import Probe
from kibitz.core.learners.estimates.responses import Visits, respond, respond_on_average
from kibitz.core.learners.fixed_machines import FixedMachines
from kibitz.core.learners.interfaces import Beliefs
from kibitz.core.learners.stochq_rm import StochQRM, Student

_EPSILONS = (0.25, 0.25, 1.0)  # in turn: near the plan, and far from it in case that is stuck
# Of planning. A first plan cannot know what the others do where only a response leads.
_ROUNDS = 2
_EPISODES_FOR_ANOTHER_ROUND = 300


class Trials(NamedTuple):
    """Episode i of the policy and of each response start from the same seed."""

    returns: Floats  # [episode, player]: under the policy
    deviating: Floats  # [episode, player]: when that player alone plays its response
    finished: Floats  # [player]: the share of the policy's episodes in which its task ended
    no_row: float  # the share that met a state for which the policy has no row
    played: int  # episodes in all, those that went into the plans included
    averaged: bool  # the plans took the others to play as they did on average


def run_trials(
    ground: Ground,
    policy: PolicyTable,
    tasks: Beliefs | Sequence[Student | None],
    episodes: int,
    seed: int,
) -> Trials:
    """Spend about that many episodes: a third on planning, and the rest on judging.

    `tasks` are the true machines, or students to learn them.
    """
    players = len(ground.actions)
    trier, before = _Trier(ground, policy, tasks, seed), ground.tally.episodes
    rounds = _ROUNDS + (episodes >= _EPISODES_FOR_ANOTHER_ROUND)
    trier.explore(NOBODY, max(1, episodes // (3 * rounds)))
    trier.plan()
    for _ in range(rounds - 1):
        for player in range(players):
            trier.explore(player, max(1, episodes // (3 * rounds * players)))
        trier.plan()
    seeds = trier.draw_seeds(max(2, 2 * episodes // (3 * (1 + players))))
    returns, finished, no_row = trier.judge(NOBODY, seeds)
    deviating = np.column_stack([trier.judge(each, seeds)[0][:, each] for each in range(players)])
    played = ground.tally.episodes - before
    return Trials(returns, deviating, finished, no_row, played, trier.averaged)


class _Trier:
    def __init__(
        self,
        ground: Ground,
        policy: PolicyTable,
        tasks: Beliefs | Sequence[Student | None],
        seed: int,
    ) -> None:
        self._ground, self._probe = ground, Probe(ground, policy)
        self._learner = (
            FixedMachines(ground, self._probe, tasks)
            if isinstance(tasks, Beliefs)
            else StochQRM(ground, self._probe, tasks)
        )
        self._generator = np.random.default_rng([seed, 1])  # apart from training's own draws
        self._visits: list[Visits] = []
        # A game is here only because its product with the policy's memory is too large.
        self.averaged = isinstance(tasks, Beliefs)

    def draw_seeds(self, count: int) -> Longs:
        return self._generator.integers(2**63, size=count)

    def explore(self, deviator: int, episodes: int) -> None:
        """Play with random actions mixed in: the deviator's, or with none, everybody's."""
        probe, learner, episode = self._probe, self._learner, self._ground.episode
        players = np.arange(len(probe.epsilons))
        probe.deviator = deviator
        for seed, epsilon in zip(self.draw_seeds(episodes), cycle(_EPSILONS), strict=False):
            probe.epsilons[:] = epsilon * ((players == deviator) | (deviator == NOBODY))
            self._ground.stream[0], before = seed, learner.beliefs
            learner.train(learner.tally.episodes + 1)
            if learner.beliefs is not before:  # The machines' states mean something else now.
                self._visits.clear()
                continue
            steps = slice(learner.tally.last_length)
            parts = probe.memory.parts[episode.memories[steps], : len(players)]
            states, rows = episode.states[steps].copy(), probe.rows_met[steps].copy()
            self._visits.append(Visits(states, parts, rows))

    def plan(self) -> None:
        ground, probe, policy = self._ground, self._probe, self._probe.policy()
        machines = self._learner.beliefs.machines
        if not self.averaged:
            with suppress(LimitError):
                players = range(len(machines))
                probe.respond_with([respond(ground, p, probe.memory, policy) for p in players])
                return
        self.averaged = True
        probe.respond_with(
            [
                respond_on_average(ground, *each, policy, self._visits)
                for each in enumerate(machines)
            ]
        )

    def judge(self, deviator: int, seeds: Longs) -> tuple[Floats, Floats, float]:
        """The returns [episode, player], and the shares that finish and that meet no row."""
        ground, probe, tally = self._ground, self._probe, self._ground.tally
        probe.deviator, probe.epsilons[:] = deviator, 0.0
        returns = np.zeros((len(seeds), len(ground.actions)))
        finished, no_row = np.zeros(len(ground.actions)), 0
        for trial, seed in enumerate(seeds):
            ground.stream[0], tally.returns[:] = seed, 0.0
            ground.play(probe, self._learner.beliefs, 1, watch=False)
            returns[trial] = tally.returns
            finished += ground.episode.finished[tally.last_length]
            no_row += NO_ROW in probe.rows_met[: tally.last_length]
        return returns, finished / len(seeds), no_row / len(seeds)
