"""Bundled table games whose rules are shorter than their tables."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import permutations, product
from typing import Any, NamedTuple

from kibitz.core.games.grid import STEPS

Document = dict[str, Any]
_Cell = tuple[int, int]

_PITCH = tuple(product(range(5), range(4)))
_GOALS = (((-1, 1), (-1, 2)), ((5, 1), (5, 2)))  # [player]: where it scores
_SIDES = ("a", "b")


class _Board(NamedTuple):
    cells: tuple[_Cell, ...]  # [player]
    carrier: int

    @property
    def name(self) -> str:
        return ";".join([*(f"{x},{y}" for x, y in self.cells), _SIDES[self.carrier]])


_KICK_OFFS = tuple(_Board(((3, 2), (1, 1)), carrier).name for carrier in (0, 1))


def soccer() -> Document:
    """Littman's (1994) soccer. A state is named by both players' cells and who has the ball."""
    boards = (_Board(cells, carrier) for cells in permutations(_PITCH, 2) for carrier in (0, 1))
    return {
        "kind": "table",
        "name": "soccer",
        "gamma": 0.9,
        "episode_length": 100,
        "players": [{"name": side, "actions": list(STEPS)} for side in _SIDES],
        "propositions": {f"{side}_scores": {"meaning": f"{side} has scored"} for side in _SIDES},
        "start": dict.fromkeys(_KICK_OFFS, 0.5),
        "transitions": [
            {"state": board.name, "actions": actions} | outcome
            for board in boards
            for actions in product(STEPS, repeat=2)
            for outcome in _soccer_outcomes(board, actions)
        ],
    }


def _soccer_outcomes(board: _Board, actions: tuple[str, ...]) -> Iterator[Document]:
    """The two moves are made in random order. After a goal, a coin gives out the ball."""
    for result, count in Counter(
        _move(board, actions, turns) for turns in ((0, 1), (1, 0))
    ).items():
        if isinstance(result, _Board):
            yield {"next": result.name, "probability": count / 2}
            continue
        goal = {"label": [f"{_SIDES[result]}_scores"], "rewards": [1 - 2 * result, 2 * result - 1]}
        for kick_off in _KICK_OFFS:
            yield {"next": kick_off, "probability": count / 4} | goal


def _move(board: _Board, actions: tuple[str, ...], turns: tuple[int, int]) -> _Board | int:
    """The board after both moves, or the player who scored."""
    cells, carrier = list(board.cells), board.carrier
    for player in turns:
        (x, y), (across, along) = cells[player], STEPS[actions[player]]
        target = (x + across, y + along)
        if player == carrier and target in _GOALS[player]:
            return player
        if target == cells[1 - player]:
            carrier = 1 - player
        elif target in _PITCH:
            cells[player] = target
    return _Board(tuple(cells), carrier)


_ROUTES = ("highway", "bridge", "lanes")
# [weather][route]: the minutes that it takes when empty, and those that each car on it adds.
_MINUTES = {
    "clear": ((10, 9), (18, 7), (30, 4)),
    "rain": ((16, 12), (19, 8), (33, 4)),
    "storm": ((24, 14), (45, 10), (36, 5)),
}
_FORECAST = {
    "clear": {"clear": 0.7, "rain": 0.3},
    "rain": {"clear": 0.4, "rain": 0.4, "storm": 0.2},
    "storm": {"rain": 0.6, "storm": 0.4},
}
# [driver][route]: the minutes from its home to the start of the route.
_ACCESS = {"north": (0, 3, 5), "east": (4, 0, 2), "south": (5, 2, 0), "west": (1, 5, 3)}


def congestion() -> Document:
    """Four drivers pick a route each day, and earn 1 less a hundredth for each minute on the way.

    Each day is a congestion game, so Rosenthal's sum is a potential for it. The weather does not
    depend on anyone's choice, so the discounted sum of those is a potential for the whole game.
    """
    return {
        "kind": "table",
        "name": "congestion",
        "gamma": 0.9,
        "episode_length": 50,
        "players": [{"name": driver, "actions": _ROUTES} for driver in _ACCESS],
        "start": dict.fromkeys(_MINUTES, 1 / len(_MINUTES)),
        "transitions": [
            {
                "state": weather,
                "actions": [_ROUTES[route] for route in routes],
                "next": tomorrow,
                "probability": chance,
                "rewards": list(_earnings(weather, routes)),
            }
            for weather in _MINUTES
            for routes in product(range(len(_ROUTES)), repeat=len(_ACCESS))
            for tomorrow, chance in _FORECAST[weather].items()
        ],
    }


def _earnings(weather: str, routes: tuple[int, ...]) -> Iterator[float]:
    for access, route in zip(_ACCESS.values(), routes, strict=True):
        empty, per_car = _MINUTES[weather][route]
        yield (100 - access[route] - empty - per_car * routes.count(route)) / 100


GENERATED: dict[str, Callable[[], Document]] = {"congestion": congestion, "soccer": soccer}
