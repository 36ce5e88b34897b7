import json

import pytest
from pydantic import ValidationError

from kibitz.core.advice.backend import BackendError
from kibitz.core.advice.options import LlmOptions
from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.traces import Trace, TraceSet
from kibitz.core.errors import InputError
from kibitz.core.work.context import Context
from kibitz.core.work.dfa import DfaRequest, write_dfa
from kibitz.core.work.llm import open_advisor
from kibitz.core.work.run import RunRequest, train
from tests.advice.cases import (
    RIGHT,
    TASK,
    WRONG,
    advised,
    chain,
    codes,
    labels,
    stages,
    trace,
    verdicts,
)

EVERYTHING, NOTHING = chain(), chain("key & !key")


def last_message(result, at=-1):
    return result.transcript[at].prompt[-1].content


def test_a_dfa_reply_is_taken_as_it_stands_under_the_default_form():
    result = advised(replies=[RIGHT])
    assert result.dfa.model_dump(mode="json")["transitions"] == json.loads(RIGHT)["transitions"]
    assert (result.queries_used, result.backend, result.warnings) == (1, "mock", [])


def test_a_budget_of_zero_asks_nothing():
    result = advised(budget=0)
    assert (result.dfa, result.queries_used, result.transcript) == (None, 0, [])


def test_the_mock_says_how_to_set_an_llm():
    with pytest.raises(BackendError, match=r"no LLM is configured.*KIBITZ_LLM_MODEL"):
        advised()


def test_the_shortest_counterexample_goes_back_with_what_the_dfa_did():
    result = advised("lava key lava door$", "key - - - - - - door$", replies=[WRONG, RIGHT])
    assert verdicts(result) == ["refuted", "stands"]
    assert result.transcript[0].problem.splitlines()[1:] == [
        "- key (picks up the key)",
        "- door (opens the door): your answer moves on to state h1",
        "Your answer is still waiting for: key.",
    ]
    assert result.transcript[0].problem in last_message(result)


def test_a_long_counterexample_is_told_briefly():
    result = advised("key " + "lava key " * 5000 + "door$", replies=[WRONG, RIGHT])
    assert len(last_message(result)) < 1000
    assert "opens the door" in last_message(result)


def test_an_unpaid_step_refutes_nothing_and_costs_nothing():
    result = advised("door key door$ - -", replies=[chain("door"), RIGHT])
    assert verdicts(result) == ["stands"]


def test_an_unpaid_step_is_a_hint_in_a_repair():
    result = advised("key door$", "door key", replies=[WRONG, RIGHT])
    assert "as a hint only:\nThis run was not rewarded" in last_message(result)


def test_a_repeated_answer_is_noticed_and_no_prompt_is_sent_twice():
    result = advised("key door$", replies=[WRONG, chain("door", "key", prefix="q")], budget=5)
    assert [each.repeats for each in result.transcript] == [None, 0, 0, 0, 0]
    assert len({last_message(result, at) for at in range(5)}) == 5
    shown = [any('"q0"' in each.content for each in sent.prompt) for sent in result.transcript]
    assert not any(shown)
    assert (result.dfa, codes(result)) == (None, ["llm_budget_spent"])


def test_advice_that_accepts_nothing_or_everything_is_sent_back():
    result = advised(replies=[NOTHING, EVERYTHING, RIGHT])
    assert verdicts(result) == ["accepts_nothing", "accepts_everything", "stands"]
    assert not result.dfa.accepts(labels("key"))


def test_advice_that_accepts_everything_is_a_last_resort():
    result = advised(replies=[EVERYTHING])
    assert (result.queries_used, codes(result)) == (3, ["advice_rules_nothing_out"])
    assert advised(replies=[EVERYTHING, "no"], budget=4).dfa == result.dfa


def test_the_best_answer_is_kept_and_not_the_last():
    replies = [chain("key | door"), chain("door"), chain("key | door | lava"), WRONG]
    result = advised("key door$", "door", "lava", replies=replies, budget=4, tighten=True)
    assert [edge.when for edge in result.dfa.transitions] == ["door"]


def test_rewards_at_the_baseline_refute_nothing():
    traces = [{"labels": labels("- key door"), "rewards": [0.1, 0.1, 1]}]
    llm = {"replies": [RIGHT], "baseline": 0.1}
    result = write_dfa(DfaRequest.model_validate(TASK | {"traces": traces, "llm": llm}))
    assert (result.dfa.baseline, result.queries_used) == (0.1, 1)


@pytest.mark.parametrize(
    ("reply", "traces", "mended"),
    [
        (stages("door", "key"), ["key door$", "door key"], stages("key", "door")),
        (stages("key", "lava", "door"), ["key door$"], stages("key", "door")),
        (stages("key", "door"), ["key door$", "door key$"], stages("key and door in any order")),
        (stages("key"), ["key - key$"], stages("key 2 times")),
        (stages("key", "door"), ["key door$ - key door$"], stages("key", "door", forever=True)),
        (
            stages("door", "key"),
            ["key door$", "key - door$", "door key", "lava key door", "key lava door", "door"],
            stages("key", "door", avoid=["lava"]),
        ),
    ],
)
def test_a_slip_in_the_stages_is_mended_at_no_cost(reply, traces, mended):
    result = advised(*traces, replies=[reply])
    assert result.transcript[0].mended == json.loads(mended)
    assert result.dfa == advised(replies=[mended]).dfa
    assert (result.queries_used, codes(result)) == (1, ["advice_mended"])


