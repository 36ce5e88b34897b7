"""Requests: from the bytes that a client sent to the form that is stored, and back.

All of it runs in a child process, so that a large or awkward request holds up no other.
"""

import codecs
import gc
import hashlib
import json
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic_core import from_json

from kibitz.core.archive import pack, unpack
from kibitz.core.automata.formats.sources import reading
from kibitz.core.automata.formats.trace_files import read_traces
from kibitz.core.automata.traces import TraceSet
from kibitz.core.errors import InputError
from kibitz.core.schema import Schema
from kibitz.core.work.context import Result, versions

Request = TypeVar("Request", bound=Schema)

_LONGEST_FIELD_RECORDED = 100_000


@dataclass(frozen=True)
class Body:
    json: bytes
    upload: tuple[str, bytes] | None = None  # the name and the bytes of a trace file


def parse(model: type[Request], body: Body) -> Request:
    gc.disable()  # it would walk the millions of lists in a long log again and again
    try:
        fields = _json_object(body.json, "options" if body.upload else "the body")
        if body.upload:
            if "traces" in fields:
                raise InputError("options.traces: the traces are in the file already")
            name, data = body.upload
            fields["traces"] = read_traces(data, name)
        with reading():
            return model.model_validate(fields)
    finally:
        gc.enable()


def _json_object(data: bytes, place: str) -> dict[str, Any]:
    try:
        fields = from_json(data.removeprefix(codecs.BOM_UTF8))
    except ValueError as error:
        raise InputError(f"{place} is not JSON: {error}") from None
    if not isinstance(fields, dict):
        raise InputError(f"{place} should be a JSON object")
    return fields


def to_stored(request: Schema) -> bytes:
    """The traces are kept as arrays, so that they are parsed only once."""
    traces = _traces(request)
    fields = request.model_dump(mode="json", exclude_unset=True, exclude={"traces"})
    # A checkpoint fits one method only, and an upgrade may change the default.
    fields |= request.model_dump(include={"algorithm", "episodes"})
    columns = None if traces is None else traces.columns()
    return pack({"fields": fields, "traces": columns}, compress=True)


def from_stored(model: type[Request], data: bytes, **changes: Any) -> Request:
    stored = unpack(data)
    if stored["traces"]:
        changes["traces"] = TraceSet.from_arrays(**stored["traces"])
    with reading():
        return model.model_validate(stored["fields"] | changes)


def recorded(request: Schema, result: Result) -> dict[str, Any]:
    """The result as JSON, with the request and the versions that gave it."""
    document = result.model_dump(mode="json")
    if "request" not in document:
        document |= {"request": record(request), "versions": versions()}
    return document


def record(request: Schema) -> dict[str, Any]:
    """The request with its defaults filled in, and a digest in place of each bulky field."""
    fields = request.model_dump(mode="json", exclude={"traces"})
    for name, value in fields.items():
        if len(text := json.dumps(value)) > _LONGEST_FIELD_RECORDED:
            fields[name] = {"bytes": len(text), "sha256": hashlib.sha256(text.encode()).hexdigest()}
    if (traces := _traces(request)) is not None:
        digest = hashlib.sha256()
        for column in traces.columns().values():
            digest.update(json.dumps(column).encode() if isinstance(column, list) else column.data)
        sizes = {"count": len(traces), "steps": len(traces.letters)}
        fields["traces"] = sizes | {"sha256": digest.hexdigest()}
    return fields


def _traces(request: Schema) -> TraceSet | None:
    return getattr(request, "traces", None)
