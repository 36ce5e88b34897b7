import numpy as np
import pytest

from kibitz.core.work.analysis import AnalysisRequest, analyse
from kibitz.core.work.context import Context
from tests.analysis.dense import Dense, random_game, repeated_game, table_game


def run(game, method, **options):
    return analyse(AnalysisRequest(game=game, method=method, **options))


def zero_sum_game(seed, **options):
    game = random_game(seed, (3, 2 + seed % 3), machines=False, **options)
    for row in game["transitions"]:
        row["rewards"][1] = -row["rewards"][0]
    return game


@pytest.mark.parametrize(
    ("name", "value"),
    [("pacman", 0.305672), ("pursuit", 0.318979), ("big-match", 5), ("loaded-scissors", 0)],
)
def test_shapley_finds_the_values_of_a_separate_implementation(name, value):
    result = run(name, "shapley")
    assert list(result.values.values()) == pytest.approx([value, -value], abs=1e-6)
    assert result.converged
    assert max(result.duality_gap, result.worst_gap, result.no_row_probability) < 2e-9


def test_shapley_finds_the_known_mixed_play():
    assert run("big-match", "shapley").policy.probabilities("open")[0][0] == pytest.approx(1 / 11)
    result = run("loaded-scissors", "shapley", start={"row_loaded": 1})
    assert result.values["row"] == pytest.approx(1 / 9)
    neutral = result.policy.probabilities("neutral")[0]
    assert neutral == pytest.approx([0.368519, 0.298148, 0.333333], abs=1e-6)


@pytest.mark.parametrize("seed", range(12))
def test_shapley_leaves_no_gap_by_dense_linear_algebra(seed):
    scale = (1, 1e-20, 1e20)[seed % 3]
    gamma = (0.0, 0.9, 0.99, 0.999)[seed % 4]
    game = zero_sum_game(seed, states=6, gamma=gamma, scale=scale, ends=False)
    result = run(game, "shapley")
    assert result.converged
    assert Dense(game, result.policy.document()).nash_gap() / scale < 1e-8


def test_shapley_takes_rewards_that_cancel_only_on_average():
    players = [{"name": name, "actions": ["go"]} for name in ("p0", "p1")]
    row = {"state": "s", "actions": ["go", "go"], "next": "s", "probability": 0.5}
    game = table_game(players, [row | {"rewards": [2, 0]}, row | {"rewards": [0, -2]}], {"s": 1})
    assert run(game, "shapley").values == pytest.approx({"p0": 10, "p1": -10})


def test_iteration_that_is_cut_short_reports_the_gap_that_it_reached():
    game, seen = zero_sum_game(1, ends=False), []
    request = AnalysisRequest(game=game, method="shapley", max_sweeps=2)
    result = analyse(request, Context(report=seen.append))
    assert not result.converged
    assert "not_converged" in [notice.code for notice in result.warnings]
    assert result.nash_gap == pytest.approx(Dense(game, result.policy.document()).nash_gap())
    assert result.duality_gap == pytest.approx(sum(result.gaps.values()))
    assert seen == [{"sweeps": 2, "nash_gap": result.nash_gap}]


@pytest.mark.parametrize("name", ["factory", pytest.param("factory-large", marks=pytest.mark.slow)])
def test_nash_value_iteration_solves_the_factories(name):
    result = run(name, "nash-value-iteration")
    assert result.nash_gap < 1e-9
    assert min(result.values.values()) > 0.48
    assert list(result.finish_probabilities.values()) == pytest.approx([1, 1])


@pytest.mark.parametrize("seed", range(12))
def test_nash_value_iteration_reports_its_true_gap(seed):
    game = random_game(seed, [(3,), (3, 3), (2, 2, 2)][seed % 3])
    result = run(game, "nash-value-iteration", max_sweeps=300)
    assert result.nash_gap == pytest.approx(
        Dense(game, result.policy.document()).nash_gap(), abs=1e-8
    )
    assert result.converged == (result.nash_gap <= 1e-9)


def test_three_players_mix_in_jordans_matching_pennies():
    one, two, three = np.indices((2, 2, 2))
    game = repeated_game([(one == two) * (1 + 2 * one), two == three, three != one])
    result = run(game, "nash-value-iteration")
    assert np.array(result.policy.probabilities("s"))[:, 0] == pytest.approx([1 / 2, 3 / 4, 1 / 2])


@pytest.mark.parametrize("shape", [(2, 2, 2), (3, 2, 4), (3, 3, 3, 3)])
def test_stage_games_of_many_players_are_solved(shape):
    for seed in range(12):
        payoffs = np.random.default_rng(seed).integers(-5, 6, (len(shape), *shape))
        game = repeated_game(payoffs - payoffs.mean(axis=0), gamma=0)
        assert run(game, "nash-value-iteration").nash_gap < 1e-9


def test_a_game_on_which_nash_value_iteration_cycles():
    """Turns alternate, and the only stationary equilibrium is mixed, which no stage game shows."""
    players = [{"name": name, "actions": ["keep", "send"]} for name in ("p0", "p1")]
    paid = {"s0": {"keep": [1, 0], "send": [0, 3]}, "s1": {"keep": [3, 1], "send": [0, 0]}}
    rows = [
        {"state": f"s{mover}", "actions": joint, "rewards": paid[f"s{mover}"][joint[mover]]}
        | {"next": f"s{mover if joint[mover] == 'keep' else 1 - mover}"}
        for mover in (0, 1)
        for joint in (["keep", "keep"], ["keep", "send"], ["send", "keep"], ["send", "send"])
    ]
    game = table_game(players, rows, {"s0": 0.5, "s1": 0.5}, gamma=0.75)
    result = run(game, "nash-value-iteration")
    assert not result.converged
    assert result.nash_gap == pytest.approx(Dense(game, result.policy.document()).nash_gap())
