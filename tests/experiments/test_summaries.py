import math

import numpy as np
import pytest
from scipy import stats

from kibitz.core.errors import KibitzError
from kibitz.core.schema import Notice
from kibitz.core.work.experiment import ExperimentResult, RunOutcome
from kibitz.core.work.experiment_summary import median_with_interval
from tests.experiments.outcomes import outcome, result_of


def warnings_of(result):
    return {notice.code: notice.message for notice in result.warnings}


@pytest.mark.parametrize("size", [9, 10, 40])
def test_the_interval_is_scipys(size):
    sample = np.random.default_rng(size).normal(size=size)
    theirs = stats.bootstrap([sample], np.median, method="percentile", rng=1)
    median, *ends = median_with_interval(sample)
    assert median == pytest.approx(np.median(sample))
    # Both are drawn at random, so compare the shares of SciPy's resamples on each side.
    for end, share in zip(ends, (0.025, 0.975), strict=True):
        assert np.mean(theirs.bootstrap_distribution < end - 1e-12) < share + 0.01
        assert np.mean(theirs.bootstrap_distribution <= end + 1e-12) > share - 0.01


def test_runs_that_never_get_there_count_against_the_median():
    curves = [[0.01], [0.5, 0.02], [0.5, 0.5, 0.0], [0.5] * 3, [0.5] * 3]
    summary = result_of([outcome(seed, gaps) for seed, gaps in enumerate(curves)]).arms["a"].summary
    reached = {"reached": 3, "never": 2, "median": 30, "low": 10, "high": None}
    assert summary.episodes_to_gap.model_dump() == reached
    assert summary.equivalent == 4
    assert median_with_interval([10, math.inf])[0] == math.inf


def test_a_run_that_has_stopped_stands_at_its_last_point():
    curves = [[0.01], [0.6, 0.015], [0.9, 0.8, 0.7]]
    summary = result_of([outcome(seed, gaps) for seed, gaps in enumerate(curves)]).arms["a"].summary
    points = [(point.episodes, point.running, point.nash_gap.median) for point in summary.curve]
    assert points == [(10, 3, 0.6), (20, 2, 0.015), (30, 1, 0.015)]
    assert summary.values["row"].median == -0.015


def test_runs_that_lost_the_llm_failed_or_were_cancelled_are_reported_apart():
    result = result_of(
        [
            RunOutcome(arm="a", seed=4, status="cancelled"),
            outcome(0, [0.1], queries=2),
            outcome(1, [0.3], queries=4, warnings=[Notice(code="odd", message="Odd.")]),
            outcome(2, [0.9], queries=1, llm_lost=True),
            RunOutcome(arm="a", seed=3, status="failed", error="no room"),
        ]
    )
    arm, said = result.arms["a"], warnings_of(result)
    assert [run.seed for run in arm.runs] == [0, 1, 2, 3, 4]
    assert (arm.summary.runs, arm.summary.nash_gap.median, arm.summary.total_queries) == (2, 0.2, 6)
    assert (arm.summary_llm_lost.runs, arm.summary_llm_lost.nash_gap.median) == (1, 0.9)
    assert set(said) == {"few_seeds", "llm_lost", "runs_failed", "runs_cancelled", "odd"}
    assert "Seed 3: no room" in said["runs_failed"]
    assert ExperimentResult.model_validate_json(result.model_dump_json()) == result


def test_a_lower_bound_is_never_taken_for_a_gap():
    result = result_of([outcome(seed, [0.0], estimated=True) for seed in range(3)])
    summary = result.arms["a"].summary
    assert (summary.nash_gap, summary.episodes_to_gap, summary.curve[0].nash_gap) == (None,) * 3
    assert summary.gap_lower_bound.median == 0
    assert result.arms["a"].runs[0].episodes_to(0.02) is None


def test_an_experiment_fails_when_no_run_succeeds():
    with pytest.raises(KibitzError, match="no run succeeded; 'a' with seed 0: no room"):
        result_of([RunOutcome(arm="a", seed=0, status="failed", error="no room")])
