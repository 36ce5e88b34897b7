"""Read the files that a caller names in place of a request's fields.

Python and the command line do this. The service never does: a request names no file of its own.
"""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any, cast

from kibitz.core.automata.formats.sources import reading
from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.errors import InputError

_PATH = (str, PathLike)
_INSTALLED = "env:"  # before the name of an environment's entry point


def with_files_read(fields: Mapping[str, Any]) -> dict[str, Any]:
    read = dict(fields)
    if isinstance(read.get("traces"), _PATH):
        from kibitz.core.automata.formats.trace_files import load_traces

        read["traces"] = load_traces(read["traces"])
    if "game" not in read:
        return read | ({"advice": _dfas(read["advice"])} if "advice" in read else {})

    from kibitz.core.games import files

    read["game"] = _game(read["game"])
    if isinstance(read.get("policy"), _PATH):
        read["policy"] = files.read_policy(read["policy"])
    if isinstance(arms := read.get("arms"), Mapping):
        read["arms"] = {name: _arm(name, arm, read["game"]) for name, arm in arms.items()}
    return _with_automata(read, read["game"])


def _game(game: Any) -> Any:
    from kibitz.core.games import catalogue, files
    from kibitz.core.games.common import BaseGame
    from kibitz.core.games.environments.installed import is_environment

    if isinstance(game, str) and game.startswith(_INSTALLED):
        return {"kind": "environment", "name": game.removeprefix(_INSTALLED)}
    if is_environment(game) or game in catalogue.names():
        return game
    if not isinstance(game, (*_PATH, Mapping, BaseGame)):
        raise InputError("game: give a name, a file or a game; wrap an env in kibitz.Environment")
    return files.load_game(cast(files.GameSource, game))


def _dfas(advice: Any) -> Any:
    if isinstance(advice, _PATH):
        from kibitz.core.automata.formats.advice_files import load_dfas

        return load_dfas(advice)
    if isinstance(advice, list | tuple):
        return [dfa for each in advice for dfa in _dfas(each)]
    return [advice]


def _arm(name: str, arm: Any, game: Any) -> Any:
    with reading(f"arms.{name}"):
        return _with_automata(dict(arm), game) if isinstance(arm, Mapping) else arm


def _with_automata(run: dict[str, Any], game: Any) -> dict[str, Any]:
    if run.get("advice") not in (None, "llm", "none"):
        run["advice"] = _players_advice(run["advice"], game)
    if run.get("machines") is not None:
        run["machines"] = _players_machines(run["machines"], game)
    return run


def _players_advice(advice: Any, game: Any) -> Any:
    from kibitz.core.games import catalogue

    if isinstance(advice, DFA):
        return _for_the_only_player("advice", advice, game)
    if isinstance(advice, Mapping):
        return {name: _one_dfa(name, each) for name, each in advice.items()}
    if not isinstance(advice, _PATH):
        return advice
    bundled = catalogue.load_advice(game) if isinstance(game, str) else {}
    if advice in bundled:
        return bundled[str(advice)]
    if str(advice).isalpha() and not Path(advice).exists():
        words = ", ".join(["llm", "none", *bundled])
        raise InputError(f"advice: {advice!r} is not a file, nor one of {words}")
    from kibitz.core.automata.formats.advice_files import load_players_dfas

    return load_players_dfas(advice, _players(game))


def _one_dfa(player: str, advice: Any) -> Any:
    match _dfas(advice) if isinstance(advice, _PATH) else [advice]:
        case [dfa]:
            return dfa
    raise InputError(f"advice.{player}: a player takes one DFA, but {advice} holds a list")


def _players_machines(machines: Any, game: Any) -> Any:
    from kibitz.core.automata.formats.machine_files import load_machine

    if isinstance(machines, Mapping):
        return {
            name: load_machine(each) if isinstance(each, _PATH) else each
            for name, each in machines.items()
        }
    lone = load_machine(machines) if isinstance(machines, _PATH) else machines
    return _for_the_only_player("machines", lone, game) if isinstance(lone, RewardMachine) else lone


def _for_the_only_player(field: str, automaton: object, game: Any) -> dict[str, object]:
    players = _players(game)
    if len(players) > 1:
        raise InputError(f"{field}: say whose it is, by name: {', '.join(players)}")
    return {players[0]: automaton}


def _players(game: Any) -> list[str]:
    from kibitz.core.games.environments.installed import load_environment, rules_of

    rules = rules_of(load_environment(game.get("name", "")) if isinstance(game, dict) else game)
    return [player.name for player in rules.players]
