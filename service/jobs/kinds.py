"""The kinds of job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kibitz.core.schema import Schema
from kibitz.core.work import hypothesis
from kibitz.core.work.analysis import AnalysisRequest, AnalysisResult, analyse
from kibitz.core.work.context import Context, Result
from kibitz.core.work.dfa import DfaRequest, DfaResult, write_dfa
from kibitz.core.work.experiment import ExperimentRequest, ExperimentResult
from kibitz.core.work.hypothesis import BatchRequest, BatchResult, HypothesisRequest, Update
from kibitz.core.work.inference import InferenceRequest, InferenceResult, infer
from kibitz.core.work.run import RunRequest, RunResult, train
from kibitz.service.jobs import experiments
from kibitz.service.store.records import Assignment, Lane

Perform = Callable[[Any, Context, Assignment], Result | Update | experiments.NamedRuns]


@dataclass(frozen=True)
class Kind:
    request: type[Schema]
    result: type[Schema]
    perform: Perform
    lane: Lane

    def lane_for(self, request: Schema) -> Lane:
        asks_llm = getattr(request, "task", None) or getattr(request, "share_advice", False)
        return "advice" if self.lane == "quick" and asks_llm else self.lane


def _plain(work: Callable[[Any, Context], Result | Update]) -> Perform:
    return lambda request, context, assignment: work(request, context)


def _revise(batch: BatchRequest, context: Context, assignment: Assignment) -> Update:
    assert assignment.hypothesis is not None
    return hypothesis.revise(assignment.hypothesis, batch, context, assignment.queries_spent)


KINDS = {
    "dfa": Kind(DfaRequest, DfaResult, _plain(write_dfa), "advice"),
    "inference": Kind(InferenceRequest, InferenceResult, _plain(infer), "quick"),
    "hypothesis": Kind(HypothesisRequest, BatchResult, _plain(hypothesis.create), "quick"),
    "revision": Kind(BatchRequest, BatchResult, _revise, "hypotheses"),
    "run": Kind(RunRequest, RunResult, _plain(train), "training"),
    "analysis": Kind(AnalysisRequest, AnalysisResult, _plain(analyse), "analyses"),
    "experiment": Kind(ExperimentRequest, ExperimentResult, experiments.perform, "quick"),
}
