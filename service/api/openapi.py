"""Describe the documents that children read and write, which FastAPI itself never sees."""

from functools import cache
from typing import Any

from fastapi import FastAPI
from pydantic.json_schema import models_json_schema

from kibitz.core.schema import Schema

_REFERENCE = "#/components/schemas/{model}"
_UPLOAD = {
    "type": "object",
    "required": ["file"],
    "additionalProperties": False,
    "properties": {
        "file": {"type": "string", "format": "binary", "description": "A trace file."},
        "options": {"type": "string", "description": "The request's other fields, as JSON."},
    },
}
_mentioned: dict[type[Schema], None] = {}


def takes(request: type[Schema], result: type[Schema] | None = None) -> dict[str, Any]:
    """The `openapi_extra` of a route. `result` is that of the job that it makes."""
    content = {"application/json": {"schema": _reference(request)}}
    if "traces" in request.model_fields:
        content["multipart/form-data"] = {"schema": _UPLOAD}
    extra: dict[str, Any] = {"requestBody": {"required": True, "content": content}}
    return extra | ({"x-job-result": _reference(result)} if result else {})


def gives(result: type[Schema]) -> dict[str, Any]:
    content = {"application/json": {"schema": _reference(result)}}
    return {"responses": {"200": {"content": content}}}


def _reference(model: type[Schema]) -> dict[str, Any]:
    _mentioned[model] = None
    return {"$ref": _REFERENCE.format(model=model.__name__)}


def add_schemas(app: FastAPI) -> None:
    routes_alone = app.openapi

    @cache
    def describe() -> dict[str, Any]:
        _, schemas = models_json_schema(
            [(model, "validation") for model in _mentioned], ref_template=_REFERENCE
        )
        description = routes_alone()
        description["components"]["schemas"] |= schemas["$defs"]
        return description

    app.openapi = describe  # type: ignore[method-assign]
