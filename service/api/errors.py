"""Every failure is answered as `{"detail": sentence}`."""

import structlog
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.requests import ClientDisconnect

from kibitz.core.errors import KibitzError
from kibitz.core.schema import Schema, explain
from kibitz.service.jobs.children import BugError, ChildDiedError
from kibitz.service.messages import presentable
from kibitz.service.store.database import OUTAGES
from kibitz.service.store.records import ConflictError, NotFoundError, QueueFullError

_STATUSES = {NotFoundError: 404, ConflictError: 409, QueueFullError: 429}


class Problem(Schema):
    detail: str


def answer_errors(app: FastAPI) -> None:
    known = (KibitzError, RequestValidationError, ClientDisconnect, ChildDiedError, BugError)
    for kind in (*known, *OUTAGES):
        app.add_exception_handler(kind, _answer)


async def _answer(request: Request, error: Exception) -> JSONResponse:
    status, detail = _describe(error)
    if status == 500:
        structlog.get_logger(__name__).error("request met a bug", exc_info=error)
    retry = {"Retry-After": "1"} if status in (429, 503) else None
    return JSONResponse({"detail": presentable(detail)}, status, retry)


def _describe(error: Exception) -> tuple[int, str]:
    match error:
        case KibitzError():
            return _STATUSES.get(type(error), 422), str(error)
        case RequestValidationError():
            return 422, explain(error.errors())
        case ClientDisconnect():
            return 400, "the body was cut short"
        case ChildDiedError():
            return 503, f"the process that read the request died: {error}"
        case BugError():
            return 500, f"internal error: {error}"
    return 503, "the database is unavailable"
