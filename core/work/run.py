"""A training run: play, measure the gap now and then, keep checkpoints, and certify the end."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from kibitz.core.advice.transcript import Exchange
from kibitz.core.archive import pack, unpack
from kibitz.core.equilibria.certificate import measure_gap
from kibitz.core.errors import InputError, LimitError
from kibitz.core.games.model import GameModel
from kibitz.core.games.policy import PolicyTable
from kibitz.core.inference.contradictions import ContradictionError
from kibitz.core.learners.stochq_rm import StochQRM
from kibitz.core.schema import Notice
from kibitz.core.work.algorithms import METHODS
from kibitz.core.work.certificate import Certified, certify
from kibitz.core.work.context import Context, Progress, versions
from kibitz.core.work.run_curve import best_point, marks_for, nash_regret, next_point
from kibitz.core.work.run_report import lemma_episode_length, player_warnings, report_player
from kibitz.core.work.run_request import RunRequest
from kibitz.core.work.run_result import CurvePoint, RunResult
from kibitz.core.work.run_setup import arena_of, build_learner, fixed_beliefs, open_advisors

if TYPE_CHECKING:
    from kibitz.core.work.run_estimate import Estimator

__all__ = ["RunRequest", "RunResult", "train"]

_CURVE_TOLERANCE = 1e-6
_STRIDE_SECONDS = 0.2  # of training, between looks at the clock
_CHECKPOINT_SHARE = 0.05  # of a run's time


@contextmanager
def _explaining_contradictions() -> Iterator[None]:
    """Only an environment can contradict itself: a game's tasks are machines."""
    try:
        yield
    except ContradictionError as error:
        raise InputError(
            "no reward machine fits this environment: two episodes had the same labels, but a "
            "task paid or ended differently in them. Label what tells them apart, or give "
            "task_reward= and task_ended= to say what belongs to the task. In detail: "
            + str(error).rpartition(". ")[0]
        ) from None


@_explaining_contradictions()
def train(request: RunRequest, context: Context = Context()) -> RunResult:
    run = _Run(request, context)
    stride, next_checkpoint = 10, 0.0
    while not run.is_done():
        before, started = run.played, time.perf_counter()
        run.advance(stride)
        now = time.perf_counter()
        pace = (run.played - before) / (now - started)
        stride = max(1, min(4 * stride, int(pace * _STRIDE_SECONDS)))
        if context.checkpoint is None:
            context.report(run.progress())
        elif now >= next_checkpoint or run.is_done():
            context.checkpoint(run.checkpoint(), run.progress())
            cost = time.perf_counter() - now
            next_checkpoint = now + max(_STRIDE_SECONDS, cost / _CHECKPOINT_SHARE)
    return run.result()


