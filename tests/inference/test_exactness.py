"""The search against brute force, on small inputs of every kind."""

import random
from itertools import combinations, product

import pytest

from kibitz.core.automata.comparison import incompatibility
from kibitz.core.automata.machines import DFA
from kibitz.core.automata.traces import Trace
from kibitz.core.work.inference import InferenceRequest, infer
from tests.inference.oracle import behaviours, fewest_states, fits, small_traces

LABELS = [(), ("a",)]
ALPHABETS = [LABELS, [("a",), ("b",)], [("a",), ("a", "b")]]
SEEDS = [range(60), pytest.param(range(60, 600), marks=pytest.mark.slow)]


def learn(traces, **options):
    return infer(InferenceRequest(traces=traces, **options))


@pytest.mark.parametrize("seeds", SEEDS)
def test_the_machine_fits_and_is_as_small_as_brute_force_finds(seeds):
    for seed in seeds:
        rng = random.Random(seed)
        labels = rng.choice(ALPHABETS)
        traces = small_traces(rng, labels, rng.choice([(0.0, 0.0, 1.0), (-1.0, 0.5, 0.0)]), 12)
        result = learn(traces)
        assert all(fits(result.machine, trace) for trace in traces), seed
        assert result.minimal, seed
        assert result.states == len(result.machine.states) == result.lower_bound
        assert min(result.states, 4) == (fewest_states(traces, labels, 3) or 4), seed
        assert learn(rng.sample(traces, len(traces))).machine == result.machine, seed


def random_advice(rng):
    states = ["h0", "h1", "h2"]
    edges = [
        {"from": state, "when": when, "to": rng.choice(states)}
        for state, when in product(states, ["a", "!a"])
    ]
    accepting, baseline = rng.sample(states, 2), rng.choice([0.0, 0.0, -1.0, 0.5])
    return DFA(
        propositions=["a"], initial="h0", accepting=accepting, transitions=edges, baseline=baseline
    )


def refutes(trace, dfa):
    steps = zip(dfa.run(trace.labels), trace.rewards, strict=True)
    return any(r is not None and r > dfa.baseline and m.to not in dfa.accepting for m, r in steps)


@pytest.mark.parametrize("seeds", SEEDS)
def test_advice_is_refuted_or_obeyed_by_a_smallest_machine(seeds):
    cost_states = 0
    for seed in seeds:
        rng = random.Random(seed)
        dfa = random_advice(rng)
        seen = LABELS if rng.random() < 0.7 else LABELS[1:]
        traces = small_traces(rng, seen, (dfa.baseline - 1, dfa.baseline, 1.0), count=2)
        result = learn(traces, advice=[dfa])
        assert all(fits(result.machine, trace) for trace in traces), seed
        assert min(result.lower_bound, 4) == (fewest_states(traces, LABELS, 3) or 4), seed
        assert result.minimal == (result.states == result.lower_bound)
        assert result.minimal_given_advice, seed
        if any(refutes(trace, dfa) for trace in traces):
            assert (result.refuted_advice, result.minimal) == ([0], True), seed
        else:
            assert result.refuted_advice == []
            assert incompatibility(dfa, result.machine) is None, seed
            assert min(result.states, 4) == (fewest_states(traces, LABELS, 3, dfa) or 4), seed
            cost_states += not result.minimal
    assert cost_states


@pytest.mark.parametrize("seeds", [range(25), pytest.param(range(25, 200), marks=pytest.mark.slow)])
def test_an_allowance_gives_the_smallest_machine_for_all_but_one_trace(seeds):
    for seed in seeds:
        rng = random.Random(seed)
        labels = rng.choice(ALPHABETS)
        traces = small_traces(rng, labels, count=8)
        odd = small_traces(rng, labels)[0]
        traces.insert(rng.randrange(len(traces)), odd)
        result = learn(traces, max_wrong_traces=1)
        misfits = [at for at, trace in enumerate(traces) if not fits(result.machine, trace)]
        assert result.wrong_traces == misfits, seed
        assert len(misfits) <= 1
        sizes = [
            fewest_states(rest, labels, 2) or 3 for rest in combinations(traces, len(traces) - 1)
        ]
        assert (min(result.states, 3), result.minimal) == (min(sizes), True), seed


@pytest.mark.parametrize("seeds", SEEDS)
def test_an_alternative_is_found_just_when_there_is_one(seeds):
    verdicts = set()
    for seed in seeds:
        rng = random.Random(seed)
        traces = small_traces(rng, LABELS, count=20)
        labels = sorted({label for trace in traces for label in trace.labels})
        result = learn(traces, alternative=True)
        alternative = result.alternative
        verdicts.add(alternative.exists)
        if alternative.exists:
            assert len(alternative.machine.states) == result.states, seed
            assert all(fits(alternative.machine, trace) for trace in traces), seed
            assert not fits(alternative.machine, trace_of(result.machine, alternative.witness))
            for shorter in product(labels, repeat=max(len(alternative.witness) - 1, 0)):
                agrees = fits(alternative.machine, trace_of(result.machine, shorter))
                assert agrees or not alternative.witness, seed
        elif result.states <= 3:
            words = [trace_of(result.machine, word) for word in product(labels, repeat=5)]
            fitting = list(behaviours(traces, labels, result.states))
            assert fitting == list(behaviours(traces + words, labels, result.states)), seed
    assert verdicts == {True, False}


def trace_of(machine, labels):
    """What the machine does on these labels, as far as the end of the task."""
    moves = machine.run(labels)
    ends = [at + 1 for at, move in enumerate(moves) if move.to in machine.terminal]
    length = min(ends, default=len(moves))
    ended = bool(ends) or machine.initial in machine.terminal
    rewards = [move.reward for move in moves[:length]]
    return Trace(labels=list(labels)[:length], rewards=rewards, terminal=ended)
