"""Jobs of every kind."""

from collections.abc import AsyncIterable
from contextlib import aclosing
from dataclasses import replace
from typing import Annotated, Literal

from fastapi import APIRouter, Depends, Header, Query, Response
from fastapi.sse import EventSourceResponse, ServerSentEvent
from pydantic import Field

from kibitz.core.errors import InputError
from kibitz.core.games.policy import Policy
from kibitz.core.schema import Schema
from kibitz.service.api.bodies import RawBody
from kibitz.service.api.guards import Caller, require_owner
from kibitz.service.api.openapi import gives, takes
from kibitz.service.api.state import TheService
from kibitz.service.api.submission import (
    LARGEST_NUMBER,
    Submission,
    Wait,
    checked_id,
    download,
    json_response,
    show_job,
)
from kibitz.service.jobs import answers
from kibitz.service.jobs.answers import Extension, Line, Renaming
from kibitz.service.jobs.execution import prepare_again
from kibitz.service.jobs.requests import parse
from kibitz.service.store import jobs
from kibitz.service.store.records import ENDED, ConflictError, Job, JobPage, Status

router = APIRouter(prefix="/jobs", tags=["jobs"])


def _job(service: TheService, job_id: str) -> Job:
    return jobs.get(service.database, checked_id(job_id, "job"))


AnyJob = Annotated[Job, Depends(_job)]


async def _own_job(job: AnyJob, caller: Caller) -> Job:
    require_owner(caller, job.owner, f"job {job.id}")
    return job


OwnJob = Annotated[Job, Depends(_own_job)]


class JobFilter(Schema, defer_build=False):
    status: Status | None = None
    kind: Line | None = None
    owner: Line | None = None
    name: Line | None = None
    experiment: Line | None = None
    hypothesis: Line | None = None
    before: int | None = Field(None, ge=0, le=LARGEST_NUMBER)
    limit: int = Field(50, ge=1, le=1_000)


@router.get("")
def list_jobs(service: TheService, wanted: Annotated[JobFilter, Query()]) -> JobPage:
    """The newest first."""
    equal = wanted.model_dump(exclude={"before", "limit"}, exclude_none=True)
    return jobs.page(service.database, equal, wanted.before, wanted.limit)


@router.get("/{job_id}", response_model=Job)
async def get_job(service: TheService, job_id: str, wait: Wait = 0) -> Response:
    return await show_job(service, checked_id(job_id, "job"), wait)


@router.get("/{job_id}/events", response_class=EventSourceResponse)
async def stream_events(
    service: TheService,
    job: AnyJob,
    last_event_id: Annotated[int, Header(ge=0, le=LARGEST_NUMBER)] = 0,
) -> AsyncIterable[ServerSentEvent]:
    """`{"status", "progress", "error"}` after each change, until the job has ended."""
    async with aclosing(service.watcher.changes(job.id)) as changes:
        async for _ in changes:
            while True:
                found, last = await service.in_store(jobs.events_after, job.id, last_event_id)
                for number, data in found:
                    yield ServerSentEvent(id=str(number), raw_data=data)
                if last:
                    return
                if not found:
                    break
                last_event_id = number


@router.get("/{job_id}/request")
async def get_request(service: TheService, job: AnyJob) -> Response:
    """The whole request, as it could be sent again."""
    stored = await service.in_store(jobs.file, job.id, "request")
    return json_response(await service.in_child(answers.request_json, job.kind, stored))


@router.get("/{job_id}/policy", openapi_extra=gives(Policy))
async def get_policy(
    service: TheService, job: AnyJob, format: Literal["json", "npz"] = "json"
) -> Response:
    """The policy of a run or an analysis. `npz` is the compact form that Python loads."""
    if job.status not in ENDED:
        raise ConflictError(f"job {job.id} is {job.status}, so it has no policy yet")
    stored = await service.in_store(jobs.file, job.id, "policy")
    if format == "npz":
        return download(stored, "application/octet-stream", f"policy-{job.id}.npz")
    return json_response(await service.in_child(answers.policy_json, stored))


@router.post("/{job_id}/cancel", response_model=Job)
async def cancel_job(service: TheService, job: OwnJob) -> Response:
    """An experiment's runs are cancelled with it. A job that has ended stays as it is."""
    await service.in_store(jobs.cancel, job.id)
    return await show_job(service, job.id)


@router.patch("/{job_id}", response_model=Job, openapi_extra=takes(Renaming))
async def rename_job(service: TheService, job: OwnJob, body: RawBody) -> Response:
    renaming = await service.in_child(parse, Renaming, body)
    await service.in_store(jobs.rename, job.id, renaming.name)
    return await show_job(service, job.id)


@router.delete("/{job_id}", status_code=204)
def delete_job(service: TheService, job: OwnJob) -> None:
    """Delete a job that has ended. An experiment's runs go with it."""
    jobs.delete(service.database, job.id)


@router.post("/{job_id}/rerun", response_model=Job)
async def rerun_job(
    service: TheService, submission: Submission, job: AnyJob, wait: Wait = 0
) -> Response:
    """A new job, the caller's own, with the same request."""
    if job.kind in ("hypothesis", "revision"):
        raise ConflictError(f"job {job.id} changed a hypothesis, so it cannot be run again")
    stored = await service.in_store(jobs.file, job.id, "request")
    again = await service.in_child(prepare_again, job.kind, stored, {})
    return await submission.answer(replace(again, name=job.name), wait)


@router.post("/{job_id}/continue", response_model=Job, openapi_extra=takes(Extension))
async def continue_run(
    service: TheService, submission: Submission, job: AnyJob, body: RawBody, wait: Wait = 0
) -> Response:
    """A new run that trains on from the last checkpoint of one that has ended."""
    if job.kind != "run" or job.status not in ENDED:
        raise ConflictError(f"job {job.id} ({job.kind}, {job.status}) is not a run that has ended")
    extension, done = await service.in_child(parse, Extension, body), job.progress["done"]
    if extension.episodes <= done:
        raise InputError(f"episodes: give the new total, above the {done:,} already played")
    stored = await service.in_store(jobs.file, job.id, "request")
    longer = await service.in_child(prepare_again, "run", stored, extension.model_dump())
    checkpoint = await service.in_store(jobs.file, job.id, "checkpoint")
    resumed = replace(
        longer,
        name=job.name,
        files=longer.files | {"checkpoint": checkpoint},
        progress=longer.progress | {"done": done},
    )
    return await submission.answer(resumed, wait)
