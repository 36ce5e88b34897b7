"""Trace files of every form, told apart by what they hold."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from pydantic import ValidationError

from kibitz.core.automata.formats.abbadingo import read_abbadingo
from kibitz.core.automata.formats.documents import json_fault
from kibitz.core.automata.formats.sources import FilePath, open_text, read_file, reading, whole_text
from kibitz.core.automata.formats.trace_tables import read_table
from kibitz.core.automata.traces import Trace, TraceSet
from kibitz.core.errors import InputError

_ABBADINGO_HEADER = re.compile(r"\d+\s+\d+")
_SEPARATORS = re.compile(r"[\s,]*")
# Python's own json module writes NaN, which a log uses for a reward that was not observed.
_DECODER = json.JSONDecoder(parse_constant=lambda word: None if word == "NaN" else float(word))


def load_traces(path: FilePath) -> TraceSet:
    """Read a trace file: JSON, JSON Lines, Abbadingo, or a table with one row a step."""
    return read_traces(read_file(path), str(path))


def read_traces(data: bytes, name: str = "traces") -> TraceSet:
    """Read the bytes of a trace file. Errors start with its `name`."""
    with reading(name):
        text = open_text(data)
        first_line = next(filter(None, map(str.strip, iter(lambda: text.readline(80), ""))), None)
        if first_line is None:
            raise InputError("the file is empty")
        text.seek(0)
        suffix = PurePath(name).suffix.lower()
        if suffix in (".csv", ".tsv"):
            return read_table(text)
        if suffix in (".json", ".jsonl", ".ndjson") or first_line[0] in "[{":
            return TraceSet.of(_json_traces(whole_text(data)))
        if _ABBADINGO_HEADER.fullmatch(first_line):
            return read_abbadingo(text)
        return read_table(text)


def _json_traces(text: str) -> Iterator[Trace]:
    for index, (start, value) in enumerate(_json_values(text)):
        try:
            yield Trace.model_validate(value)
        except ValidationError:
            line = text.count("\n", 0, start) + 1
            with reading(f"trace {index} (line {line})"):
                raise


def _json_values(text: str) -> Iterator[tuple[int, Any]]:
    """The values of a JSON list or of JSON Lines, with their positions.

    They come one at a time: decoded all at once, they take twenty times the file's size.
    """
    at, in_list = 0, False
    while (at := _skip(text, at)) < len(text):
        if text[at] == ("]" if in_list else "["):
            at, in_list = at + 1, not in_list
            continue
        try:
            value, end = _DECODER.raw_decode(text, at)
        except ValueError as error:
            raise json_fault(error) from None
        wrapped = isinstance(value, dict) and list(value) == ["traces"]
        if wrapped and isinstance(value["traces"], list):
            yield from ((at, each) for each in value["traces"])
        else:
            yield at, value
        at = end
    if in_list:
        raise InputError("the list of traces is never closed; the file may be cut short")


def _skip(text: str, at: int) -> int:
    separators = _SEPARATORS.match(text, at)
    return separators.end() if separators else at
