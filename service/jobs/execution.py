"""In a child: make a job of a request, and do a job. Neither knows of the database."""

import hashlib
import json
import zlib
from dataclasses import replace
from typing import Any

from pydantic_core import to_json

from kibitz.core.schema import Schema
from kibitz.core.work.context import Context, Progress, Result
from kibitz.core.work.experiment import ExperimentRequest
from kibitz.core.work.hypothesis import Update
from kibitz.core.work.run import RunRequest
from kibitz.service.jobs import requests
from kibitz.service.jobs.children import ask_parent
from kibitz.service.jobs.experiments import NamedRuns
from kibitz.service.jobs.kinds import KINDS
from kibitz.service.jobs.metering import metered
from kibitz.service.messages import presentable
from kibitz.service.store.records import (
    Assignment,
    HypothesisUpdate,
    NewJob,
    Progressed,
    Success,
    Sweep,
)

_LONGEST_IN_HEADLINE = 100


def prepare(kind: str, body: requests.Body) -> NewJob:
    return _new_job(kind, requests.parse(KINDS[kind].request, body))


def prepare_again(kind: str, stored: bytes, changes: dict[str, Any]) -> NewJob:
    return _new_job(kind, requests.from_stored(KINDS[kind].request, stored, **changes))


def _new_job(kind: str, request: Schema, name: str | None = None) -> NewJob:
    digest = hashlib.sha256(json.dumps([kind, requests.record(request)]).encode()).hexdigest()
    progress = {"done": 0, "total": request.episodes} if isinstance(request, RunRequest) else {}
    places = len(request.arms) * len(request.seeds) if isinstance(request, ExperimentRequest) else 1
    files = {"request": requests.to_stored(request)}
    return NewJob(kind, KINDS[kind].lane_for(request), digest, files, progress, places, name)


def execute(assignment: Assignment) -> Success | Sweep:
    kind = KINDS[assignment.kind]
    request = requests.from_stored(kind.request, assignment.request)
    match kind.perform(request, _context(assignment), assignment):
        case NamedRuns(runs, checkpoint):
            jobs = [_new_job("run", run, presentable(name)) for name, run in runs.items()]
            return Sweep(jobs, zlib.compress(checkpoint))
        case Update(state, result) as update:
            document = update.document.model_dump(mode="json")
            learned = HypothesisUpdate(state, result.version, document)
            return replace(_success(request, result), hypothesis=learned)
        case result:
            return _success(request, result)


def _context(assignment: Assignment) -> Context:
    done = assignment.progress.get("done", 0)

    def checkpoint(data: bytes, progress: Progress) -> None:
        # Each point of a curve goes into one event, not into every one from then on.
        nonlocal done
        rest = dict(progress)
        points = [point for point in rest.pop("curve", []) if point["episodes"] > done]
        ask_parent(Progressed(rest, points, zlib.compress(data, level=1)))
        done = rest.get("done", 0)

    return Context(
        report=lambda progress: ask_parent(Progressed(progress)),
        checkpoint=checkpoint,
        resume_from=assignment.checkpoint and zlib.decompress(assignment.checkpoint),
        wrap_backend=lambda backend: metered(backend, assignment.replies),
    )


def _success(request: Schema, result: Result) -> Success:
    document = requests.recorded(request, result)
    headline = {
        name: value
        for name, value in document.items()
        if not isinstance(value, list | dict) and len(str(value)) <= _LONGEST_IN_HEADLINE
    }
    files = result.attachments() | {"result": to_json(document, inf_nan_mode="null")}
    return Success(files, headline)
