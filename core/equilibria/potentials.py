"""Markov potential games (Def. 9): conditions that prove a potential, cycles that refute one."""

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.equilibria.certificate import Evaluation, side_by_side
from kibitz.core.equilibria.classes import NEGLIGIBLE, batches, not_identical
from kibitz.core.equilibria.induced import NOBODY, induce
from kibitz.core.equilibria.product import (
    Product,
    play_at,
    profile_on,
    uniform_play,
    uniform_profile,
)
from kibitz.core.equilibria.solver import Solver

_SIGNIFICANT = 1e-7  # of the largest reward
_STATES_IN_A_CYCLE = 40
_RANDOM_CYCLES = 3


class Potential(NamedTuple):
    """The potential is the expected discounted sum of `stages`."""

    reason: str
    stages: Floats  # [playable state, joint action]

    def value(self, evaluation: Evaluation) -> float:
        """The potential of a profile from the start, as in Eq. 12."""
        product = evaluation.product
        chain = Solver(induce(product, evaluation.profile, NOBODY))
        play = play_at(product, evaluation.profile, product.playable)
        expected = self.stages.reshape(-1, *product.dynamics.actions)
        for own in map(product.actions_of, product.players):
            expected = np.einsum("na...,na->n...", expected, play[:, own])
        reward = product.spread(product.playable, expected).ravel()[chain.process.nodes]
        values = chain.discounted(reward, product.gamma).values
        return product.at_start(product.spread(chain.process.nodes, values))


class Cycle(NamedTuple):
    """Four profiles, uniform but at `nodes`. Each mover in turn changes its play to make the next,
    and the last makes the first. With a potential, their gains from any state would sum to 0."""

    nodes: Ints
    plays: list[Floats]  # [corner][node, action]
    movers: list[int]
    gains: list[float]
    origin: int | None  # the product state that the gains are from, or None for the start


def prove_potential(product: Product) -> Potential | None:
    if not_identical(product) is None:
        reason = "All players earn the same, so their common value is a potential."
        return Potential(reason, _first_rewards(product))
    negligible = NEGLIGIBLE * product.reward_scale
    if _stays_on_course(product):
        stages = [_stage_potentials(product, rewards) for _, rewards in batches(product)]
        if all(misses.max() <= negligible for _, misses in stages):
            reason = (
                "No action changes where play goes, and every state's rewards form an exact "
                "potential game. The discounted sum of those potentials is a potential."
            )
            return Potential(reason, np.concatenate([potentials for potentials, _ in stages]))
    spreads = (np.ptp(each, axis=1).max() for each in _uniform_advantages(product))
    if all(spread <= negligible / (1 - product.gamma) for spread in spreads):
        reason = (
            "The players' values differ by amounts that no policy changes, so the first player's "
            "value is a potential."
        )
        return Potential(reason, _first_rewards(product))
    return None


def _first_rewards(product: Product) -> Floats:
    none = np.empty((0, int(product.dynamics.actions.prod())))
    return np.concatenate([none, *(rewards[:, 0].copy() for _, rewards in batches(product))])


def _stays_on_course(product: Product) -> bool:
    """Whether all joint actions give each next state the same chance. All endings count as one."""
    from scipy.sparse import csr_array

    dynamics, (_, states) = product.dynamics, product.shape
    joints, going_on = dynamics.first_outcome.shape[1] - 1, ~product.ended.ravel()
    bounds = np.append(dynamics.first_outcome[:, :-1], len(dynamics.successor))
    memory, state = np.divmod(product.playable, states)
    for current in np.unique(memory):
        there = product.tasks.successor[current, dynamics.letter] * states + dynamics.successor
        entries = (dynamics.probability * going_on[there], there, bounds)
        moves = csr_array(entries, shape=(states * joints, len(going_on)))
        firsts = np.repeat(state[memory == current] * joints, joints)
        if abs(moves[firsts + np.arange(len(firsts)) % joints] - moves[firsts]).max() > NEGLIGIBLE:
            return False
    return True


