"""The entry point: finds the command, and turns failures into messages."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Iterable, Sequence
from importlib import import_module
from typing import Annotated

import typer

from kibitz.core.errors import KibitzError

_FAILED = 2  # as for a mistake in usage; `diff` has 1 for a difference

# Each command's module and its name there. Only the one that is run is imported.
COMMANDS = {
    "train": ("training", "train"),
    "infer": ("learning", "infer"),
    "advise": ("learning", "advise"),
    "analyse": ("games", "analyse"),
    "compare": ("training", "compare"),
    "games": ("games", "games"),
    "convert": ("machines", "convert"),
    "diff": ("machines", "diff"),
    "llm": ("llm", "app"),
    "serve": ("operate", "serve"),
    "worker": ("operate", "worker"),
    "migrate": ("operate", "migrate"),
    "token": ("operate", "token"),
}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # What is printed is often saved as a file.
    # Importing numba makes many objects that stay. Sweeping them, then and at exit, is waste.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    chosen = [name for name in arguments[:1] if name in COMMANDS]
    try:
        _application(chosen or COMMANDS)(arguments, prog_name="kibitz")
    except Exception as error:
        print(f"kibitz: {_describe(error)}", file=sys.stderr)
        sys.exit(_FAILED)


def _application(names: Iterable[str]) -> typer.Typer:
    app = typer.Typer(
        callback=_options,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name in names:
        module, attribute = COMMANDS[name]
        command = getattr(import_module(f"kibitz.service.cli.{module}"), attribute)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name)(command)
    return app


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"kibitz {version('kibitz')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Learn reward machines with an LLM's advice, and train agents to certified equilibria."""


def _describe(error: Exception) -> str:
    from pydantic import ValidationError

    from kibitz.core.schema import explain

    match error:
        case KibitzError():
            return str(error)
        case ValidationError():
            return explain(error.errors())
        case OSError(filename=str(path)):
            return f"{path}: {error.strerror}"
        case MemoryError():
            return "there is not enough memory for this"
    if os.environ.get("KIBITZ_TRACEBACK"):
        raise error
    return f"{type(error).__name__}: {error} (set KIBITZ_TRACEBACK=1 to see where)"
