"""The search on generated logs whose true machine is known."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import inference_textbook as textbook
from benchmarks.inference_instances import (
    SPARSE_TASKS,
    dense_logs,
    logs,
    machine_of,
    random_machine,
    random_play,
    same_on,
    sparse_logs,
)
from kibitz.core.automata.comparison import distinguish
from kibitz.core.automata.formats.trace_files import load_traces
from kibitz.core.automata.replay import NOWHERE, mistaken_steps
from kibitz.core.work.context import Context
from kibitz.core.work.inference import InferenceRequest, infer

UNPROVEN = {"time_limit": None, "conflict_limit": 200_000, "patience": 300}


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def learn(traces, **options):
    result = infer(InferenceRequest(traces=traces, **options))
    wrong = mistaken_steps(result.machine, traces, options.get("tolerance", 0.0)) != NOWHERE
    assert np.flatnonzero(wrong).tolist() == result.wrong_traces
    return result


def test_sizes_agree_with_the_textbook_encoding(rng):
    for _ in range(25):
        traces = dense_logs(rng, random_machine(rng, 6, 2, paid=0.3), rng.integers(2, 12), 1, 9)
        result = learn(traces)
        assert result.minimal
        assert result.states == textbook.fewest_states(textbook.episodes_of(traces.documents()))


def test_forty_states_are_proven_minimal(rng):
    truth = random_machine(rng, 40)
    traces = dense_logs(rng, truth, 6000)
    result = learn(traces)
    assert (result.states, result.minimal) == (40, True)
    assert same_on(traces.alphabet, truth, result.machine)


@pytest.mark.parametrize("task", SPARSE_TASKS)
def test_long_sparse_logs_give_the_true_machine_on_every_label(rng, task):
    result = learn(sparse_logs(rng, SPARSE_TASKS[task]), **UNPROVEN)
    assert distinguish(result.machine, SPARSE_TASKS[task]) is None
    assert 3 <= result.lower_bound <= result.states


def test_pacman_gives_the_true_size(rng):
    truth, traces = random_play(rng, "pacman", 1000)
    result = learn(traces, **UNPROVEN)
    assert result.states == len(truth.states)
    assert not {"ego_neutral", "rival_neutral"} & result.machine.named_propositions


def test_an_empty_label_may_change_the_state(rng):
    edges = [("0", "a", "1", 0), ("1", "b", "done", 1), ("1", "true", "0", 0)]
    truth = machine_of("ab", edges, ["done"])
    traces = sparse_logs(rng, truth, 200, 200, empty=0.7)
    result = learn(traces)
    assert same_on(traces.alphabet, truth, result.machine)
    assert result.minimal


def test_a_cost_on_every_step_is_one_edge_a_state(rng):
    traces = sparse_logs(rng, SPARSE_TASKS["craft_t6"], 200)
    result = learn(replace(traces, rewards=np.where(traces.rewards > 0, 1, -0.1)), **UNPROVEN)
    costs = [edge for edge in result.machine.transitions if edge.when == "true"]
    assert result.states == 7
    assert [(edge.source == edge.to, edge.reward) for edge in costs] == [(True, -0.1)] * 6


def test_thirty_propositions_are_not_learned_by_rote(rng):
    truth = machine_of("ab", [("0", "a", "1", 0), ("1", "b", "done", 1)], ["done"])
    names = np.array(["a", "b", *(f"noise{at}" for at in range(28))])
    labels = [names[holds].tolist() for holds in rng.random((3000, 30)) < 0.2]
    traces = logs(truth, labels, np.arange(3000).reshape(100, 30), np.full(100, 30))
    assert distinguish(learn(traces, **UNPROVEN).machine, truth) is None


def test_noise_within_the_tolerance_costs_no_states(rng):
    truth = random_machine(rng, 6)
    traces = dense_logs(rng, truth, 200)
    noisy = replace(traces, rewards=traces.rewards + rng.uniform(-0.08, 0.08, len(traces.rewards)))
    result = learn(noisy, tolerance=0.1)
    assert same_on(traces.alphabet, truth, result.machine)
    assert result.minimal


@pytest.mark.parametrize("kind", ["dense", "sparse"])
def test_wrong_traces_are_named(rng, kind):
    truth = random_machine(rng, 8) if kind == "dense" else SPARSE_TASKS["craft_t6"]
    traces = (dense_logs if kind == "dense" else sparse_logs)(rng, truth, 300)
    rewards, spoilt = traces.rewards.copy(), [3, 140, 277]
    rewards[traces.offsets[spoilt] + [0, 5, 9]] += 1
    result = learn(replace(traces, rewards=rewards), max_wrong_traces=5, **UNPROVEN)
    assert result.wrong_traces == spoilt
    assert same_on(traces.alphabet, truth, result.machine)


@pytest.mark.parametrize("limits", [{"time_limit": 1e-6}, {"conflict_limit": 0}])
def test_a_search_that_is_cut_off_still_fits_and_claims_nothing(rng, limits):
    result = learn(dense_logs(rng, random_machine(rng, 300), 40), **limits)
    assert result.lower_bound < result.states
    assert not result.minimal
    assert "not_proven_minimal" in [notice.code for notice in result.warnings]


def test_progress_only_gets_better_and_ends_at_the_result(rng):
    events = []
    request = InferenceRequest(traces=sparse_logs(rng, SPARSE_TASKS["craft_t10"], 200), **UNPROVEN)
    result = infer(request, Context(report=events.append))
    states, bounds = ([event[key] for event in events] for key in ("states", "lower_bound"))
    assert (states, bounds) == (sorted(states, reverse=True), sorted(bounds))
    assert states[0] > states[-1] == result.states
    assert bounds[-1] == result.lower_bound
    assert "machine" in events[-1]


def test_the_order_of_traces_changes_nothing_even_without_a_proof(rng):
    traces = sparse_logs(rng, SPARSE_TASKS["craft_t10"], 15)
    first, second = (learn(each, **UNPROVEN) for each in (traces, traces.select(range(14, -1, -1))))
    assert first.model_dump(exclude={"seconds"}) == second.model_dump(exclude={"seconds"})


@pytest.mark.parametrize(
    ("name", "states"),
    [
        ("res4-1", 4),
        ("res8-1", 8),
        ("res10-1", 9),
        pytest.param("res12-1", 12, marks=pytest.mark.slow),
    ],
)
def test_abbadingo_files(public_files, name, states):
    result = learn(load_traces(public_files / "abbadingo" / f"{name}.txt"))
    assert (result.states, result.minimal) == (states, True)
