import numpy as np
import pytest

from kibitz.core.errors import InputError
from kibitz.core.games.catalogue import load_game
from kibitz.core.games.policy import Policy, PolicyTable

GAME = load_game("factory")
MEMORY = [player.machine for player in GAME.players]
ROW = {"state": "0,0;5,0", "memory": ["v1", "v0"], "play": [[0, 0, 0, 1], [0.5, 0, 0.5, 0]]}


def table(*rows):
    return Policy(memory=MEMORY, rows=rows).table(GAME.compile())


def test_a_saved_policy_is_loaded_and_stepped(tmp_path):
    table(ROW).save(tmp_path / "policy.npz")
    policy = PolicyTable.load(tmp_path / "policy.npz")
    assert policy.document()["rows"] == [ROW]
    memory = policy.advance(policy.initial_memory, ["ego_tool"])
    assert memory == ("v1", "v0")
    assert [each.tolist() for each in policy.probabilities("0,0;5,0", memory)] == ROW["play"]
    generator = np.random.default_rng(0)
    drawn = {tuple(policy.act("0,0;5,0", memory, generator)) for _ in range(30)}
    assert drawn == {(3, 0), (3, 2)}


def test_play_is_uniform_where_there_is_no_row():
    play = table(ROW).probabilities("0,0;5,0", ["v0", "v0"])
    assert [each.tolist() for each in play] == [[0.25] * 4] * 2


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"state": "9,9;0,0"}, r"rows\[1\].state: unknown state '9,9;0,0'"),
        ({"memory": ["v0", "v9"]}, r"rows\[1\].memory\[1\]: unknown state 'v9'"),
        ({"memory": ["v0"]}, "a state for each of 2 machines"),
        ({"play": [[1, 0, 0, 0], [0.5, 0, 0, 0]]}, r"play\[1\]: the probabilities sum to 0.5"),
        ({"play": [[1, 0, 0, 0]]}, "each player's probabilities"),
        ({}, r"rows\[1\]: rows\[0\] is for the same state"),
    ],
)
def test_bad_rows_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        table(ROW, ROW | changes)
