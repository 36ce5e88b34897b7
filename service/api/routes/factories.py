"""The two shapes of route that put a function of `core.work` on the web."""

from collections.abc import Callable
from typing import Any, get_type_hints

from fastapi import APIRouter, Response

from kibitz.core.work.context import Result
from kibitz.service.api.bodies import RawBody
from kibitz.service.api.openapi import gives, takes
from kibitz.service.api.state import TheService
from kibitz.service.api.submission import Submission, Wait, json_response
from kibitz.service.jobs.answers import answer
from kibitz.service.jobs.kinds import KINDS
from kibitz.service.store.records import Job


def add_job_route(router: APIRouter, path: str, summary: str, kind: str) -> None:
    described = takes(KINDS[kind].request, KINDS[kind].result)

    @router.post(
        path, name=f"start_{kind}", summary=summary, response_model=Job, openapi_extra=described
    )
    async def start(submission: Submission, body: RawBody, wait: Wait = 0) -> Response:
        return await submission.accept(kind, body, wait)


def add_answer_route(
    router: APIRouter, path: str, summary: str, work: Callable[[Any], Result]
) -> None:
    types = get_type_hints(work)
    described = takes(types["request"]) | gives(types["return"])

    @router.post(path, name=work.__name__, summary=summary, openapi_extra=described)
    async def at_once(service: TheService, body: RawBody) -> Response:
        return json_response(await service.in_child(answer, types["request"], work, body))
