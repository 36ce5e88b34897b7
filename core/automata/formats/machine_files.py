"""Machines and DFAs in every format, told apart by what the file holds."""

import json
import re
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any, Literal, get_args

from kibitz.core.automata.formats.documents import YAML_SUFFIXES, parse_document
from kibitz.core.automata.formats.sources import FilePath, read_file, reading, whole_text
from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.automata.translation import as_machine
from kibitz.core.errors import InputError

Format = Literal["json", "txt", "dot", "svg"]


def load_machine(path: FilePath) -> RewardMachine | DFA:
    """Read a reward machine or a DFA from a JSON, YAML, DOT or reward_machines `.txt` file."""
    data = read_file(path)
    with reading(path):
        return machine_from(parse_machines(whole_text(data), str(path)))


def save_machine(automaton: RewardMachine | DFA, path: FilePath) -> None:
    """Write a file in the format that its name ends with: .json, .txt, .dot or .svg."""
    Path(path).write_text(write_machine(automaton, format_of(path)), encoding="utf-8")


def format_of(path: FilePath) -> Format:
    forms: tuple[Format, ...] = get_args(Format)
    for form in forms:
        if Path(path).suffix.lower() == f".{form}":
            return form
    raise InputError(f"{path}: a machine's file must end in .json, .txt, .dot or .svg")


def parse_machines(text: str, name: str = "") -> Any:
    """A machine from DOT or `.txt`, or else the document, which may hold several."""
    suffix = PurePath(name).suffix.lower()
    if suffix in (".json", *YAML_SUFFIXES) or text.lstrip()[:1] in "{[":
        return parse_document(text, name)
    if suffix in (".dot", ".gv") or ("{" in text and "digraph" in text.lower()):
        from kibitz.core.automata.formats.dot import read_dot

        return read_dot(text)
    if suffix == ".txt" or re.match(r"\s*[-#\d]", text):
        from kibitz.core.automata.formats.reward_machines_txt import read_txt

        return read_txt(text)
    raise InputError("this is not a machine in JSON, DOT or the reward_machines .txt format")


def machine_from(document: Any) -> RewardMachine | DFA:
    """The machine or DFA that a document is, or that a job's result holds."""
    if isinstance(document, RewardMachine | DFA):
        return document
    if not isinstance(document, Mapping):
        raise InputError("expected one machine or DFA, as an object")
    if "warnings" in document and (held := document.get("machine") or document.get("dfa")):
        return machine_from(held)
    return (DFA if document.keys() & {"accepting", "baseline"} else RewardMachine).model_validate(
        document
    )


def write_machine(automaton: RewardMachine | DFA, form: Format) -> str:
    """The text of a file. `.txt` has no DFAs: there, one pays 1 wherever it accepts."""
    match form:
        case "json":
            return _json(automaton)
        case "txt":
            from kibitz.core.automata.formats.reward_machines_txt import write_txt

            return write_txt(as_machine(automaton))
        case "dot":
            from kibitz.core.automata.formats.dot import write_dot

            return write_dot(automaton)
        case "svg":
            from kibitz.core.automata.formats.drawing import draw

            return draw(automaton)


def _json(automaton: RewardMachine | DFA) -> str:
    """One field or edge a line, as people write it."""
    fields = automaton.model_dump(mode="json")
    edges = ",".join(f"\n    {json.dumps(edge)}" for edge in fields.pop("transitions"))
    head = "".join(f'  "{name}": {json.dumps(value)},\n' for name, value in fields.items())
    return f'{{\n{head}  "transitions": [{edges}\n  ]\n}}\n'
