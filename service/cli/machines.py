"""Commands on machine files."""

import json
from pathlib import Path
from typing import Annotated, Literal

import typer

from kibitz.service.cli import options, summaries
from kibitz.service.cli.running import show, warn

_FORMATS = "JSON, YAML, DOT or reward_machines .txt"


def convert(
    file: Annotated[Path, typer.Argument(help=f"A machine or DFA: {_FORMATS}.")],
    to: Annotated[Literal["json", "txt", "dot", "svg"], typer.Option(case_sensitive=False)],
) -> None:
    """Print a machine or DFA in another format."""
    from kibitz.core.automata.formats.machine_files import load_machine
    from kibitz.core.work import conversion

    result = conversion.convert(conversion.ConversionRequest(machine=load_machine(file), to=to))
    print(result.text, end="")
    warn(result)


def diff(
    first: Annotated[Path, typer.Argument(help=f"A machine or DFA: {_FORMATS}.")],
    second: Annotated[Path, typer.Argument(help="Another.")],
    as_json: options.Json = False,
) -> None:
    """Find a shortest sequence on which two automata clash.

    Two of a kind are tested for equivalence, and a DFA and a machine for compatibility. As with
    diff, the exit status is 1 if they clash.
    """
    from kibitz.core.work import calls

    result = calls.diff(first, second)
    show([json.dumps(result.model_dump())] if as_json else summaries.describe_comparison(result))
    raise typer.Exit(int(result.witness is not None))
