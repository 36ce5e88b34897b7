import numpy as np
import pytest

from benchmarks.planner_games import other_layout, random_table, with_slip
from kibitz.core.archive import pack, unpack
from kibitz.core.games.catalogue import load_advice, load_game
from kibitz.core.work.run import RunRequest, train
from kibitz.core.work.run_setup import build_learner
from tests.analysis.dense import random_game, repeated_game, table_game


def plan(game, episodes, **options):
    options = {"check_every": max(episodes, 1)} | options
    return train(RunRequest(game=game, algorithm="stochq-plan", episodes=episodes, **options))


def learner_of(name, **options):
    request = RunRequest(game=name, algorithm="stochq-plan", seed=3, **options)
    return build_learner(request, load_game(name).compile(), {})


def corridor(length, prize=1.0, toll=0.0):
    """Only `length` steps of "on" in a row reach the end. Anything else leads back to the start."""
    rows = [
        {"state": f"s{at}", "actions": [action], "next": to, "rewards": [reward]}
        for at in range(length)
        for action, to, reward in [
            ("on", f"s{at + 1}", toll + prize * (at + 1 == length)),
            ("back", "s0", toll),
        ]
    ]
    players = [{"name": "walker", "actions": ["back", "on"]}]
    game = table_game(players, rows, {"s0": 1}, terminal=[f"s{length}"])
    return game | {"episode_length": 2 * length}


def test_it_learns_the_factory_and_its_machines_in_300_episodes():
    result = plan("factory", 300)
    assert result.nash_gap <= 0.02
    assert all(player.equivalent for player in result.players.values())


def test_wrong_advice_is_refuted_and_does_not_stop_it():
    result = plan("factory", 400, advice=load_advice("factory")["wrong"])
    assert result.nash_gap <= 0.02
    assert all(player.refuted_advice for player in result.players.values())


def test_it_finds_a_long_task_among_steps_that_end_the_episode():
    result = plan("office-patrol", 400)
    assert result.nash_gap < 1e-6
    assert min(result.values.values()) > 0


@pytest.mark.parametrize("name", ["big-match", "loaded-scissors"])
def test_it_finds_mixed_equilibria(name):
    assert plan(name, 100).nash_gap < 1e-4


def test_it_mixes_as_theory_says_in_a_general_sum_game():
    result = plan(repeated_game([[[3, 0], [0, 1]], [[0, 2], [1, 0]]]), 20)
    first, second = result.policy.probabilities("s")
    assert [*first, *second] == pytest.approx([1 / 3, 2 / 3, 1 / 4, 3 / 4])


@pytest.mark.parametrize("seed", [0, 1, 11, 15, 17, 18, 22, 24, 29])
def test_it_finds_an_equilibrium_where_value_iteration_cycles(seed):
    game = random_table(seed, "mixed", states=8).model_dump()
    game["transitions"] = [row | {"probability": 1} for row in game["transitions"][::3]]
    assert plan(game, 100).nash_gap < 2e-3


def test_it_reaches_a_prize_that_random_play_would_not():
    assert plan(corridor(30), 100).values["walker"] == pytest.approx(0.9**29)


def test_with_costs_alone_it_heads_for_the_end():
    result = plan(corridor(6, prize=0.0, toll=-1.0), 50)
    assert result.values["walker"] == pytest.approx(-(1 - 0.9**6) / 0.1)


def test_states_past_the_end_of_an_episode_do_not_hold_up_the_rest():
    game = corridor(8, prize=0.0) | {"episode_length": 3}
    game["transitions"][3]["rewards"] = [1.0]  # Going back from s1.
    assert plan(game, 100).nash_gap < 1e-9


@pytest.mark.parametrize("scale", [2.0**-600, 2.0**600])
def test_the_scale_of_rewards_changes_nothing(scale):
    plain, scaled = (plan(random_table(0, "mixed", 5, 2, each), 100) for each in (1.0, scale))
    assert scaled.policy.play == pytest.approx(plain.policy.play)
    assert scaled.estimated_gap / scale == pytest.approx(plain.estimated_gap, abs=1e-3)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("actions", [(3,), (2, 3)])
def test_it_nears_equilibrium_on_random_tables_with_machines_and_endings(seed, actions):
    assert plan(random_game(seed, actions), 20_000).nash_gap < 0.05


@pytest.mark.parametrize("episodes", [0, 1])
def test_it_has_a_policy_and_no_estimate_before_it_knows_anything(episodes):
    result = plan("factory", episodes)
    assert result.nash_gap > 0.1
    assert result.estimated_gap is None


def test_it_makes_no_estimate_before_any_reward():
    assert plan(corridor(400), 60).estimated_gap is None


def test_it_stops_by_its_own_estimate_at_a_small_exact_gap():
    result = plan("factory", 5_000, stop_at_estimated_gap=0.02, check_every=100)
    assert result.episodes < 1_000
    assert result.nash_gap <= 0.02


def test_pauses_questions_and_restoring_change_nothing():
    advice = load_advice("factory")["partial"]
    straight, paused = learner_of("factory", advice=advice), learner_of("factory", advice=advice)
    straight.train(110)
    for until in (1, 2, 9, 10, 11, 17, 30, 31, 64, 100, 110):
        paused.train(until)
        paused.policy()
        paused.estimate_gap()
        saved, paused = pack(paused.snapshot()), learner_of("factory", advice=advice)
        paused.restore(unpack(saved))
    assert paused.tally.steps == straight.tally.steps
    assert np.array_equal(paused.policy().keys, straight.policy().keys)
    assert np.array_equal(paused.policy().play, straight.policy().play)
    assert paused.estimate_gap() == straight.estimate_gap()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("game", "episodes"),
    [
        ("pacman", 3_000),
        ("pursuit", 3_000),
        ("factory-large", 2_500),
        (with_slip("factory", 0.2), 900),
        (other_layout("factory", 0), 900),
    ],
    ids=["pacman", "pursuit", "factory-large", "slippery", "moved"],
)
def test_it_reaches_equilibrium_in_few_episodes(game, episodes):
    assert plan(game, episodes).nash_gap <= 0.02


def test_a_near_tie_between_policies_keeps_the_estimate_high():
    game = random_table(1002, "alone", 10, 2)
    assert plan(game, 5_000, seed=1002, stop_at_estimated_gap=0.02).nash_gap <= 0.02
