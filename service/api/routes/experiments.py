"""Experiments, and the tables and plots of their results."""

from typing import Annotated

from fastapi import APIRouter, Depends, Response

from kibitz.core.work.experiment_plots import ImageFormat, Measure
from kibitz.core.work.experiment_tables import Table
from kibitz.service.api.routes.factories import add_job_route
from kibitz.service.api.state import TheService
from kibitz.service.api.submission import checked_id, download
from kibitz.service.jobs import answers
from kibitz.service.store import jobs
from kibitz.service.store.records import ConflictError, NotFoundError

router = APIRouter(prefix="/experiments", tags=["experiments"])

_MEDIA_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}

add_job_route(router, "", "Train each arm with each seed, as parallel jobs", "experiment")


def _result(service: TheService, job_id: str) -> bytes:
    job = jobs.get(service.database, checked_id(job_id, "experiment"))
    if job.kind != "experiment":
        raise NotFoundError(f"job {job.id} ({job.kind}) is not an experiment")
    if job.status != "succeeded":
        raise ConflictError(f"experiment {job.id} is {job.status}, so it has no result")
    return jobs.file(service.database, job.id, "result")


StoredResult = Annotated[bytes, Depends(_result)]


@router.get("/{job_id}/table.csv", response_class=Response)
async def get_table(service: TheService, result: StoredResult, table: Table = "curves") -> Response:
    """A row for each player: at each point of each curve, or at the end of each run."""
    text = await service.in_child(answers.experiment_table, result, table)
    return download(text, "text/csv", f"{table}.csv")


@router.get("/{job_id}/plot.{format}", response_class=Response)
async def get_plot(
    service: TheService, result: StoredResult, format: ImageFormat, measure: Measure = "nash_gap"
) -> Response:
    """Each arm's median curve, with its interval."""
    image = await service.in_child(answers.experiment_plot, result, measure, format)
    return download(image, _MEDIA_TYPES[format], f"{measure}.{format}")
