import pytest
from pydantic import ValidationError

from kibitz.core.errors import KibitzError
from kibitz.core.games.catalogue import load_advice, load_game
from kibitz.core.schema import explain
from kibitz.core.work.context import Context
from kibitz.core.work.experiment import ExperimentRequest, plan_runs


def request(**fields):
    return ExperimentRequest(**{"game": "factory", "arms": {"a": {}}, "seeds": [0, 1]} | fields)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"arms": {"a": {}, "b": {"episode": 5}}}, "arms.b.episode: unknown field"),
        ({"arms": {"a": {"seed": 5}}}, "arms.a: an arm takes no seed"),
        ({"arms": {"a": {"game": "pacman"}}}, "arms.a: an arm takes no game"),
        ({"arms": {"a": {"algorithm": "nash-q", "advice": "llm"}}}, "arms.a: advice: nash-q"),
        ({"arms": {"a": {"check_every": 1, "episodes": 10_000}}, "seeds": range(30)}, "300,000"),
        ({"arms": {}}, "arms: "),
        ({"game": "nowhere"}, "unknown game 'nowhere'"),
        ({"seeds": []}, "seeds: "),
        ({"seeds": [1, -1]}, "seeds[1]: "),
        ({"seeds": [3, 3]}, "seeds: 3 is listed 2 times"),
        ({"seeds": range(2_001)}, "KIBITZ_MAX_EXPERIMENT_RUNS"),
        ({"share_advice": True}, "share_advice: no arm"),
    ],
)
def test_a_bad_request_is_refused_with_its_place(fields, message):
    with pytest.raises(ValidationError) as refusal:
        request(**fields)
    assert message in explain(refusal.value.errors())


def test_a_request_with_objects_in_it_survives_json():
    advice = load_advice("factory")["partial"]
    arms = {"advised": {"advice": advice, "llm": {"budget": 2}}, "plain": {}}
    sent = request(game=load_game("factory"), arms=arms)
    received = ExperimentRequest.model_validate_json(sent.model_dump_json())
    assert received == sent
    assert received.run("advised").advice == advice


def test_the_target_follows_the_arms_unless_it_is_given():
    arms = {"a": {"stop_at_gap": 0.1}, "b": {"stop_at_gap": 0.05}, "c": {}}
    targets = [request(), request(arms=arms), request(arms=arms, target_gap=0)]
    assert [each.target for each in targets] == [0.02, 0.1, 0]


def test_each_arm_is_planned_with_each_seed():
    plan = plan_runs(request(arms={"a": {"episodes": 7}, "b": {"episodes": 9}}, seeds=[5, 2]))
    planned = [(run.arm, run.seed, run.request.seed, run.request.episodes) for run in plan.runs]
    assert planned == [("a", 5, 5, 7), ("b", 5, 5, 9), ("a", 2, 2, 7), ("b", 2, 2, 9)]


def test_shared_advice_is_asked_for_once_for_each_player():
    opened = []
    context = Context(wrap_backend=lambda backend: opened.append(backend) or backend)
    arms = {"q": {"advice": "llm"}, "rash": {"llm": {}, "alpha": 1}, "none": {}}
    plan = plan_runs(request(arms=arms, share_advice=True), context)
    assert len(opened) == 2
    assert set(plan.shared_advice) == {"q", "rash"}
    given = {player: each.dfa for player, each in plan.shared_advice["q"].items()}
    assert [each.queries_used for each in plan.shared_advice["q"].values()] == [1, 1]
    for run in plan.runs:
        assert run.request.advice == ("none" if run.arm == "none" else given)
        assert run.request.llm_options is None


def test_advice_that_cannot_be_had_is_not_left_out_in_silence():
    arms = {"a": {"llm": {"replay": {}}}}
    with pytest.raises(KibitzError, match="no reply"):
        plan_runs(request(arms=arms, share_advice=True))
