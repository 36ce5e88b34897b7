"""The training methods: each is an agent with some kind of memory."""

from importlib.util import find_spec
from typing import Literal, NamedTuple

from kibitz.core.errors import InputError

Algorithm = Literal[
    "stochq-plan",
    "stochq-rm",
    "dbqrm",
    "qrm-sg",
    "nash-q",
    "nash-qas",
    "maddpg-sg",
    "maddpg-as",
    "policy-gradient",
]


class Method(NamedTuple):
    agent: Literal["nash-q", "planner", "policy-gradient", "maddpg"]
    # Machines that are learned, given or true; which propositions have held; or nothing.
    memory: Literal["learned", "given", "true", "propositions", "none"]
    episodes: int  # when a request does not say

    @property
    def solves_stage_games(self) -> bool:
        return self.agent in ("nash-q", "planner")

    def check_installed(self) -> None:
        if self.agent == "maddpg" and not (find_spec("jax") and find_spec("optax")):
            raise InputError(
                "algorithm: MADDPG needs JAX, which comes with kibitz's extra `deep`; "
                "in a checkout, run: .venv/bin/pip install '.[deep]'"
            )


METHODS: dict[Algorithm, Method] = {
    "stochq-plan": Method("planner", "learned", 5_000),
    "stochq-rm": Method("nash-q", "learned", 100_000),
    "dbqrm": Method("nash-q", "given", 100_000),
    "qrm-sg": Method("nash-q", "true", 100_000),
    "nash-q": Method("nash-q", "none", 100_000),
    "nash-qas": Method("nash-q", "propositions", 100_000),
    "maddpg-sg": Method("maddpg", "none", 1_000),
    "maddpg-as": Method("maddpg", "propositions", 1_000),
    "policy-gradient": Method("policy-gradient", "true", 100_000),
}
