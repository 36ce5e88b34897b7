"""`python -m kibitz.service.warm_up` compiles the kernels, by doing each kind of work once."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from typing import Any

from kibitz.core.games.catalogue import load_advice, load_game
from kibitz.core.games.policy import Policy
from kibitz.core.work.algorithms import METHODS
from kibitz.core.work.analysis import AnalysisRequest, analyse
from kibitz.core.work.certificate import certify
from kibitz.core.work.equilibrium import EquilibriumRequest, solve_stage_game
from kibitz.core.work.inference import InferenceRequest, infer
from kibitz.core.work.run import RunRequest, train

_GAME = "factory"


def warm_up() -> None:
    """Two at a time, in an order in which neither is compiling what the other needs."""
    rounds = [(_certify, _infer), (_plan, _learn_and_analyse)]
    with ProcessPoolExecutor(2) as pool:
        for together in rounds:
            for started in [pool.submit(work) for work in together]:
                started.result()


def _certify() -> None:
    analyse(AnalysisRequest(game=_GAME, method="evaluate"))
    analyse(AnalysisRequest(game="office-coffee", method="best-response"))
    large = load_game("factory-large").compile()  # Large products have kernels of their own.
    certify(large, Policy().table(large))


def _infer() -> None:
    solve_stage_game(EquilibriumRequest(payoffs=([[1, 0], [0, 1]], [[0, 1], [1, 0]])))
    for request in _inferences():
        infer(InferenceRequest(**request))


def _plan() -> None:
    _train("planner")


def _learn_and_analyse() -> None:
    _train("nash-q")
    _train("policy-gradient")
    train(RunRequest(game="congestion", gradient="exact", episodes=1))
    for method in ("evaluate", "gradient", "classify", "shapley", "nash-value-iteration"):
        analyse(AnalysisRequest(game="big-match", method=method))
    analyse(AnalysisRequest(game="congestion", method="classify"))


def _train(agent: str) -> None:
    """MADDPG is never asked for: JAX compiles it for each game anew."""
    given: dict[str, dict[str, Any]] = {
        "given": {"machines": {p.name: p.machine for p in load_game(_GAME).players}},
        "learned": {"advice": load_advice(_GAME)["partial"]},
    }
    for name, method in METHODS.items():
        if method.agent == agent:
            fields = given.get(method.memory, {})
            train(RunRequest(game=_GAME, algorithm=name, episodes=200, check_every=200, **fields))


def _inferences() -> Iterator[dict[str, Any]]:
    """A machine that pays for every third `a`, seen at too few steps to be obvious."""
    traces = [
        {
            "labels": [[name] for name in word],
            "rewards": [None] * 6 + [word.count("a") % 3 == 0 and word[-1] == "a"],
        }
        for word in list(product("ab", repeat=7))[::3]
    ]
    edges = [{"from": "no", "when": "a", "to": "yes"}]
    advice = {"propositions": ["a"], "initial": "no", "accepting": ["yes"], "transitions": edges}
    yield {"traces": traces}
    yield {"traces": traces, "advice": [advice]}


if __name__ == "__main__":
    warm_up()
