"""The kinds of job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kibitz.core.schema import Schema
from kibitz.core.work import dfa, inference, run
from kibitz.core.work.context import Context, Result
from kibitz.service.store.records import Assignment, Lane


@dataclass(frozen=True)
class Kind:
    request: type[Schema]
    result: type[Result]
    perform: Callable[[Any, Context, Assignment], Result]
    lane: Lane


def _plain(work: Callable[[Any, Context], Result]) -> Callable[[Any, Context, Assignment], Result]:
    return lambda request, context, assignment: work(request, context)


KINDS = {
    "dfa": Kind(dfa.DfaRequest, dfa.DfaResult, _plain(dfa.write_dfa), "advice"),
    "inference": Kind(
        inference.InferenceRequest, inference.InferenceResult, _plain(inference.infer), "quick"
    ),
    "run": Kind(run.RunRequest, run.RunResult, _plain(run.train), "training"),
}
