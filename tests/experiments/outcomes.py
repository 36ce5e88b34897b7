"""Runs with made-up curves, for testing what is computed from them."""

from kibitz.core.work.experiment import ExperimentRequest, RunOutcome, summarise
from kibitz.core.work.experiment_result import PlayerOutcome
from kibitz.core.work.run_result import CurvePoint, Estimate


def outcome(seed, gaps, arm="a", *, estimated=False, queries=0, **fields):
    """Its points are at 10, 20, ... episodes, and the value at each is minus the gap."""
    curve = [
        CurvePoint(
            episodes=10 * number,
            steps=100 * number,
            returns={"row": 1.0},
            values={"row": -gap},
            nash_gap=None if estimated else gap,
            estimate=_estimate(gap) if estimated else None,
        )
        for number, gap in enumerate(gaps, start=1)
    ]
    player = PlayerOutcome(
        equivalent=seed > 0, queries_used=queries, best_response_value=0, finish_probability=None
    )
    last = curve[-1].model_dump(exclude={"returns", "estimated_gap"})
    about = {"arm": arm, "seed": seed, "status": "succeeded", "seconds": 1}
    return RunOutcome(**about, **last, **fields, players={"row": player}, curve=curve)


def _estimate(gap):
    nothing = {"values": {}, "response_values": {}, "gains": {}, "episodes": 5, "method": "play"}
    return Estimate(gap_lower_bound=gap, standard_error=0, **nothing)


def result_of(outcomes, **fields):
    arms = {each.arm: {} for each in outcomes}
    seeds = sorted({each.seed for each in outcomes})
    request = ExperimentRequest(game="big-match", arms=arms, seeds=seeds, **fields)
    return summarise(request, outcomes)
