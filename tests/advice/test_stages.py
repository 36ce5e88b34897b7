import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.advice.compilation import compile_plan
from kibitz.core.advice.edits import single_edits
from kibitz.core.advice.examples import bundled_examples
from kibitz.core.advice.forms import Stages, answer_schema, build_dfa
from kibitz.core.advice.notation import write_plan
from kibitz.core.automata.comparison import distinguish
from kibitz.core.errors import InputError
from tests.advice.cases import labels, stages

NAMES = list("abcd")


def compiled(reply, names=NAMES):
    return build_dfa(json.loads(reply), names)


@pytest.mark.parametrize(
    ("reply", "accepted", "rejected"),
    [
        (stages("a", "b"), ["a b", "b a - c b c", "a+b a+b"], ["b a", "a+b", "a"]),
        (stages("any_order(a, b)", "c"), ["a b c", "b a c", "a+b c"], ["a c", "a b+c"]),
        (stages("one_of(a, b)", "c"), ["a c", "b c"], ["c", "a b"]),
        (stages("a", "b", "c at any time", "d"), ["c a b d", "a b c d"], ["b a c d", "a b d c"]),
        (stages("a 3 times"), ["a a a", "a - a b a"], ["a a"]),
        (stages("(a then b) 2 times"), ["a b a b"], ["a a b b"]),
        (stages("together(a, b)"), ["a a+b"], ["a b"]),
        (stages("together(a, not b)"), ["a+b a"], ["a+b"]),
        (stages("any_order(a then b, c then d)"), ["a c d b", "a+c b+d"], ["a b d c"]),
        (stages("one_of(a then b, c then d)"), ["a c d", "c a b"], ["a d", "c b"]),
        (stages("one_of(a, b) then c"), ["a c"], ["a"]),
        (stages("a", "b", avoid=["c"]), ["a b c"], ["c a b", "a c b", "a b+c"]),
        (stages("b", avoid=["c before a"]), ["a c b", "b"], ["c a b", "a+c b"]),
        (stages("b", avoid=["c after a"]), ["c a b", "a+c b"], ["a c b"]),
        (stages("d", avoid=["c after a before b"]), ["c a b c d"], ["a c b d"]),
        (stages("a", "b", "d", avoid=["c before b"]), ["a b c d"], ["b a c b d"]),
        (stages("a", "b", "d", avoid=["c after b"]), ["b a c b d"], ["a b c d"]),
        (stages("a", avoid=["b 2 times"]), ["b a"], ["b - b a"]),
        (stages("a", "b", avoid=["b"]), ["a b"], ["b a b"]),
        (stages("b", avoid=["b before a"]), ["a b"], ["b", "b a b"]),
        (stages("any_order(a, b)", avoid=["b before a"]), ["a b"], ["b a", "a+b"]),
        (stages("any_order(a, b)", avoid=["b after a"]), ["b a"], ["a b"]),
        (stages("a", "b", avoid=["b after c"]), ["a b"], ["a c b"]),
        (stages("a", "c", "b", avoid=["b after a"]), ["b a c b"], ["a b c b"]),
        (stages("one_of(a, b)", avoid=["a"]), ["b"], ["a", "a b"]),
        (stages("a 3 times", avoid=["a 2 times"]), [], ["a a a"]),
        (stages("together(a, b)", "c", avoid=["anything else"]), ["a+b c"], ["c a+b c"]),
        (stages("together(a, not b)", avoid=["anything else"]), ["a"], ["b a"]),
        (stages("c", "together(a, b)", avoid=["together(b, a)"]), ["c a+b"], ["a+b c a+b"]),
        ('{"stages": ["a"], "transitions": null}', ["a"], ["b"]),
        (
            stages("a", "b", "c", avoid=["anything else"]),
            ["a b c"],
            ["a c b c", "a a b c", "a d b c"],
        ),
        (stages("a", "b", forever=True), ["a b", "a b a b"], ["a b -", "a b b"]),
        (stages("a", avoid=["c"], forever=True), ["a a", "a - a"], ["a c a", "a -"]),
    ],
)
def test_what_stages_mean(reply, accepted, rejected):
    dfa = compiled(reply)
    assert [run for run in accepted if not dfa.accepts(labels(run))] == []
    assert [run for run in rejected if dfa.accepts(labels(run))] == []


_names = st.sampled_from(NAMES)
_sequences = st.lists(_names, min_size=1, max_size=3)


@given(st.lists(_sequences, min_size=1, max_size=3), st.lists(st.sets(_names), max_size=8))
def test_sequences_side_by_side_are_subsequences(sequences, run):
    def occurs(sequence):
        steps = iter(run)
        return all(any(name in step for step in steps) for name in sequence)

    text = f"any_order({', '.join(' then '.join(each) for each in sequences)})"
    assert compiled(stages(text)).accepts(run) == all(map(occurs, sequences))


def test_propositions_may_be_named_like_keywords_and_numbers():
    names = ["one_of", "not", "order", "1", "then", "nothing", "at"]
    dfa = compiled(
        stages("one_of(one_of, order)", "1 2 times", "not", "then", "nothing", "at"), names
    )
    assert dfa.accepts(labels("order 1 1 not then nothing at"))


def test_thirty_propositions_in_order_need_sixty_edges():
    names = [f"p{index}" for index in range(60)]
    assert len(compiled(stages(*names[:30], avoid=names[30:]), names).transitions) == 60


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (stages(), "stages: is empty"),
        (stages("a", "z"), r"stages\[1\]: unknown proposition 'z'"),
        (stages("a", avoid=["b unless c"]), r"avoid\[0\]: cannot read 'b unless c'"),
        (stages("together(a then b, c)"), "one step"),
        (stages("a 0 times", "b"), "at least 1"),
        (stages("(a 9999 times) 9999 times"), "KIBITZ_MAX_STAGE_EDGES"),
        (stages("!" * 500 + "a"), "KIBITZ_MAX_GUARD_DEPTH"),
        ('{"stages": "a"}', "stages: Input should be a valid list"),
        ('{"initial": "h0", "transitions": []}', "accepting"),
    ],
)
def test_a_bad_answer_is_explained(reply, cause):
    with pytest.raises(InputError, match=cause):
        compiled(reply)


@pytest.mark.parametrize(
    "reply",
    [
        stages("any_order(a then b, c)", "d 2 times", avoid=["c after a before b"]),
        stages("together(a, not b)", "one_of(c, d)", avoid=["together(b, c)"], forever=True),
    ],
)
def test_every_edit_is_written_as_what_it_means(reply):
    plans = list(single_edits(Stages.model_validate_json(reply).plan(NAMES), "abcd", NAMES))
    assert len(set(plans)) > 100
    for plan in set(plans):
        assert distinguish(compile_plan(plan, NAMES), build_dfa(write_plan(plan), NAMES)) is None


def test_too_many_parts_in_any_order_are_refused():
    names = [f"p{index}" for index in range(30)]
    with pytest.raises(InputError, match="KIBITZ_MAX_STAGE_EDGES"):
        compiled(stages(f"any_order({', '.join(names)})"), names)


def test_the_schema_allows_each_example_and_no_unknown_name():
    for example, _ in bundled_examples():
        fields = answer_schema("stages", list(example.propositions), True)["properties"]
        assert fields.keys() >= example.answer.keys()
        for field in ("stages", "avoid"):
            pattern = fields[field]["items"]["pattern"]
            assert all(re.match(pattern, text) for text in example.answer.get(field, []))
            assert not re.match(pattern, "unknown")
