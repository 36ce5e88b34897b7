"""Small games whose equilibria can be worked out by hand, and a check for any learner."""

from itertools import product

import numpy as np

from kibitz.core.archive import pack, unpack
from tests.analysis.dense import table_game


def rendezvous():
    """The players must agree on x to reach the hall, and there on (y, z) to earn 1 and 2.

    Agreeing on y at once ends play, and pays only a, 0.1. So b does best to play x, and the one
    equilibrium that survives mistakes pays 0.9 and 1.8.
    """
    players = [{"name": "a", "actions": ["x", "y"]}, {"name": "b", "actions": ["x", "y", "z"]}]
    special = {
        ("gate", "x", "x"): {"next": "hall"},
        ("gate", "y", "y"): {"rewards": [0.1, 0]},
        ("hall", "y", "z"): {"rewards": [1, 2]},
    }
    rows = [
        {"state": state, "actions": joint, "next": "out"} | special.get((state, *joint), {})
        for state, *joint in product(["gate", "hall"], "xy", "xyz")
    ]
    return table_game(players, rows, {"gate": 1}, terminal=["out"])


def scaled(game, factor):
    rows = [
        row | {"rewards": [factor * reward for reward in row["rewards"]]}
        if "rewards" in row
        else row
        for row in game["transitions"]
    ]
    return game | {"transitions": rows}


def assert_pauses_change_nothing(new_learner, pauses):
    """At each pause, a new learner takes over from the bytes of the last."""
    straight, paused = new_learner(), new_learner()
    straight.train(pauses[-1])
    for until in pauses:
        paused.train(until)
        paused.policy()
        saved, paused = pack(paused.snapshot()), new_learner()
        paused.restore(unpack(saved))
    assert not np.array_equal(straight.policy().play, new_learner().policy().play)
    np.testing.assert_array_equal(paused.policy().play, straight.policy().play)
    np.testing.assert_array_equal(paused.tally.returns, straight.tally.returns)
