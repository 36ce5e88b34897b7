"""Stored hypotheses, for a lab's own training loop."""

from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Response
from fastapi.responses import JSONResponse

from kibitz.core.errors import KibitzError
from kibitz.core.work.hypothesis import (
    BatchRequest,
    BatchResult,
    HypothesisDocument,
    HypothesisRequest,
)
from kibitz.service.api.bodies import RawBody
from kibitz.service.api.guards import Caller, require_owner
from kibitz.service.api.openapi import gives, takes
from kibitz.service.api.state import TheService
from kibitz.service.api.submission import LARGEST_NUMBER, Submission, Wait, checked_id, wait_for
from kibitz.service.jobs.execution import prepare
from kibitz.service.store import hypotheses, jobs
from kibitz.service.store.records import ENDED, Job

router = APIRouter(prefix="/hypotheses", tags=["hypotheses"])

_SECONDS_TO_CREATE = 600


class StoredHypothesis(HypothesisDocument):
    id: str


def _own_id(service: TheService, caller: Caller, hypothesis_id: str) -> str:
    owner = hypotheses.owner(service.database, checked_id(hypothesis_id, "hypothesis"))
    require_owner(caller, owner, f"hypothesis {hypothesis_id}")
    return hypothesis_id


OwnId = Annotated[str, Depends(_own_id)]


@router.post(
    "",
    openapi_extra=takes(HypothesisRequest) | gives(StoredHypothesis),
    responses={202: {"model": Job, "description": "The job that is still making it"}},
)
async def create_hypothesis(service: TheService, submission: Submission, body: RawBody) -> Response:
    """A worker makes it, as it may ask an LLM. The hypothesis takes the id of that job."""
    job_id = await submission.queue(await service.in_child(prepare, "hypothesis", body))
    job = await wait_for(service, job_id, _SECONDS_TO_CREATE)
    if job.status not in ENDED:
        return JSONResponse(job.model_dump(mode="json"), 202)
    if job.status != "succeeded":
        await service.in_store(jobs.delete, job_id)
        raise KibitzError(job.error or "it was cancelled")
    return JSONResponse(await service.in_store(hypotheses.document, job_id))


@router.get("/{hypothesis_id}", openapi_extra=gives(StoredHypothesis))
def get_hypothesis(
    service: TheService,
    hypothesis_id: str,
    version: Annotated[int | None, Query(ge=0, le=LARGEST_NUMBER)] = None,
) -> Response:
    known = checked_id(hypothesis_id, "hypothesis")
    return JSONResponse(hypotheses.document(service.database, known, version))


@router.post(
    "/{hypothesis_id}/traces", response_model=Job, openapi_extra=takes(BatchRequest, BatchResult)
)
async def add_traces(
    service: TheService, submission: Submission, own_id: OwnId, body: RawBody, wait: Wait = 0
) -> Response:
    """Batches are taken one at a time, in order."""
    job = await service.in_child(prepare, "revision", body)
    return await submission.answer(replace(job, hypothesis=own_id), wait)


@router.delete("/{hypothesis_id}", status_code=204)
def delete_hypothesis(service: TheService, own_id: OwnId) -> None:
    hypotheses.delete(service.database, own_id)
