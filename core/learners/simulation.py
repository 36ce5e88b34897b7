"""A compiled game as a world: the only place in training where the true model is read."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from kibitz.core.arrays import Ints
from kibitz.core.automata.guards import Label
from kibitz.core.compiled import hot_kernel, inlined_kernel
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics, GameModel
from kibitz.core.learners.draws import Stream, draw, seeded_stream
from kibitz.core.learners.episodes import Episode, Tally, close_episode
from kibitz.core.learners.interfaces import Agent, Beliefs


class Simulator(NamedTuple):
    dynamics: Dynamics
    truth: Tasks
    gamma: float
    episode: Episode
    tally: Tally
    stream: Stream


class SimulatedWorld:
    def __init__(self, model: GameModel, seed: int) -> None:
        game = model.game
        self.actions = tuple(map(len, model.action_names))
        self.gamma, self.episode_length = game.gamma, game.episode_length
        self.episode = Episode.blank(game.episode_length, len(game.players))
        self.tally = Tally.blank(len(game.players))
        self._model = model
        self._simulator = Simulator(
            model.dynamics, model.tasks, game.gamma, self.episode, self.tally, seeded_stream(seed)
        )

    @property
    def states(self) -> int:
        return len(self._model.dynamics.terminal)

    @property
    def state_names(self) -> Sequence[str]:
        return self._model.state_names

    @property
    def alphabet(self) -> Sequence[Label]:
        return self._model.alphabet

    def play(self, agent: Agent, beliefs: Beliefs, episodes: int, watch: bool) -> bool:
        tables, ready_for = agent.prepare(self.tally.episodes)
        count = min(episodes, ready_for)
        return agent.kernels.play(self._simulator, tables, agent.memory, count, watch)

    def snapshot(self) -> dict[str, Any]:
        return {"stream": self._simulator.stream, **self.tally._asdict()}

    def restore(self, snapshot: dict[str, Any]) -> None:
        for name, array in self.snapshot().items():
            array[:] = snapshot[name]


@inlined_kernel
def play_episodes(
    simulator: Simulator,
    tables: Any,
    memory: Tasks,
    episodes: int,
    watch: bool,
    act: Callable[[Any, Episode, int, Stream], int],
    update: Callable[[Any, Episode, int, Stream], None],
) -> bool:
    """Algorithm 2, for any way to act and update. The rest is as in `World.play`."""
    episode, stream = simulator.episode, simulator.stream
    contradicted = False
    for _ in range(episodes):
        true_state, t = _start(simulator), 0  # lines 1-3
        while t < len(episode.actions) and not episode.over[t]:
            episode.actions[t] = act(tables, episode, t, stream)  # lines 5-7
            true_state = _execute(simulator, true_state, t)  # lines 8-11
            episode.memories[t + 1] = memory.successor[episode.memories[t], episode.letters[t]]
            update(tables, episode, t, stream)  # lines 13-15
            t += 1
        contradicted = close_episode(episode, t, memory, simulator.gamma, simulator.tally)
        if watch and contradicted:
            break
    return contradicted


@hot_kernel
def _start(simulator: Simulator) -> int:
    """Draw the first state, and give the true machines' joint state."""
    dynamics = simulator.dynamics
    state = dynamics.start_states[draw(dynamics.start_probabilities, simulator.stream)]
    _arrive(simulator, 0, state, 0)
    return 0


@hot_kernel
def _execute(simulator: Simulator, true_state: int, t: int) -> int:
    """Carry out step t's joint action, and give the true machines' next joint state."""
    dynamics, truth, episode = simulator.dynamics, simulator.truth, simulator.episode
    ranges: Ints = dynamics.first_outcome[episode.states[t]]
    first, end = ranges[episode.actions[t]], ranges[episode.actions[t] + 1]
    outcome = first + draw(dynamics.probability[first:end], simulator.stream)
    letter = episode.letters[t] = dynamics.letter[outcome]
    for player in range(len(dynamics.actions)):
        episode.task_rewards[t, player] = truth.reward[true_state, letter, player]
        episode.step_rewards[t, player] = dynamics.payoffs[dynamics.payoff[outcome], player]
    reached: int = truth.successor[true_state, letter]
    _arrive(simulator, t + 1, dynamics.successor[outcome], reached)
    return reached


@hot_kernel
def _arrive(simulator: Simulator, moment: int, state: int, true_state: int) -> None:
    truth, episode = simulator.truth, simulator.episode
    episode.states[moment] = state
    episode.over[moment] = simulator.dynamics.terminal[state] | truth.over[true_state]
    for player in range(truth.finished.shape[1]):
        episode.finished[moment, player] = truth.finished[true_state, player]
