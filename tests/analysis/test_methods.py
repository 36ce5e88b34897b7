import copy

import numpy as np
import pytest
from pydantic import ValidationError

from kibitz.core.equilibria.certificate import Evaluation
from kibitz.core.equilibria.gradients import policy_gradient, start_distribution
from kibitz.core.equilibria.product import join
from kibitz.core.errors import InputError
from kibitz.core.games.files import load_game
from kibitz.core.games.policy import Policy, PolicyTable
from kibitz.core.work.analysis import AnalysisRequest, AnalysisResult, analyse
from tests.analysis.dense import Dense, random_game, random_policy, repeated_game, table_game

SHAPES = [(3,), (2, 3), (2, 2, 2)]
METHODS = ["evaluate", "best-response", "gradient", "classify", "nash-value-iteration"]


def run(game, method="evaluate", **options):
    return analyse(AnalysisRequest(game=game, method=method, **options))


@pytest.mark.parametrize("seed", range(9))
def test_each_state_of_an_evaluation_agrees_with_dense_linear_algebra(seed):
    game = random_game(seed, SHAPES[seed % 3])
    policy = random_policy(seed, game)
    result, dense = run(game, policy=policy, states=1000), Dense(game, policy)
    nodes, shares = [dense.number(state) for state in result.states], dense.occupancy()
    assert sorted(nodes) == np.flatnonzero(dense.going_on).tolist()
    assert [state.occupancy for state in result.states] == pytest.approx(shares[nodes], abs=1e-10)
    assert result.ended_occupancy == pytest.approx(shares[~dense.going_on].sum())
    for index, name in enumerate(result.values):
        values, best = dense.values(index), dense.best_values(index)
        joint = dense.reward[index] + dense.gamma * dense.chance @ values
        best_q = dense.q_values(index, dense.best_play(index))
        assert result.worst_gaps[name] == pytest.approx((best - values).max(), abs=1e-9)
        for node, state in zip(nodes, result.states, strict=True):
            assert state.values[name] == pytest.approx(values[node], abs=1e-9)
            assert state.joint_q_values[name] == pytest.approx(joint[node].ravel(), abs=1e-9)
            assert state.best_response_values[name] == pytest.approx(best[node], abs=1e-9)
            action = int(state.best_response_actions[name][1:])
            assert best_q[node, action] == pytest.approx(best[node], abs=1e-8)
        listed = np.array([state.q_values[name] for state in result.states])
        assert listed == pytest.approx(dense.q_values(index)[nodes], abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_a_best_response_earns_its_value_and_leaves_no_gap(seed):
    game = random_game(seed)
    policy = random_policy(seed, game)
    result, dense = run(game, "best-response", policy=policy, player="p1"), Dense(game, policy)
    replayed = Dense(game, result.policy.document())
    assert replayed.start @ replayed.values(1) == pytest.approx(dense.start @ dense.best_values(1))
    assert result.worst_gaps["p1"] == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("seed", range(6))
def test_gradients_agree_with_finite_differences(seed):
    game, step = random_game(seed, SHAPES[seed % 3]), 1e-6
    policy = random_policy(seed, game, sparse=False)
    result, dense = run(game, "gradient", policy=policy), Dense(game, policy)
    for state in result.states[:5]:
        for player, (name, gradient) in enumerate(state.gradient.items()):
            for action, derivative in enumerate(gradient):
                values = []
                for sign in (1, -1):
                    play = copy.deepcopy(dense.play)
                    play[player][dense.number(state), action] += sign * step
                    values.append(dense.start @ dense.values(player, play))
                assert derivative == pytest.approx(
                    (values[0] - values[1]) / (2 * step), abs=1e-7
                ), name


def test_the_gradient_of_a_row_that_many_product_states_share():
    game = random_game(1)
    model = load_game(game).compile()
    product, profile = join(model, Policy(**random_policy(1, game, sparse=False)).table(model))
    evaluation = Evaluation(product, profile, product.reachable)
    gradient = policy_gradient(evaluation, start_distribution(product))
    for player in product.players:
        shift, own = np.zeros(profile.play.shape), product.actions_of(player)
        shift[:, own] = np.random.default_rng(player).normal(size=shift[:, own].shape)
        shift[:, own] -= shift[:, own].mean(axis=1, keepdims=True)
        up, down = (
            Evaluation(product, profile._replace(play=profile.play + step * shift), tolerance=0)
            for step in (1e-6, -1e-6)
        )
        slope = (up.gap.values[player] - down.gap.values[player]) / 2e-6
        assert (gradient * shift).sum() == pytest.approx(slope, abs=1e-7)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("start", [None, "uniform", {"s2": 1}])
def test_first_order_measures_follow_their_definitions(seed, start):
    game = random_game(seed, machines=False, ends=False)
    policy = {"memory": [], "rows": random_policy(seed, game, sparse=False)["rows"][::3]}
    policy["rows"] = list({row["state"]: row | {"memory": []} for row in policy["rows"]}.values())
    result, dense = run(game, "gradient", policy=policy, gradient_start=start), Dense(game, policy)
    named = start if isinstance(start, dict) else game["start"]
    weights = np.array([start == "uniform" or named.get(node[0], 0) for node in dense.nodes])
    shares = dense.occupancy(start=weights / weights.sum())
    gains = [(dense.q_values(each) - dense.values(each)[:, None]).clip(0) for each in (0, 1)]
    moved = [
        (play + gain) / (1 + gain.sum(axis=1, keepdims=True)) - play
        for play, gain in zip(dense.play, gains, strict=True)
    ]
    found = result.stationarity
    assert found.gap == pytest.approx(
        sum(shares @ each.max(axis=1) for each in gains) / (1 - dense.gamma)
    )
    assert found.nash_map_residual == pytest.approx(max(abs(each).max() for each in moved))
    ratios = [dense.occupancy(dense.best_play(each)) / shares for each in (0, 1)]
    assert found.mismatch_coefficient == pytest.approx(np.max(ratios))
    assert result.nash_gap <= found.mismatch_coefficient * max(found.gaps.values()) + 1e-9


def corridor(length):
    """Only a step forward in every cell pays, and a step aside ends play."""
    rows = [
        {"state": f"s{at}", "actions": [action], "next": there, "rewards": [there == f"s{length}"]}
        for at in range(length)
        for action, there in (("on", f"s{at + 1}"), ("off", "out"))
    ]
    players = [{"name": "p0", "actions": ["on", "off"]}]
    return table_game(players, rows, {"s0": 1}, terminal=["out", f"s{length}"])


def test_the_mismatch_coefficient_is_exact_where_visits_are_very_rare():
    assert run(corridor(101), "gradient").stationarity.mismatch_coefficient == pytest.approx(
        2.0**100
    )


def test_a_stationary_policy_that_misses_states_is_no_equilibrium_and_says_so():
    policy = {"rows": [{"state": state, "play": [[0, 1]]} for state in ("s0", "s1")]}
    result = run(corridor(2), "gradient", policy=policy)
    assert (result.stationarity.gap, result.nash_gap) == pytest.approx((0, 0.9))
    assert result.stationarity.mismatch_coefficient is None
    assert "states_unvisited" in [notice.code for notice in result.warnings]


def test_an_equilibrium_is_stationary():
    policy = run("loaded-scissors", "shapley").policy
    found = analyse(AnalysisRequest(game="loaded-scissors", method="gradient"), policy=policy)
    assert found.stationarity.gap == pytest.approx(0, abs=1e-8)
    assert found.stationarity.nash_map_residual == pytest.approx(0, abs=1e-8)


def test_the_worst_state_may_be_one_that_play_avoids():
    rows = [{"state": "s0", "play": [[0, 1]]}, {"state": "s1", "play": [[0, 1]]}]
    result = run(corridor(2), policy={"rows": rows})
    assert (result.worst_state.state, result.worst_gap) == ("s1", 1)


@pytest.mark.parametrize("method", METHODS)
def test_results_repeat_survive_json_and_attach_their_policy(method):
    player = "p0" if method == "best-response" else None
    one, other = (run(random_game(2), method, player=player) for _ in range(2))
    assert one.model_dump(exclude={"seconds"}) == other.model_dump(exclude={"seconds"})
    assert AnalysisResult.model_validate_json(one.model_dump_json()).states == one.states
    policy = PolicyTable.from_bytes(one.attachments()["policy"]).document()
    assert run(random_game(2), policy=policy).values == pytest.approx(one.values)


@pytest.mark.parametrize("method", [*METHODS, "shapley"])
def test_a_game_that_is_over_at_the_start(method):
    game = repeated_game([[[1]], [[-1]]]) | {"start": {"over": 1}, "terminal": ["over"]}
    result = run(game, method, player="p0" if method == "best-response" else None)
    assert (result.values, result.nash_gap, result.states) == ({"p0": 0, "p1": 0}, 0, [])


def test_a_policy_of_another_game_is_matched_by_name_or_refused():
    policy, game = run(corridor(3), "nash-value-iteration").policy, corridor(3)
    game["transitions"].reverse()
    assert analyse(AnalysisRequest(game=game), policy=policy).values["p0"] == pytest.approx(0.81)
    with pytest.raises(InputError, match="unknown state 's2'"):
        analyse(AnalysisRequest(game=corridor(1)), policy=policy)


def test_few_states_are_listed_unless_more_are_asked_for(monkeypatch):
    shares = [state.occupancy for state in run("factory").states]
    assert shares == sorted(shares, reverse=True)
    assert (len(shares), len(run("factory", states=150).states)) == (100, 150)
    assert run("factory", states=0).ended_occupancy is None
    assert AnalysisRequest(game="factory-large").states_listed == 0
    monkeypatch.setenv("KIBITZ_MAX_LISTED_VALUES", "1000")
    with pytest.raises(ValidationError, match="KIBITZ_MAX_LISTED_VALUES"):
        AnalysisRequest(game="factory", states=150)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"game": "factory", "method": "shapley"}, r"factory is not one: .* pay 0.995 and 0"),
        ({"game": "congestion", "method": "shapley"}, "two players, and congestion has 4"),
        ({"method": "shapley", "policy": {}}, "policy: shapley takes none"),
        ({"tolerance": 0.1}, "tolerance: evaluate takes none"),
        ({"method": "best-response"}, "player: say who responds, one of row, column"),
        ({"method": "best-response", "player": "rwo"}, "unknown player 'rwo'"),
        ({"start": {"opne": 1}}, "start: unknown state 'opne'"),
        ({"start": {}}, "start: the probabilities sum to 0"),
        ({"method": "gradient", "gradient_start": {"open": 0.5}}, "gradient_start: the probab"),
        ({"policy": {"rows": [{"state": "x", "play": [[1, 0], [1, 0]]}]}}, r"rows\[0\].state"),
        ({"policy": {"rows": [{"state": "won", "play": [[1, 1], [1, 0]]}]}}, "sum to 2"),
    ],
)
def test_a_request_that_does_not_fit_says_why(fields, message):
    with pytest.raises(ValidationError, match=message):
        AnalysisRequest.model_validate({"game": "big-match"} | fields)
