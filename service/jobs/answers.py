"""In a child: the work behind the calls that answer at once."""

from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field, StringConstraints
from pydantic_core import to_json

from kibitz.core.games import catalogue
from kibitz.core.games.policy import PolicyTable
from kibitz.core.schema import Schema
from kibitz.core.work.context import Result
from kibitz.core.work.experiment_plots import ImageFormat, Measure, plot
from kibitz.core.work.experiment_result import ExperimentResult
from kibitz.core.work.experiment_tables import Table, to_csv
from kibitz.service.jobs import requests
from kibitz.service.jobs.kinds import KINDS

# One line of text: it has no control characters.
Line = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class Renaming(Schema):
    name: Line | None


class Extension(Schema):
    episodes: int = Field(gt=0, description="In all, counting those already played.")
    stop_at_gap: float | None = None
    stop_at_estimated_gap: float | None = None


class GameSummary(Schema):
    name: str
    kind: str
    players: list[str]
    advice: list[str]


def game_summaries() -> list[GameSummary]:
    games = {name: catalogue.load_game(name) for name in catalogue.names()}
    return [
        GameSummary(
            name=name,
            kind=game.kind,
            players=[player.name for player in game.players],
            advice=list(catalogue.load_advice(name)),
        )
        for name, game in games.items()
    ]


def game_json(name: str) -> str:
    return catalogue.load_game(name).model_dump_json(exclude_unset=True)


def advice_json(name: str) -> bytes:
    return to_json(catalogue.load_advice(name))


def answer(model: type[Schema], work: Callable[[Any], Result], body: requests.Body) -> str:
    return work(requests.parse(model, body)).model_dump_json()


def request_json(kind: str, stored: bytes) -> str:
    """A job's whole request, as it could be sent again."""
    return requests.from_stored(KINDS[kind].request, stored).model_dump_json(exclude_unset=True)


def policy_json(stored: bytes) -> bytes:
    return to_json(PolicyTable.from_bytes(stored).document())


def experiment_table(result: bytes, table: Table) -> str:
    return to_csv(_experiment(result), table)


def experiment_plot(result: bytes, measure: Measure, image_format: ImageFormat) -> bytes:
    return plot(_experiment(result), measure, image_format)


def _experiment(result: bytes) -> ExperimentResult:
    return ExperimentResult.model_validate_json(result, extra="ignore")
