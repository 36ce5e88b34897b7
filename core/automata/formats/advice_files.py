"""Advice as a file: a DFA, a list of them, players' DFAs by name, or named sets of those."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from kibitz.core.automata.formats.machine_files import machine_from, parse_machines
from kibitz.core.automata.formats.sources import FilePath, read_file, reading, whole_text
from kibitz.core.automata.machines import DFA
from kibitz.core.automata.translation import as_advice
from kibitz.core.errors import InputError

Advice = DFA | list["Advice"] | dict[str, "Advice"]


def load_advice(source: FilePath) -> Advice:
    """Read `FILE`, or the part of it that `FILE:NAME` or `FILE:NAME:NAME` chooses.

    A reward machine stands for the DFA that accepts wherever it pays.
    """
    path, names = _split(str(source))
    data = read_file(path)
    with reading(path):
        advice = _advice_from(parse_machines(whole_text(data), path))
        for name in names:
            if not isinstance(advice, dict) or name not in advice:
                held = ", ".join(advice) if isinstance(advice, dict) else "no named parts"
                raise InputError(f"there is no {name!r}; it has {held}")
            advice = advice[name]
        return advice


def load_dfas(source: FilePath) -> list[DFA]:
    """Advice for one task."""
    advice = load_advice(source)
    if isinstance(advice, dict):
        raise _must_choose(source, advice)
    listed = advice if isinstance(advice, list) else [advice]
    if not all(isinstance(each, DFA) for each in listed):
        raise InputError(f"{source}: expected a DFA or a list of DFAs")
    return [each for each in listed if isinstance(each, DFA)]


def load_players_dfas(source: FilePath, players: list[str]) -> dict[str, DFA]:
    """Advice by player. A lone DFA is for the one player of `players`."""
    advice = load_advice(source)
    if isinstance(advice, DFA) and len(players) == 1:
        return {players[0]: advice}
    if not isinstance(advice, dict):
        raise InputError(
            f"{source}: say whose advice this is, as in {players[0]}={source}; "
            "or give a file that maps the players' names to DFAs"
        )
    dfas = {name: each for name, each in advice.items() if isinstance(each, DFA)}
    if len(dfas) < len(advice) or (dfas and dfas.keys().isdisjoint(players)):
        raise _must_choose(source, advice)
    return dfas


def _must_choose(source: FilePath, advice: Mapping[str, Advice]) -> InputError:
    return InputError(
        f"{source} holds named advice ({', '.join(advice)}); "
        f"choose one, as in {source}:{next(iter(advice), 'NAME')}"
    )


def _split(source: str) -> tuple[str, list[str]]:
    """Take names off the end until what is left is a file, as paths may hold colons too."""
    parts = source.split(":")
    for kept in range(len(parts), 0, -1):
        if Path(":".join(parts[:kept])).exists():
            return ":".join(parts[:kept]), parts[kept:]
    return source, []


def _advice_from(document: Any) -> Advice:
    if isinstance(document, list):
        return [_part(f"[{index}]", each) for index, each in enumerate(document)]
    fields = {"initial", "transitions", "propositions", "warnings"}
    if isinstance(document, Mapping) and fields.isdisjoint(document):
        return {name: _part(name, each) for name, each in document.items()}
    return as_advice(machine_from(document))


def _part(place: str, document: Any) -> Advice:
    with reading(place):
        return _advice_from(document)
