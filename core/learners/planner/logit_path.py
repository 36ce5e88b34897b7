"""An equilibrium of a small two-player game on which Nash value iteration cycles.

Some general-sum games have only equilibria in which each player's mixing is set by what follows,
not by the stage game, and no iteration of stage games finds those. But where play is a softmax of
its own action values, the solutions form a path from uniform play to an equilibrium as sharpness
grows. It is followed by prediction and Newton's correction, in log probabilities and sharpness.
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.equilibria.product import Product

MOST_UNKNOWNS = 200  # nodes times actions: each step solves a dense system of that size
_SHARPNESS = 1e4  # times the horizon: the gap is then about 1e-4 of the largest reward
_BALANCES = (1.0, 2.0)  # of the players' sharpness: if one path is lost, the next is another
_MOST_STEPS = 1_000
_CORRECTIONS = 5
_TOLERANCE = 1e-6
_STRAIGHT = 0.9  # the least cosine between one tangent and the next


class _Game(NamedTuple):
    rewards: Floats  # [player, node, row, column], each player's at most 1 in size
    moves: Floats  # [node, row, column, node]: discounted chances


def logit_equilibrium(product: Product, untried: Floats) -> tuple[Floats, Floats] | None:
    """Values [node, player] and play [node, action] on `product.playable`, unless the path is lost.

    A joint action with no outcomes ends play, and pays `untried` [player].
    """
    rewards, moves = _dense(product, product.playable, untried)
    scale = np.abs(rewards).max(axis=(1, 2, 3))
    for balance in _BALANCES:
        units = np.where(scale, scale, 1) * (1, balance)
        game = _Game(rewards / units[:, None, None, None], moves)
        point = _follow(game, _SHARPNESS / (1 - product.gamma))
        if point is not None:
            play = _play(game, point)
            return _evaluate(game, play)[0].T * units, np.hstack(play)
    return None


def _dense(product: Product, nodes: Ints, untried: Floats) -> _Game:
    dynamics, tasks, states = product.dynamics, product.tasks, product.shape[1]
    joints = dynamics.first_outcome.shape[1] - 1
    place = np.full(product.ended.size, len(nodes))  # One past the last is where play is over.
    place[nodes] = np.arange(len(nodes))
    rewards, moves = (
        np.zeros((len(nodes), joints, 2)),
        np.zeros((len(nodes), joints, len(nodes) + 1)),
    )
    for index, (memory, state) in enumerate(zip(*np.divmod(nodes, states), strict=True)):
        ranges = dynamics.first_outcome[state]
        own, joint = slice(ranges[0], ranges[-1]), np.repeat(np.arange(joints), np.diff(ranges))
        letter, chance = dynamics.letter[own], dynamics.probability[own]
        paid = tasks.reward[memory, letter] + dynamics.payoffs[dynamics.payoff[own]]
        reached = place[tasks.successor[memory, letter] * states + dynamics.successor[own]]
        np.add.at(rewards[index], joint, chance[:, None] * paid)
        np.add.at(moves[index], (joint, reached), product.gamma * chance)
        rewards[index, np.diff(ranges) == 0] = untried
    shape = len(nodes), *dynamics.actions
    return _Game(np.moveaxis(rewards, 2, 0).reshape(2, *shape), moves[..., :-1].reshape(*shape, -1))


def _follow(game: _Game, sharpness: float) -> Floats | None:
    """A point is the first player's log probabilities, then the second's, then the sharpness."""
    nodes, *actions = game.rewards.shape[1:]
    point = np.append(np.repeat(-np.log(actions), nodes * np.array(actions)), 0.0)
    onward = np.append(np.zeros(len(point) - 1), 1.0)
    tangent = np.linalg.solve(np.vstack([_equations(game, point)[1], onward]), onward)
    tangent, step = tangent / np.linalg.norm(tangent), 0.5
    for _ in range(_MOST_STEPS):
        found = _correct(game, point + step * tangent, tangent)
        if found is None or found[1] @ tangent < _STRAIGHT:
            step /= 3
            continue
        (point, tangent), step = found, 1.6 * step
        if point[-1] >= sharpness:
            return point
    return None


def _correct(game: _Game, point: Floats, tangent: Floats) -> tuple[Floats, Floats] | None:
    """The point of the path that lies across the tangent from this one, and the tangent there."""
    sides, last_size = np.zeros((len(point), 2)), np.inf
    sides[-1, 1] = 1.0
    for _ in range(_CORRECTIONS):
        sides[:-1, 0], slopes = _equations(game, point)
        try:
            shift, direction = np.linalg.solve(np.vstack([slopes, tangent]), sides).T
        except np.linalg.LinAlgError:
            return None
        point, size = point - shift, np.abs(shift / (1 + np.abs(point))).max()
        if size < _TOLERANCE:
            return point, direction / np.linalg.norm(direction)
        if not size < last_size / 2:
            return None
        last_size = size
    return None


def _equations(game: _Game, point: Floats) -> tuple[Floats, Floats]:
    """Log probabilities less the log softmax of the action values, and the slopes of that."""
    play, sharpness = _play(game, point), point[-1]
    values, visits = _evaluate(game, play)
    stages = game.rewards + np.moveaxis(game.moves @ values.T, -1, 0)
    softened, slopes = [], []
    for player in range(2):
        # From here on, the axis of the player's own action comes before the other's.
        stage, moves = stages[player].swapaxes(1, 1 + player), game.moves.swapaxes(1, 1 + player)
        own, other = play[player], play[1 - player]
        worth = np.einsum("nab,nb->na", stage, other)
        onward = np.einsum("nabm,nb->nam", moves, other) @ visits
        others_worth = np.einsum("nab,na->nb", stage, own)
        by_own = onward[..., None] * (worth - values[player, :, None]) * own
        by_other = onward[..., None] * (others_worth - values[player, :, None]) * other
        here = np.arange(len(own))
        by_other[here, :, here] += (stage - worth[..., None]) * other[:, None]
        parts = [sharpness * part.reshape(*own.shape, -1) for part in (by_own, by_other)]
        slope = np.dstack([parts[player], parts[1 - player], worth])
        softened.append(_log_softmax(sharpness * worth))
        slope -= np.einsum("na,nak->nk", np.exp(softened[-1]), slope)[:, None]
        slopes.append(slope.reshape(own.size, -1))
    errors = point[:-1] - np.concatenate(softened, axis=None)
    return errors, np.eye(len(errors), len(point)) - np.vstack(slopes)


def _evaluate(game: _Game, play: list[Floats]) -> tuple[Floats, Floats]:
    """Values [player, node], and discounted visits [node, node]."""
    joint = play[0][:, :, None] * play[1][:, None]
    visits = np.linalg.inv(np.eye(len(joint)) - np.einsum("nab,nabm->nm", joint, game.moves))
    return (game.rewards * joint).sum(axis=(2, 3)) @ visits.T, visits


def _play(game: _Game, point: Floats) -> list[Floats]:
    nodes, rows = game.rewards.shape[1:3]
    parts = np.split(point[:-1], [nodes * rows])
    return [np.exp(_log_softmax(part.reshape(nodes, -1))) for part in parts]


def _log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(axis=1, keepdims=True)
    logs: Floats = shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))
    return logs
