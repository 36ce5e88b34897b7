"""A user's environment as a world: Algorithm 2 in Python, around the agent's own kernels."""

from collections.abc import Callable, Sequence
from typing import Any

import numba
from numba._dispatcher import compute_fingerprint

from kibitz.core.automata.guards import Label
from kibitz.core.automata.traces import TraceSet
from kibitz.core.games.environments.counting import Counts
from kibitz.core.games.environments.environment import Environment
from kibitz.core.games.environments.stepping import Stepper
from kibitz.core.learners.draws import random_integer, seeded_stream
from kibitz.core.learners.episodes import Episode, Tally, close_episode, trace_of
from kibitz.core.learners.interfaces import Agent, Beliefs

_SURPRISES_KEPT = 100
_SEEDS = 2**31  # Any generator takes a seed below this.
_entry_points: dict[tuple[object, bytes], Callable[..., Any]] = {}


def _compiled_for(kernel: Any, *arguments: Any) -> Callable[..., Any]:
    """A kernel's code for arguments of these types.

    Working out the types of some thirty arrays takes ten times as long as the call itself. The
    fingerprint is the key that numba's own dispatcher uses; numba's minor version is pinned.
    """
    key = kernel, compute_fingerprint(arguments)
    if key not in _entry_points:
        _entry_points[key] = kernel.compile(tuple(map(numba.typeof, arguments)))
    return _entry_points[key]


class EnvironmentWorld:
    """Each episode has a seed of its own, so nothing in the environment needs saving."""

    def __init__(self, environment: Environment, seed: int) -> None:
        game, players = environment.game, len(environment.agents)
        self.actions = tuple(map(len, environment.actions))
        self.gamma, self.episode_length = game.gamma, game.episode_length
        self.episode = Episode.blank(game.episode_length, players)
        self.tally, self.stream = Tally.blank(players), seeded_stream(seed)
        # For estimates: the moves made, and by player the first episodes that the agent's machines
        # got wrong. If it has none, those are the episodes in which a task paid or ended.
        self.counts, self.surprises = Counts(players), [TraceSet.of()] * players
        self._environment, self._stepper = environment, Stepper(environment)
        # Writing one number through a memoryview takes a third of the time that NumPy does.
        self._cells: Any = Episode._make(array.data for array in self.episode)

    @property
    def states(self) -> int:
        """A power of two, so that tables are seldom copied."""
        return 1 << max(6, (len(self._stepper.states) - 1).bit_length())

    @property
    def state_names(self) -> Sequence[str]:
        return tuple(self._stepper.states)

    @property
    def alphabet(self) -> Sequence[Label]:
        return tuple(self._stepper.alphabet)

    def play(self, agent: Agent, beliefs: Beliefs, episodes: int, watch: bool) -> bool:
        contradicted = False
        for _ in range(min(episodes, self._prepare(agent))):
            length = self._play_episode(agent, beliefs)
            contradicted = close_episode(self.episode, length, agent.memory, self.gamma, self.tally)
            if contradicted and len(self.surprises[0]) < _SURPRISES_KEPT:
                self._keep_surprise(length)
            self._ready_for -= 1
            if (watch and contradicted) or self._ready_for == 0:
                break
        return contradicted

    def _play_episode(self, agent: Agent, beliefs: Beliefs) -> int:
        """Gives its length."""
        stepper, episode, cells, stream = self._stepper, self.episode, self._cells, self.stream
        state = cells.states[0] = stepper.reset(random_integer(stream) % _SEEDS)
        self.counts.starts[state] += 1
        if state >= self._room:
            self._prepare(agent)
        for t in range(self.episode_length):
            joint = cells.actions[t] = self._act(self._tables, episode, t, stream)
            reached, letter, over, cut = stepper.step(joint)
            self.counts.add((state, joint, reached, letter), stepper.step_rewards)
            state = cells.states[t + 1] = reached
            cells.letters[t], cells.over[t + 1] = letter, over
            for player, finished in enumerate(stepper.finished):
                cells.task_rewards[t, player] = stepper.task_rewards[player]
                cells.step_rewards[t, player] = stepper.step_rewards[player]
                cells.finished[t + 1, player] = finished
            if letter >= self._letters:
                self._take_up_new_letter(agent, beliefs, t)
            elif state >= self._room:
                self._prepare(agent)
            cells.memories[t + 1] = self._successor[cells.memories[t], letter]
            if cut:  # An agent knows the last step by the length of `actions`.
                episode = episode._replace(actions=episode.actions[: t + 1])
            self._update(self._tables, episode, t, stream)
            if over or cut:
                break
        return t + 1

    def _keep_surprise(self, length: int) -> None:
        game = self._environment.game
        for player, sees in enumerate(map(game.seen_by, game.players)):
            trace = trace_of(self.episode, length, player, self.alphabet, frozenset(sees))
            self.surprises[player] += trace

    def _prepare(self, agent: Agent) -> int:
        self._tables, self._ready_for = agent.prepare(self.tally.episodes)
        self._room, self._letters = self.states, agent.memory.successor.shape[1]
        self._successor = agent.memory.successor.data
        arguments = self._tables, self.episode, 0, self.stream
        self._act = _compiled_for(agent.kernels.act, *arguments)
        self._update = _compiled_for(agent.kernels.update, *arguments)
        return self._ready_for

    def _take_up_new_letter(self, agent: Agent, beliefs: Beliefs, steps: int) -> None:
        """It can lead to new memories, and so number the old ones afresh."""
        agent.adopt(beliefs)
        self._prepare(agent)
        cells = self._cells
        for t in range(steps):
            cells.memories[t + 1] = self._successor[cells.memories[t], cells.letters[t]]

    def snapshot(self) -> dict[str, Any]:
        return {
            "stream": self.stream,
            "tally": list(self.tally),
            "states": self._stepper.states,
            "alphabet": [sorted(label) for label in self.alphabet],
            "counts": self.counts.snapshot(),
            "surprises": [traces.columns() for traces in self.surprises],
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        self.stream[:] = snapshot["stream"]
        self.tally.counts[:], self.tally.returns[:] = snapshot["tally"]
        alphabet = [frozenset(label) for label in snapshot["alphabet"]]
        self._stepper = Stepper(self._environment, snapshot["states"], alphabet)
        self.counts.restore(snapshot["counts"])
        self.surprises = [TraceSet.from_arrays(**each) for each in snapshot["surprises"]]
