import numpy as np
import pytest

from benchmarks.gap_estimate import with_no_model, with_the_model
from kibitz.core.automata.machines import DFA
from kibitz.core.games.environments.counting import Counts, counted_dynamics
from kibitz.core.work.run import RunRequest, train
from tests.environments.worlds import BEST, corridor, run


@pytest.mark.parametrize(
    ("measure", "game", "algorithm", "episodes"),
    [
        (with_the_model, "factory", "nash-qas", 300),
        (with_the_model, "factory", "qrm-sg", 30_000),
        (with_the_model, "big-match", "nash-q", 10),
        (with_no_model, "big-match", "nash-q", 10),
    ],
)
def test_the_estimate_is_near_the_exact_gap(measure, game, algorithm, episodes):
    exact, estimate = measure(game, algorithm, episodes)
    noise = 3 * estimate.standard_error + 0.002
    assert 0.8 * exact - noise <= estimate.gap_lower_bound <= exact + noise


def test_a_response_learns_the_task_that_the_method_ignores():
    estimate = run(corridor(), algorithm="nash-q").estimate
    assert estimate.response_values["agent"] == pytest.approx(BEST)
    assert estimate.gap_lower_bound == pytest.approx(BEST - estimate.values["agent"])
    assert estimate.gap_lower_bound > 0.1


def test_a_response_is_not_misled_by_the_learners_advice():
    edges = [{"from": "a", "when": "door", "to": "b"}, {"from": "b", "when": "key", "to": "c"}]
    detour = DFA(propositions=["key", "door"], initial="a", accepting=["c"], transitions=edges)
    estimate = run(corridor(), advice={"agent": detour}).estimate
    assert estimate.response_values["agent"] == pytest.approx(BEST)


def test_a_product_too_large_to_certify_is_estimated(monkeypatch):
    options = {"game": "factory", "algorithm": "nash-qas", "episodes": 300, "check_every": 300}
    exact = train(RunRequest(**options))
    monkeypatch.setenv("KIBITZ_MAX_PRODUCT_STATES", "30000")
    result = train(RunRequest(**options, stop_at_gap=10))
    assert exact.estimate is None
    assert [point.nash_gap for point in result.curve] == [None]
    assert result.nash_gap is None
    assert result.estimate.gap_lower_bound == pytest.approx(exact.nash_gap, abs=0.06)
    assert result.values == pytest.approx(exact.values, abs=0.06)
    assert "KIBITZ_MAX_PRODUCT_STATES" in result.warnings[0].message


def test_counts_become_dynamics():
    counts = Counts(players=1)
    counts.starts[1] += 1
    for move, reward in [((1, 1, 0, 2), -1), ((1, 1, 1, 0), 2), ((1, 1, 1, 0), 4)]:
        counts.add(move, [reward])
    dynamics = counted_dynamics([counts.snapshot()], states=2, actions=[2])
    assert dynamics.first_outcome.tolist() == [[0, 0, 0], [0, 1, 3]]
    assert dynamics.successor.tolist() == [1, 0, 1]
    assert dynamics.letter.tolist() == [0, 2, 0]
    np.testing.assert_allclose(dynamics.probability, [1, 1 / 3, 2 / 3])
    assert dynamics.payoffs[dynamics.payoff, 0].tolist() == [-1, -1, 3]
