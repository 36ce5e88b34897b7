"""Which pairs to try next: those that are in doubt, and that good play or a best response meets.

A pair's *remoteness* is the least that the players must give up, by the plan's own values, to play
it. It is 0 on the plan's path and on every deviation that costs the deviator nothing.
"""

import heapq
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Longs
from kibitz.core.compiled import hot_kernel, kernel
from kibitz.core.equilibria.action_values import write_stage
from kibitz.core.equilibria.product import Product
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics
from kibitz.core.learners.planner.experience import Experience

X = dict(
    cap=2.0,
    luck=0.5,
    time=0.0,
    power=3.0,
    nodes=20000,
    budget=1.0,
    share=1.0,
    pace=0.04,
    tours=0.5,
    plays=0.1,
    fewest=0.06,
    heed=0.7,
    full=1.5,
    gap=2,
)


class Neighbourhood(NamedTuple):
    nodes: Bools  # [memory, slot]: the least remote
    remoteness: Floats  # [slot, joint action], in any memory


def neighbourhood(product: Product, values: Floats) -> Neighbourhood:
    dynamics, (memories, slots) = product.dynamics, product.shape
    sizes = [np.abs(values[:, :slots, player]).max() or 1.0 for player in product.players]
    unit = (1 - product.gamma) * np.array(sizes)
    joints = dynamics.first_outcome.shape[1] - 1
    found = Neighbourhood(np.zeros((memories, slots), bool), np.full((slots, joints), np.inf))
    best = np.where(product.ended, -np.inf, np.inf)
    x = np.array([X["cap"], X["luck"], X["time"], X["nodes"], X["share"]])
    reach = _search(dynamics, product.tasks, product.gamma, values, unit, best, found, x)
    np.minimum(found.remoteness, reach + 2 * X["cap"], out=found.remoteness)
    return found


def quotas(experience: Experience, remoteness: Floats, steps: int) -> Longs:
    """[slot, joint action]: the further tries that make the best use of that many steps.

    Tries go on while weight * doubt is above a common level. Doubt is 1 for an untried pair, and
    after n tries it is what one more takes off the standard error, sqrt(noise) / (2 n^1.5).
    """
    tries = experience.tries
    # All in the power 2/3, which makes the number of tries linear in 1 / level.
    weight = (1 + remoteness) ** (-X["power"] * 2 / 3) * tries.any(axis=1)[:, None]
    slope = weight * np.cbrt(experience.noise() / 4)
    owed = np.zeros(tries.shape, np.int64)
    _fill(weight, slope, np.ascontiguousarray(tries), int(steps * X["budget"]), owed)
    return owed


@hot_kernel
def _fill(weight: Floats, slope: Floats, tries: Longs, steps: int, owed: Longs) -> None:
    """Bisect for the logarithm of 1 / level."""
    low, high, halvings = -1.0, 39.0, 11
    for done in range(halvings + 1):
        middle = high if done == halvings else (low + high) / 2
        depth, total = np.exp(middle), 0.0
        for slot in range(len(tries)):
            for joint in range(tries.shape[1]):
                wanted = int(slope[slot, joint] * depth) + (weight[slot, joint] * depth >= 1)
                owed[slot, joint] = max(wanted - tries[slot, joint], 0)
                total += owed[slot, joint]
        low, high = (middle, high) if total < steps else (low, middle)


@kernel
def _search(
    dynamics: Dynamics,
    tasks: Tasks,
    gamma: float,
    values: Floats,
    unit: Floats,
    best: Floats,
    found: Neighbourhood,
    x: Floats,
) -> float:
    """Dijkstra's search from the start. Gives the remoteness of the last node that it took."""
    slots, joints = found.remoteness.shape
    payoffs, losses = np.empty((len(unit), joints), np.float64), np.empty(joints, np.float64)
    least = np.empty((2, joints), np.float64)
    heap = [(0.0, 0, np.int64(slot)) for slot in dynamics.start_states]
    taken, here = 0, 0.0
    while heap and taken < x[3]:
        here, steps, node = heapq.heappop(heap)
        memory, slot = divmod(node, slots)
        if found.nodes[memory, slot]:
            continue
        found.nodes[memory, slot], taken = True, taken + 1
        ranges = dynamics.first_outcome[slot]
        write_stage(dynamics, tasks, gamma, values, node, payoffs)
        _write_losses(dynamics, slot, payoffs, values[memory, slot], unit, least, losses, x)
        for joint in range(joints):
            there = here + losses[joint]
            found.remoteness[slot, joint] = min(found.remoteness[slot, joint], there)
            for outcome in range(ranges[joint], ranges[joint + 1]):
                rarity = np.log(dynamics.probability[ranges[joint]] / dynamics.probability[outcome])
                beyond = there + x[1] * rarity + x[2]
                after = tasks.successor[memory, dynamics.letter[outcome]]
                reached = dynamics.successor[outcome]
                if beyond < best[after, reached]:
                    best[after, reached] = beyond
                    heapq.heappush(heap, (beyond, steps + 1, np.int64(after) * slots + reached))
    return here


@hot_kernel
def _write_losses(
    dynamics: Dynamics,
    slot: int,
    payoffs: Floats,
    values: Floats,
    unit: Floats,
    least: Floats,
    losses: Floats,
    x: Floats,
) -> None:
    """What each joint action costs the players.

    For an untried one, each is taken to lose the least that its own part has lost it.
    """
    ranges, columns = dynamics.first_outcome[slot], len(losses) // dynamics.actions[0]
    for joint in range(len(losses)):
        losses[joint], least[0, joint], least[1, joint] = 0.0, np.inf, np.inf
    for tried in (True, False):
        for joint in range(len(losses)):
            if tried != (ranges[joint] < ranges[joint + 1]):
                continue
            for player in range(len(payoffs)):
                own = joint % columns if player else joint // columns
                if tried:
                    loss = max(values[player] - payoffs[player, joint], 0.0) / unit[player]
                    least[player, own] = min(least[player, own], loss)
                    losses[joint] += min(loss, x[0])
                elif least[player, own] < np.inf:
                    losses[joint] += x[4] * min(least[player, own], x[0])
