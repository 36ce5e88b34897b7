"""What a run reports in place of a certificate: with no model, or with a product too large."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.automata.replay import NOWHERE, mistaken_steps
from kibitz.core.automata.traces import TraceSet
from kibitz.core.games.model import GameModel
from kibitz.core.games.policy import PolicyTable
from kibitz.core.hypotheses.hypothesis import Hypothesis
from kibitz.core.inference.options import IN_TRAINING
from kibitz.core.learners.environment_world import EnvironmentWorld
from kibitz.core.learners.estimates.estimator import Trials, run_trials
from kibitz.core.learners.estimates.grounds import CountedGround, KnownGround
from kibitz.core.learners.fixed_machines import FixedMachines
from kibitz.core.learners.interfaces import Beliefs, Learner
from kibitz.core.learners.stochq_rm import Student
from kibitz.core.schema import Notice
from kibitz.core.work.certificate import about_play
from kibitz.core.work.run_result import Estimate
from kibitz.core.work.run_setup import Arena

_SHARE = 0.1  # of the episodes trained: since the last point for the curve, in all for the result
_FOR_A_POINT = (20, 2_000)
_FOR_THE_RESULT = (300, 20_000)


class Estimator:
    def __init__(self, arena: Arena, learner: Learner, seed: int) -> None:
        self._arena, self._learner, self._seed = arena, learner, seed
        game = arena.game
        self._names = [player.name for player in game.players]
        # It learns the tasks for itself: a method may ignore them, or be misled by advice.
        learns_tasks = not isinstance(arena, GameModel) and arena.labeller is not None
        self._students = [
            Student(Hypothesis(seen, options=IN_TRAINING), frozenset(seen))
            if learns_tasks
            else None
            for seen in map(game.seen_by, game.players)
        ]

    def for_a_point(self, policy: PolicyTable, since: int) -> Estimate:
        return self._estimate(self._trials(policy, since, *_FOR_A_POINT))

    def for_the_result(self, policy: PolicyTable, cause: str) -> dict[str, Any]:
        """The fields that a certificate would have given. `cause` says why there is none."""
        trials = self._trials(policy, self._learner.tally.episodes, *_FOR_THE_RESULT)
        estimate, arena = self._estimate(trials), self._arena
        can_finish = [
            bool(player.machine and player.machine.terminal) or bool(student)
            for player, student in zip(arena.game.players, self._students, strict=True)
        ]
        shares = zip(trials.finished.tolist(), can_finish, strict=True)
        finishing = [share if can else None for share, can in shares]
        message = (
            f"There is no exact gap: {cause}. The values are means of {len(trials.returns):,} "
            f"episodes. The gap is estimated to be at least {estimate.gap_lower_bound:.3g} "
            f"(standard error {estimate.standard_error:.2g}), and may be larger."
        )
        exact_only = ("nash_gap", "best_response_values", "gaps", "relative_gaps", "error_bound")
        return dict.fromkeys(exact_only) | {
            "estimate": estimate,
            "values": estimate.values,
            "finish_probabilities": dict(zip(self._names, finishing, strict=True)),
            "no_row_probability": trials.no_row,
            "warnings": [
                Notice(code="gap_estimated", message=message),
                *about_play(finishing, trials.no_row),
            ],
        }

    def _trials(self, policy: PolicyTable, trained: int, least: int, most: int) -> Trials:
        arena, learner = self._arena, self._learner
        episodes = min(max(least, int(_SHARE * trained)), most)
        if isinstance(arena, GameModel):
            machines = tuple(player.machine for player in arena.game.players)
            truth = Beliefs(machines, (None,) * len(machines))
            return run_trials(KnownGround(arena), policy, truth, episodes, self._seed)
        assert isinstance(learner, FixedMachines)
        assert isinstance(learner.world, EnvironmentWorld)
        for student, traces in zip(self._students, learner.world.surprises, strict=True):
            if student:
                _learn_from(student.hypothesis, traces)
        ground = CountedGround(arena, learner.world.snapshot())
        return run_trials(ground, policy, self._students, episodes, self._seed)

    def _estimate(self, trials: Trials) -> Estimate:
        def by_name(columns: Floats) -> dict[str, float]:
            return dict(zip(self._names, columns.mean(axis=0).tolist(), strict=True))

        gains = trials.deviating - trials.returns
        largest = gains[:, gains.mean(axis=0).argmax()]
        known = isinstance(self._arena, GameModel)
        model = "the game" if known else "the moves and tasks seen in play"
        others = ", with the others playing as they did on average" if trials.averaged else ""
        return Estimate(
            gap_lower_bound=max(0.0, float(largest.mean())),
            standard_error=float(largest.std(ddof=1) / np.sqrt(len(largest))),
            values=by_name(trials.returns),
            response_values=by_name(trials.deviating),
            gains=by_name(gains),
            episodes=trials.played,
            method=f"Each player's response was planned on {model}{others}. The policy and each "
            f"response then played {len(gains):,} new episodes, from the same seeds.",
        )

    def snapshot(self) -> list[dict[str, Any]]:
        return [each.hypothesis.snapshot() for each in filter(None, self._students)]

    def restore(self, snapshots: Sequence[dict[str, Any]]) -> None:
        for student, saved in zip(filter(None, self._students), snapshots, strict=True):
            student.hypothesis.restore(saved)


def _learn_from(hypothesis: Hypothesis, traces: TraceSet) -> None:
    """It keeps every trace that it is given, so it gets only those that it has wrong."""
    while len(wrong := np.flatnonzero(mistaken_steps(hypothesis.machine, traces) != NOWHERE)):
        hypothesis.observe(traces.select(wrong))
