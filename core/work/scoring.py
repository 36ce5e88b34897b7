"""Score a backend on the task suite, so that users can choose a model."""

from typing import Literal, Self

from pydantic import Field, model_validator

from kibitz.core.advice.backend import BackendError
from kibitz.core.advice.options import LlmOptions
from kibitz.core.advice.suite import SuiteTask, load_suite
from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.comparison import Witness, distinguish, shortest_sequence
from kibitz.core.automata.machines import DFA
from kibitz.core.automata.traces import Trace, TraceSet
from kibitz.core.errors import InputError
from kibitz.core.schema import Schema
from kibitz.core.work.context import Context, Result
from kibitz.core.work.llm import open_advisor

Split = Literal["test", "tune", "all"]


class ScoreRequest(Schema):
    """`tasks` names the tasks to try, in place of a `split`."""

    split: Split = "test"
    tasks: list[str] = Field(default_factory=list)
    llm: LlmOptions = Field(default_factory=lambda: LlmOptions(budget=5))

    @model_validator(mode="after")
    def _can_be_scored(self) -> Self:
        known = [task.name for task in load_suite()] if self.tasks else []
        if unknown := [name for name in self.tasks if name not in known]:
            raise InputError(f"tasks: unknown task {unknown[0]!r}; there are {', '.join(known)}")
        if not self.llm.budget:
            raise InputError("llm.budget: scoring needs a budget of 1 or more")
        return self


class TaskScore(Schema):
    name: str
    family: str
    first_reply: bool  # whether the first reply is equivalent to the reference
    within_budget: bool
    mended: bool  # whether the right answer came from an edit by code
    queries_used: int
    transcript: list[Exchange]


class ScoreResult(Result):
    backend: str
    model: str
    first_reply: float  # the share of the tasks
    within_budget: float
    tasks: list[TaskScore]


def score_backend(request: ScoreRequest, context: Context = Context()) -> ScoreResult:
    chosen = [
        task
        for task in load_suite()
        if (task.name in request.tasks if request.tasks else request.split in ("all", task.split))
    ]
    scores: list[TaskScore] = []
    for task in chosen:
        context.report({"done": len(scores), "total": len(chosen), "task": task.name})
        scores.append(score_task(task, request.llm, context))
    context.report({"done": len(scores), "total": len(chosen)})
    return ScoreResult(
        backend=scores[0].transcript[0].backend,
        model=scores[0].transcript[0].model,
        first_reply=sum(score.first_reply for score in scores) / len(scores),
        within_budget=sum(score.within_budget for score in scores) / len(scores),
        tasks=scores,
        warnings=[],
    )


def score_task(task: SuiteTask, options: LlmOptions, context: Context = Context()) -> TaskScore:
    """Answer each wrong DFA with one counterexample. The budget bounds DFAs as well as queries."""
    options = options.model_copy(update={"tighten": True, "baseline": 0.0})
    advisor = open_advisor(task.task, task.propositions, options, context, player=task.name)
    traces: list[Trace] = []
    right = False
    for _ in range(options.budget):
        dfa = advisor.advise(TraceSet.of(traces))
        if advisor.lost:
            raise BackendError(advisor.transcript[-1].problem)
        if dfa is None:
            break
        witness = distinguish(task.reference, dfa)
        if right := witness is None:
            break
        traces.append(_counterexample(task.reference, witness or [[]]))
    replies = [
        each.dfa is not None and distinguish(task.reference, each.dfa) is None
        for each in advisor.transcript
    ]
    return TaskScore(
        name=task.name,
        family=task.family,
        first_reply=replies[0],
        within_budget=right,
        mended=right and not any(replies),
        queries_used=advisor.queries_used,
        transcript=advisor.transcript,
    )


def _counterexample(reference: DFA, labels: Witness) -> Trace:
    """The labels as a trace that pays wherever the reference accepts."""
    states = [move.to for move in reference.run(labels)]
    paid = [float(state in reference.accepting) for state in states]
    if any(paid) and not paid[-1]:
        # Only a second reward shows that the task goes on after the first.
        onward = DFA.model_validate(reference.model_dump() | {"initial": states[-1]})
        if rest := shortest_sequence([onward], lambda move: move.to in reference.accepting):
            return _counterexample(reference, labels + rest)
    return Trace.model_validate({"labels": labels, "rewards": paid})
