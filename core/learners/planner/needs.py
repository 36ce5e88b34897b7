"""Which pairs to try next: those that are in doubt, and that good play or a best response meets.

A pair's *remoteness* is the least that the players must give up, by the plan's own values, to play
it. It is 0 on the plan's path and on every deviation that costs the deviator nothing.
"""

import heapq
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats
from kibitz.core.compiled import kernel
from kibitz.core.equilibria.product import Product
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics
from kibitz.core.learners.planner.experience import Experience
from kibitz.core.learners.planner.plan import Outlook, write_guessed_stage

_LARGEST_LOSS = 2.0  # counted for one step, since a large one often just means ground is unknown
_RARITY = 0.5  # the remoteness of an outcome that is e times rarer than the usual one
X = dict(power=1.0, budget=0.05, slope=0.5)


class Neighbourhood(NamedTuple):
    nodes: Bools  # [memory, slot]: the least remote
    remoteness: Floats  # [slot, joint action], in any memory


def neighbourhood(product: Product, outlook: Outlook, values: Floats, size: int) -> Neighbourhood:
    """The `size` least remote nodes. Losses are counted in steps of delay at the largest value."""
    dynamics, (memories, slots) = product.dynamics, product.shape
    sizes = [np.abs(values[:, :slots, player]).max() or 1.0 for player in product.players]
    unit = (1 - product.gamma) * np.array(sizes)
    joints = dynamics.first_outcome.shape[1] - 1
    found = Neighbourhood(np.zeros((memories, slots), bool), np.full((slots, joints), np.inf))
    best = np.where(product.ended, -np.inf, np.inf)
    reach = _search(dynamics, product.tasks, outlook, values, unit, size, best, found)
    np.minimum(found.remoteness, reach + 2 * _LARGEST_LOSS, out=found.remoteness)
    return found


def gains(experience: Experience, remoteness: Floats) -> Floats:
    """[slot, joint action]: what a try is worth. The pairs to be tried soon have 1 or more.

    It is doubt, weighted by nearness. Doubt is 1 for an untried pair, and after n tries it is
    about what one more takes off the standard error, sqrt(noise / n).
    """
    tries = experience.tries
    later = np.maximum(tries, 1.0)
    doubt = np.where(tries, np.sqrt(experience.noise() / later) / (2 * later), 1.0)
    # A slot that was never left may lie past the end of every episode.
    worth: Floats = doubt * (1 + remoteness) ** -X["power"] * tries.any(axis=1)[:, None]
    positive = worth[worth > 0]
    if len(positive):
        soon = 1 + int(min(X["budget"] * tries.sum(), len(positive) / 4))
        worth /= np.partition(positive, -soon)[-soon]
    return worth


@kernel
def _search(
    dynamics: Dynamics,
    tasks: Tasks,
    outlook: Outlook,
    values: Floats,
    unit: Floats,
    size: int,
    best: Floats,
    found: Neighbourhood,
) -> float:
    """Dijkstra's search from the start. Gives the remoteness of the last node that it took."""
    slots, joints = found.remoteness.shape
    payoffs = np.empty((len(unit), joints), np.float64)
    heap = [(0.0, 0, np.int64(slot)) for slot in dynamics.start_states]
    taken, here = 0, 0.0
    while heap and taken < size:
        here, steps, node = heapq.heappop(heap)
        memory, slot = divmod(node, slots)
        if found.nodes[memory, slot]:
            continue
        found.nodes[memory, slot], taken = True, taken + 1
        ranges = dynamics.first_outcome[slot]
        write_guessed_stage(dynamics, tasks, outlook, values, node, payoffs)
        for joint in range(joints):
            there = here
            for player in range(len(unit)):
                loss = (values[memory, slot, player] - payoffs[player, joint]) / unit[player]
                there += min(max(loss, 0.0), _LARGEST_LOSS)
            found.remoteness[slot, joint] = min(found.remoteness[slot, joint], there)
            for outcome in range(ranges[joint], ranges[joint + 1]):
                rarity = np.log(dynamics.probability[ranges[joint]] / dynamics.probability[outcome])
                beyond = there + _RARITY * rarity
                after = tasks.successor[memory, dynamics.letter[outcome]]
                reached = dynamics.successor[outcome]
                if beyond < best[after, reached]:
                    best[after, reached] = beyond
                    heapq.heappush(heap, (beyond, steps + 1, np.int64(after) * slots + reached))
    return here
