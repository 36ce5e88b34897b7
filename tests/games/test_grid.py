from collections import defaultdict
from itertools import combinations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from kibitz.core.games.grid import GridGame

STEPS = {"up": (0, 1), "down": (0, -1), "left": (-1, 0), "right": (1, 0), "stay": (0, 0)}


def grid(players=2, **changes):
    fields = {"name": "g", "gamma": 0.9, "episode_length": 10, "size": [3, 2]}
    fields["players"] = [{"name": f"p{index}", "start": [[0, 0]]} for index in range(players)]
    return GridGame.model_validate(fields | changes)


def outcomes(model, state, actions):
    """What the compiled game says, as {(state, label): probability}."""
    dynamics, found = model.dynamics, defaultdict(float)
    joint = list(product(*model.action_names)).index(tuple(actions))
    first, end = dynamics.first_outcome[model.state_names.index(state), joint : joint + 2]
    for at in range(first, end):
        key = model.state_names[dynamics.successor[at]], model.alphabet[dynamics.letter[at]]
        found[key] += dynamics.probability[at]
    return dict(found)


def name(cells):
    return ";".join(f"{x},{y}" for x, y in cells)


def outcomes_by_the_rules(game, here, actions):
    def target(cell, action):
        there = (cell[0] + STEPS[action][0], cell[1] + STEPS[action][1])
        barred = (cell, there) in game.barriers or (there, cell) in game.barriers
        return there if there in game.cells and not barred else cell

    found = defaultdict(float)
    for slips in product([False, True], repeat=len(here)):
        chance = game.slip ** sum(slips) * (1 - game.slip) ** (len(here) - sum(slips))
        aimed = [c if s else target(c, a) for c, a, s in zip(here, actions, slips, strict=True)]
        there = aimed
        for _ in here if game.blocking else ():
            clashing = {
                each
                for i, j in combinations(range(len(here)), 2)
                if there[i] == there[j] or (there[i], there[j]) == (here[j], here[i])
                for each in (i, j)
            }
            there = [here[i] if i in clashing else cell for i, cell in enumerate(there)]
        distances = [abs(a[0] - b[0]) + abs(a[1] - b[1]) for a, b in combinations(there, 2)]
        truths = {
            "corner": there[0] == (2, 1),
            "near": any(distance <= 1 for distance in distances),
            "bump": there[-1] != aimed[-1],
        }
        if chance:
            found[name(there), frozenset(p for p in truths if truths[p])] += chance
    return dict(found)


@given(st.data(), st.integers(1, 3), st.sampled_from([0, 0.2, 1]), st.booleans(), st.booleans())
def test_moves_follow_the_rules(data, players, slip, blocking, stay):
    propositions = {
        "corner": {"player": "p0", "at": [[2, 1]]},
        "near": {"within": 1},
        "bump": {"player": f"p{players - 1}", "bumped": True},
    }
    game = grid(
        players,
        slip=slip,
        blocking=blocking,
        stay=stay,
        walls=[[0, 1]],
        barriers=[[[2, 0], [2, 1]]],
        propositions=propositions,
    )
    model = game.compile()
    for _ in range(10):
        here = data.draw(st.permutations(list(game.cells)))[:players]
        actions = [data.draw(st.sampled_from(game.actions)) for _ in here]
        expected = outcomes_by_the_rules(game, here, actions)
        assert outcomes(model, name(here), actions) == pytest.approx(expected)


def test_a_blocked_player_blocks_the_one_behind():
    model = grid(3, size=[3, 1], blocking=True).compile()
    assert outcomes(model, "0,0;1,0;2,0", ["right"] * 3) == {("0,0;1,0;2,0", frozenset()): 1}


def test_starts_are_uniform_and_independent():
    players = [{"name": "a", "start": [[0, 0], [1, 0]]}, {"name": "b", "start": [[2, 1], [0, 1]]}]
    model = GridGame.model_validate(grid().model_dump() | {"players": players}).compile()
    starts = [model.state_names[state] for state in model.dynamics.start_states]
    assert sorted(starts) == ["0,0;0,1", "0,0;2,1", "1,0;0,1", "1,0;2,1"]
    assert model.dynamics.start_probabilities.tolist() == [0.25] * 4


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"walls": [[0, 0]]}, r"players\[0\].start: p0's start cell \[0, 0\] is in a wall"),
        ({"walls": [[3, 0]]}, r"walls: the cell \[3, 0\] is outside the 3x2 grid"),
        ({"barriers": [[[0, 0], [2, 0]]]}, r"barriers\[0\]: .* are not neighbours"),
        ({"propositions": {"a": {"player": "q", "at": []}}}, "a.player: unknown player 'q'"),
        ({"propositions": {"a": {"player": "p0"}}}, 'give "player" and "at"'),
        ({"gamma": 1}, "less than 1"),
        ({"size": [100_000, 100_000]}, "KIBITZ_MAX_GAME_OUTCOMES"),
        ({"episode_length": 10**9}, "KIBITZ_MAX_EPISODE_LENGTH"),
    ],
)
def test_bad_grids_are_refused(changes, message):
    with pytest.raises(ValidationError, match=message):
        grid(**changes)
