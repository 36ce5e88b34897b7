"""MADDPG as an agent: it plays an episode, then trains its networks on replayed steps."""

from typing import Any

import jax
import numpy as np

from kibitz.core.arrays import Floats, Ints, Longs
from kibitz.core.errors import KibitzError
from kibitz.core.games.memory import tasks_of
from kibitz.core.games.policy import PolicyTable
from kibitz.core.learners.interfaces import Agent, Beliefs, Kernels, World
from kibitz.core.learners.maddpg.acting import ActorTables, Replay, act, collect, record
from kibitz.core.learners.maddpg.networks import Batch, learn, new_players, probabilities
from kibitz.core.limits import NETWORK_INPUTS

_RATE = 1e-3
_EPSILON = 0.1
_REPLAY_STEPS = 200_000
_WARM_UP_STEPS = 1_000
_ROUND_STEPS, _ROUND_UPDATES = 100, 10  # so many updates for so many steps
_LEAST_EPISODE_STEPS = 10  # Shorter episodes count as this long, or few would teach nothing.
_BATCH = 128
_MOST_POLICY_ROWS = 1_000_000
_ROWS_AT_ONCE = 4_096


class MaddpgAgent(Agent):
    """Its networks see a state's features, and the state of each machine `beside` its beliefs."""

    kernels = Kernels(act, record, collect)

    def __init__(
        self, world: World, features: Longs, seed: int, alpha: float | None, epsilon: float | None
    ) -> None:
        """`features` [state, feature] are categories, counted from 0."""
        self._world, self._features, self._seed = world, features, seed
        self._rate = alpha or _RATE
        self._epsilon = _EPSILON if epsilon is None else epsilon
        self._rounds = 0

    def adopt(self, beliefs: Beliefs) -> None:
        world, players = self._world, len(self._world.actions)
        self._machines = beliefs.beside
        self.memory = tasks_of(beliefs.machines, world.alphabet, beliefs.beside)
        # Each category of each feature has an input of its own, and so has each machine's state.
        sizes = [*self._features.max(axis=0) + 1, *(len(each.states) for each in self._machines)]
        NETWORK_INPUTS.check(sum(sizes))
        first, split = np.cumsum([0, *sizes[:-1]]), self._features.shape[1]
        self._players = new_players(sum(sizes), world.actions, self._generator(0))
        self._tables = ActorTables(
            actors=tuple(map(np.array, self._players.actor)),
            state_features=np.ascontiguousarray(self._features + first[:split], np.int32),
            memory_features=(self.memory.parts[:, players:] + first[split:]).astype(np.int32),
            actions=np.array(world.actions, np.int64),
            replay=Replay(
                states=np.zeros((_REPLAY_STEPS, 2), np.int32),
                memories=np.zeros((_REPLAY_STEPS, 2), np.int32),
                actions=np.zeros(_REPLAY_STEPS, np.int32),
                rewards=np.zeros((_REPLAY_STEPS, players)),
                over=np.zeros(_REPLAY_STEPS, bool),
            ),
            recorded=np.zeros(1, np.int64),
            hidden=np.zeros((2, self._players.actor.second.shape[-1]), np.float32),
            play=np.zeros(max(world.actions)),
            epsilon=self._epsilon,
        )

    def prepare(self, played: int) -> tuple[ActorTables, int]:
        steps = max(self._world.tally.steps, _LEAST_EPISODE_STEPS * played)
        due = (steps - _WARM_UP_STEPS) // _ROUND_STEPS
        if self._rounds < due:
            for number in range(self._rounds + 1, due + 1):
                self._players = learn(self._players, self._batches(number), self._rate)
            self._rounds = due
            self._copy_actors()
        return self._tables, 1

    def _generator(self, round_number: int) -> np.random.Generator:
        """One for each round, so that a checkpoint need hold none."""
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=[round_number]))

    def _copy_actors(self) -> None:
        for copy, weights in zip(self._tables.actors, self._players.actor, strict=True):
            copy[:] = weights

    def _filled(self) -> Replay:
        return Replay._make(array[: self._tables.recorded[0]] for array in self._tables.replay)

    def _inputs(self, states: Ints | Longs, memories: Ints | Longs) -> Ints:
        tables = self._tables
        return np.concatenate([tables.state_features[states], tables.memory_features[memories]], -1)

    def _batches(self, round_number: int) -> Batch:
        generator, replay, actions = (
            self._generator(round_number),
            self._filled(),
            self._world.actions,
        )
        chosen = generator.integers(len(replay.over), size=(_ROUND_UPDATES, _BATCH))
        steps = Replay._make(array[chosen] for array in replay)
        inputs = self._inputs(steps.states, steps.memories)
        # The same settings must serve rewards of any size.
        scale = max(replay.rewards.max(), -replay.rewards.min()) or 1.0
        noise = generator.gumbel(size=(_ROUND_UPDATES, len(actions), _BATCH, max(actions)))
        return Batch(
            features=inputs[:, :, 0],
            actions=np.stack(np.unravel_index(steps.actions, actions), axis=-1),
            rewards=steps.rewards.swapaxes(1, 2) / scale,
            discounts=np.where(steps.over, 0, self._world.gamma),
            next_features=inputs[:, :, 1],
            noise=noise,
        )

    def policy(self) -> PolicyTable:
        """The actors as a table. Where that would be too large, for the memories most in use."""
        world, players = self._world, len(self._world.actions)
        use = np.bincount(self._filled().memories[:, 0], minlength=len(self.memory.parts))
        listed = np.argsort(-use, kind="stable")[: max(1, _MOST_POLICY_ROWS // world.states)]
        states = np.tile(np.arange(world.states), len(listed))
        memories = np.repeat(np.sort(listed), world.states)
        keys = np.column_stack([states.astype(np.int32), self.memory.parts[memories, players:]])
        play = self._play(self._inputs(states, memories))
        return PolicyTable(self._machines, world.state_names, world.actions, keys, play)

    def _play(self, inputs: Ints) -> Floats:
        """[row, action]: the players' probabilities, one after another."""
        size = min(len(inputs), _ROWS_AT_ONCE)
        blocks = np.pad(inputs, ((0, -len(inputs) % size), (0, 0))).reshape(
            -1, size, inputs.shape[1]
        )
        chances = np.hstack([probabilities(self._players.actor, block) for block in blocks])
        pairs = zip(chances, self._world.actions, strict=True)
        own = [each[: len(inputs), :count].astype(float) for each, count in pairs]
        if not all((each.sum(axis=1) > 0).all() for each in own):
            raise KibitzError(f"MADDPG's networks diverged; try an alpha below {self._rate:g}")
        return np.hstack([each / each.sum(axis=1, keepdims=True) for each in own])

    def snapshot(self) -> dict[str, Any]:
        return {
            "players": [np.asarray(leaf) for leaf in jax.tree.leaves(self._players)],
            "replay": self._filled()._asdict(),
            "recorded": self._tables.recorded,
            "rounds": self._rounds,
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        self._players = jax.tree.unflatten(jax.tree.structure(self._players), snapshot["players"])
        self._rounds, self._tables.recorded[:] = snapshot["rounds"], snapshot["recorded"]
        for name, array in self._filled()._asdict().items():
            array[:] = snapshot["replay"][name]
        self._copy_actors()
