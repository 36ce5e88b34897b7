from itertools import product

from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.automata.comparison import distinguish, incompatibility
from kibitz.core.automata.minimisation import matching_states, minimise
from tests.automata.strategies import (
    LABELS,
    automata,
    dfa,
    dfas,
    machine,
    machines,
    outputs,
    step,
    steps_to_differ,
)

THIRTY = [f"p{index}" for index in range(30)]


@st.composite
def near_twins(draw):
    """Two automata that differ in one edge at most, so that witnesses are long or absent."""
    first = draw(automata)
    edges = list(first.transitions)
    if edges:
        del edges[draw(st.integers(0, len(edges) - 1))]
    return first, first.model_validate(first.model_dump() | {"transitions": edges})


pairs = near_twins() | st.tuples(machines(), machines()) | st.tuples(dfas(), dfas())


@given(pairs)
def test_distinguish_finds_a_shortest_witness_whenever_there_is_one(pair):
    witness = distinguish(*pair)
    assert (None if witness is None else len(witness)) == steps_to_differ(*pair)
    if witness is not None:
        assert outputs(pair[0], witness)[-1] != outputs(pair[1], witness)[-1]


@given(dfas(), machines(), st.sampled_from([0, -1, 1]))
def test_incompatibility_is_a_shortest_rewarded_word_that_advice_rejects(advice, task, baseline):
    advice = advice.model_validate(advice.model_dump() | {"baseline": baseline})
    layer, shortest = {(advice.initial, task.initial)}, None
    for length in range(1, 18):
        moves = [
            (step(advice, u, label), step(task, v, label))
            for (u, v), label in product(layer, LABELS)
            if v not in task.terminal
        ]
        if any(paid[1] > baseline and not advised[2] for advised, paid in moves):
            shortest = length
            break
        layer = {(advised[0], paid[0]) for advised, paid in moves}
    witness = incompatibility(advice, task)
    assert (witness and len(witness)) == shortest
    if witness:
        assert outputs(task, witness)[-1][0] > baseline
        assert not advice.accepts(witness)


@given(automata)
def test_minimise_keeps_behaviour_with_one_state_for_each_reachable_behaviour(automaton):
    reached = [automaton.initial]
    for state in reached:
        reached += sorted({step(automaton, state, label)[0] for label in LABELS} - set(reached))
    behaviours = [
        state
        for at, state in enumerate(reached)
        if all(steps_to_differ(automaton, automaton, (state, u)) is not None for u in reached[:at])
    ]
    smallest = minimise(automaton)
    assert steps_to_differ(automaton, smallest) is None
    assert len(smallest.states) == len(behaviours)
    assert minimise(smallest) == smallest


@given(pairs)
def test_states_are_matched_exactly_when_they_behave_alike(pair):
    old, new = pair
    matched = matching_states(old, new)
    for state in old.states:
        alike = [u for u in new.states if steps_to_differ(old, new, (state, u)) is None]
        assert matched.get(state) in (alike or [None])


def test_one_label_in_a_billion_is_found():
    everything = " & ".join(THIRTY)
    plain = machine(("u", "p0", "v"), ("v", " | ".join(THIRTY), "u", 1))
    odd = machine(("u", "p0", "v"), ("v", everything, "u", 2), ("v", " | ".join(THIRTY), "u", 1))
    assert distinguish(plain, odd) == [["p0"], sorted(THIRTY)]
    advice = dfa(("h", everything, "no"), accepting=["h"])
    assert len(incompatibility(advice, plain)) == 2
    assert matching_states(plain, odd) == {}


def test_states_that_say_the_same_in_other_words_merge_among_thirty_propositions():
    none = " & ".join(f"!{name}" for name in THIRTY)
    task = machine(("u", f"!({none})", "v", 1), *(("v", name, "u", 1) for name in THIRTY[::-1]))
    assert minimise(task).states == ("u",)
