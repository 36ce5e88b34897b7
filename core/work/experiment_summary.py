"""Sum up an experiment's runs, arm by arm."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np

from kibitz.core.arrays import Longs
from kibitz.core.errors import KibitzError
from kibitz.core.games.environments.installed import rules_of
from kibitz.core.schema import Notice
from kibitz.core.work.context import versions
from kibitz.core.work.experiment_request import ExperimentRequest
from kibitz.core.work.experiment_result import (
    ArmResult,
    EpisodesToGap,
    ExperimentResult,
    Median,
    MedianPoint,
    RunOutcome,
    SharedAdvice,
    Standing,
    Summary,
)
from kibitz.core.work.run_result import CurvePoint

_RESAMPLES = 4_000
_TAIL = _RESAMPLES // 40  # on each side of a 95% interval
_ENOUGH_SEEDS = 6  # with fewer, even their whole range holds the true median under 95% of the time


def summarise(
    request: ExperimentRequest,
    outcomes: Iterable[RunOutcome],
    shared_advice: Mapping[str, dict[str, SharedAdvice]] = {},
) -> ExperimentResult:
    """`outcomes` has one for each arm and seed, in any order. `shared_advice` is the plan's."""
    by_run = {(outcome.arm, outcome.seed): outcome for outcome in outcomes}
    arms = {}
    for name in request.arms:
        runs = [by_run[name, seed] for seed in request.seeds]
        ended = [run for run in runs if run.status == "succeeded"]
        arms[name] = ArmResult(
            options=request.run(name).model_dump(mode="json", exclude={"game", "seed"}),
            runs=runs,
            summary=_summary([run for run in ended if not run.llm_lost], request.target),
            summary_llm_lost=_summary([run for run in ended if run.llm_lost], request.target),
            shared_advice=shared_advice.get(name, {}),
        )
    if not any(arm.summary or arm.summary_llm_lost for arm in arms.values()):
        first = next(iter(arms.values())).runs[0]
        cause = first.error or first.status
        raise KibitzError(f"no run succeeded; {first.arm!r} with seed {first.seed}: {cause}")
    return ExperimentResult(
        game=rules_of(request.game).name,
        seeds=request.seeds,
        target_gap=request.target,
        arms=arms,
        versions=versions(),
        warnings=list(_warnings(request, arms)),
    )


def _summary(runs: Sequence[RunOutcome], target: float) -> Summary | None:
    if not runs:
        return None
    verdicts = [{player.equivalent for player in run.players.values()} - {None} for run in runs]
    standing = _standing(runs)
    episodes = [run.episodes_to(target) for run in runs]
    return Summary(
        **dict(standing),
        runs=len(runs),
        episodes_to_gap=_episodes_to_gap(episodes) if standing.nash_gap else None,
        queries_used=_median(run.queries_used for run in runs),
        total_queries=sum(run.queries_used for run in runs),
        equivalent=verdicts.count({True}) if any(verdicts) else None,
        seconds=_median(run.seconds or 0.0 for run in runs),
        curve=list(_median_curve(runs)),
    )


def _episodes_to_gap(episodes: Sequence[int | None]) -> EpisodesToGap:
    figures = median_with_interval(math.inf if each is None else each for each in episodes)
    median, low, high = (None if math.isinf(figure) else figure for figure in figures)
    never = episodes.count(None)
    return EpisodesToGap(
        reached=len(episodes) - never, never=never, median=median, low=low, high=high
    )


def _median_curve(runs: Sequence[RunOutcome]) -> Iterator[MedianPoint]:
    """An arm's runs are measured at the same episodes, whatever the seed."""
    longest = max((run.curve for run in runs), key=len)
    for index, point in enumerate(longest):
        points = [run.curve[min(index, len(run.curve) - 1)] for run in runs]
        yield MedianPoint(
            **dict(_standing(points)),
            episodes=point.episodes,
            running=sum(index < len(run.curve) for run in runs),
            returns=_median_by_player([each.returns for each in points]),
        )


def _standing(points: Sequence[RunOutcome | CurvePoint]) -> Standing:
    exact = not any(each.estimate for each in points)
    gap = _median(
        each.estimate.gap_lower_bound if each.estimate else each.nash_gap or 0.0 for each in points
    )
    return Standing(
        nash_gap=gap if exact else None,
        gap_lower_bound=None if exact else gap,
        values=_median_by_player([each.values for each in points]),
    )


def _median_by_player(samples: Sequence[Mapping[str, float]]) -> dict[str, Median]:
    return {name: _median(sample[name] for sample in samples) for name in samples[0]}


def _median(sample: Iterable[float]) -> Median:
    median, low, high = median_with_interval(sample)
    return Median(median=median, low=low, high=high)


def median_with_interval(sample: Iterable[float]) -> tuple[float, float, float]:
    """The median, and the ends of its 95% percentile bootstrap interval. Infinity may occur."""
    ordered = np.sort(np.fromiter(sample, float))
    size = len(ordered)
    lower, upper = _resampled_middles(size)
    medians = np.sort(ordered[lower] / 2 + ordered[upper] / 2)
    median = ordered[(size - 1) // 2] / 2 + ordered[size // 2] / 2
    return float(median), float(medians[_TAIL]), float(medians[-1 - _TAIL])


@lru_cache(maxsize=8)
def _resampled_middles(size: int) -> Longs:
    """[2, resample]: the ranks of the two middle values, which are the same for any sample."""
    ranks = np.sort(np.random.default_rng(0).integers(size, size=(_RESAMPLES, size)))
    return ranks[:, [(size - 1) // 2, size // 2]].T


def _warnings(request: ExperimentRequest, arms: Mapping[str, ArmResult]) -> Iterator[Notice]:
    if len(request.seeds) < _ENOUGH_SEEDS:
        message = f"With fewer than {_ENOUGH_SEEDS} seeds, the intervals are too narrow to trust."
        yield Notice(code="few_seeds", message=message)
    for name, arm in arms.items():
        for code, sentence in _about_an_arm(arm, request.target):
            yield Notice(code=code, message=f"In the arm {name!r}, {sentence}")


def _about_an_arm(arm: ArmResult, target: float) -> Iterator[tuple[str, str]]:
    def share(runs: Sequence[RunOutcome]) -> str:
        return f"{len(runs)} of {len(arm.runs)} runs"

    if failed := [run for run in arm.runs if run.status == "failed"]:
        cause = f"Seed {failed[0].seed}: {failed[0].error}"
        yield "runs_failed", f"{share(failed)} failed, and are not in the summary. {cause}"
    if cancelled := [run for run in arm.runs if run.status == "cancelled"]:
        yield "runs_cancelled", f"{share(cancelled)} were cancelled, and are not in the summary."
    if lost := [run for run in arm.runs if run.llm_lost]:
        yield "llm_lost", f"{share(lost)} lost the LLM. They are apart, in summary_llm_lost."
    if (arm.options["stop_at_gap"] or 0) > target:
        yield "stops_early", "runs stop at a gap above target_gap, so they may never reach it."
    for player, advice in arm.shared_advice.items():
        if advice.dfa is None:
            yield "no_shared_advice", f"no reply stood for {player}, who learns from traces alone."
    for code in sorted({notice.code for run in arm.runs for notice in run.warnings}):
        warned = [run for run in arm.runs if any(each.code == code for each in run.warnings)]
        example = next(each.message for each in warned[0].warnings if each.code == code)
        yield code, f"{share(warned)} have this warning. Seed {warned[0].seed}: {example}"
