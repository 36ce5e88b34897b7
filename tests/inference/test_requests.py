"""What users are told: refusals, warnings, support and guards."""

import json

import pytest
from pydantic import ValidationError

from benchmarks.inference_instances import chain
from kibitz.core.automata.comparison import incompatibility
from kibitz.core.automata.machines import DFA
from kibitz.core.inference.leaderboard import NoMachineError
from kibitz.core.work.inference import InferenceRequest, infer
from tests.inference.writing import traces

KEY_THEN_DOOR = (
    "door - key - door:1 END",
    "key key door:1 END",
    "- door door ON",
    "key door:1 END",
)


def learn(*texts, **options):
    return infer(InferenceRequest(traces=traces(*texts), **options))


def edges(result):
    return [(edge.source, edge.when, edge.to, edge.reward) for edge in result.machine.transitions]


def codes(result):
    return [notice.code for notice in result.warnings]


def test_guards_name_only_what_matters_and_edges_have_support():
    result = learn(*KEY_THEN_DOOR, "lamp key+lamp lamp door+lamp:1 END", "lamp door+lamp ON")
    assert edges(result) == [("v0", "key", "v1", 0), ("v1", "door", "done", 1)]
    assert (result.machine.terminal, result.support, result.warnings) == (("done",), [4, 4], [])


def test_traces_that_say_nothing_of_endings_give_no_terminal_state():
    result = learn("b a b:1 b a b", "a b:1 a b")
    assert (result.states, result.machine.terminal) == (3, ())


@pytest.mark.parametrize("texts", [(), ("",), ("a b", "- ON"), ("a:? b:?",)])
def test_no_reward_gives_one_state_and_a_warning(texts):
    result = learn(*texts)
    assert (edges(result), result.minimal, codes(result)) == ([], True, ["no_reward_seen"])


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (
            ("b", "a b:2", "a:? b:1 c"),
            r"trace 1 and trace 2 .* step 1 .* paid 2.0 and the second 1.0",
        ),
        (("a b ON", "a END"), r"trace 0 and trace 1 .* step 0 .* ends there in the second"),
        (("a b END", "a b c c:1"), r"trace 0 and trace 1 .* step 1 .* ends there in the first"),
        (("a:1", "END"), r"trace 1 and trace 0 .* over before it starts"),
    ],
)
def test_contradictions_are_refused_with_the_request(texts, message):
    with pytest.raises(ValidationError, match=message):
        InferenceRequest(traces=traces(*texts))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"traces": traces("a:1", "a:2", "a:3"), "max_wrong_traces": 1}, r"max_wrong_traces \(1\)"),
        ({"traces": traces("a:1", "a:1.3"), "tolerance": 0.1}, "tolerance for noise is 0.1"),
        ({"traces": traces("- -:1"), "empty_label_stays": True}, "not always paid the same"),
        ({"traces": traces("- a:1", "a"), "empty_label_stays": True}, "without the empty labels"),
        ({"time_limit": None}, "give a conflict_limit"),
        ({"llm": {}}, "give the task"),
        ({"task": "Do it."}, "a task needs them"),
    ],
)
def test_requests_that_cannot_be_met(fields, message):
    with pytest.raises(ValidationError, match=message):
        InferenceRequest(**{"traces": []} | fields)


def test_too_many_labels_are_refused(monkeypatch):
    monkeypatch.setenv("KIBITZ_MAX_LEARNED_LABELS", "2")
    with pytest.raises(ValidationError, match="3 distinct labels"):
        InferenceRequest(traces=traces("a b c"))


def test_max_states_says_what_does_not_fit():
    assert learn(*KEY_THEN_DOOR, max_states=3).states == 3
    with pytest.raises(NoMachineError, match="max_states = 2 fits the traces; the smallest"):
        learn(*KEY_THEN_DOOR, max_states=2)
    with pytest.raises(NoMachineError, match="obeys the advice"):
        learn("a b:1", advice=[chain("a", "b")], max_states=1)


def test_stating_that_empty_labels_stay_changes_what_is_minimal():
    plain, stated = learn("a a - a:1"), learn("a a - a:1", empty_label_stays=True)
    assert [(each.states, each.minimal) for each in (plain, stated)] == [(2, True), (3, True)]


@pytest.mark.parametrize(
    ("rewards", "tolerance", "paid"),
    [((0.95, 1.04), 0.05, 1.0), ((0.731, 0.733), 0.01, 0.73), ((-2.5, -1.5), 0.5, -2.0)],
)
def test_a_noisy_reward_becomes_a_round_one(rewards, tolerance, paid):
    (edge,) = learn(*(f"a:{each}" for each in rewards), tolerance=tolerance).machine.transitions
    assert all(abs(edge.reward - reward) <= tolerance for reward in rewards)
    assert edge.reward == pytest.approx(paid, abs=tolerance / 5)


def test_rewards_that_differ_by_rounding_are_pointed_out():
    assert "rewards_nearly_equal" in codes(learn(f"a:0.3 a:{0.1 + 0.2}"))


def test_advice_costs_states_but_not_the_bound():
    result = learn("a b c:1", advice=[chain("c", "a"), chain("a", "b")])
    assert (result.states, result.lower_bound, result.refuted_advice) == (3, 1, [0])
    assert (result.minimal, result.minimal_given_advice) == (False, True)
    assert codes(result) == ["weak_support", "advice_refuted"]


def test_advice_is_obeyed_on_labels_that_no_trace_has():
    no_lava = DFA(
        propositions=["lava"],
        initial="safe",
        accepting=["safe"],
        transitions=[{"from": "safe", "when": "lava", "to": "burnt"}],
    )
    for limits in ({}, {"conflict_limit": 0}):
        result = learn("a:1 a:1 a:1", advice=[no_lava], **limits)
        assert incompatibility(no_lava, result.machine) is None
        assert result.states == 2
        assert "proposition_never_holds" in codes(result)


def test_advice_that_rules_nothing_out_is_reported():
    assert "advice_rules_nothing_out" in codes(learn(*KEY_THEN_DOOR, advice=[chain()]))


def test_an_llm_is_asked_again_when_its_advice_is_refuted():
    fields = {"initial", "accepting", "transitions"}
    replies = [
        json.dumps(chain(*each).model_dump(include=fields)) for each in (["door"] * 2, ["key"])
    ]
    result = learn(
        *KEY_THEN_DOOR,
        task="Open the door.",
        propositions={"key": "at the key", "door": "at the door"},
        llm={"form": "dfa", "replies": replies},
    )
    assert (result.queries_used, result.backend, result.states) == (2, "mock", 3)
    assert [dfa.named_propositions for dfa in result.advice] == [{"key"}]


def test_an_alternative_names_the_experiment_to_run_next():
    texts = ["a b:1 END", "b ON", "b a b:1 END", "b b ON"]
    assert learn(*texts, alternative=True).alternative.witness[:2] == [["a"], ["a"]]
    assert learn(*texts, "a a b:1 END", alternative=True).alternative.exists is False
