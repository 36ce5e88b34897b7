import json
from fractions import Fraction
from pathlib import Path

import nashpy
import numpy as np
import pytest
from pydantic import ValidationError

from kibitz.core.equilibria import stage
from kibitz.core.work.equilibrium import EquilibriumRequest, solve_stage_game

HARD_GAMES = json.loads((Path(__file__).parent / "hard-stage-games.json").read_text())
exact = np.frompyfunc(Fraction, 1, 1)


def solve(first, second):
    return solve_stage_game(EquilibriumRequest(payoffs=np.array([first, second], float).tolist()))


def assert_equilibrium(first, second, play):
    """Judged in exact arithmetic, against each player's own payoff range."""
    assert all(min(each) >= 0 and sum(each) == pytest.approx(1, abs=1e-12) for each in play)
    x, y = (exact(np.array(each)) for each in play)
    x, y = x / x.sum(), y / y.sum()
    for payoff, own, other in ((exact(first), x, y), (exact(second).T, y, x)):
        earned = payoff @ other
        assert earned.max() - own @ earned <= Fraction(1, 10**9) * (payoff.max() - payoff.min())


def odd_game(generator):
    shape = (2, *generator.integers(1, 9, 2))
    game = [
        generator.normal(size=shape),
        generator.integers(0, 3, shape).astype(float),
        generator.integers(0, 2, shape) + 1e-12 * generator.normal(size=shape),
        10.0 ** generator.uniform(-22, 0, shape) * generator.integers(0, 2, shape),
    ][generator.integers(4)]
    if generator.random() < 0.6:  # Opposed interests leave few pure equilibria.
        game[1] = -game[0]
    scales = 10.0 ** generator.choice([-300, -12, 0, 9, 290], (2, 1, 1))
    return (game + generator.choice([0, 0, 1e6])) * scales


@pytest.mark.parametrize("case", HARD_GAMES, ids=lambda case: case["name"])
def test_games_that_break_other_solvers(case):
    first, second = np.array(case["payoffs"], float)
    assert_equilibrium(first, second, solve(first, second).play)


def test_odd_shapes_ties_and_scales():
    generator = np.random.default_rng(0)
    for _ in range(1000):
        first, second = odd_game(generator)
        assert_equilibrium(first, second, solve(first, second).play)


def test_exact_arithmetic_solves_degenerate_games():
    generator = np.random.default_rng(1)
    for _ in range(100):
        game = generator.integers(0, 3, (2, *generator.integers(1, 6, 2))) / 2
        rows = game.shape[1]
        play = np.empty(sum(game.shape[1:]))
        stage._leave_for_exact_arithmetic(game.reshape(2, -1), rows, play)
        assert_equilibrium(*game, (play[:rows], play[rows:]))


def test_zero_sum_values_agree_with_a_linear_program():
    generator = np.random.default_rng(2)
    for size in (2, 3, 5, 40):
        first = generator.normal(size=(size, size + 1))
        x, y = nashpy.Game(first).linear_program()
        assert solve(first, -first).values[0] == pytest.approx(x @ first @ y, abs=1e-7)


def test_a_known_mixed_equilibrium():
    result = solve([[3, 0], [0, 1]], [[0, 2], [1, 0]])
    assert result.play == (pytest.approx([1 / 3, 2 / 3]), pytest.approx([1 / 4, 3 / 4]))
    assert result.values == pytest.approx((3 / 4, 2 / 3))
    assert result.regret < 1e-12


def test_the_pure_equilibrium_that_pays_most_is_taken():
    assert solve([[1, 0], [0, 2]], [[1, 0], [0, 2]]).play == ([0, 1], [0, 1])


def test_one_player_takes_the_maximum():
    play, value = np.empty(3), np.empty(1)
    stage.solve_stage(np.array([[1.0, 5.0, 2.0]]), 3, 0, play, value)
    assert (play.tolist(), value.tolist()) == ([0, 1, 0], [5])


@pytest.mark.parametrize(
    ("payoffs", "message"),
    [
        ([[], []], "at least one action"),
        ([[[1, 2], [3]], [[1, 2], [3, 4]]], r"payoffs\[0\]\[1\]: has 1 entries, not 2"),
        ([[[1]], [[1], [2]]], r"payoffs\[1\]: has 2 rows, not 1"),
        ([[[float("nan")]], [[1]]], "finite"),
        ([[[0] * 201], [[0] * 201]], "KIBITZ_MAX_STAGE_ACTIONS"),
    ],
)
def test_bad_matrices_are_refused(payoffs, message):
    with pytest.raises(ValidationError, match=message):
        EquilibriumRequest(payoffs=payoffs)
