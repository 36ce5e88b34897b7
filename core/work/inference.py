"""An inference: traces in, the smallest reward machine that fits them out."""

import time
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from pydantic import Field, model_validator

from kibitz.core.advice.advisor import Advisor
from kibitz.core.advice.options import LlmOptions, PromptText, Task
from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.guards import Proposition
from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.automata.replay import NOWHERE, mistaken_steps
from kibitz.core.automata.traces import TraceSet
from kibitz.core.errors import InputError
from kibitz.core.hypotheses.evidence import edge_support, notices
from kibitz.core.hypotheses.hypothesis import Hypothesis
from kibitz.core.inference.alternatives import Alternative, find_alternative
from kibitz.core.inference.budget import Budget
from kibitz.core.inference.leaderboard import Finding
from kibitz.core.inference.options import SearchOptions
from kibitz.core.inference.problem import Problem
from kibitz.core.schema import derived
from kibitz.core.work.context import Context, Progress, Result

_SHARE_FOR_ALTERNATIVE = 0.25  # of the time limit
_MOST_EDGES_IN_PROGRESS = 200


class LearningRequest(SearchOptions):
    """Traces and advice. With a `task`, an LLM advises whenever none of the given advice stands."""

    traces: TraceSet
    advice: list[DFA] = []
    task: PromptText | None = None
    propositions: dict[Proposition, str] = Field({}, description="Each name, with its meaning.")
    llm: LlmOptions | None = None

    @model_validator(mode="after")
    def _can_be_learned_from(self) -> Self:
        if self.llm and self.task is None:
            raise InputError("llm: give the task and its propositions for the LLM to advise on")
        if self.task is not None:
            if not self.propositions:
                raise InputError("propositions: a task needs them, each with its meaning")
            Task(task=self.task, propositions=self.propositions)
        if len(self.traces):
            _ = self.problem  # which refuses traces that contradict
        return self

    @derived
    def problem(self) -> Problem:
        options = {name: getattr(self, name) for name in SearchOptions.model_fields}
        return Problem.of(self.traces, SearchOptions(**options))

    def advisor(self, context: Context, transcript: Sequence[Exchange] = ()) -> Advisor | None:
        if self.task is None:
            return None
        from kibitz.core.work.llm import open_advisor

        options = self.llm or LlmOptions()
        return open_advisor(self.task, self.propositions, options, context, transcript)


class InferenceRequest(LearningRequest):
    alternative: bool = Field(False, description="Also look for another machine of the same size.")


class Learned(Result):
    machine: RewardMachine
    states: int
    lower_bound: int = Field(description="No machine with fewer states fits the traces.")
    minimal: bool
    minimal_given_advice: bool
    support: list[int] = Field(description="The steps that take each of the machine's transitions.")
    wrong_traces: list[int] = Field(description="Those set aside under max_wrong_traces.")
    advice: list[DFA] = Field(description="What stands, given or from the LLM.")
    refuted_advice: list[int]
    queries_used: int
    backend: str | None
    transcript: list[Exchange]


class InferenceResult(Learned):
    alternative: Alternative | None
    seconds: float


def infer(request: InferenceRequest, context: Context = Context()) -> InferenceResult:
    started = time.perf_counter()
    advisor, traces, limit = request.advisor(context), request.traces, request.time_limit
    reserve = limit * _SHARE_FOR_ALTERNATIVE if limit and request.alternative else 0.0
    options = request.model_copy(update={"time_limit": limit and limit - reserve})
    names = (*request.propositions, *traces.propositions)
    hypothesis = Hypothesis(names, request.advice, advisor, options)
    hypothesis.observe_prepared(traces, request.problem, reporter(context))
    alternative = None
    if request.alternative:
        left = limit and max(limit - (time.perf_counter() - started), reserve)
        with Budget(left, request.conflict_limit) as budget:
            alternative = find_alternative(request.problem, hypothesis.finding, budget)
    fields = learned(hypothesis, advisor)
    return InferenceResult(**fields, alternative=alternative, seconds=time.perf_counter() - started)


def reporter(context: Context) -> Callable[[Finding], None] | None:
    """Sends each better machine or bound as progress, if anyone listens."""

    def report(finding: Finding) -> None:
        machine = finding.machine
        progress: Progress = {"states": len(machine.states), "lower_bound": finding.lower_bound}
        if len(machine.transitions) <= _MOST_EDGES_IN_PROGRESS:
            progress["machine"] = machine.model_dump(mode="json")
        context.report(progress)

    return None if context.report is Context().report else report


def learned(hypothesis: Hypothesis, advisor: Advisor | None) -> dict[str, Any]:
    """The fields of `Learned`."""
    finding, traces, options = hypothesis.finding, hypothesis.sample, hypothesis.options
    states, support = len(finding.machine.states), edge_support(finding.machine, traces)
    wrong = []
    if options.max_wrong_traces:
        mistakes = mistaken_steps(finding.machine, traces, options.tolerance)
        wrong = np.flatnonzero(mistakes != NOWHERE).tolist()
    return {
        "warnings": notices(hypothesis, support, wrong) + (advisor.notices if advisor else []),
        "machine": finding.machine,
        "states": states,
        "lower_bound": finding.lower_bound,
        "minimal": states == finding.lower_bound,
        "minimal_given_advice": states == finding.advised_bound,
        "support": support,
        "wrong_traces": wrong,
        "advice": list(hypothesis.advice),
        "refuted_advice": hypothesis.refuted,
        "queries_used": advisor.queries_used if advisor else 0,
        "backend": advisor.backend_name if advisor else None,
        "transcript": advisor.transcript if advisor else [],
    }
