import pytest
from hypothesis import given
from pydantic import TypeAdapter, ValidationError

from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.automata.translation import as_advice, as_machine
from tests.automata.strategies import (
    LABELS,
    automata,
    dfa,
    dfas,
    machine,
    machines,
    outputs,
    step,
    words,
)


@given(automata)
def test_steps_and_tables_follow_the_first_edge_that_holds(automaton):
    table = automaton.table(LABELS)
    for row, state in enumerate(automaton.states):
        for column, label in enumerate(LABELS):
            to = table.successor[row, column]
            expected = step(automaton, state, label)
            assert (automaton.states[to], table.reward[row, column], table.marked[to]) == expected
            assert automaton.step(state, label) == expected[:2]


def test_a_terminal_state_is_never_left_but_an_accepting_one_is():
    ends = machine(("u", "a", "end", 1), ("end", "a", "u", 5), terminal=["end"])
    assert ends.run([["a"], ["a"]]) == [("end", 1), ("end", 0)]
    odd = dfa(("even", "a", "odd"), ("odd", "a", "even"), accepting=["odd"])
    assert [odd.accepts([["a"]] * count) for count in range(3)] == [False, True, False]


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"when": "key & dor"}, r"transitions\[0\].when: unknown proposition 'dor'"),
        ({"reward": float("nan")}, "finite"),
        ({"to": ""}, "at least 1 character"),
        ({"rewards": 1}, "rewards"),
    ],
)
def test_a_bad_edge_is_refused(change, fault):
    edge = {"from": "u", "when": "key", "to": "v"} | change
    with pytest.raises(ValidationError, match=fault):
        RewardMachine(propositions=["key", "door"], initial="u", transitions=[edge])


@given(automata)
def test_an_automaton_that_has_been_used_still_equals_its_json(automaton):
    automaton.table(LABELS)
    assert automaton.model_validate_json(automaton.model_dump_json()) == automaton


@given(dfas(), words)
def test_a_dfa_as_a_machine_pays_where_it_accepts(advice, word):
    paid = [reward for reward, _ in outputs(as_machine(advice), word)]
    assert paid[1:] == [accepted for _, accepted in outputs(advice, word)][1:]


@given(machines(), words)
def test_a_machine_as_advice_accepts_where_it_pays(task, word):
    accepted = [accepted for _, accepted in outputs(as_advice(task), word)]
    assert accepted == [reward > 0 for reward, _ in outputs(task, word)]


@pytest.mark.filterwarnings("error")
def test_what_an_automaton_has_worked_out_is_neither_copied_nor_written():
    advice = dfa(("u", "a", "v"))
    assert advice.states == ("u", "v")
    assert advice.model_copy(update={"initial": "v"}).states == ("v", "u")
    assert TypeAdapter(RewardMachine | DFA).dump_python(advice) == advice.model_dump()
