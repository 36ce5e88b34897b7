"""JSON and YAML documents that people write: machines, advice, games and options."""

import json
from collections.abc import Iterable
from pathlib import PurePath
from typing import Any

from kibitz.core.automata.formats.sources import FilePath, read_file, reading, whole_text
from kibitz.core.errors import InputError

YAML_SUFFIXES = (".yaml", ".yml")


def load_document(path: FilePath) -> Any:
    data = read_file(path)
    with reading(path):
        return parse_document(whole_text(data), str(path))


def parse_document(text: str, name: str = "") -> Any:
    """Parse YAML if the file's `name` says so, and otherwise JSON."""
    if not text.strip():
        raise InputError("the file is empty")
    if PurePath(name).suffix.lower() in YAML_SUFFIXES:
        from kibitz.core.automata.formats.yaml_documents import parse_yaml

        return parse_yaml(text)
    try:
        return json.loads(text, object_pairs_hook=_unique)
    except InputError:
        raise
    except ValueError as error:
        raise json_fault(error) from None


def json_fault(error: ValueError) -> InputError:
    if not isinstance(error, json.JSONDecodeError):
        return InputError(f"this is not valid JSON: {error}")
    found = error.doc[error.pos : error.pos + 20].partition("\n")[0]
    return InputError(
        f"line {error.lineno}, column {error.colno}: this is not valid JSON "
        f"({error.msg.lower()}, at {repr(found) if found else 'the end of the line'})"
    )


def _unique(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"{key!r} is given twice in one object")
        fields[key] = value
    return fields
