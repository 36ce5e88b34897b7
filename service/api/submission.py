"""What every route that makes or shows a job shares."""

import re
from contextlib import aclosing
from dataclasses import dataclass, replace
from typing import Annotated

from fastapi import Depends, Header, Query, Response

from kibitz.service.api.guards import Caller
from kibitz.service.api.state import Service, TheService
from kibitz.service.jobs.answers import Line
from kibitz.service.jobs.execution import prepare
from kibitz.service.jobs.requests import Body
from kibitz.service.store import jobs, queue
from kibitz.service.store.records import ENDED, Job, NewJob, NotFoundError

LARGEST_NUMBER = 2**31 - 1  # that an integer column holds

Wait = Annotated[
    float,
    Query(ge=0, allow_inf_nan=False, description="Seconds to wait for the job to end."),
]


@dataclass
class _Submission:
    service: TheService
    caller: Caller
    name: Annotated[Line | None, Query(description="A name for the job.")] = None
    idempotency_key: Annotated[
        Line | None, Header(description="The same request with the same key is the same job.")
    ] = None

    async def queue(self, job: NewJob) -> str:
        named = replace(job, name=self.name or job.name)
        return await self.service.in_store(queue.submit, named, self.caller, self.idempotency_key)

    async def answer(self, job: NewJob, wait: float) -> Response:
        return await show_job(self.service, await self.queue(job), wait)

    async def accept(self, kind: str, body: Body, wait: float) -> Response:
        return await self.answer(await self.service.in_child(prepare, kind, body), wait)


Submission = Annotated[_Submission, Depends()]


def checked_id(text: str, what: str) -> str:
    if not re.fullmatch("[0-9a-f]{16}", text):
        raise NotFoundError(f"there is no {what} {text[:40]!r}")
    return text


async def wait_for(service: Service, job_id: str, seconds: float) -> Job:
    async with aclosing(service.watcher.changes(job_id, seconds)) as changes:
        async for _ in changes:
            job = await service.in_store(jobs.get, job_id)
            if job.status in ENDED:
                break
    return job


async def show_job(service: Service, job_id: str, wait: float = 0) -> Response:
    job = await wait_for(service, job_id, wait)
    if job.status != "succeeded":
        return json_response(job.model_dump_json())
    # The result goes out as it was stored, without being parsed.
    result = await service.in_store(jobs.file, job_id, "result")
    rest = job.model_dump_json(exclude={"result"}).encode()
    return json_response(b'%b,"result":%b}' % (rest[:-1], result))


def json_response(text: str | bytes) -> Response:
    return Response(text, media_type="application/json")


def download(data: bytes | str, media_type: str, filename: str) -> Response:
    disposition = {"Content-Disposition": f'attachment; filename="{filename}"'}
    return Response(data, media_type=media_type, headers=disposition)
