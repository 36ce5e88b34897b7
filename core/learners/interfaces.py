"""The three parts of training: a world to play in, an agent that acts, and a learner over both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from kibitz.core.automata.guards import Label
from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.games.memory import Tasks
from kibitz.core.games.policy import PolicyTable
from kibitz.core.learners.draws import Stream
from kibitz.core.learners.episodes import Episode, Tally


@dataclass(frozen=True)
class Beliefs:
    """What the players take their tasks to be."""

    machines: tuple[RewardMachine | None, ...]  # [player]: None where it has no task to model
    advice: tuple[DFA | None, ...]  # [player]: the advice that still stands
    beside: tuple[RewardMachine, ...] = ()  # further memory, which predicts no reward


class Kernels(NamedTuple):
    """An agent's compiled parts. Each takes the `tables` that its `prepare` gave."""

    act: Callable[[Any, Episode, int, Stream], int]  # the joint action at a moment
    update: Callable[[Any, Episode, int, Stream], None]  # learn from a step just taken
    play: Callable[..., bool]  # `simulation.play_episodes` with those two compiled in


class Agent(Protocol):
    """Acts for all the players, and learns from each step."""

    kernels: Kernels
    memory: Tasks  # the machines that it runs on the labels, the believed ones first

    def adopt(self, beliefs: Beliefs) -> None:
        """Take up new beliefs, or the same ones after the world's alphabet has grown."""

    def prepare(self, played: int) -> tuple[Any, int]:
        """Its tables after `played` episodes, and how many more it can play before the next call.

        It may be called sooner, even within an episode, and that must not change what it learns.
        """

    def policy(self) -> PolicyTable: ...

    def estimate_gap(self) -> float | None:
        """The Nash gap of its policy by its own model of the game, if it keeps one."""
        return None

    def snapshot(self) -> dict[str, Any]:
        """Its state for `archive.pack`, but for its beliefs."""

    def restore(self, snapshot: dict[str, Any]) -> None:
        """Take back a snapshot, having adopted the beliefs that it was taken under."""


class World(Protocol):
    """All that a learner may know of a game. Where actions lead, it must find out by playing."""

    actions: tuple[int, ...]  # [player]: how many it has
    gamma: float
    episode_length: int
    episode: Episode  # the last one played
    tally: Tally

    @property
    def states(self) -> int:
        """A bound on the numbers of the states. It can grow."""

    @property
    def state_names(self) -> Sequence[str]: ...

    @property
    def alphabet(self) -> Sequence[Label]:
        """The label of each letter. It can grow."""

    def play(self, agent: Agent, beliefs: Beliefs, episodes: int, watch: bool) -> bool:
        """Play up to `episodes`, and say whether the last one contradicted the agent's machines.

        With `watch`, it stops at the first that does.
        """

    def snapshot(self) -> dict[str, Any]: ...

    def restore(self, snapshot: dict[str, Any]) -> None: ...


class Learner(Protocol):
    """One training method, as a run drives it."""

    @property
    def tally(self) -> Tally: ...

    def train(self, until: int) -> None:
        """Play until that many episodes are done in all. Where it pauses must change nothing."""

    def policy(self) -> PolicyTable: ...

    def estimate_gap(self) -> float | None:
        return None

    def snapshot(self) -> dict[str, Any]: ...

    def restore(self, snapshot: dict[str, Any]) -> None: ...
