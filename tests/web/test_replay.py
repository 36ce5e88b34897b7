"""The episodes that the page replays."""

import numpy as np
import pytest

import kibitz
from kibitz.core.errors import InputError
from kibitz.core.games.policy import Policy
from kibitz.core.work.replay import MOST_STEPS, replay_run
from tests.service.samples import DFA_REQUEST, SHORT_RUN

KEY_THEN_DOOR = {
    "propositions": ["key", "door"],
    "initial": "empty",
    "terminal": ["out"],
    "transitions": [
        {"from": "empty", "when": "key", "to": "holding"},
        {"from": "holding", "when": "door", "to": "out", "reward": 1},
    ],
}
CORRIDOR = {
    "kind": "grid",
    "name": "corridor",
    "gamma": 0.9,
    "episode_length": 30,
    "size": [3, 1],
    "propositions": {
        "key": {"player": "me", "at": [[0, 0]]},
        "door": {"player": "me", "at": [[2, 0]]},
    },
    "players": [{"name": "me", "start": [[1, 0]], "step_reward": -0.25, "machine": KEY_THEN_DOOR}],
}
UP, LEFT, RIGHT = [[1, 0, 0, 0]], [[0, 0, 1, 0]], [[0, 0, 0, 1]]


def prepared(rows, **changes):
    """A run's result on the corridor, and a policy with these rows."""
    game = kibitz.load_game(CORRIDOR | changes)
    rows = [{"state": state, "memory": [memory], "play": play} for state, memory, play in rows]
    policy = Policy(memory=[KEY_THEN_DOOR], rows=rows).table(game.compile())
    return kibitz.train(game, algorithm="qrm-sg", episodes=1), policy


def test_a_replay_follows_the_policy_and_its_memory():
    rows = [("1,0", "empty", LEFT), ("0,0", "holding", RIGHT), ("1,0", "holding", RIGHT)]
    replay = replay_run(*prepared(rows))
    assert [(each.state, each.actions, each.label, each.rewards) for each in replay.frames] == [
        ("1,0", {}, [], {}),
        ("0,0", {"me": "left"}, ["key"], {"me": -0.25}),
        ("1,0", {"me": "right"}, [], {"me": -0.25}),
        ("2,0", {"me": "right"}, ["door"], {"me": 0.75}),
    ]
    assert replay.automata["me"]["true_machine"] == ["empty", "holding", "holding", "out"]
    assert replay.finished


@pytest.mark.parametrize(("length", "steps"), [(5, 5), (5_000, MOST_STEPS)])
def test_endless_play_is_cut_short(length, steps):
    replay = replay_run(*prepared([("1,0", "empty", UP)], episode_length=length))
    assert (len(replay.frames), replay.finished) == (1 + steps, False)


def test_sampled_returns_agree_with_the_exact_value():
    game = CORRIDOR | {"slip": 0.3, "episode_length": 100}
    result = kibitz.train(game, algorithm="qrm-sg", episodes=200)
    replays = [replay_run(result, result.policy, seed) for seed in range(150)]
    returns = [
        sum(0.9**step * frame.rewards["me"] for step, frame in enumerate(replay.frames[1:]))
        for replay in replays
    ]
    error = np.std(returns) / np.sqrt(len(returns))
    assert 0 < error < 0.05
    assert np.mean(returns) == pytest.approx(result.values["me"], abs=4 * error)
    assert replay_run(result, result.policy, 7) == replays[7]


def test_a_run_on_an_environment_has_no_replay():
    result, policy = prepared([])
    result = result.model_copy(update={"request": {"game": {"kind": "environment", "name": "own"}}})
    with pytest.raises(InputError, match="needs the game's model"):
        replay_run(result, policy)


@pytest.mark.slow
def test_the_route_replays_only_a_run_that_succeeded(service):
    run, advice = service.post("runs", SHORT_RUN), service.post("dfas", DFA_REQUEST)
    service.result(run)
    replay = service.get(f"jobs/{run['id']}/replay", seed=3)
    assert (replay["seed"], replay["grid"]["size"]) == (3, [12, 9])
    assert service.http.get(f"/v1/jobs/{advice['id']}/replay").status_code == 409
    assert service.http.get(f"/v1/jobs/{run['id']}/replay?seed=-1").status_code == 422
