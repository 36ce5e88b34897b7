"""`python -m kibitz.service.warm_up` compiles the kernels, by doing each kind of work once."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from kibitz.core.games.catalogue import load_advice, load_game
from kibitz.core.work.algorithms import METHODS
from kibitz.core.work.analysis import AnalysisRequest, analyse
from kibitz.core.work.equilibrium import EquilibriumRequest, solve_stage_game
from kibitz.core.work.inference import InferenceRequest, infer
from kibitz.core.work.run import RunRequest, train

_GAME = "factory"


def warm_up() -> None:
    solve_stage_game(EquilibriumRequest(payoffs=([[1, 0], [0, 1]], [[0, 1], [1, 0]])))
    for request in _inferences():
        infer(InferenceRequest(**request))
    for request in _runs():
        train(RunRequest(game=_GAME, episodes=200, check_every=200, **request))
    for request in _analyses():
        analyse(AnalysisRequest(**request))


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


def _runs() -> Iterator[dict[str, Any]]:
    machines = {player.name: player.machine for player in load_game(_GAME).players}
    for name, method in METHODS.items():
        if method.agent == "maddpg":
            continue  # JAX compiles it for each game anew
        yield {"algorithm": name, "machines": machines if method.memory == "given" else None}
        if method.memory == "learned":
            yield {"algorithm": name, "advice": load_advice(_GAME)["partial"]}
    yield {"algorithm": "policy-gradient", "gradient": "exact"}


def _analyses() -> Iterator[dict[str, Any]]:
    for method in ("evaluate", "gradient", "classify", "shapley", "nash-value-iteration"):
        yield {"game": "big-match", "method": method}
    yield {"game": "office-coffee", "method": "best-response"}
    yield {"game": "congestion", "method": "classify"}


if __name__ == "__main__":
    warm_up()
