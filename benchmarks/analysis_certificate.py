"""The certificate beside the same value iteration on scipy.sparse, model building included.

Each measurement has a process of its own. Pass a game's name to use it in place of factory-large.
"""

import multiprocessing
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from scipy.sparse import csr_array, vstack

from kibitz.core.arrays import Floats
from kibitz.core.equilibria.certificate import measure_gap
from kibitz.core.equilibria.product import Product, join, play_at
from kibitz.core.games.catalogue import load_game
from kibitz.core.games.model import GameModel
from kibitz.core.games.policy import Policy, PolicyTable
from kibitz.core.work.analysis import AnalysisRequest, analyse
from kibitz.core.work.certificate import certify
from kibitz.core.work.run import RunRequest, train

PRECISION = 1e-8  # What a certificate promises. It usually proves 1e-9 or less.
Method = Callable[[GameModel, PolicyTable], float]


def sparse_model(product: Product) -> tuple[csr_array, Floats]:
    """Transitions [product state * joint action, product state], and each row's rewards."""
    dynamics, tasks, (memories, states) = product.dynamics, product.tasks, product.shape
    bounds = np.append(dynamics.first_outcome[:, :-1], len(dynamics.successor)).astype(np.int32)
    outcomes = np.arange(len(dynamics.successor), dtype=np.int32)
    mean = csr_array((dynamics.probability, outcomes, bounds))
    blocks, rewards = [], []
    for memory in range(memories):
        going_on = not tasks.over[memory]
        there = tasks.successor[memory, dynamics.letter] * states + dynamics.successor
        entries = (dynamics.probability * going_on, there, bounds)
        blocks.append(csr_array(entries, shape=(len(bounds) - 1, memories * states)))
        paid = tasks.reward[memory, dynamics.letter] + dynamics.payoffs[dynamics.payoff]
        rewards.append(mean @ paid * going_on)
    return vstack(blocks, "csr"), np.vstack(rewards)


def averaging(weights: Floats, joints: np.ndarray) -> csr_array:
    """The matrix that averages rows of the model: `weights` is [product state, choice, k], and
    `joints` [choice, k] has the joint action of each."""
    size, choices, each = weights.shape
    columns = (np.arange(size)[:, None, None] * joints.size + joints).astype(np.int32)
    bounds = np.arange(0, weights.size + 1, each, dtype=np.int32)
    entries = (weights.flatten(), columns.ravel(), bounds)
    matrix = csr_array(entries, shape=(size * choices, size * joints.size))
    matrix.eliminate_zeros()
    return matrix


def iterate(moves: csr_array, reward: Floats, gamma: float) -> Floats:
    """Value iteration to a proven error bound. Rows are [choice * product state]."""
    values, change = np.zeros(moves.shape[1]), np.inf
    while gamma * change > PRECISION / 2 * (1 - gamma):
        new = (reward + gamma * (moves @ values)).reshape(-1, len(values)).max(axis=0)
        values, change = new, np.abs(new - values).max()
    return values


def with_scipy(model: GameModel, policy: PolicyTable) -> float:
    product, profile = join(model, policy)
    moves, rewards = sparse_model(product)
    play = play_at(product, profile, np.arange(profile.rows.size, dtype=np.int32))
    first, second = (play[:, product.actions_of(player)] for player in product.players)
    joints = np.arange(first.shape[1] * second.shape[1]).reshape(first.shape[1], -1)
    both = (first[:, :, None] * second[:, None]).reshape(len(play), 1, -1)
    together = averaging(both, joints.reshape(1, -1))
    chain, gaps = together @ moves, []
    for player, (other, own_joints) in enumerate([(second, joints), (first, joints.T)]):
        against = averaging(np.repeat(other[:, None], len(own_joints), axis=1), own_joints)
        against = against[np.arange(against.shape[0]).reshape(len(play), -1).T.ravel()]
        best = iterate(against @ moves, against @ rewards[:, player], product.gamma)
        own = iterate(chain, together @ rewards[:, player], product.gamma)
        gaps.append(product.at_start((best - own).reshape(product.shape)))
    return max(gaps)


def with_certify(model: GameModel, policy: PolicyTable) -> float:
    return certify(model, policy).nash_gap


def at_a_checkpoint(model: GameModel, policy: PolicyTable) -> float:
    return measure_gap(model, policy, 1e-6).nash_gap


def measure(method: Method, name: str, saved: bytes) -> tuple[float, float, float]:
    """The gap, the CPU seconds, and the process's peak memory in MB."""
    small, policy = load_game("pacman").compile(), PolicyTable.from_bytes(saved)
    method(small, Policy().table(small))
    started = time.process_time()
    gap = method(load_game(name).compile(), policy)
    seconds = time.process_time() - started
    return gap, seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def make_policies(name: str) -> dict[str, bytes]:
    policies = {"uniform": Policy().table(load_game(name).compile()).to_bytes()}
    for episodes in (2_000, 20_000):
        run = RunRequest(game=name, algorithm="qrm-sg", episodes=episodes, check_every=episodes)
        policies[f"`qrm-sg`, {episodes:,} episodes"] = train(run).attachments()["policy"]
    solved = analyse(AnalysisRequest(game=name, method="nash-value-iteration"))
    return policies | {"an equilibrium": solved.attachments()["policy"]}


def main(name: str = "factory-large") -> None:
    print("| Policy | scipy.sparse | `certify` | Ratio | Peak memory | A run's checkpoint |")
    print("|---|---|---|---|---|---|")
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for label, saved in pool.submit(make_policies, name).result().items():
            theirs, ours, quick = (
                pool.submit(measure, method, name, saved).result()
                for method in (with_scipy, with_certify, at_a_checkpoint)
            )
            assert abs(theirs[0] - ours[0]) < 2 * PRECISION
            assert abs(theirs[0] - quick[0]) < 1e-6
            print(
                f"| {label} | {theirs[1]:.3g} s | {ours[1]:.2g} s | {theirs[1] / ours[1]:.1f} "
                f"| {ours[2]:,.0f} MB (scipy {theirs[2]:,.0f}) | {quick[1]:.2g} s |",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
