"""Nash Q-learning as an agent: one table for the real rewards, and one for advice to steer by."""

from typing import Any

import numpy as np

from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.games.memory import tasks_of
from kibitz.core.games.policy import PolicyTable
from kibitz.core.learners.interfaces import Agent, Beliefs, Kernels, World
from kibitz.core.learners.nash_q import NashQ, Rates, act, dbqrm, update
from kibitz.core.learners.q_store import QStore

_EPSILON = 0.25
# Only play that ignores a wrong machine can refute it, when it pays for a needless detour.
_ROAMING = 0.05
# The rest are left to the policy itself, since advice may be wrong, or right but roundabout.
_GUIDED = 0.7
_NO_ADVICE = RewardMachine(propositions=(), initial="h0", terminal=("h0",), transitions=())


def guessed_machine(advice: DFA | None) -> RewardMachine:
    """Advice as a task (Algorithm 3, line 8): it pays 1 on entering acceptance, and ends there."""
    if advice is None:
        return _NO_ADVICE
    edges = [
        e.model_dump() | {"reward": float(e.to in advice.accepting)} for e in advice.transitions
    ]
    fields = {"propositions": advice.propositions, "initial": advice.initial}
    return RewardMachine.model_validate(
        fields | {"transitions": edges, "terminal": advice.accepting}
    )


class QAgent(Agent):
    kernels = Kernels(act, update, dbqrm)

    def __init__(self, world: World, alpha: float | None, epsilon: float | None) -> None:
        self._world = world
        self._real, self._guide = QStore(world), QStore(world)
        self._rates = Rates(
            gamma=world.gamma,
            alpha=alpha or 0.0,
            epsilon=_EPSILON if epsilon is None else epsilon,
            guided=_GUIDED,
            roaming=_ROAMING if epsilon is None else 0.0,
        )
        self._manner, self._rewards = np.zeros(1, np.int64), np.zeros(len(world.actions))

    def adopt(self, beliefs: Beliefs) -> None:
        guessed = [guessed_machine(advice) for advice in beliefs.advice]
        self._real.adopt(beliefs.machines, beliefs.beside)
        self._guide.adopt(guessed)
        self.memory = tasks_of(beliefs.machines, self._world.alphabet, [*beliefs.beside, *guessed])
        self._real.follow(self.memory.parts[:, : -len(guessed)])
        self._guide.follow(self.memory.parts[:, -len(guessed) :])

    def prepare(self, played: int) -> tuple[NashQ, int]:
        episodes = self._real.make_room()
        # With nothing left to guess the guide gets no rows, and must not shorten the batches.
        guide_episodes = self._guide.make_room()
        if not self._guide.memory.over[0]:
            episodes = min(episodes, guide_episodes)
        tables = NashQ(
            real=self._real.table,
            guide=self._guide.table,
            advice=self._guide.memory,
            rates=self._rates,
            first_actions=self._world.actions[0],
            manner=self._manner,
            rewards=self._rewards,
        )
        return tables, episodes

    def policy(self) -> PolicyTable:
        return self._real.policy()

    def snapshot(self) -> dict[str, Any]:
        return {"real": self._real.snapshot(), "guide": self._guide.snapshot()}

    def restore(self, snapshot: dict[str, Any]) -> None:
        self._real.restore(snapshot["real"])
        self._guide.restore(snapshot["guide"])
