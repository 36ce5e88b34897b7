"""Games that the planner's defaults were not chosen on."""

from itertools import product

import numpy as np

from kibitz.core.games.catalogue import load_game
from kibitz.core.games.grid import GridGame
from kibitz.core.games.table import TableGame


def with_slip(name, slip):
    return GridGame.model_validate(load_game(name).model_dump() | {"slip": slip})


def other_layout(name, seed):
    """A bundled grid game with its walls, stations and starts moved to random cells."""
    game, generator = load_game(name).model_dump(), np.random.default_rng(seed)
    cells = list(np.ndindex(*game["size"]))
    while True:
        moved = dict(
            zip(cells, (cells[at] for at in generator.permutation(len(cells))), strict=True)
        )
        walls = [moved[cell] for cell in game["walls"]]
        if _is_connected(set(cells) - set(walls)):
            break
    for test in game["propositions"].values():
        if test.get("at"):
            test["at"] = [moved[cell] for cell in test["at"]]
    for player in game["players"]:
        player["start"] = [moved[cell] for cell in player["start"]]
    return GridGame.model_validate(game | {"walls": walls})


def _is_connected(free):
    reached = [min(free)]
    for x, y in reached:
        around = {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)}
        reached += (around & free) - set(reached)
    return len(reached) == len(free)


def random_table(seed, interests, states=20, actions=3, scale=1.0):
    """Three outcomes for each joint action, each with step rewards of its own.

    `interests` is "opposed", "mixed" or "alone", for one player.
    """
    generator, players = np.random.default_rng(seed), 1 if interests == "alone" else 2
    names, rows = [f"a{action}" for action in range(actions)], []
    for state, joint in product(range(states), product(names, repeat=players)):
        for chance in generator.dirichlet(np.ones(3)):
            rewards = scale * generator.uniform(-1, 1, players)
            rows.append(
                {
                    "state": f"s{state}",
                    "actions": joint,
                    "next": f"s{generator.integers(states)}",
                    "probability": chance,
                    "rewards": [rewards[0], -rewards[0]] if interests == "opposed" else [*rewards],
                }
            )
    return TableGame(
        name=f"random-{interests}",
        gamma=0.9,
        episode_length=50,
        players=[{"name": f"p{player}", "actions": names} for player in range(players)],
        start={"s0": 1.0},
        transitions=rows,
    )
