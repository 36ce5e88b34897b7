import subprocess
import sys

import pytest

import kibitz
from tests.automata.strategies import dfa

TRACES = [
    {"labels": [["door"], ["key"], [], ["door"]], "rewards": [0, 0, 0, 1], "terminal": True},
    kibitz.Trace(labels=[[], ["key"], ["key"], ["door"]], rewards=[0, 0, 0, 1], terminal=True),
]


def imported_by(script):
    printed = subprocess.check_output(
        [sys.executable, "-c", f"{script}; import sys; print(*sys.modules)"]
    )
    return set(printed.decode().split())


def test_importing_loads_nothing_until_it_is_used():
    assert not {"numpy", "pydantic", "kibitz.core"} & imported_by("import kibitz")
    loaded = imported_by("import kibitz; kibitz.train, kibitz.load_traces, kibitz.load_machine")
    assert not {"numba", "lark", "yaml", "httpx", "pygraphviz"} & loaded


def test_every_public_name_is_there():
    for name in [*kibitz.__all__, "GameEnv", "with_machine_states"]:
        assert getattr(kibitz, name).__name__ == name
    assert kibitz.__version__[0].isdigit()
    with pytest.raises(AttributeError):
        kibitz.trian  # noqa: B018


def test_infer_takes_traces_and_advice_as_they_come():
    wrong = dfa(("h", "key & door", "g"), accepting=["g"])
    result = kibitz.infer(iter(TRACES), advice=wrong)
    assert (result.states, result.refuted_advice) == (3, [0])
    assert kibitz.infer(TRACES, advice=[wrong.model_dump()]).machine == result.machine


def test_a_hypothesis_takes_batches_and_asks_again_when_advice_is_refuted():
    wrong, right = (dfa(("h", when, "g"), accepting=["g"]) for when in ("key & door", "key"))
    replies = [
        x.model_dump_json(include={"initial", "accepting", "transitions"}) for x in (wrong, right)
    ]
    llm = {"form": "dfa", "replies": replies, "budget": 5}
    hypothesis = kibitz.Hypothesis(["key", "door"], task="Fetch the key, then leave.", llm=llm)
    assert hypothesis.budget_left == 4
    assert hypothesis.observe(TRACES).counterexamples == [0, 1]
    assert hypothesis.observe(TRACES).counterexamples == []
    assert (hypothesis.budget_left, hypothesis.result().states) == (3, 3)
    with pytest.raises(kibitz.InputError, match=r"traces\[0\].rewards"):
        hypothesis.observe([{"labels": []}])


def test_a_policy_is_saved_loaded_and_stepped(tmp_path):
    solved = kibitz.analyse("big-match", "shapley")
    (state,) = kibitz.load_game("big-match").start
    for name in ("policy.npz", "policy.json"):
        kibitz.save_policy(solved.policy, tmp_path / name)
        policy = kibitz.load_policy(tmp_path / name, "big-match")
        assert policy.probabilities(state)[0] == pytest.approx([1 / 11, 10 / 11], abs=1e-6)
        assert kibitz.analyse("big-match", policy=policy).nash_gap < 1e-6
    with pytest.raises(kibitz.InputError, match="checked against its game"):
        kibitz.load_policy(tmp_path / "policy.json")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: kibitz.train("factory", episodes=-1), "^episodes: "),
        (lambda: kibitz.train("factory", epsilom=0.1), "^epsilom: unknown field"),
        (lambda: kibitz.train(object()), "^game: .*kibitz.Environment"),
        (lambda: kibitz.train({"kind": "grid"}), "^game: name: Field required"),
        (lambda: kibitz.train("env:nowhere"), "unknown installed environment 'nowhere'"),
        (lambda: kibitz.train("factory", advice=dfa(("h", "a", "g"))), "whose it is"),
        (lambda: kibitz.infer([{"labels": [["a"]]}]), r"^traces\[0\].rewards: Field required"),
        (lambda: kibitz.infer(3), "^traces: "),
        (lambda: kibitz.advise("", {"a": ""}), "^task: is blank"),
        (lambda: kibitz.analyse("factory", "shapley"), "zero-sum"),
        (lambda: kibitz.compare("factory", {"a": {"advice": "gone.json"}}, [0]), "^arms.a: gone"),
        (lambda: kibitz.diff({}, {}), "^first: propositions: Field required"),
    ],
)
def test_bad_input_raises_input_error_with_its_place(call, message):
    with pytest.raises(kibitz.InputError, match=message):
        call()
