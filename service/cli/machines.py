"""Commands on machine files."""

from pathlib import Path
from typing import Annotated, Literal

import typer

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


def diff() -> None:
    """Compare."""
