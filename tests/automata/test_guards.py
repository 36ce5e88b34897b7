import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.automata.cases import joint_cases
from kibitz.core.automata.guards import assume, check_name, holds, parse_guard, write_guard
from kibitz.core.errors import InputError, LimitError
from tests.automata.strategies import LABELS, NAMES, evaluate, guards

THIRTY = [f"p{index}" for index in range(30)]


@given(guards)
def test_a_guard_means_what_python_makes_of_it_and_can_be_written_back(text):
    guard = parse_guard(text)
    assert [holds(guard, label) for label in LABELS] == [evaluate(text, x) for x in LABELS]
    assert parse_guard(write_guard(guard)) == guard


@given(guards, st.dictionaries(st.sampled_from(NAMES), st.booleans()))
def test_assuming_truths_keeps_the_meaning_where_they_hold(text, truths):
    rest = assume(parse_guard(text), truths)
    for label in LABELS:
        known = frozenset(name for name in NAMES if truths.get(name, name in label))
        assert holds(rest, label) == evaluate(text, known)


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("", "ends too soon"),
        ("a &", "ends too soon"),
        ("(a", "ends too soon"),
        ("a b", "unexpected 'b' at column 3"),
        ("a && b", "unexpected '&' at column 4"),
        ("a)", r"unexpected '\)' at column 2"),
        ("__import__('os')", r"unexpected '\(' at column 11"),
        ("a -> b", "unexpected '-' at column 3"),
    ],
)
def test_a_malformed_guard_is_refused_with_the_place(text, fault):
    with pytest.raises(InputError, match=fault):
        parse_guard(text)


@pytest.mark.parametrize("name", ["", "a b", "true", "a-b", "a\n"])
def test_what_a_guard_could_not_name_is_no_proposition(name):
    with pytest.raises(InputError, match="cannot name a proposition"):
        check_name(name)


def alternating(depth):
    return "".join(f"p{at % 30} {'&|'[at % 2]} (" for at in range(depth)) + "z" + ")" * depth


def test_guards_as_deep_as_the_limit_work():
    guard = parse_guard(alternating(64))
    assert holds(guard, {"p0", "p1"})
    assert parse_guard(write_guard(guard)) == guard
    assert joint_cases([[guard]])[(0,)] == {"p0", "p1"}
    assert parse_guard("(" * 5000 + "a" + ")" * 5000) == "a"


@pytest.mark.parametrize(
    "text", [alternating(3000), "!" * 5000 + "a", "a|" * 60_000 + "a"], ids=len
)
def test_deeper_or_longer_guards_are_refused(text):
    with pytest.raises(LimitError, match="KIBITZ_MAX_GUARD"):
        parse_guard(text)


@given(st.lists(st.lists(guards, max_size=3), min_size=1, max_size=3))
def test_joint_cases_are_all_the_outcomes_each_with_a_smallest_label(lists):
    def outcome(label):
        return tuple(
            [*(evaluate(text, label) for text in texts), True].index(True) for texts in lists
        )

    cases = joint_cases([list(map(parse_guard, texts)) for texts in lists])
    smallest = {outcome(label): len(label) for label in reversed(LABELS)}
    assert {case: len(label) for case, label in cases.items()} == smallest
    assert all(outcome(label) == case for case, label in cases.items())
    assert list(map(len, cases.values())) == sorted(smallest.values())


def test_joint_cases_do_not_list_the_labels_of_thirty_propositions():
    pairs = " | ".join(f"{x} & {y}" for x, y in zip(THIRTY[:15], THIRTY[15:], strict=True))
    cases = joint_cases([[parse_guard(pairs)], [parse_guard(" & ".join(THIRTY))]])
    assert {case: len(label) for case, label in cases.items()} == {(1, 1): 0, (0, 1): 2, (0, 0): 30}
    assert len(joint_cases([THIRTY, THIRTY[::-1]])) == 30 * 31 // 2 + 1
