"""The job that turns a task in words into a DFA."""

from pydantic import Field

from kibitz.core.advice.forms import rejects_something
from kibitz.core.advice.options import LlmOptions, Task
from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.machines import DFA
from kibitz.core.automata.traces import TraceSet
from kibitz.core.schema import Notice
from kibitz.core.work.context import Context, Result
from kibitz.core.work.llm import open_advisor


class DfaRequest(Task):
    traces: TraceSet = Field(default_factory=TraceSet.of)
    llm: LlmOptions = Field(default_factory=lambda: LlmOptions())


class DfaResult(Result):
    dfa: DFA | None  # None if no reply stood
    queries_used: int
    backend: str
    transcript: list[Exchange]


def write_dfa(request: DfaRequest, context: Context = Context()) -> DfaResult:
    advisor = open_advisor(request.task, request.propositions, request.llm, context)
    dfa = advisor.advise(request.traces)
    warnings = advisor.notices
    if dfa and not rejects_something(dfa):
        message = "The advice accepts every sequence, so it rules nothing out."
        warnings.append(Notice(code="advice_rules_nothing_out", message=message))
    return DfaResult(
        dfa=dfa,
        queries_used=advisor.queries_used,
        backend=advisor.backend_name,
        transcript=advisor.transcript,
        warnings=warnings,
    )
