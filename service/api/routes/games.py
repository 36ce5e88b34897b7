"""The bundled games."""

from fastapi import APIRouter, Response

from kibitz.core.games import catalogue
from kibitz.core.games.environments.installed import installed_names
from kibitz.core.schema import Schema
from kibitz.service.api.state import TheService
from kibitz.service.api.submission import json_response
from kibitz.service.jobs import answers
from kibitz.service.store.records import NotFoundError

router = APIRouter(prefix="/games", tags=["games"])


class Games(Schema):
    games: list[answers.GameSummary]
    environments: list[str]


@router.get("")
async def list_games(service: TheService) -> Games:
    games = await service.in_child(answers.game_summaries)
    return Games(games=games, environments=await service.in_child(installed_names))


@router.get("/{name}")
async def get_game(service: TheService, name: str) -> Response:
    """The game, as a request's `game` takes it."""
    return json_response(await service.in_child(answers.game_json, _bundled(name)))


@router.get("/{name}/advice")
async def get_advice(service: TheService, name: str) -> Response:
    """Each set of advice that comes with the game, as a run's `advice` takes it."""
    return json_response(await service.in_child(answers.advice_json, _bundled(name)))


def _bundled(name: str) -> str:
    if name not in (names := catalogue.names()):
        raise NotFoundError(f"there is no game {name[:40]!r}; the games are {', '.join(names)}")
    return name
