"""Environments in requests. Over HTTP one is only ever a name, which the operator has installed."""

from importlib.metadata import entry_points
from typing import Annotated, Any, Literal

from pydantic import GetPydanticSchema, Tag
from pydantic_core import core_schema

from kibitz.core.errors import InputError
from kibitz.core.games import catalogue
from kibitz.core.games.common import BaseGame, Name, refuse_unknown
from kibitz.core.games.environments.environment import Environment
from kibitz.core.schema import Schema

GROUP = "kibitz.environments"


class InstalledEnvironment(Schema):
    """An entry point in the group `kibitz.environments`."""

    kind: Literal["environment"] = "environment"
    name: Name


def installed_names() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


def load_environment(name: str) -> Environment:
    """A new `Environment`, from the function that an entry point names."""
    refuse_unknown("name", "installed environment", [name], installed_names())
    try:
        environment = entry_points(group=GROUP)[name].load()()
    except Exception as error:
        raise InputError(f"name: the entry point {name!r} failed: {error!r}") from error
    if not isinstance(environment, Environment):
        raise InputError(
            f"name: the entry point {name!r} must return a kibitz.Environment, "
            f"not a {type(environment).__name__}"
        )
    environment.installed_as = name
    return environment


def _read(given: Any, as_named: Any) -> Environment:
    return given if isinstance(given, Environment) else load_environment(as_named(given).name)


def _write(environment: Environment) -> dict[str, str]:
    """One that is not installed is described, in a form that no request takes for another."""
    if environment.installed_as:
        return {"kind": "environment", "name": environment.installed_as}
    return {"kind": "environment", "python_object": environment.game.name}


EnvironmentChoice = Annotated[
    Environment,
    GetPydanticSchema(
        lambda _, handler: core_schema.no_info_wrap_validator_function(
            _read,
            handler.generate_schema(InstalledEnvironment),
            serialization=core_schema.plain_serializer_function_ser_schema(_write),
        )
    ),
]
"""An `Environment`, or the JSON of an `InstalledEnvironment`."""


def is_environment(game: object) -> bool:
    kind = game.get("kind") if isinstance(game, dict) else None
    return isinstance(game, Environment) or kind == "environment"


GameOrEnvironment = Annotated[
    catalogue.NamedOrGiven | Annotated[EnvironmentChoice, Tag("environment")],
    catalogue.by_kind("table", "grid", "environment"),
]
"""The `game` of a run."""


def rules_of(game: GameOrEnvironment) -> BaseGame:
    """The players and propositions of either."""
    return game.game if isinstance(game, Environment) else catalogue.resolve(game)