def test_nothing_is_mended_when_told_not_to_or_before_any_reward():
    reply = stages("door", "key")
    assert advised("key door$", replies=[reply], mend=False, budget=2).dfa is None
    assert advised("door key", replies=[reply]).transcript[0].mended is None


def test_a_restored_advisor_carries_on_at_the_next_reply():
    options = LlmOptions(replies=["no", WRONG, RIGHT], budget=3)
    first = open_advisor(*TASK.values(), options, Context())
    first.advise(TraceSet.of())
    stored = [Exchange.model_validate_json(each.model_dump_json()) for each in first.transcript]
    second = open_advisor(*TASK.values(), options, Context(), stored)
    traces = TraceSet.of([Trace(**trace("key door$"))])
    assert second.advise(traces) == first.advise(traces) == advised(replies=[RIGHT]).dfa
    assert (second.transcript, second.budget_left) == (first.transcript, 0)


def test_a_replay_gives_the_same_result_and_warns_of_another_request():
    result = advised("key door$", replies=["no", WRONG, RIGHT])
    assert advised("key door$", replay=result.transcript, backend="gone") == result
    assert codes(advised("key door$", replay=result.transcript, form="dfa")) == ["replay_diverged"]
    with pytest.raises(InputError, match="by name"):
        advised(replay={"ego": result.transcript})


def test_a_task_is_data_and_never_template_code():
    text = "{{ 7 * 7 }} {% include 'dfa.j2' %} <b>"
    task = {"task": text, "propositions": {"key": text, "door": ""}}
    result = advised(task=task, persona=text, reasoning=text, replies=["no", RIGHT])
    assert sum(message.content.count(text) for message in result.transcript[1].prompt) == 5


@pytest.mark.parametrize("form", ["stages", "dfa"])
def test_each_part_of_mixedr_can_be_switched_off_or_replaced(form):
    def prompt(**llm):
        messages = advised(replies=[RIGHT], form=form, **llm).transcript[0].prompt
        return "\n".join(message.content for message in messages)

    for part, words in {
        "persona": "expert",
        "examples": "letter",
        "reasoning": "phrase by phrase" if form == "stages" else "reasoning",
    }.items():
        assert words in prompt()
        assert words not in prompt(**{part: False})
    own = {"task": "Hop.", "propositions": {"hop": "hops"}, "answer": {"stages": ["hop"]}}
    assert 'Task: "Hop."' in prompt(examples=[own])
    assert "letter" not in prompt(examples=[own])


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"task": " "}, "blank"),
        ({"task": "x" * 100_001}, "KIBITZ_MAX_PROMPT_LENGTH"),
        ({"propositions": {"a b": ""}}, "cannot name a proposition"),
        ({"llm": {"backend": "gpt"}}, "unknown backend 'gpt'; the backends are mock"),
        ({"llm": {"base_url": "x"}}, "base_url"),
        ({"llm": {"budget": -1}}, "budget"),
        ({"llm": {"budget": 1001}}, "KIBITZ_MAX_LLM_BUDGET"),
        ({"llm": {"examples": [TASK | {"answer": {"stages": ["z"]}}]}}, "unknown proposition"),
    ],
)
def test_a_bad_request_is_refused_when_validated(change, cause):
    with pytest.raises(ValidationError, match=cause):
        DfaRequest.model_validate(TASK | change)


def test_a_run_is_replayed_from_its_players_transcripts():
    def run(**llm):
        request = RunRequest.model_validate({"game": "factory", "episodes": 300, "llm": llm})
        return train(request).model_dump(include={"players", "values", "steps", "warnings"})

    first = run(replies=["no", chain("ego_part"), chain("rival_part")])
    assert [player["queries_used"] for player in first["players"].values()] == [2, 3]
    assert (
        run(replay={name: each["transcript"] for name, each in first["players"].items()}) == first
    )


def test_an_answer_is_not_mistaken_for_what_it_holds():
    reply = '{"reasoning": {"stages": "key, then door"}, "stages": ["key", "door"]}'
    assert verdicts(advised(replies=[reply])) == ["stands"]


def test_a_proposition_named_like_a_connective_is_asked_for_read_and_mended():
    task = {"task": "Do it twice.", "propositions": {"not": "", "x": ""}}
    (exchange,) = advised("not not$", task=task, replies=["Steps: not_"], budget=1).transcript
    assert "not_ ()" in exchange.prompt[-1].content
    assert exchange.mended["stages"] == ["`not` 2 times"]


def test_a_failed_search_for_an_edit_waits_for_more_traces(monkeypatch):
    searches = []
    monkeypatch.setattr(
        "kibitz.core.advice.advisor.mend",
        lambda answer, task, evidence: searches.append(len(evidence.traces)),
    )
    advisor = open_advisor(*TASK.values(), LlmOptions(replies=[stages("key")]), Context())
    for count in range(1, 13):
        advisor.advise(TraceSet.of([Trace(**trace("key door$"))] * count))
    assert searches == [1, 2, 3, 4, 6, 8, 11]


def test_stages_far_from_right_are_taken_from_the_shortest_rewarded_run():
    task = TASK | {"task": "Take the key to the door, three times in all."}
    result = advised("key - door key door - key door$", task=task, replies=[stages("door 4 times")])
    assert (result.queries_used, result.transcript[0].mended["stages"]) == (1, ["key", "door"] * 3)
