"""What a training run reports."""

from typing import Any

from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.comparison import Witness
from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.automata.traces import Trace
from kibitz.core.schema import Schema
from kibitz.core.work.algorithms import Algorithm
from kibitz.core.work.certificate import CertifiedPolicy


class Estimate(Schema):
    """What play shows, where there is no exact gap. A better response than these may exist."""

    gap_lower_bound: float  # the largest gain, or 0
    standard_error: float  # of that gain
    values: dict[str, float]  # the policy's mean discounted returns
    response_values: dict[str, float]  # each player's, when it alone plays a response
    gains: dict[str, float]  # the difference: negative where the response did worse
    episodes: int  # spent on this estimate
    method: str


class CurvePoint(Schema):
    episodes: int
    steps: int
    returns: dict[str, float]  # the mean discounted return in training since the point before
    values: dict[str, float]  # of the policy, with no exploration
    nash_gap: float | None  # None where there is only an `estimate`
    estimate: Estimate | None = None
    estimated_gap: float | None = None  # by the learner's own model, if it keeps one


class Counterexample(Schema):
    episode: int  # counted from 1
    step: int  # the first that the machine got wrong, counted from 0
    states: int  # of the machine learned next
    trace: Trace


class PlayerReport(Schema):
    machine: RewardMachine | None  # learned or given; None where the method runs none
    true_machine: RewardMachine | None
    equivalent: bool | None  # on the label sequences that the game can produce
    witness: Witness | None  # a shortest of those on which the two differ
    advice: DFA | None = None  # what still stood at the end
    refuted_advice: list[DFA] = []
    counterexamples: list[Counterexample] = []
    queries_used: int = 0
    transcript: list[Exchange] = []


class RunResult(CertifiedPolicy):
    """With an `estimate`, what only a certificate can give is None, and the rest is from play."""

    nash_gap: float | None  # type: ignore[assignment]
    best_response_values: dict[str, float] | None  # type: ignore[assignment]
    gaps: dict[str, float] | None  # type: ignore[assignment]
    relative_gaps: dict[str, float | None] | None  # type: ignore[assignment]
    error_bound: float | None  # type: ignore[assignment]
    estimate: Estimate | None = None
    algorithm: Algorithm
    episodes: int
    steps: int
    seconds: float  # in all: with the curve and the certificate
    training_seconds: float
    players: dict[str, PlayerReport]
    curve: list[CurvePoint]
    best_checkpoint: CurvePoint | None  # of those with an exact gap
    nash_regret: float | None  # Def. 11, each point's gap standing for the episodes before it
    estimated_gap: float | None  # by the learner's own model, if it keeps one
    lemma_episode_length: int | None  # what Lemma 1 asks for
    backend: str | None  # None where no LLM could be asked
    llm_lost: bool  # an outage left the run learning from traces alone
    request: dict[str, Any]  # with its defaults filled in
    versions: dict[str, str]

    @property
    def machines(self) -> dict[str, RewardMachine]:
        """The machine of each player that has one."""
        return {name: each.machine for name, each in self.players.items() if each.machine}
