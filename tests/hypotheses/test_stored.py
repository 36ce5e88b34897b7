import json

import pytest

from benchmarks.inference_instances import chain
from kibitz.core import archive
from kibitz.core.errors import InputError
from kibitz.core.work.hypothesis import BatchRequest, HypothesisRequest, create, describe, revise
from tests.inference.writing import traces


def reply(*names):
    return json.dumps(chain(*names).model_dump(include={"initial", "accepting", "transitions"}))


def advised(budget):
    replies = [reply("a", "b", "c"), reply("a", "b"), reply("b")]
    request = HypothesisRequest(
        task="Do it.",
        propositions={name: f"at {name}" for name in "abc"},
        llm={"form": "dfa", "budget": budget, "replies": replies},
    )
    return create(request)


def test_a_new_hypothesis_has_the_first_advice():
    document = advised(5).document
    assert (document.version, document.states, document.budget_left) == (0, 1, 4)
    assert [len(dfa.states) for dfa in document.advice] == [4]


def test_one_budget_lasts_across_batches():
    first = revise(advised(2).stored, BatchRequest(traces=traces("b", "a b:1")))
    assert (first.result.counterexamples, first.result.version) == ([1], 1)
    assert (first.result.queries_used, first.result.budget_left) == (2, 0)
    assert [len(dfa.states) for dfa in first.result.advice] == [3]
    second = revise(first.stored, BatchRequest(traces=traces("c b:1")))
    assert (second.result.queries_used, second.result.advice) == (2, [])
    assert (second.result.version, second.result.traces_seen) == (2, 3)
    assert describe(second.stored) == second.document


def test_completions_of_failed_batches_count_against_the_budget():
    update = revise(advised(3).stored, BatchRequest(traces=traces("a b:1")), spent=2)
    assert (update.result.queries_used, update.result.budget_left) == (3, 0)
    update = revise(update.stored, BatchRequest(traces=traces("c b:1")))
    assert (update.result.queries_used, update.result.advice) == (3, [])


def test_a_batch_that_agrees_keeps_the_version():
    first = create(HypothesisRequest(traces=traces("b", "a b:1")))
    second = revise(first.stored, BatchRequest(traces=traces("a b:1"))).result
    assert (second.version, second.machine) == (1, first.result.machine)
    assert (second.counterexamples, second.state_map) == ([], {"v0": "v0", "v1": "v1"})
    assert (first.result.support, second.support) == ([1, 1], [2, 2])


def test_other_archives_are_refused():
    with pytest.raises(InputError, match="not a stored hypothesis"):
        describe(archive.pack({}))
