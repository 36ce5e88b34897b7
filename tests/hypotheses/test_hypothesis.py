import numpy as np
import pytest

from benchmarks.inference_instances import SPARSE_TASKS, chain, random_play, sparse_logs
from kibitz.core import archive
from kibitz.core.automata.comparison import distinguish, incompatibility
from kibitz.core.automata.replay import NOWHERE, mistaken_steps
from kibitz.core.automata.traces import TraceSet
from kibitz.core.games.catalogue import load_advice
from kibitz.core.hypotheses.hypothesis import Hypothesis
from kibitz.core.inference.contradictions import ContradictionError
from kibitz.core.inference.options import IN_TRAINING
from tests.inference.writing import traces


def learn_from_counterexamples(hypothesis, episodes, most=200):
    """Give it one episode that it gets wrong at a time, as a training run does."""
    for _ in range(most):
        wrong = np.flatnonzero(mistaken_steps(hypothesis.machine, episodes) != NOWHERE)
        if not len(wrong):
            return
        assert hypothesis.observe(episodes.select(wrong[:1])).counterexamples == [0]
        assert (mistaken_steps(hypothesis.machine, hypothesis.sample) == NOWHERE).all()
        assert all(incompatibility(dfa, hypothesis.machine) is None for dfa in hypothesis.advice)


@pytest.mark.parametrize(("kind", "refuted"), [(None, []), ("partial", []), ("wrong", [0])])
def test_counterexamples_lead_to_the_true_machine(kind, refuted):
    truth, episodes = random_play(np.random.default_rng(1), "factory", 1000)
    advice = [load_advice("factory")[kind]["ego"]] if kind else []
    hypothesis = Hypothesis(truth.propositions, advice, options=IN_TRAINING)
    learn_from_counterexamples(hypothesis, episodes)
    assert distinguish(hypothesis.machine, truth) is None
    assert hypothesis.refuted == refuted
    assert len(hypothesis.sample) < 20


@pytest.mark.slow
@pytest.mark.parametrize("game", ["pacman", "pursuit"])
def test_counterexamples_with_many_labels_lead_to_the_true_size(game):
    truth, episodes = random_play(np.random.default_rng(1), game, 1500)
    hypothesis = Hypothesis(truth.propositions, options=IN_TRAINING)
    learn_from_counterexamples(hypothesis, episodes)
    assert (mistaken_steps(hypothesis.machine, episodes) == NOWHERE).all()
    assert len(hypothesis.machine.states) == len(truth.states)


def test_a_restored_hypothesis_carries_on_exactly():
    episodes = sparse_logs(np.random.default_rng(0), SPARSE_TASKS["craft_t6"], 100, 200)
    first, second = (Hypothesis(advice=[chain("a", "b")], options=IN_TRAINING) for _ in range(2))
    learn_from_counterexamples(first, episodes, most=3)
    second.restore(archive.unpack(archive.pack(first.snapshot())))
    for hypothesis in (first, second):
        learn_from_counterexamples(hypothesis, episodes, most=3)
    assert first.version == 6
    assert archive.pack(first.snapshot()) == archive.pack(second.snapshot())


def test_a_batch_names_its_counterexamples_and_maps_the_states():
    hypothesis = Hypothesis()
    revision = hypothesis.observe(traces("a a", "b:1 b:1", "a b:1"))
    assert (revision.counterexamples, revision.version, revision.state_map) == ([1, 2], 1, {})
    revision = hypothesis.observe(traces("b:1 a b:1"))
    assert (revision.counterexamples, revision.version, revision.changed) == ([], 1, False)
    revision = hypothesis.observe(traces("a b:1 b:1", "c b", "c c b", "c a b", "c b b", "a c b"))
    assert (revision.counterexamples, revision.version) == ([1, 2, 3, 4, 5], 2)
    assert len(hypothesis.machine.states) == 2


def test_states_that_a_revision_leaves_alone_are_mapped():
    hypothesis = Hypothesis()
    hypothesis.observe(traces("b b", "a b:1 b:1", "a a b:1", "b a b:1"))
    revision = hypothesis.observe(traces("c:2 c:2 b", "a c b:1", "a c c"))
    assert revision.state_map == {"v1": "v1"}


def test_a_contradicting_batch_changes_nothing():
    hypothesis = Hypothesis()
    hypothesis.observe(traces("a", "a b:1"))
    before = archive.pack(hypothesis.snapshot())
    with pytest.raises(ContradictionError, match=r"stored trace 1 and trace 2 .* at step 1"):
        hypothesis.observe(traces("b", "c", "a b:2"))
    assert archive.pack(hypothesis.snapshot()) == before


def test_the_advisor_is_asked_only_while_no_given_advice_stands():
    class Advisor:
        asked = 0

        def advise(self, traces, tolerance):
            self.asked += 1
            return chain("b")

    hypothesis = Hypothesis(advice=[chain("c")], advisor=Advisor())
    hypothesis.observe(TraceSet.of())
    assert (hypothesis.advisor.asked, hypothesis.advice) == (0, (chain("c"),))
    hypothesis.observe(traces("b a:1"))
    assert (hypothesis.advisor.asked, hypothesis.advice, hypothesis.refuted) == (
        1,
        (chain("b"),),
        [0],
    )
    assert incompatibility(chain("b"), hypothesis.machine) is None
