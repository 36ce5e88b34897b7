"""Training on machines that never change: DBQRM, QRM-SG, Nash-Q and Nash-QAS."""

from collections.abc import Iterable
from typing import Any

from kibitz.core.automata.machines import RewardEdge, RewardMachine
from kibitz.core.games.policy import PolicyTable
from kibitz.core.learners.episodes import Tally
from kibitz.core.learners.interfaces import Agent, Beliefs, Learner, World


class FixedMachines(Learner):
    def __init__(self, world: World, agent: Agent, beliefs: Beliefs) -> None:
        self.world, self.agent = world, agent
        self.adopt(beliefs)

    def adopt(self, beliefs: Beliefs) -> None:
        self.beliefs = beliefs
        self.agent.adopt(beliefs)

    @property
    def tally(self) -> Tally:
        return self.world.tally

    def train(self, until: int) -> None:
        while self.tally.episodes < until:
            self.world.play(self.agent, self.beliefs, until - self.tally.episodes, watch=False)

    def policy(self) -> PolicyTable:
        return self.agent.policy()

    def estimate_gap(self) -> float | None:
        return self.agent.estimate_gap()

    def snapshot(self) -> dict[str, Any]:
        return {"world": self.world.snapshot(), "agent": self.agent.snapshot()}

    def restore(self, snapshot: dict[str, Any]) -> None:
        self.world.restore(snapshot["world"])
        self.agent.restore(snapshot["agent"])


def has_held(propositions: Iterable[str]) -> tuple[RewardMachine, ...]:
    """The memory of the `-as` baselines: for each proposition, whether it has ever held."""
    return tuple(
        RewardMachine(
            propositions=(name,),
            initial="never",
            transitions=(RewardEdge(source="never", when=name, to="held"),),
        )
        for name in propositions
    )
