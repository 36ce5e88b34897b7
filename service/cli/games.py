"""Commands on games."""

from pathlib import Path
from typing import Annotated

import typer

from kibitz.service.cli import options, summaries
from kibitz.service.cli.running import run_job, show

_METHODS = "evaluate, best-response, gradient, classify, shapley or nash-value-iteration."


def analyse(
    game: options.Game,
    method: Annotated[str, typer.Option(help=_METHODS)] = "evaluate",
    policy: Annotated[
        Path | None, typer.Option(help="A .json or .npz policy. [default: uniform play]")
    ] = None,
    player: Annotated[str | None, typer.Option(help="For best-response: who responds.")] = None,
    save_policy: options.SavePolicy = None,
    settings: options.Settings = None,
    server: options.Server = None,
    as_json: options.Json = False,
) -> None:
    """Evaluate a policy exactly, or solve or classify a game."""
    fields = options.fields_of(settings, game=game, method=method, policy=policy, player=player)
    options.check_writable(save_policy)
    result = run_job("analysis", fields, server, None if as_json else summaries.describe_analysis)
    if save_policy and result.policy:
        from kibitz.core.games import files

        files.save_policy(result.policy, save_policy)


def games(
    game: Annotated[str | None, typer.Argument(help="Check this one, and print its JSON.")] = None,
) -> None:
    """List the bundled games, or print one."""
    from kibitz.core.games import catalogue, files

    if game:
        print(files.load_game(game).model_dump_json(exclude_none=True, indent=2))
        return
    rows = [("game", "kind", "players", "advice")]
    for name in catalogue.names():
        bundled = catalogue.load_game(name)
        players = ", ".join(player.name for player in bundled.players)
        rows.append((name, bundled.kind, players, ", ".join(catalogue.load_advice(name))))
    show(summaries.table(rows))
