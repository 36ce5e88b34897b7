from dataclasses import replace

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from kibitz.core.equilibria import factorising, following
from kibitz.core.equilibria.certificate import Evaluation, measure_gap
from kibitz.core.equilibria.components import components_of
from kibitz.core.equilibria.product import join
from kibitz.core.errors import InputError, LimitError
from kibitz.core.games.files import load_game
from kibitz.core.games.policy import Policy
from kibitz.core.work.analysis import AnalysisRequest, analyse
from kibitz.core.work.certificate import certificate_of, certify
from tests.analysis.dense import Dense, random_game, random_policy, repeated_game, table_game

SHAPES = [(3,), (2, 3), (1, 2), (2, 2, 3)]
ALONE = [{"name": "p0", "actions": ["go"]}]


def certified(game, policy=None):
    model = load_game(game).compile()
    return certify(model, Policy.model_validate(policy or {}).table(model))


def ending_on(guard):
    edge = {"from": "v0", "when": guard, "to": "end", "reward": 1}
    return {"propositions": ["p", "q"], "initial": "v0", "terminal": ["end"], "transitions": [edge]}


def row(state, there, probability=1.0, **more):
    return {"state": state, "actions": ["go"], "next": there, "probability": probability} | more


@pytest.mark.parametrize(
    ("name", "values", "gap"),
    [
        ("factory", [0.002632, 0.002417], 0.552226),
        ("pacman", [0.003088, -0.003088], 0.594713),
        ("pursuit", [0.015221, -0.015221], 0.577107),
        ("big-match", [5, -5], 4.090909),
        ("loaded-scissors", [0, 0], 4.222222),
        pytest.param("factory-large", [0.000133, 0.000130], 0.562531, marks=pytest.mark.slow),
    ],
)
def test_uniform_play_has_the_values_of_a_separate_implementation(name, values, gap):
    result = certified(name)
    assert list(result.values.values()) == pytest.approx(values, abs=1e-6)
    assert result.nash_gap == pytest.approx(gap, abs=1e-6)
    assert result.error_bound < 1e-9
    assert result.warnings == []


@pytest.mark.parametrize("as_if_large", [False, True])
@pytest.mark.parametrize("seed", range(40))
def test_the_certificate_agrees_with_dense_linear_algebra(seed, as_if_large, monkeypatch):
    if as_if_large:
        monkeypatch.setattr(following, "_MOST_SOLVED_OUTRIGHT", 0)
    chance_error = 1e-6 if as_if_large else 1e-8
    gamma = (0.0, 0.5, 0.95, 0.999, 0.999)[seed % 5]
    game = random_game(seed, SHAPES[seed % 4], gamma=gamma, ends=seed % 3 == 0)
    policy = random_policy(seed, game)
    result, dense = certified(game, policy), Dense(game, policy)
    for index, name in enumerate(result.values):
        best = dense.start @ dense.best_values(index)
        assert result.values[name] == pytest.approx(dense.start @ dense.values(index), abs=1e-8)
        assert result.best_response_values[name] == pytest.approx(best, abs=1e-8)
        if index in dense.owners:
            ended = [node[1 + dense.owners.index(index)] == "end" for node in dense.nodes]
            assert result.finish_probabilities[name] == pytest.approx(
                dense.chance_of(ended), abs=chance_error
            )
        else:
            assert result.finish_probabilities[name] is None
    no_row = dense.chance_of(dense.going_on & ~dense.has_row)
    assert result.no_row_probability == pytest.approx(no_row, abs=chance_error)
    assert result.nash_gap == pytest.approx(dense.nash_gap(), abs=1e-8)
    assert result.error_bound <= 1e-8


@pytest.mark.parametrize("scale", [1e-300, 1e-12, 1e12, 1e290])
@pytest.mark.parametrize("gamma", [0.9, 0.999999])
def test_precision_follows_the_size_of_the_rewards(scale, gamma):
    options = {"states": 12, "gamma": gamma, "machines": False, "ends": False}
    result = certified(random_game(3, scale=scale, **options))
    assert result.nash_gap / scale == pytest.approx(
        Dense(random_game(3, **options)).nash_gap(), rel=1e-7
    )


