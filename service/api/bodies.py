"""Take in a request's body, up to the limit. A child process parses it."""

from typing import Annotated

from fastapi import Depends, HTTPException, Request
from starlette.datastructures import UploadFile
from starlette.types import Message

from kibitz.core.errors import InputError, LimitError
from kibitz.core.limits import BODY_BYTES
from kibitz.service.jobs.requests import Body


async def _read(request: Request) -> Body:
    limited = _limited(request)
    if request.headers.get("content-type", "").startswith("multipart/form-data"):
        return await _read_upload(limited)
    return Body(await limited.body())


RawBody = Annotated[Body, Depends(_read)]


def _limited(request: Request) -> Request:
    _check(int(request.headers.get("content-length", 0)))
    size = 0

    async def receive() -> Message:
        nonlocal size
        message = await request.receive()
        size += len(message.get("body", b""))
        _check(size)
        return message

    return Request(request.scope, receive)


def _check(size: int) -> None:
    try:
        BODY_BYTES.check(size)
    except LimitError as error:
        raise HTTPException(413, str(error)) from None


async def _read_upload(request: Request) -> Body:
    async with request.form(max_files=2, max_fields=8, max_part_size=BODY_BYTES.value) as form:
        for name in form:
            if name not in ("file", "options") or len(form.getlist(name)) > 1:
                raise InputError(f"{name}: a form has one `file` and, as JSON, its `options`")
        file, options = form.get("file"), form.get("options") or "{}"
        if not isinstance(file, UploadFile):
            raise InputError("file: send a trace file, as curl does with -F file=@log.csv")
        text = await options.read() if isinstance(options, UploadFile) else options.encode()
        return Body(text, (file.filename or "file", await file.read()))
