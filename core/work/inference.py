"""An inference: traces in, the smallest reward machine that fits them out."""

import time

from kibitz.core.advice.options import LlmOptions
from kibitz.core.automata.guards import Proposition
from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.automata.traces import TraceSet
from kibitz.core.hypotheses.hypothesis import Hypothesis
from kibitz.core.inference.options import SearchOptions
from kibitz.core.work.context import Context, Result
from kibitz.core.work.llm import open_advisor


class InferenceRequest(SearchOptions):
    traces: TraceSet
    advice: list[DFA] = []
    task: str | None = None
    propositions: dict[Proposition, str] = {}
    llm: LlmOptions | None = None


class InferenceResult(Result):
    machine: RewardMachine
    states: int
    lower_bound: int
    minimal: bool
    minimal_given_advice: bool
    refuted_advice: list[int]
    queries_used: int
    seconds: float


def infer(request: InferenceRequest, context: Context = Context()) -> InferenceResult:
    started = time.perf_counter()
    advisor = None
    if request.task:
        options = request.llm or LlmOptions()
        advisor = open_advisor(request.task, request.propositions, options, context)
    hypothesis = Hypothesis(request.propositions, request.advice, advisor, request)
    hypothesis.observe(request.traces)
    states = len(hypothesis.machine.states)
    return InferenceResult(
        warnings=[],
        machine=hypothesis.machine,
        states=states,
        lower_bound=hypothesis.finding.lower_bound,
        minimal=states == hypothesis.finding.lower_bound,
        minimal_given_advice=states == hypothesis.finding.advised_bound,
        refuted_advice=hypothesis.refuted,
        queries_used=advisor.queries_used if advisor else 0,
        seconds=time.perf_counter() - started,
    )
