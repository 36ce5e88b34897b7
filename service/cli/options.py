"""Options that several commands share, and how they become the fields of a request."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

from kibitz.core.errors import InputError

Game = Annotated[
    str,
    typer.Argument(help="A bundled game (see `kibitz games`), a JSON or YAML file, or env:NAME."),
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON, and nothing else.")]
Server = Annotated[
    str | None, typer.Option(metavar="URL", help="Do the work on a service, with KIBITZ_TOKEN.")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="FIELD=VALUE", help="Any other field, such as llm.form=dfa."),
]
Backend = Annotated[str | None, typer.Option(help="The LLM backend's name, or mock.")]
Budget = Annotated[int | None, typer.Option(help="The most LLM completions to ask for.")]
Episodes = Annotated[int | None, typer.Option(help="How many to play.")]
StopAtGap = Annotated[float | None, typer.Option(help="Stop once the Nash gap is this small.")]
Meanings = Annotated[
    list[str] | None,
    typer.Option("--proposition", "-p", metavar="NAME=MEANING", help="Once for each proposition."),
]
SavePolicy = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write the policy, as .json or compact .npz.")
]
SaveMachine = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Write it as .json, .txt, .dot or .svg.")
]


def fields_of(settings: Iterable[str] | None, **given: Any) -> dict[str, Any]:
    """The options that were given, with `llm_` ones under `llm`, and then each FIELD=VALUE."""
    fields: dict[str, Any] = {}
    for name, value in given.items():
        if value is not None:
            _put(fields, name.replace("llm_", "llm.", 1), value)
    for path, text in pairs(settings, "FIELD=VALUE").items():
        _put(fields, path.replace("-", "_"), _value(text))
    return fields


def pairs(texts: Iterable[str] | None, form: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for text in texts or ():
        name, equals, value = map(str.strip, text.partition("="))
        if not (name and equals):
            raise InputError(f"expected {form}, not {text!r}")
        if name in found:
            raise InputError(f"{name} is given twice")
        found[name] = value
    return found


def by_player(texts: list[str] | None) -> str | dict[str, str] | None:
    """One word or file for all, or PLAYER=FILE for each."""
    if texts and len(texts) == 1 and ("=" not in texts[0] or Path(texts[0]).exists()):
        return texts[0]
    return pairs(texts, "PLAYER=FILE") or None


def check_writable(path: Path | None) -> None:
    """Fail before the work, not after it."""
    if path and (path.is_dir() or not path.parent.is_dir()):
        raise InputError(f"{path}: give a file in a folder that exists")


def _put(fields: dict[str, Any], path: str, value: object) -> None:
    *parents, last = path.split(".")
    for parent in parents:
        fields = fields.setdefault(parent, {})
        if not isinstance(fields, dict):
            raise InputError(f"{path}: {parent} is given twice")
    fields[last] = value


def _value(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text
