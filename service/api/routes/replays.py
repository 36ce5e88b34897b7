"""Episodes played by a run's policy."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from kibitz.core.work.replay import Replay, replay_stored
from kibitz.service.api.openapi import gives
from kibitz.service.api.routes.jobs import AnyJob
from kibitz.service.api.state import TheService
from kibitz.service.api.submission import LARGEST_NUMBER, json_response
from kibitz.service.store import jobs
from kibitz.service.store.records import ConflictError

router = APIRouter(prefix="/jobs", tags=["jobs"])


@router.get("/{job_id}/replay", openapi_extra=gives(Replay))
async def get_replay(
    service: TheService, job: AnyJob, seed: Annotated[int, Query(ge=0, le=LARGEST_NUMBER)] = 0
) -> Response:
    """One episode of a run's policy. The same seed gives the same episode."""
    if job.kind != "run" or job.status != "succeeded":
        raise ConflictError(f"job {job.id} ({job.kind}, {job.status}) is not a run that succeeded")
    result = await service.in_store(jobs.file, job.id, "result")
    policy = await service.in_store(jobs.file, job.id, "policy")
    return json_response(await service.in_child(replay_stored, result, policy, seed))
