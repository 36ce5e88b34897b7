"""A hypothesis that is stored between batches of traces: bytes in, new bytes and a result out.

Whoever stores the bytes gives a hypothesis its batches one at a time.
"""

import time
from typing import Any, NamedTuple

from pydantic import Field

from kibitz.core import archive
from kibitz.core.advice.advisor import Advisor
from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.traces import TraceSet
from kibitz.core.errors import InputError
from kibitz.core.hypotheses.hypothesis import Hypothesis
from kibitz.core.schema import Schema
from kibitz.core.work.context import Context
from kibitz.core.work.inference import Learned, LearningRequest, learned, reporter

_FORMAT = "hypothesis 1"


class HypothesisRequest(LearningRequest):
    """Its limits apply to each batch, but for `max_wrong_traces` and the LLM's budget."""

    traces: TraceSet = Field(default_factory=TraceSet.of)


class BatchRequest(Schema):
    traces: TraceSet


class HypothesisDocument(Learned):
    version: int = Field(description="Rises by one whenever the machine changes.")
    traces_seen: int
    budget_left: int = Field(description="Completions that the LLM may still be asked for.")


class BatchResult(HypothesisDocument):
    counterexamples: list[int] = Field(
        description="The batch's traces that the old machine missed."
    )
    state_map: dict[str, str] = Field(description="Old states that have an equivalent new one.")
    seconds: float


class Update(NamedTuple):
    stored: bytes
    result: BatchResult

    @property
    def document(self) -> HypothesisDocument:
        fields = HypothesisDocument.model_fields
        return HypothesisDocument(**{name: getattr(self.result, name) for name in fields})


def create(request: HypothesisRequest, context: Context = Context()) -> Update:
    """Start a hypothesis, with the first advice and any traces in the request."""
    return _Opened(request, context).observe(request.traces)


def revise(
    stored: bytes, batch: BatchRequest, context: Context = Context(), spent: int = 0
) -> Update:
    """Take in a batch. `spent` counts all completions so far, those of failed batches included."""
    return _Opened.reopen(stored, context, spent).observe(batch.traces)


def describe(stored: bytes) -> HypothesisDocument:
    return HypothesisDocument.model_validate(_unpack(stored)["document"])


def _unpack(stored: bytes) -> dict[str, Any]:
    saved = archive.unpack(stored)
    if saved.get("format") != _FORMAT:
        raise InputError("this is not a stored hypothesis")
    return saved


class _Opened:
    def __init__(
        self,
        request: HypothesisRequest,
        context: Context,
        transcript: tuple[Exchange, ...] = (),
        spent: int = 0,
    ) -> None:
        self.request, self.context = request, context
        self.advisor: Advisor | None = request.advisor(context, transcript)
        self.forgotten = 0  # completions that failed batches had, which no transcript holds
        if advisor := self.advisor:
            self.forgotten = max(spent - advisor.queries_used, 0)
            budget = max(advisor.options.budget - self.forgotten, 0)
            advisor.options = advisor.options.model_copy(update={"budget": budget})
            advisor.lost = False  # A backend that was down may be up again.
        self.hypothesis = Hypothesis(request.propositions, request.advice, self.advisor, request)

    @classmethod
    def reopen(cls, stored: bytes, context: Context, spent: int) -> "_Opened":
        saved = _unpack(stored)
        earlier = HypothesisDocument.model_validate(saved["document"])
        request = HypothesisRequest.model_validate(saved["request"])
        opened = cls(request, context, tuple(earlier.transcript), max(spent, earlier.queries_used))
        opened.hypothesis.restore(saved["hypothesis"])
        return opened

    def observe(self, traces: TraceSet) -> Update:
        started, hypothesis = time.perf_counter(), self.hypothesis
        revision = hypothesis.observe(traces, reporter(self.context))
        fields = learned(hypothesis, self.advisor)
        fields["queries_used"] += self.forgotten
        document = HypothesisDocument(
            **fields,
            version=hypothesis.version,
            traces_seen=len(hypothesis.sample),
            budget_left=self.advisor.budget_left if self.advisor else 0,
        )
        saved = {
            "format": _FORMAT,
            "request": self.request.model_dump(mode="json", exclude={"traces"}),
            "document": document.model_dump(mode="json"),
            "hypothesis": hypothesis.snapshot(),
        }
        result = BatchResult(
            **dict(document),
            counterexamples=revision.counterexamples,
            state_map=revision.state_map,
            seconds=time.perf_counter() - started,
        )
        return Update(archive.pack(saved, compress=True), result)
