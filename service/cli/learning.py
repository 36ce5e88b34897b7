"""Commands that make an automaton: from a log, or from a task in words."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from kibitz.core.errors import KibitzError
from kibitz.service.cli import options, summaries
from kibitz.service.cli.running import run_job

if TYPE_CHECKING:
    from kibitz.core.automata.machines import DFA, RewardMachine

_TRACES = "JSON, JSON Lines, Abbadingo, or a table with one row a step."


def infer(
    trace_file: Annotated[Path, typer.Argument(help=_TRACES)],
    advice: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A DFA or a list; may be repeated.")
    ] = None,
    time_limit: Annotated[float | None, typer.Option(help="In seconds. [default: 30]")] = None,
    max_states: Annotated[int | None, typer.Option(help="Fail rather than use more.")] = None,
    tolerance: Annotated[float | None, typer.Option(help="The noise in logged rewards.")] = None,
    max_wrong_traces: Annotated[int | None, typer.Option(help="How many may be set aside.")] = None,
    alternative: Annotated[
        bool, typer.Option("--alternative", help="Look for another machine that fits as well.")
    ] = False,
    task: Annotated[str | None, typer.Option(help="In words, to have the LLM advise.")] = None,
    meanings: options.Meanings = None,
    backend: options.Backend = None,
    budget: options.Budget = None,
    save: options.SaveMachine = None,
    settings: options.Settings = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Learn the smallest reward machine that fits a log."""
    fields = options.fields_of(
        settings,
        traces=trace_file,
        advice=advice or None,
        time_limit=time_limit,
        max_states=max_states,
        tolerance=tolerance,
        max_wrong_traces=max_wrong_traces,
        alternative=alternative or None,
        task=task,
        propositions=options.pairs(meanings, "NAME=MEANING") or None,
        llm_backend=backend,
        llm_budget=budget,
    )
    _check_savable(save)
    result = run_job("inference", fields, server, None if as_json else summaries.describe_inference)
    _save(result.machine, save)


def advise(
    task: Annotated[str, typer.Argument(help="The task, in words.")],
    meanings: options.Meanings = None,
    traces: Annotated[Path | None, typer.Option(help="A log that the DFA must allow.")] = None,
    backend: options.Backend = None,
    budget: options.Budget = None,
    save: options.SaveMachine = None,
    settings: options.Settings = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Have an LLM write a task as a DFA."""
    fields = options.fields_of(
        settings,
        task=task,
        propositions=options.pairs(meanings, "NAME=MEANING"),
        traces=traces,
        llm_backend=backend,
        llm_budget=budget,
    )
    _check_savable(save)
    result = run_job("dfa", fields, server, None if as_json else summaries.describe_advice)
    if result.dfa is None:
        raise KibitzError("the LLM gave no DFA that stands")
    _save(result.dfa, save)


def _check_savable(path: Path | None) -> None:
    if path:
        from kibitz.core.automata.formats.machine_files import format_of

        format_of(path)
        options.check_writable(path)


def _save(automaton: "RewardMachine | DFA", path: Path | None) -> None:
    if path:
        from kibitz.core.automata.formats.machine_files import save_machine

        save_machine(automaton, path)
