"""Whatever the model replies, the budget holds and the machine learned fits the traces."""

import json

from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.work.inference import InferenceRequest, infer
from tests.advice.cases import TASK, advised, chain, stages

_names = st.sampled_from(list(TASK["propositions"]))
_shapes = ["{} then {}", "{} and {} in any order", "{} or {}", "{} while not {}"]
_shapes += ["{} before {}", "{} after {}", "{} & {}", "{} | !{}", "{} at any time", "anything else"]
_phrases = _names | st.builds(str.format, st.sampled_from(_shapes), _names, _names)
_phrases |= st.text(max_size=5)
_WORDS = "key door lava then and or while not before after twice off to do harmless 2 ( ) , ;"
_words = [*_WORDS.split(), "in any order", "at any time", "together", "2 rounds of", "picks up"]
_babble = st.lists(st.sampled_from(_words), max_size=8).map(" ".join)
_json = st.recursive(
    st.none() | st.booleans() | st.floats() | _phrases,
    lambda inner: st.lists(inner, max_size=3),
    max_leaves=4,
)
_fields = st.sampled_from(["stages", "avoid", "forever", "initial", "accepting", "transitions"])
_replies = st.one_of(
    st.text(),
    st.builds("{0} -> {1}\nSteps: {2}\nForbidden: {3}".format, *[_babble] * 4),
    st.dictionaries(_fields, _json).map(json.dumps),
    st.lists(_phrases, max_size=3).map(lambda guards: chain(*guards)),
    st.builds(
        lambda listed, avoid, forever: stages(*listed, avoid=avoid, forever=forever),
        st.lists(_phrases, max_size=3),
        st.lists(_phrases, max_size=1),
        st.booleans(),
    ),
)
_runs = st.lists(st.lists(st.lists(_names, max_size=2, unique=True), max_size=6), max_size=4)


def key_then_door(labels):
    rewards, stage = [], 0
    for label in labels:
        rewards.append(float(stage == 1 and "door" in label))
        stage += stage < 2 and ("key", "door")[stage] in label
    return {"labels": labels, "rewards": rewards}


@given(st.lists(_replies, min_size=1, max_size=4), _runs, st.integers(0, 4))
def test_the_budget_holds_and_the_machine_fits(replies, runs, budget):
    traces = [key_then_door(labels) for labels in [[["key"], ["door"]], *runs]]
    llm = {"replies": replies, "budget": budget}
    result = infer(InferenceRequest.model_validate(TASK | {"traces": traces, "llm": llm}))
    assert result.queries_used <= budget
    for trace in traces:
        assert [move.reward for move in result.machine.run(trace["labels"])] == trace["rewards"]
    assert json.loads(result.model_dump_json())


@given(st.lists(_replies, min_size=1, max_size=4))
def test_advice_that_stands_accepts_what_was_paid(replies):
    dfa = advised("lava key door$", replies=replies, budget=4).dfa
    assert dfa is None or dfa.accepts([["lava"], ["key"], ["door"]])