@pytest.mark.parametrize("tolerance", [1e-2, 1e-5])
@pytest.mark.parametrize("seed", range(5))
def test_a_loose_tolerance_is_kept_and_its_bound_is_true(seed, tolerance):
    game = random_game(seed, states=30, gamma=0.99, machines=False, ends=False)
    model = load_game(game).compile()
    gap = measure_gap(model, Policy().table(model), tolerance)
    assert abs(gap.nash_gap - Dense(game).nash_gap()) <= gap.error <= tolerance


@pytest.mark.parametrize("tolerance", [1e-1, 1e-4])
def test_values_that_skip_unlikely_states_keep_their_bound(tolerance):
    model = load_game("factory").compile()
    policy = analyse(AnalysisRequest(game="factory", method="nash-value-iteration")).policy
    policy = replace(policy, play=(1 - 1e-7) * policy.play + 1e-7 / 4)
    values, _, error = measure_gap(model, policy, tolerance)
    exact = list(analyse(AnalysisRequest(game="factory"), policy=policy).values.values())
    assert 0 < np.abs(np.subtract(values, exact)).max() <= error <= tolerance
    result = certify(model, policy)
    assert list(result.values.values()) == pytest.approx(exact, abs=result.error_bound + 1e-10)
    assert result.error_bound <= 1e-8


def test_a_long_cycle_with_hardly_any_discount():
    length, gamma = 500, 1 - 1e-6
    rows = [row(f"s{at}", f"s{(at + 1) % length}", rewards=[at == 0]) for at in range(length)]
    result = certified(table_game(ALONE, rows, {"s0": 1}, gamma))
    assert result.values["p0"] == pytest.approx(1 / (1 - gamma**length), rel=1e-8)


def test_loops_that_play_hardly_ever_leaves(monkeypatch):
    generator, loops, calls = np.random.default_rng(0), 60, []
    rows = []
    for loop in range(loops):
        rare = 10 ** -generator.uniform(2, 7)
        others = [f"a{(loop + 1) % loops}", f"a{generator.integers(loops)}"]
        ways_out = [row(f"a{loop}", there, rare) for there in others]
        if loop % 10 == 0:
            ways_out.append(row(f"a{loop}", "out", rare, label=["p"] * (loop % 20 == 0)))
        rows += [row(f"a{loop}", f"b{loop}", 1 - len(ways_out) * rare), *ways_out]
        rows.append(row(f"b{loop}", f"a{loop}", rewards=[generator.normal()]))
    player = [ALONE[0] | {"machine": ending_on("p")}]
    game = table_game(player, rows, {"a1": 1}, gamma=1 - 1e-7, terminal=["out"])
    monkeypatch.setattr(factorising, "splu", lambda *a, **k: calls.append(1) or splu(*a, **k))
    result, dense = certified(game), Dense(game)
    assert calls
    assert result.values["p0"] == pytest.approx(dense.start @ dense.values(0), rel=1e-7)
    chain, paid = dense.chance[:, 0], [node[1] == "end" for node in dense.nodes]
    chances = np.linalg.solve(np.eye(len(chain)) - chain, paid)
    assert result.finish_probabilities["p0"] == pytest.approx(chances[0], abs=1e-6)


def test_a_bound_that_rounding_makes_loose_is_reported():
    result = certified(random_game(0, gamma=1 - 1e-12, machines=False, ends=False))
    assert "low_precision" in [notice.code for notice in result.warnings]


def test_values_that_would_overflow_are_refused():
    with pytest.raises(InputError, match="too large"):
        certified(repeated_game([[1e300, 0]], gamma=1 - 1e-12))


def gamblers_ruin(length, start):
    rows = [
        row(f"s{at}", f"s{at + step}", 0.5, label=["p"] * (at + step == length))
        for at in range(1, length)
        for step in (-1, 1)
    ]
    player = [ALONE[0] | {"machine": ending_on("p")}]
    return table_game(player, rows, {f"s{start}": 1}, terminal=["s0", f"s{length}"])


