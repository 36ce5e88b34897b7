"""Commands that train agents."""

import re
import sys
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from kibitz.core.errors import InputError, KibitzError
from kibitz.service.cli import options, summaries
from kibitz.service.cli.running import run_job

if TYPE_CHECKING:
    from kibitz.core.work.experiment_result import ExperimentResult

_ALGORITHMS = (
    "stochq-plan (the default), stochq-rm, dbqrm, qrm-sg, nash-q, nash-qas, policy-gradient, "
    "maddpg-sg or maddpg-as."
)
_ADVICE = (
    "llm, none, a bundled game's set (partial, full, wrong), a file of DFAs by player, "
    "FILE:NAME for one set in a file, or PLAYER=FILE for each player."
)
_ARM = (
    "Once for each arm, as in nash-q or advised:advice=partial,alpha=0.3. "
    "An algorithm's name chooses that algorithm."
)


def train(
    game: options.Game,
    algorithm: Annotated[str | None, typer.Option(help=_ALGORITHMS)] = None,
    episodes: options.Episodes = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same run.")] = None,
    advice: Annotated[list[str] | None, typer.Option(metavar="llm|FILE", help=_ADVICE)] = None,
    machine: Annotated[
        list[str] | None, typer.Option(metavar="PLAYER=FILE", help="For dbqrm.")
    ] = None,
    alpha: Annotated[float | None, typer.Option(help="The learning rate.")] = None,
    epsilon: Annotated[float | None, typer.Option(help="The chance of a random action.")] = None,
    stop_at_gap: options.StopAtGap = None,
    backend: options.Backend = None,
    budget: options.Budget = None,
    save_policy: options.SavePolicy = None,
    settings: options.Settings = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Train agents on a game, and certify their policy."""
    fields = options.fields_of(
        settings,
        game=game,
        algorithm=algorithm,
        episodes=episodes,
        seed=seed,
        advice=options.by_player(advice),
        machines=options.by_player(machine),
        alpha=alpha,
        epsilon=epsilon,
        stop_at_gap=stop_at_gap,
        llm_backend=backend,
        llm_budget=budget,
    )
    options.check_writable(save_policy)
    result = run_job("run", fields, server, None if as_json else summaries.describe_run)
    if save_policy and result.policy:
        from kibitz.core.games import files

        files.save_policy(result.policy, save_policy)


def compare(
    game: options.Game,
    arm: Annotated[list[str], typer.Option(metavar="NAME[:FIELD=VALUE,...]", help=_ARM)],
    seeds: Annotated[str, typer.Option(help="How many, or a list such as 1,2,5-9.")] = "10",
    episodes: options.Episodes = None,
    stop_at_gap: options.StopAtGap = None,
    target_gap: Annotated[
        float | None, typer.Option(help="Count the episodes to this gap.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The folder for CSV and plots. [default: comparison-N]")
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="[default: all cores]")] = None,
    settings: options.Settings = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Run arms over seeds, and write CSV and plots."""
    arms = [_arm(text, episodes=episodes, stop_at_gap=stop_at_gap) for text in arm]
    if len(dict(arms)) < len(arms):
        raise InputError("--arm: give each arm a name of its own")
    fields = options.fields_of(
        settings,
        game=game,
        arms=dict(arms),
        seeds=_seeds(seeds),
        target_gap=target_gap,
        workers=workers,
    )
    if out and ((out / "result.json").exists() or out.is_file()):
        raise InputError(f"{out} holds results already; choose another --out")
    result = run_job(
        "experiment", fields, server, None if as_json else summaries.describe_experiment
    )
    numbered = (Path(f"comparison-{number}") for number in count(1))
    _write_experiment(result, out or next(path for path in numbered if not path.exists()))
    for run in (run for each in result.arms.values() for run in each.runs if run.error):
        raise KibitzError(f"arm {run.arm} failed with seed {run.seed}: {run.error}")


def _arm(text: str, **shared: object) -> tuple[str, dict[str, Any]]:
    from kibitz.core.work.algorithms import METHODS

    name, _, listed = text.partition(":")
    if "=" in name or not (listed or name in METHODS):
        raise InputError(
            f"--arm {text}: give an algorithm ({', '.join(METHODS)}) or NAME:FIELD=VALUE"
        )
    settings = re.split(r",(?=\s*[\w.-]+=)", listed) if listed else None
    return name, options.fields_of(settings, algorithm=name if name in METHODS else None, **shared)


def _seeds(text: str) -> list[int]:
    from kibitz.core.limits import EXPERIMENT_RUNS

    if not re.fullmatch(r"\d+(-\d+)?(,\d+(-\d+)?)*,?", text := text.replace(" ", "")):
        raise InputError(f"--seeds: expected a count or a list such as 1,2,5-9, not {text!r}")
    found = re.findall(r"(\d+)(?:-(\d+))?", text)
    spans = [(int(first), int(last or first) + 1) for first, last in found]
    if text.isdecimal():
        spans = [(0, int(text))]
    if any(start >= stop for start, stop in spans):
        raise InputError(f"--seeds: {text} leaves a range empty")
    EXPERIMENT_RUNS.check(sum(stop - start for start, stop in spans))
    return [seed for span in spans for seed in range(*span)]


def _write_experiment(result: "ExperimentResult", folder: Path) -> None:
    from kibitz.core.work.experiment_plots import plot
    from kibitz.core.work.experiment_tables import to_csv

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "result.json").write_bytes(result.model_dump_json().encode())
    for table in ("curves", "runs"):
        (folder / f"{table}.csv").write_bytes(to_csv(result, table).encode())
    if any(run.curve for arm in result.arms.values() for run in arm.runs):
        for measure in ("nash_gap", "returns"):
            for image in ("svg", "pdf"):
                (folder / f"{measure}.{image}").write_bytes(plot(result, measure, image))
    print(f"The tables and plots are in {folder}", file=sys.stderr)