def _stage_potentials(product: Product, payoffs: Floats) -> tuple[Floats, Floats]:
    """For stage games [state, player, joint action]: the only possible potentials [state, joint
    action] that are 0 at everyone's first action, and [state] how far each is from being one."""
    by_player = payoffs.reshape(len(payoffs), -1, *product.dynamics.actions).swapaxes(0, 1)
    potential, misses = np.zeros(by_player.shape[1:]), []
    for axis, own in enumerate(by_player, start=1):
        so_far = own[(slice(None),) * (axis + 1) + (slice(1),) * (len(by_player) - axis)]
        potential += so_far - so_far.take([0], axis)
    for axis, own in enumerate(by_player, start=1):
        misses.append(np.ptp(own - potential, axis).reshape(len(payoffs), -1).max(axis=1))
    return potential.reshape(len(payoffs), -1), np.max(misses, axis=0)


def _uniform_advantages(product: Product) -> Iterator[Floats]:
    """Batches of Q_i(s, a) - V_i(s) [playable state, player, joint action] under uniform play.

    Any profile's value is that of uniform play plus the discounted sum of these.
    """
    values = side_by_side(
        Evaluation(product, uniform_profile(product), product.reachable, 0).values
    )
    for nodes, stages in batches(product, values):
        yield stages - values.reshape(-1, len(product.players), 1)[nodes]


def _contested(product: Product) -> Ints:
    """The playable states, first those whose advantages are furthest from a potential game."""
    misses = [_stage_potentials(product, each)[1] for each in _uniform_advantages(product)]
    return product.playable[np.argsort(-np.concatenate(misses), kind="stable")]


def refute_potential(product: Product) -> Cycle | None:
    """Try a few four-cycles for each pair of players. To find none proves nothing."""
    for nodes, before, after in _deviations(product):
        for pair in combinations(product.players, 2):
            if cycle := _try_cycle(product, nodes, before, after, *pair):
                return cycle
    return None


def _deviations(product: Product) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Seeded changes of play in a few states: where interests differ most, then anywhere.

    A cycle's sum is a rational function of the probabilities that change. So if any change in some
    states has a sum other than 0, almost every one has.
    """
    generator, playable = np.random.default_rng(0), product.playable
    few = min(_STATES_IN_A_CYCLE, len(playable))
    drawn = [generator.choice(playable, few, replace=False) for _ in range(_RANDOM_CYCLES)]
    contested = _contested(product)
    for nodes in (contested[:1], contested[:few], playable[:few], *drawn):
        before, after = (
            np.hstack(
                [generator.dirichlet([0.5] * n, len(nodes)) for n in product.dynamics.actions]
            )
            for _ in range(2)
        )
        yield nodes, before, after


def _try_cycle(
    product: Product, nodes: Ints, before: Floats, after: Floats, one: int, other: int
) -> Cycle | None:
    plays, worths = [], []
    for first, second in ((before, before), (after, before), (after, after), (before, after)):
        play = uniform_play(product, len(nodes))
        for own, source in ((product.actions_of(one), first), (product.actions_of(other), second)):
            play[:, own] = source[:, own]
        plays.append(play)
        worths.append(
            Evaluation(product, profile_on(product, nodes, play), product.reachable).values
        )
    movers = [one, other, one, other]
    gains = [
        worths[(corner + 1) % 4][mover].values - worths[corner][mover].values
        for corner, mover in enumerate(movers)
    ]
    error = 8 * max(each.error for worth in worths for each in worth)
    enough, total = error + _SIGNIFICANT * product.reward_scale, np.sum(gains, axis=0)
    origin = int(np.abs(total).argmax())
    if abs(total.flat[origin]) <= enough:
        return None
    # Gains from the start are the easiest to check, unless the discount has all but erased them.
    if abs(product.at_start(total)) > max(enough, abs(total.flat[origin]) / 100):
        return Cycle(nodes, plays, movers, [product.at_start(gain) for gain in gains], None)
    return Cycle(nodes, plays, movers, [float(gain.flat[origin]) for gain in gains], origin)
