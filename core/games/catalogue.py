"""The bundled games, and advice for their tasks."""

import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import Discriminator, Tag, TypeAdapter
from pydantic.functional_validators import AfterValidator

from kibitz.core.automata.machines import DFA
from kibitz.core.errors import InputError
from kibitz.core.games.classics import GENERATED
from kibitz.core.games.grid import GridGame
from kibitz.core.games.table import TableGame

_FOLDER = Path(__file__).parent / "bundled"
_ADVICE = ".advice.json"


def names() -> list[str]:
    stored = (path.stem for path in _FOLDER.glob("*.json") if not path.name.endswith(_ADVICE))
    return sorted([*stored, *GENERATED])


@cache
def load_game(name: str) -> TableGame | GridGame:
    if name not in names():
        raise InputError(f"unknown game {name!r}; the bundled ones are {', '.join(names())}")
    path = _FOLDER / f"{name}.json"
    document = GENERATED[name]() if name in GENERATED else json.loads(path.read_bytes())
    return (GridGame if document["kind"] == "grid" else TableGame).model_validate(document)


def load_advice(name: str) -> dict[str, dict[str, DFA]]:
    """A bundled game's `partial`, `full` and `wrong` advice by player name, if it has any."""
    path = _FOLDER / f"{load_game(name).name}{_ADVICE}"
    text = path.read_bytes() if path.exists() else b"{}"
    return TypeAdapter(dict[str, dict[str, DFA]]).validate_json(text)


def advice_for(task: str, propositions: Iterable[str]) -> DFA | None:
    """The `partial` advice for a bundled task. Players who share one differ in propositions."""
    known = set(propositions)
    for name in sorted(path.name.removesuffix(_ADVICE) for path in _FOLDER.glob(f"*{_ADVICE}")):
        for player in load_game(name).players:
            if (player.task or "").split() == task.split():
                advice = load_advice(name)["partial"][player.name]
                if advice.named_propositions <= known:
                    return advice
    return None


def resolve(game: "GameChoice") -> TableGame | GridGame:
    return load_game(game) if isinstance(game, str) else game


def _is_bundled(name: str) -> str:
    load_game(name)
    return name


def by_kind(*kinds: str) -> Discriminator:
    """Tells a bundled game's name from a game of one of these kinds."""

    def kind_of(game: Any) -> str | None:
        if isinstance(game, str):
            return "name"
        kind = game.get("kind") if isinstance(game, dict) else getattr(game, "kind", None)
        return kind if kind in kinds else None

    listed = " or ".join(f'"{kind}"' for kind in kinds)
    message = f'give the name of a bundled game, or a game whose "kind" is {listed}'
    return Discriminator(kind_of, custom_error_type="game", custom_error_message=message)


NamedOrGiven = (
    Annotated[str, AfterValidator(_is_bundled), Tag("name")]
    | Annotated[TableGame, Tag("table")]
    | Annotated[GridGame, Tag("grid")]
)
GameChoice = Annotated[NamedOrGiven, by_kind("table", "grid")]
"""The `game` of a request. `resolve` gives the game itself."""