def test_the_chance_of_finishing_in_a_gamblers_ruin():
    result = certified(gamblers_ruin(200, 30))
    assert result.finish_probabilities["p0"] == pytest.approx(30 / 200, abs=1e-9)


@pytest.mark.parametrize("length", [50, 4000])
def test_a_chance_that_is_not_followed_to_the_end_says_how_far_off_it_may_be(length, monkeypatch):
    monkeypatch.setattr(following, "_MOST_SOLVED_OUTRIGHT", 0)
    model = load_game(gamblers_ruin(length, length // 4)).compile()
    evaluation = Evaluation(*join(model, Policy().table(model)))
    chance = evaluation.finish_chance(0)
    assert chance - 1e-9 <= (length // 4) / length <= chance + evaluation.chance_error + 1e-9
    assert (evaluation.chance_error <= 1e-6) == (length == 50)
    codes = [notice.code for notice in certificate_of(model, evaluation).warnings]
    assert ("chances_are_lower_bounds" in codes) == (length != 50)


def test_a_sure_finish_is_seen_however_long_it_takes(monkeypatch):
    monkeypatch.setattr(following, "_MOST_SOLVED_OUTRIGHT", 0)
    rows = [row("a", "b"), row("b", "a"), row("a", "out", 1e-20, label=["p"])]
    player = [ALONE[0] | {"machine": ending_on("p")}]
    result = certified(table_game(player, rows, {"a": 1}, terminal=["out"]))
    assert result.finish_probabilities == {"p0": 1}
    assert "chances_are_lower_bounds" not in [notice.code for notice in result.warnings]


def test_the_chance_of_finishing_counts_ways_out_that_are_very_rare():
    rows = [
        row("a", "b"),
        row("b", "a"),
        row("a", "out", 1e-20, label=["p"]),
        row("b", "out", 3e-20),
    ]
    player = [ALONE[0] | {"machine": ending_on("p")}]
    result = certified(table_game(player, rows, {"a": 1}, terminal=["out"]))
    assert result.finish_probabilities["p0"] == pytest.approx(0.25)


def test_warnings_say_why_a_gap_of_zero_means_little():
    player = [ALONE[0] | {"machine": ending_on("q")}]
    rows = [row("a", "b", label=["p"]), row("b", "b"), row("unreached", "a", label=["q"])]
    result = certified(
        table_game(player, rows, {"a": 1}), {"rows": [{"state": "a", "play": [[1]]}]}
    )
    assert (result.nash_gap, result.relative_gaps) == (0, {"p0": 0})
    codes = [notice.code for notice in result.warnings]
    assert codes == ["proposition_never_holds", "nobody_finishes", "policy_incomplete"]
    assert "'q'" in result.warnings[0].message


def test_the_relative_gap_is_a_share_of_the_best_response():
    assert certified(repeated_game([[4, 2]])).relative_gaps["p0"] == pytest.approx(0.25)
    assert certified(repeated_game([[-4, -2]])).relative_gaps["p0"] == pytest.approx(0.5)
    assert certified(repeated_game([[0, -2]])).relative_gaps["p0"] is None


@pytest.mark.parametrize("setting", ["KIBITZ_MAX_PRODUCT_STATES", "KIBITZ_MAX_PRODUCT_MOVES"])
def test_a_product_past_a_limit_is_refused(monkeypatch, setting):
    monkeypatch.setenv(setting, "5000")
    with pytest.raises(LimitError, match=setting):
        certified("factory")


@pytest.mark.parametrize("seed", range(10))
def test_components_agree_with_scipy_and_come_after_what_they_lead_to(seed):
    graph = csr_array(np.random.default_rng(seed).random((60, 60)) < 0.03)
    members, first = components_of(graph.indptr.astype(np.int64), graph.indices.astype(np.int32))
    ours = np.repeat(np.arange(len(first) - 1), np.diff(first))[np.argsort(members)]
    theirs = connected_components(graph, connection="strong")[1]
    assert ((ours[:, None] == ours) == (theirs[:, None] == theirs)).all()
    sources, targets = graph.nonzero()
    assert (ours[targets] <= ours[sources]).all()
