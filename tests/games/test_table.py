import pytest
from pydantic import ValidationError

from kibitz.core.games import catalogue
from kibitz.core.games.table import TableGame
from kibitz.core.work.run import RunRequest, train

FLIP = {"state": "in", "actions": ["flip"], "probability": 0.5}
ROWS = [
    FLIP | {"next": "out", "label": ["heads"], "rewards": [2]},
    FLIP | {"next": "in"},
    {"state": "in", "actions": ["wait"], "next": "in"},
]


def machine(when):
    edge = {"from": "v0", "when": when, "to": "v1"}
    return {"propositions": [when], "initial": "v0", "transitions": [edge]}


def table(player=(), **changes):
    players = [{"name": "solo", "actions": ["wait", "flip"]} | dict(player)]
    fields = {"name": "t", "gamma": 0.5, "episode_length": 5, "players": players}
    fields |= {"start": {"in": 1}, "terminal": ["out"], "transitions": ROWS}
    return TableGame.model_validate(fields | changes)


def test_rows_compile_in_the_order_of_the_actions():
    model = table().compile()
    dynamics = model.dynamics
    assert list(model.state_names) == ["in", "out"]
    assert dynamics.terminal.tolist() == [False, True]
    assert dynamics.first_outcome.tolist() == [[0, 1, 3], [3, 3, 3]]
    assert dynamics.successor.tolist() == [0, 1, 0]
    assert dynamics.probability.tolist() == [1, 0.5, 0.5]
    assert dynamics.payoffs[dynamics.payoff, 0].tolist() == [0, 2, 0]
    assert [model.alphabet[at] for at in dynamics.letter] == [set(), {"heads"}, set()]


def test_play_does_not_end_for_want_of_machines():
    assert table().compile().tasks.over.tolist() == [False]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"transitions": ROWS[1:]}, r"state 'in' and actions \['flip'\]: .* sum to 0.5, not 1"),
        ({"transitions": ROWS[:2]}, r"actions \['wait'\]: there is no row"),
        ({"terminal": []}, "state 'out' .* there is no row"),
        ({"start": {"in": 0.9}}, "start: the probabilities sum to 0.9"),
        ({"transitions": [ROWS[0] | {"actions": ["spin"]}]}, r"\[0\].actions: unknown .* 'spin'"),
        ({"transitions": [ROWS[0] | {"rewards": [1, 2]}]}, r"\[0\].rewards: there are 2 for 1"),
        ({"propositions": {"tails": {}}}, r"\[0\].label: unknown proposition 'heads'"),
        ({"player": {"sees": ["edge"]}}, r"players\[0\].sees: unknown proposition 'edge'"),
        ({"player": {"sees": [], "machine": machine("heads")}}, "not a proposition that solo sees"),
        ({"player": {"actions": ["flip", "flip"]}}, "'flip' is listed 2 times"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_bad_tables_are_refused(changes, message):
    with pytest.raises(ValidationError, match=message):
        table(**changes)


@pytest.mark.parametrize("name", catalogue.names())
def test_a_bundled_game_survives_json(name):
    game = catalogue.load_game(name)
    assert game.name == name
    assert type(game).model_validate_json(game.model_dump_json()).model_dump() == game.model_dump()


def test_players_who_share_a_task_get_their_own_advice():
    game = catalogue.load_game("factory")
    for player in game.players:
        advice = catalogue.advice_for(player.task, player.sees)
        assert advice.named_propositions == {f"{player.name}_part", f"{player.name}_assembly"}
    assert catalogue.advice_for("Make tea.", game.propositions) is None


@pytest.mark.parametrize("algorithm", ["stochq-plan", "stochq-rm", "policy-gradient"])
def test_a_game_that_is_over_at_the_start_is_worth_nothing(algorithm):
    game = table(start={"out": 1}, transitions=[])
    result = train(RunRequest(game=game, algorithm=algorithm, episodes=5))
    assert (result.values, result.nash_gap) == ({"solo": 0}, 0)
    assert (result.episodes, result.steps) == (5, 0)
