import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.advice.compilation import compile_plan
from kibitz.core.advice.edits import single_edits
from kibitz.core.advice.forms import build_dfa, plan_of
from kibitz.core.advice.linking import Linker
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
        (stages("a and b in any order", "c"), ["a b c", "b a c", "a+b c"], ["a c", "a b+c"]),
        (stages("a or b", "c"), ["a c", "b c"], ["c", "a b"]),
        (stages("a", "b", "c at any time", "d"), ["c a b d", "a b c d"], ["b a c d", "a b d c"]),
        (stages("a 3 times"), ["a a a", "a - a b a"], ["a a"]),
        (stages("(a then b) 2 times"), ["a b a b"], ["a a b b"]),
        (stages("a while b"), ["a a+b"], ["a b"]),
        (stages("a while not b"), ["a+b a"], ["a+b"]),
        (stages("(a then b) and (c then d) in any order"), ["a c d b", "a+c b+d"], ["a b d c"]),
        (stages("(a then b) or (c then d)"), ["a c d", "c a b"], ["a d", "c b"]),
        (stages("a or b then c"), ["a c"], ["a"]),
        (stages("a", "b", avoid=["c"]), ["a b c"], ["c a b", "a c b", "a b+c"]),
        (stages("b", avoid=["c before a"]), ["a c b", "b"], ["c a b", "a+c b"]),
        (stages("b", avoid=["c after a"]), ["c a b", "a+c b"], ["a c b"]),
        (stages("d", avoid=["c after a before b"]), ["c a b c d"], ["a c b d"]),
        (stages("a", "b", "d", avoid=["c before b"]), ["a b c d"], ["b a c b d"]),
        (stages("a", "b", "d", avoid=["c after b"]), ["b a c b d"], ["a b c d"]),
        (stages("a", avoid=["b 2 times"]), ["b a"], ["b - b a"]),
        (stages("a", "b", avoid=["b"]), ["a b"], ["b a b"]),
        (stages("b", avoid=["b before a"]), ["a b"], ["b", "b a b"]),
        (stages("a and b in any order", avoid=["b before a"]), ["a b"], ["b a", "a+b"]),
        (stages("a and b in any order", avoid=["b after a"]), ["b a"], ["a b"]),
        (stages("a", "b", avoid=["b after c"]), ["a b"], ["a c b"]),
        (stages("a", "c", "b", avoid=["b after a"]), ["b a c b"], ["a b c b"]),
        (stages("a or b", avoid=["a"]), ["b"], ["a", "a b"]),
        (stages("a 3 times", avoid=["a 2 times"]), [], ["a a a"]),
        (stages("a while b", "c", avoid=["anything else"]), ["a+b c"], ["c a+b c"]),
        (stages("a while not b", avoid=["anything else"]), ["a"], ["b a"]),
        (stages("c", "a while b", avoid=["b while a"]), ["c a+b"], ["a+b c a+b"]),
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

    text = " and ".join(f"({' then '.join(each)})" for each in sequences) + " in any order"
    assert compiled(stages(text)).accepts(run) == all(map(occurs, sequences))


def test_propositions_may_be_named_like_connectives_and_numbers():
    names = ["or", "not", "order", "1", "then", "times", "at"]
    reply = stages("`or` or order", "1 2 times", "`not`", "`then`", "`times`", "at")
    assert compiled(reply, names).accepts(labels("order 1 1 not then times at"))


def test_thirty_propositions_in_order_need_sixty_edges():
    names = [f"p{index}" for index in range(60)]
    assert len(compiled(stages(*names[:30], avoid=names[30:]), names).transitions) == 60


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (stages(), "stages: is empty"),
        (stages("a", "z"), r"stages\[1\]: unknown proposition 'z'"),
        (stages("a", avoid=["b before c before d"]), r"avoid\[0\]: a ban takes one before"),
        (stages("(a then b"), "not closed"),
        (stages("a then b)"), "not opened"),
        (stages("a 9999 times then " * 2000), "KIBITZ_MAX_STAGE_EDGES"),
        (
            stages("a", avoid=["b 9999 times before a or " * 2000 + "c before a"]),
            "KIBITZ_MAX_STAGE_EDGES",
        ),
        (stages("a b"), "unknown proposition 'a b'"),
        (stages(*["a at any time"] * 5000), "KIBITZ_MAX_STAGE_EDGES"),
        (stages("(a then b) while c"), "one step"),
        (stages("a 0 times", "b"), "at least 1"),
        (stages("(a 9999 times) 9999 times"), "KIBITZ_MAX_STAGE_EDGES"),
        (stages("(" * 500 + "a" + ")" * 500), "nested more than 16 deep"),
        (stages("1 rounds of " * 500 + "a"), "nested more than 16 deep"),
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
        stages("(a then b) and c in any order", "d 2 times", avoid=["c after a before b"]),
        stages("a while not b", "c or d", avoid=["b while c"], forever=True),
    ],
)
def test_every_edit_is_written_as_what_it_means(reply):
    plans = list(single_edits(plan_of(json.loads(reply), Linker(NAMES)), "abcd", NAMES))
    assert len(set(plans)) > 100
    for plan in set(plans):
        assert distinguish(compile_plan(plan, NAMES), build_dfa(write_plan(plan), NAMES)) is None


def test_too_many_parts_in_any_order_are_refused():
    names = [f"p{index}" for index in range(30)]
    with pytest.raises(InputError, match="KIBITZ_MAX_STAGE_EDGES"):
        compiled(stages(" and ".join(names) + " in any order"), names)