class _Run:
    def __init__(self, request: RunRequest, context: Context) -> None:
        saved = unpack(context.resume_from) if context.resume_from else {}
        self.started = time.perf_counter() - saved.get("seconds", 0.0)
        self.training_seconds: float = saved.get("training_seconds", 0.0)
        self.request, self.arena = request, arena_of(request)
        self.names = [player.name for player in self.arena.game.players]
        transcripts = {
            name: [Exchange.model_validate(each) for each in transcript]
            for name, transcript in saved.get("transcripts", {}).items()
        }
        self.advisors = open_advisors(request, self.arena.game, context, transcripts)
        self.learner = build_learner(request, self.arena, self.advisors, saved.get("learner"))
        self.curve = [CurvePoint.model_validate(point) for point in saved.get("curve", [])]
        self.returns_at_last_point = saved.get("returns", np.zeros(len(self.names)))
        self.certificate: Certified | None = None  # made for the point at the last episode
        if saved and not isinstance(self.arena, GameModel):
            self.estimator.restore(saved["estimator"])
        last = self.curve[-1] if self.curve else None
        if last and last.episodes == self.played and last.nash_gap is not None:
            # If a shorter run ended here, it measured this point more closely than a longer would.
            self.curve[-1] = last.model_copy(update=self._exact_gap(self.learner.policy()))

    @cached_property
    def estimator(self) -> "Estimator":
        from kibitz.core.work.run_estimate import Estimator

        return Estimator(self.arena, self.learner, self.request.seed)

    @property
    def played(self) -> int:
        return self.learner.tally.episodes

    def is_done(self) -> bool:
        if self.played >= self.request.episodes:
            return True
        if not self.curve:
            return False
        stops = (
            (self.curve[-1].nash_gap, self.request.stop_at_gap),
            (self.curve[-1].estimated_gap, self.request.stop_at_estimated_gap),
        )
        return any(gap is not None and goal is not None and gap <= goal for gap, goal in stops)

    def advance(self, most: int) -> None:
        request, marks = self.request, marks_for(self.arena)
        point = min(next_point(self.played, request.check_every, marks), request.episodes)
        started = time.perf_counter()
        self.learner.train(min(point, self.played + most))
        self.training_seconds += time.perf_counter() - started
        if self.played == point:
            self._measure()

    def _measure(self) -> None:
        tally = self.learner.tally
        since = self.played - (self.curve[-1].episodes if self.curve else 0)
        returns = (tally.returns - self.returns_at_last_point) / since
        self.returns_at_last_point = tally.returns.copy()
        self.curve.append(
            CurvePoint(
                episodes=self.played,
                steps=tally.steps,
                returns=dict(zip(self.names, returns.tolist(), strict=True)),
                estimated_gap=self.learner.estimate_gap(),
                **self._gap_or_estimate(since),
            )
        )

    def _gap_or_estimate(self, since: int) -> dict[str, Any]:
        policy = self.learner.policy()
        if isinstance(self.arena, GameModel):
            with suppress(LimitError):
                return self._exact_gap(policy)
        estimate = self.estimator.for_a_point(policy, since)
        return {"values": estimate.values, "nash_gap": None, "estimate": estimate}

    def _exact_gap(self, policy: PolicyTable) -> dict[str, Any]:
        assert isinstance(self.arena, GameModel)
        if self.played == self.request.episodes:
            self.certificate = certify(self.arena, policy)
            return self.certificate.model_dump(include={"values", "nash_gap"})
        gap = measure_gap(self.arena, policy, _CURVE_TOLERANCE)
        return {"values": dict(zip(self.names, gap.values, strict=True)), "nash_gap": gap.nash_gap}

    def _certificate_or_estimate(self, policy: PolicyTable) -> dict[str, Any]:
        cause = "an environment comes with no model"
        if isinstance(self.arena, GameModel):
            try:
                return dict(self.certificate or certify(self.arena, policy))
            except LimitError as error:
                cause = f"with the policy's memory, {error}"
        return self.estimator.for_the_result(policy, cause)

    def progress(self) -> Progress:
        curve = [point.model_dump() for point in self.curve]
        return {"done": self.played, "total": self.request.episodes, "curve": curve}

    def checkpoint(self) -> bytes:
        transcripts = {
            name: [each.model_dump(mode="json") for each in advisor.transcript]
            for name, advisor in self.advisors.items()
        }
        return pack(
            {
                "seconds": time.perf_counter() - self.started,
                "training_seconds": self.training_seconds,
                "transcripts": transcripts,
                "curve": [point.model_dump() for point in self.curve],
                "returns": self.returns_at_last_point,
                "learner": self.learner.snapshot(),
                "estimator": [] if isinstance(self.arena, GameModel) else self.estimator.snapshot(),
            }
        )

    def result(self) -> RunResult:
        learner, policy = self.learner, self.learner.policy()
        judged = self._certificate_or_estimate(policy)
        learns = isinstance(learner, StochQRM)
        if isinstance(learner, StochQRM):
            students, machines = learner.students, learner.beliefs.machines
        else:
            students = [None] * len(self.names)
            machines = fixed_beliefs(self.request, self.arena.game).machines
        warnings, players = [*judged["warnings"], *self._warnings()], {}
        for index, (name, student) in enumerate(zip(self.names, students, strict=True)):
            advisor = self.advisors.get(name)
            players[name] = report_player(self.arena, index, machines[index], student, advisor)
            warnings += player_warnings(name, players[name], student)
        lemma = lemma_episode_length(self.arena, list(players.values())) if learns else None
        # The last point is of the same policy, and may have been measured less closely.
        final = {field: judged.get(field) for field in ("values", "nash_gap", "estimate")}
        curve = [*self.curve[:-1], *(last.model_copy(update=final) for last in self.curve[-1:])]
        result = RunResult(
            **judged | {"warnings": warnings},
            algorithm=self.request.algorithm,
            episodes=self.played,
            steps=learner.tally.steps,
            seconds=time.perf_counter() - self.started,
            training_seconds=self.training_seconds,
            players=players,
            curve=curve,
            best_checkpoint=best_point(curve),
            nash_regret=nash_regret(curve),
            estimated_gap=self.curve[-1].estimated_gap if self.curve else None,
            lemma_episode_length=lemma,
            backend=next((each.backend_name for each in self.advisors.values()), None),
            llm_lost=any(each.lost for each in self.advisors.values()),
            request=self.request.model_dump(mode="json"),
            versions=versions(),
        )
        return result.with_policy(policy)

    def _warnings(self) -> Iterator[Notice]:
        tally = self.learner.tally
        # Where tasks are learned, each player has a warning of its own.
        learns = isinstance(self.learner, StochQRM) and any(self.learner.students)
        if tally.steps and not tally.returns.any() and not learns:
            message = "Training never earned a reward, so there was nothing to learn from."
            yield Notice(code="no_reward_seen", message=message)
        for name, advisor in self.advisors.items():
            for notice in advisor.notices:
                yield Notice(code=notice.code, message=f"For {name}: {notice.message}")
        if self.request.llm and not self.advisors:
            message = (
                "llm has no effect on this run. It advises stochq-plan and stochq-rm on players "
                'who have a task in words and a machine to learn, unless advice is "none".'
            )
            yield Notice(code="option_unused", message=message)
        if METHODS[self.request.algorithm].agent == "planner":
            for option in ("alpha", "epsilon"):
                if getattr(self.request, option) is not None:
                    message = f"{option} has no effect on stochq-plan; stochq-rm uses it."
                    yield Notice(code="option_unused", message=message)
        if self.request.gradient == "exact" and self.request.epsilon is not None:
            message = "epsilon has no effect on an exact gradient, which plays no episodes."
            yield Notice(code="option_unused", message=message)
