"""Health and metrics."""

from fastapi import APIRouter, Depends, Request
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from kibitz.core.schema import Schema
from kibitz.service.api.guards import identify
from kibitz.service.api.state import TheService
from kibitz.service.store import workers

router = APIRouter(tags=["status"])


class Health(Schema):
    status: str
    workers: int


@router.get("/health")
def health(service: TheService) -> Health:
    """200 while jobs are accepted, and 503 while the database is unavailable."""
    return Health(status="ok", workers=len(workers.beats(service.database)))


@router.get("/metrics", dependencies=[Depends(identify)], response_class=PlainTextResponse)
def metrics(request: Request) -> PlainTextResponse:
    """Prometheus metrics."""
    text = generate_latest(request.app.state.registry)
    return PlainTextResponse(text, media_type=CONTENT_TYPE_LATEST)
