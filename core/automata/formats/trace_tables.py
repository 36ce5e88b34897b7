"""Traces as a table with one row a step."""

import csv
from array import array
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from operator import itemgetter
from typing import Any, NamedTuple, TextIO

import numpy as np

from kibitz.core.automata.formats import cells
from kibitz.core.automata.formats.episodes import Steps, gather_episodes
from kibitz.core.automata.formats.sources import reading
from kibitz.core.automata.guards import check_name
from kibitz.core.automata.traces import TraceSet
from kibitz.core.errors import InputError

Row = list[str]

_ENDS = ("terminated", "truncated", "done")
_ROLES = ("episode", "step", "reward", "label", *_ENDS)
_SYNONYMS = {"episode_id": "episode", "timestep": "step", "rewards": "reward", "labels": "label"}
_DELIMITERS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 100
# Small enough that a batch stays in the processor's cache.
_BATCH = 512


class _Header(NamedTuple):
    row: int
    delimiter: str
    names: list[str]
    roles: dict[str, int]  # the position of each column that is not a proposition


@dataclass
class _Column:
    title: str
    pick: Callable[[Row], Any]
    read: Callable[[Any], Any]
    values: "array[Any]"

    def extend(self, rows: list[Row], numbers: Sequence[int]) -> None:
        before = len(self.values)
        try:
            self.values.extend(map(self.read, map(self.pick, rows)))
        except InputError:
            with reading(f"row {numbers[len(self.values) - before]}, {self.title}"):
                raise


def read_table(text: TextIO) -> TraceSet:
    header = _find_header(text)
    batches = _batches(text, header)
    first = next(batches, None)
    if first is None:
        raise InputError("there are no rows below the header")
    propositions = {} if "label" in header.roles else _proposition_columns(header, first[0])
    episodes, labels = cells.Episodes(), cells.Labels(list(propositions))
    rewards = cells.Rewards(header.delimiter)
    readers = {"episode": (episodes.read, "i"), "step": (cells.read_step, "d")}
    readers |= {"reward": (rewards.read, "d"), "label": (labels.read_names, "i")}
    readers |= dict.fromkeys(_ENDS, (cells.read_flag, "b"))
    columns = {
        role: _column(f"column {header.names[at]!r}", itemgetter(at), *readers[role])
        for role, at in header.roles.items()
    }
    if propositions:
        places = list(propositions.values())
        pick = itemgetter(*places) if len(places) > 1 else lambda row: (row[places[0]],)
        columns["label"] = _column("propositions", pick, labels.read_flags, "i")
    row_numbers = array("i")
    for rows, numbers in chain([first], batches):
        row_numbers.extend(numbers)
        for column in columns.values():
            column.extend(rows, numbers)
    rewards.check_marks()
    steps: Steps = {role: np.asarray(column.values) for role, column in columns.items()}
    steps["row"] = np.asarray(row_numbers)
    del columns, row_numbers
    return gather_episodes(steps, list(labels.numbers), list(episodes.numbers))


def _column(title: str, pick: Callable[[Row], Any], read: Callable[..., Any], kind: str) -> _Column:
    # A log repeats a few texts millions of times, and a cache hit runs no Python.
    return _Column(title, pick, lru_cache(maxsize=1 << 16)(read), array(kind))


def _find_header(text: TextIO) -> _Header:
    """Read up to the first line that names the columns, past any title."""
    closest: list[str] = []
    for number, line in enumerate(islice(text, _MOST_LINES_ABOVE_HEADER), 1):
        for delimiter in _DELIMITERS:
            fields = next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True))
            names = [cells.tidy(field) for field in fields]
            roles = _roles(names)
            if "reward" in roles and {"episode", *_ENDS}.intersection(roles):
                return _header(number, delimiter, names, roles)
            if len(set(roles) - {None}) > len(set(_roles(closest)) - {None}):
                closest = names
    if closest:
        missing = "episode" if "reward" in _roles(closest) else "reward"
        raise InputError(f"there is no {missing!r} column; the columns are {', '.join(closest)}")
    raise InputError(
        "found no header with the columns 'episode' and 'reward'; "
        "a trace file is such a table, a JSON list, JSON Lines or Abbadingo"
    )


def _roles(names: list[str]) -> list[str | None]:
    keys = [name.lower() for name in names]
    synonyms = _SYNONYMS | ({"terminal": "terminated"} if {"label", "labels"} & set(keys) else {})
    keys = [synonyms[key] if key in synonyms and synonyms[key] not in keys else key for key in keys]
    return [key if key in _ROLES else None for key in keys]


def _header(row: int, delimiter: str, names: list[str], roles: list[str | None]) -> _Header:
    while not names[-1]:
        names.pop()
    seen = set()
    for name in filter(None, (role or name for role, name in zip(roles, names, strict=False))):
        if name in seen:
            raise InputError(f"row {row}: there are two columns named {name!r}")
        seen.add(name)
    return _Header(row, delimiter, names, {role: at for at, role in enumerate(roles) if role})


def _batches(text: TextIO, header: _Header) -> Iterator[tuple[list[Row], Sequence[int]]]:
    """The rows that hold anything, all as wide as the header, with their numbers."""
    reader = csv.reader(text, delimiter=header.delimiter, skipinitialspace=True)
    width, start = len(header.names), header.row + 1
    key = itemgetter(header.roles.get("episode", header.roles["reward"]))
    try:
        while rows := list(islice(reader, _BATCH)):
            numbers: Sequence[int] = range(start, start + len(rows))
            start += len(rows)
            if reader.line_num + header.row + 1 > start:
                _check_quotes(rows, numbers, header.delimiter)
            if set(map(len, rows)) != {width} or not all(map(key, rows)):
                filled = [at for at, row in enumerate(rows) if "".join(row).strip()]
                rows = [_fit(rows[at], numbers[at], width) for at in filled]
                numbers = [numbers[at] for at in filled]
            if rows:
                yield rows, numbers
    except csv.Error as error:
        raise InputError(f"after row {start - 1}: {error}; is a quote left open?") from None


def _check_quotes(rows: list[Row], numbers: Sequence[int], delimiter: str) -> None:
    """Refuse a cell that has swallowed the rows below it."""
    for row, number in zip(rows, numbers, strict=True):
        for cell in row:
            if "\n" in cell and cell.split("\n")[1].count(delimiter) >= max(len(row) - 1, 1):
                raise InputError(f"row {number}: a quote is left open")


def _fit(row: Row, number: int, width: int) -> Row:
    if len(row) < width or "".join(row[width:]).strip():
        hint = "; put quotes round a cell that holds the separator" if len(row) > width else ""
        raise InputError(f"row {number} has {len(row)} cells, but the header has {width}{hint}")
    return row


def _proposition_columns(header: _Header, rows: list[Row]) -> dict[str, int]:
    """The position of each named column that has no other role and looks like 0s and 1s."""
    columns = {}
    for at, name in enumerate(header.names):
        if name and at not in header.roles.values() and _looks_binary([row[at] for row in rows]):
            with reading(f"row {header.row}"):
                columns[check_name(name)] = at
    if not columns:
        raise InputError("there is no 'label' column, nor a 0/1 column for any proposition")
    return columns


def _looks_binary(column: list[str]) -> bool:
    """A few stray values do not disqualify a column: they are mistakes, to be reported."""
    filled = [cell for cell in column if cell.strip()]
    strays = {cell for cell in set(filled) if cells.flag_in(cell) is None}
    count = sum(cell in strays for cell in filled)
    return not strays or (count < len(filled) and (len(strays) == 1 or count < len(filled) / 4))
