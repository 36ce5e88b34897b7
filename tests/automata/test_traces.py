import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from kibitz.core.archive import pack, unpack
from kibitz.core.automata.replay import NOWHERE, mistaken_steps, refuting_steps, states_reached
from kibitz.core.automata.traces import Trace, TraceSet
from kibitz.core.schema import Schema, explain
from tests.automata.strategies import dfas, machines, outputs, trace_lists


class Request(Schema):
    traces: TraceSet


def first(flags):
    return next((at for at, flag in enumerate(flags) if flag), NOWHERE)


@given(trace_lists)
def test_a_set_gives_back_its_traces_however_it_was_stored(traces):
    held = TraceSet.of(traces)
    assert list(held) == [held[index] for index in range(len(held))] == traces
    assert TraceSet.from_arrays(**unpack(pack(held.columns()))) == held
    assert Request.model_validate_json(Request(traces=held).model_dump_json()).traces == held
    assert held.alphabet == TraceSet.of(traces[::-1]).alphabet


@given(trace_lists, trace_lists, st.randoms())
def test_sets_add_and_select_as_lists_do(one, other, random):
    both = TraceSet.of(one) + TraceSet.of(other)
    assert list(both) == one + other
    chosen = [random.randrange(len(both)) for _ in range(len(both))]
    selected = both.select(chosen)
    assert list(selected) == [(one + other)[index] for index in chosen]
    assert set(selected.alphabet) == {frozenset(x) for trace in selected for x in trace.labels}


def test_a_label_is_a_set():
    held = TraceSet.of([Trace(labels=[["b", "a"], ["a", "b", "a"]], rewards=[0, 0])])
    assert held.alphabet == (frozenset("ab"),)


@pytest.mark.parametrize(
    ("bad", "fault"),
    [
        ({"labels": [["a"]], "rewards": []}, "traces[1]: there are 1 labels but 0 rewards"),
        ({"labels": ["ab"], "rewards": [0]}, "traces[1].labels[0]: "),
        ({"labels": [[], ["a b"]], "rewards": [0, 0]}, "trace 1, labels[1]: 'a b' cannot name"),
        ({"labels": [[]], "rewards": [float("inf")]}, "traces[1].rewards[0]: "),
        ({"labels": [[], []], "rewards": [None, -1e305]}, "trace 1, rewards[1]: -1e+305 is too"),
        ({"labels": [], "rewards": [], "done": True}, "traces[1].done: unknown field"),
    ],
)
def test_a_bad_trace_in_a_request_is_named(bad, fault):
    with pytest.raises(ValidationError) as caught:
        Request(traces=[{"labels": [], "rewards": []}, bad])
    assert fault in explain(caught.value.errors())


@given(machines(), trace_lists, st.sampled_from([0.0, 0.75]))
def test_replay_finds_the_first_mistake_of_each_trace(task, traces, tolerance):
    def mistake(trace):
        start, *steps = outputs(task, trace.labels)
        if not steps:
            return 0 if trace.terminal not in (None, start[1]) else NOWHERE
        endings = [False] * (len(steps) - 1) + [trace.terminal]
        return first(
            (seen is not None and abs(seen - paid) > tolerance)
            or (trace.terminal is not None and ended != ending)
            for (paid, ended), seen, ending in zip(steps, trace.rewards, endings, strict=True)
        )

    found = mistaken_steps(task, TraceSet.of(traces), tolerance)
    assert found.tolist() == list(map(mistake, traces))


@given(dfas(), trace_lists)
def test_advice_is_refuted_by_the_first_reward_that_it_rejects(advice, traces):
    def refutation(trace):
        steps = zip(outputs(advice, trace.labels)[1:], trace.rewards, strict=True)
        return first((reward or 0) > 0 and not accepted for (_, accepted), reward in steps)

    held = TraceSet.of(traces)
    assert refuting_steps(advice, held).tolist() == list(map(refutation, traces))
    reached = [advice.states[number] for number in states_reached(advice, held)]
    assert reached == [move.to for trace in traces for move in advice.run(trace.labels)]
