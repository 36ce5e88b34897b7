"""Games and policies as files. A game is JSON or YAML, and may draw its grid as a map."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from kibitz.core.automata.formats.documents import load_document, parse_document
from kibitz.core.automata.formats.sources import FilePath, read_file, reading, whole_text
from kibitz.core.errors import InputError
from kibitz.core.games import catalogue
from kibitz.core.games.grid import Cell, GridGame
from kibitz.core.games.policy import Policy, PolicyTable
from kibitz.core.games.table import TableGame

GameSource = FilePath | Mapping[str, Any] | TableGame | GridGame

_WALL, _FLOOR = "#", "."


def load_game(source: GameSource) -> TableGame | GridGame:
    """A game from its bundled name, its JSON or YAML file, or its document."""
    if isinstance(source, TableGame | GridGame):
        return source
    if isinstance(source, Mapping):
        with reading("game"):
            return _game_from(source)
    if source in catalogue.names():
        return catalogue.load_game(str(source))
    if not Path(source).exists():
        raise InputError(
            f"{source}: no such file or bundled game; those are {', '.join(catalogue.names())}"
        )
    document = load_document(source)
    with reading(source):
        return _game_from(document)


def load_policy(path: FilePath, game: GameSource | None = None) -> PolicyTable:
    """A policy to step, from the compact file that `save` writes or, given its game, from JSON."""
    policy = read_policy(path)
    with reading(path):
        if isinstance(policy, PolicyTable):
            return policy
        if game is None:
            raise InputError("a policy in JSON is checked against its game; give that too")
        return policy.table(load_game(game).compile())


def save_policy(policy: PolicyTable, path: FilePath) -> None:
    """Write JSON if the name ends in .json, and otherwise the compact form."""
    as_json = Path(path).suffix.lower() == ".json"
    Path(path).write_bytes(to_json(policy.document()) if as_json else policy.to_bytes())


def read_policy(path: FilePath) -> Policy | PolicyTable:
    data = read_file(path)
    with reading(path):
        if data.startswith(b"PK"):
            return PolicyTable.from_bytes(data)
        return Policy.model_validate(parse_document(whole_text(data), str(path)))


def _game_from(document: Any) -> TableGame | GridGame:
    match document:
        case {"map": _}:
            return GridGame.model_validate(_with_map_read(document))
        case {"kind": "grid"}:
            return GridGame.model_validate(document)
        case {"kind": "table"}:
            return TableGame.model_validate(document)
    raise InputError('expected a game whose "kind" is "table" or "grid"')


def _with_map_read(document: Mapping[str, Any]) -> dict[str, Any]:
    """Turn `map` into `size` and `walls`, and the marks in `start` and `at` into cells."""
    game = dict(document)
    for field in sorted(game.keys() & {"size", "walls"}):
        raise InputError(f"{field}: the map gives this already; leave it out")
    game["size"], marks = _read_map(game.pop("map"))
    game["walls"] = marks.pop(_WALL, [])
    if isinstance(players := game.get("players"), list):
        game["players"] = [
            _with_cells(f"players[{index}]", player, "start", marks)
            for index, player in enumerate(players)
        ]
    if isinstance(tests := game.get("propositions"), Mapping):
        game["propositions"] = {
            name: _with_cells(f"propositions.{name}", test, "at", marks)
            for name, test in tests.items()
        }
    return game


def _read_map(drawing: Any) -> tuple[tuple[int, int], dict[str, list[Cell]]]:
    """The size, and the cells that bear each mark. The bottom row is y = 0, so `up` is up."""
    lines = drawing.splitlines() if isinstance(drawing, str) else drawing
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise InputError("map: draw it as a block of text under `map: |`, or as a list of rows")
    rows = [line.split() for line in lines if line.strip()]
    if not rows:
        raise InputError("map: it has no rows")
    if all(len(row) == 1 for row in rows):
        rows = [list(row[0]) for row in rows]
    marks = defaultdict(list)
    for y, row in enumerate(reversed(rows)):
        if len(row) != len(rows[0]):
            raise InputError(
                f"map: row {len(rows) - y} has {len(row)} cells, but the first has {len(rows[0])}"
            )
        for x, cell in enumerate(row):
            for mark in dict.fromkeys(cell.replace(_FLOOR, "")):
                marks[mark].append((x, y))
    return (len(rows[0]), len(rows)), dict(marks)


def _with_cells(place: str, part: Any, field: str, marks: Mapping[str, list[Cell]]) -> Any:
    if not isinstance(part, Mapping) or not isinstance(part.get(field), str):
        return part
    cells: set[Cell] = set()
    for mark in "".join(part[field].split()):
        if mark not in marks:
            known = " ".join(sorted(marks)) or "none"
            raise InputError(f"{place}.{field}: no cell is marked {mark!r}; the marks are {known}")
        cells.update(marks[mark])
    return {**part, field: sorted(cells)}
