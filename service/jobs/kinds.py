"""The kinds of job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kibitz.core.schema import Schema
from kibitz.core.work.analysis import AnalysisRequest, AnalysisResult, analyse
from kibitz.core.work.context import Context, Result
from kibitz.core.work.dfa import DfaRequest, DfaResult, write_dfa
from kibitz.core.work.experiment import ExperimentRequest, ExperimentResult
from kibitz.core.work.inference import InferenceRequest, InferenceResult, infer
from kibitz.core.work.run import RunRequest, RunResult, train
from kibitz.service.jobs import experiments
from kibitz.service.store.records import Assignment, Lane

Perform = Callable[[Any, Context, Assignment], Result | experiments.NamedRuns]


@dataclass(frozen=True)
class Kind:
    request: type[Schema]
    result: type[Schema]
    perform: Perform
    lane: Lane

    def lane_for(self, request: Schema) -> Lane:
        asks_llm = getattr(request, "task", None) or getattr(request, "share_advice", False)
        return "advice" if self.lane == "quick" and asks_llm else self.lane


def _plain(work: Callable[[Any, Context], Result]) -> Perform:
    return lambda request, context, assignment: work(request, context)


KINDS = {
    "dfa": Kind(DfaRequest, DfaResult, _plain(write_dfa), "advice"),
    "inference": Kind(InferenceRequest, InferenceResult, _plain(infer), "quick"),
    "run": Kind(RunRequest, RunResult, _plain(train), "training"),
    "analysis": Kind(AnalysisRequest, AnalysisResult, _plain(analyse), "analyses"),
    "experiment": Kind(ExperimentRequest, ExperimentResult, experiments.perform, "quick"),
}
