"""What an experiment reports."""

from typing import Any, Literal, Self

from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.machines import DFA
from kibitz.core.schema import Notice, Schema
from kibitz.core.work.context import Result
from kibitz.core.work.run_result import CurvePoint, Estimate, RunResult

Status = Literal["succeeded", "failed", "cancelled"]


class PlayerOutcome(Schema):
    equivalent: bool | None
    queries_used: int
    best_response_value: float | None
    finish_probability: float | None


class RunOutcome(Schema):
    """One run, without its machines, traces and policy. If it did not succeed, no figures."""

    arm: str
    seed: int
    status: Status
    error: str | None = None
    job: str | None = None  # on a server, the job that has the whole result
    episodes: int | None = None
    steps: int | None = None
    seconds: float | None = None
    nash_gap: float | None = None
    estimate: Estimate | None = None  # where there is no exact gap
    nash_regret: float | None = None
    values: dict[str, float] = {}
    players: dict[str, PlayerOutcome] = {}
    curve: list[CurvePoint] = []
    backend: str | None = None
    llm_lost: bool = False
    warnings: list[Notice] = []

    @classmethod
    def of(cls, arm: str, seed: int, result: RunResult, job: str | None = None) -> Self:
        players = {
            name: PlayerOutcome(
                equivalent=report.equivalent,
                queries_used=report.queries_used,
                best_response_value=(result.best_response_values or {}).get(name),
                finish_probability=result.finish_probabilities[name],
            )
            for name, report in result.players.items()
        }
        shared = {name: value for name, value in result if name in cls.model_fields}
        return cls(arm=arm, seed=seed, status="succeeded", job=job, **shared | {"players": players})

    @property
    def queries_used(self) -> int:
        return sum(player.queries_used for player in self.players.values())

    def episodes_to(self, gap: float) -> int | None:
        """At the first point of the curve with a gap so small. An estimate never counts."""
        for point in self.curve:
            if point.nash_gap is not None and point.nash_gap <= gap:
                return point.episodes
        return None


class Median(Schema):
    """The median over seeds, with its 95% bootstrap interval."""

    median: float
    low: float
    high: float


class EpisodesToGap(Schema):
    """A run that never got there counts as slower than any that did. None means never."""

    reached: int
    never: int
    median: float | None
    low: float | None
    high: float | None


class Standing(Schema):
    """There is a `nash_gap` only if every run has an exact one."""

    nash_gap: Median | None
    gap_lower_bound: Median | None  # in its place, where a run has only an estimate
    values: dict[str, Median]


class MedianPoint(Standing):
    """A run that has stopped at its gap stands at its last point."""

    episodes: int
    running: int  # the runs that had not stopped before
    returns: dict[str, Median]


class Summary(Standing):
    """Where the runs stood at their ends, and how they got there."""

    runs: int
    episodes_to_gap: EpisodesToGap | None  # None where the gap is not exact
    queries_used: Median  # by all the players of a run
    total_queries: int
    equivalent: int | None  # the runs in which every machine is; None where there are no machines
    seconds: Median
    curve: list[MedianPoint]


class SharedAdvice(Schema):
    """What the LLM said about one player's task, before any run started."""

    dfa: DFA | None  # None if no reply stood
    queries_used: int
    backend: str
    transcript: list[Exchange]


class ArmResult(Schema):
    options: dict[str, Any]  # with their defaults filled in
    runs: list[RunOutcome]  # in the order of the seeds
    summary: Summary | None  # of the runs that succeeded and kept their LLM, if any did
    summary_llm_lost: Summary | None  # of those that lost it
    shared_advice: dict[str, SharedAdvice]  # by player


class ExperimentResult(Result):
    game: str
    seeds: list[int]
    target_gap: float
    arms: dict[str, ArmResult]
    versions: dict[str, str]
