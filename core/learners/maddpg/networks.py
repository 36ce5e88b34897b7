"""MADDPG's networks and their update (Lowe et al., 2017), compiled with JAX.

Every player's networks have one shape, and are stacked along a first axis. A player with fewer
actions than another has the rest masked. Actions are few, so an actor's gradient is summed over
its own, where the paper draws one and differentiates through a biased Gumbel-softmax.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

Array = Any  # of NumPy or JAX

_HIDDEN = 64
_TAU = 0.01  # how far the target networks follow at each update
_ENTROPY = 0.003  # Without a bonus, an actor settles on its untrained critic's whims.
_LARGEST_GRADIENT = 0.5
_MASKED = -1e9
_ADAM = optax.chain(optax.clip_by_global_norm(_LARGEST_GRADIENT), optax.scale_by_adam())


class Network(NamedTuple):
    """Two hidden layers of rectified units."""

    first: Array  # [input, hidden]
    first_bias: Array
    second: Array  # [hidden, hidden]
    second_bias: Array
    last: Array  # [hidden, output]
    last_bias: Array


class Players(NamedTuple):
    actor: Network  # features -> a logit for each of its own actions
    critic: Network  # features and the others' actions -> its value for each of its own actions
    target_actor: Network
    target_critic: Network
    actor_moments: Any
    critic_moments: Any


class Batch(NamedTuple):
    features: Array  # [sample, feature]: the numbers of the inputs that are 1
    actions: Array  # [sample, player]
    rewards: Array  # [player, sample]
    discounts: Array  # [sample]: gamma, or 0 where play ended
    next_features: Array
    noise: Array  # [player, sample, action]: Gumbel's, for drawing the next actions


def new_players(inputs: int, actions: tuple[int, ...], generator: np.random.Generator) -> Players:
    count, most = len(actions), max(actions)

    def layer(rows: int, columns: int, spread: float) -> tuple[Array, Array]:
        weights = generator.normal(0, spread, (count, rows, columns))
        return weights.astype(np.float32), np.zeros((count, columns), np.float32)

    def network(inputs: int, outputs: int) -> Network:
        second = layer(_HIDDEN, _HIDDEN, math.sqrt(2 / _HIDDEN))
        return Network(*layer(inputs, _HIDDEN, 0.3), *second, *layer(_HIDDEN, outputs, 1e-3))

    actor, critic = network(inputs, most), network(inputs + count * most, most)
    for player, own in enumerate(actions):
        actor.last_bias[player, own:] = _MASKED
    moments = jax.jit(jax.vmap(_ADAM.init))
    return Players(actor, critic, actor, critic, moments(actor), moments(critic))


@jax.jit
def probabilities(actors: Network, features: Array) -> Array:
    """[player, sample, action]"""
    inputs = _switched_on(features, actors.first.shape[1])
    return jax.nn.softmax(jax.vmap(_forward, (0, None))(actors, inputs))


@jax.jit
def learn(players: Players, batches: Batch, rate: float) -> Players:
    """One update for each of the batches, which are stacked along a first axis."""
    return jax.lax.scan(lambda now, batch: (_update(now, batch, rate), None), players, batches)[0]


def _update(players: Players, batch: Batch, rate: float) -> Players:
    count, inputs = players.actor.first.shape[:2]
    most = players.actor.last.shape[-1]
    seen, seen_next = (_switched_on(each, inputs) for each in (batch.features, batch.next_features))
    played = jax.nn.one_hot(batch.actions, most)
    next_logits = jax.vmap(_forward, (0, None))(players.target_actor, seen_next)
    next_played = jax.nn.one_hot((next_logits + batch.noise).argmax(axis=-1).T, most)

    def learn_alone(own: Players, player: Array, rewards: Array, next_play: Array) -> Players:
        others = (jnp.arange(count) != player)[:, None]
        next_values = _values(own.target_critic, seen_next, next_played * others)
        target = rewards + batch.discounts * (next_play * next_values).sum(axis=-1)

        def critic_loss(critic: Network) -> Array:
            values = _values(critic, seen, played * others)
            return jnp.mean(((values * played[:, player]).sum(axis=-1) - target) ** 2)

        critic, critic_moments = _descend(critic_loss, own.critic, own.critic_moments, rate)
        values = _values(critic, seen, played * others)

        def actor_loss(actor: Network) -> Array:
            logs = jax.nn.log_softmax(_forward(actor, seen))
            return -jnp.mean((jnp.exp(logs) * (values - _ENTROPY * logs)).sum(axis=-1))

        actor, actor_moments = _descend(actor_loss, own.actor, own.actor_moments, rate)
        targets = optax.incremental_update(
            (actor, critic), (own.target_actor, own.target_critic), _TAU
        )
        return Players(actor, critic, targets[0], targets[1], actor_moments, critic_moments)

    return jax.vmap(learn_alone)(
        players, jnp.arange(count), batch.rewards, jax.nn.softmax(next_logits)
    )


def _descend(
    loss: Callable[[Network], Array], network: Network, moments: Any, rate: float
) -> tuple[Network, Any]:
    direction, moments = _ADAM.update(jax.grad(loss)(network), moments)
    return jax.tree.map(lambda weights, step: weights - rate * step, network, direction), moments


def _values(critic: Network, seen: Array, played: Array) -> Array:
    """[sample, own action]"""
    return _forward(critic, jnp.hstack([seen, played.reshape(len(played), -1)]))


def _forward(network: Network, inputs: Array) -> Array:
    hidden = jax.nn.relu(inputs @ network.first + network.first_bias)
    hidden = jax.nn.relu(hidden @ network.second + network.second_bias)
    return hidden @ network.last + network.last_bias


def _switched_on(features: Array, inputs: int) -> Array:
    return sum(jax.nn.one_hot(column, inputs) for column in features.T)
