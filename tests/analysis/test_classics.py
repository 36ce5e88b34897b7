import pytest

from kibitz.core.automata.comparison import incompatibility
from kibitz.core.games import catalogue
from kibitz.core.work.analysis import AnalysisRequest, analyse

# The fewest steps that each task takes, counted on the map.
OFFICES = {"office-coffee": 15, "office-mail": 29, "office-coffee-mail": 29, "office-patrol": 30}


@pytest.mark.parametrize(("name", "steps"), OFFICES.items())
def test_an_office_task_is_worth_its_shortest_path(name, steps):
    result = analyse(AnalysisRequest(game=name, method="nash-value-iteration"))
    assert result.values["robot"] == pytest.approx(0.9 ** (steps - 1))


@pytest.mark.parametrize("name", OFFICES)
def test_office_advice_is_wrong_only_where_it_says_so(name):
    game, advice = catalogue.load_game(name), catalogue.load_advice(name)
    (robot,) = game.players
    refuted = {
        kind: bool(incompatibility(each["robot"], robot.machine)) for kind, each in advice.items()
    }
    assert refuted == {"partial": False, "full": False, "wrong": True}
    assert catalogue.advice_for(robot.task, game.meanings) == advice["partial"]["robot"]


@pytest.mark.parametrize(
    ("state", "actions", "outcomes"),
    [
        ("1,1;2,1;a", ("right", "stay"), {"1,1;2,1;b": 1}),
        ("1,1;2,1;b", ("right", "up"), {"1,1;2,2;b": 0.5, "2,1;2,2;b": 0.5}),
        ("1,1;3,1;a", ("right", "left"), {"2,1;3,1;a": 0.5, "1,1;2,1;b": 0.5}),
        ("0,0;4,1;a", ("left", "right"), {"0,0;4,1;a": 1}),
        ("0,1;4,1;a", ("left", "stay"), {"3,2;1,1;a": 0.5, "3,2;1,1;b": 0.5}),
    ],
)
def test_the_rules_of_soccer(state, actions, outcomes):
    transitions = catalogue.load_game("soccer").transitions
    rows = [row for row in transitions if (row.state, row.actions) == (state, actions)]
    assert {row.next: row.probability for row in rows} == outcomes
    assert {row.rewards for row in rows} == {(1, -1) if state.startswith("0,1") else None}


def test_soccer_is_fair_and_needs_mixed_play():
    result = analyse(AnalysisRequest(game="soccer", method="shapley"))
    assert result.product_states == 20 * 19 * 2
    assert result.values["a"] == pytest.approx(0, abs=1e-9)
    # Littman's example: a carrier who is pinned against its own goal stands or steps aside.
    carrier = result.policy.probabilities("4,2;3,2;a")[0]
    assert 0.1 < carrier[-1] < 0.9
    assert carrier[1] + carrier[-1] == pytest.approx(1)
