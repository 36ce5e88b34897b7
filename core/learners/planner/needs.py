"""Which pairs to try next: those that are in doubt, and that good play or a best response meets.

A pair's *remoteness* is the least that the players must give up, by the plan's own values, to play
it. It is 0 on the plan's path and on every deviation that costs the deviator nothing.
"""

import heapq
import math
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.compiled import hot_kernel, kernel
from kibitz.core.equilibria.product import Product
from kibitz.core.games.memory import Tasks
from kibitz.core.games.model import Dynamics
from kibitz.core.learners.planner.experience import Experience
from kibitz.core.learners.planner.guesses import Outlook, Stage, write_guessed_stage

_LARGEST_LOSS = 2.0  # counted for one step, since a large one often just means ground is unknown
_RARITY = 0.5  # the remoteness of an outcome that is e times rarer than the usual one
_SOON = 0.05  # of the steps so far: the number of pairs that are wanted soon


class Needs(NamedTuple):
    gains: Floats  # [slot, joint action]: of a try. The pairs that are wanted soon have 1 or more.
    second_doubt: float  # what is left of a gain after the first try
    highest: float  # of the gains, when they were set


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
    stage = Stage.of(dynamics)
    reach = _search(dynamics, product.tasks, outlook, values, unit, size, best, stage, found)
    np.minimum(found.remoteness, reach + 2 * _LARGEST_LOSS, out=found.remoteness)
    return found


def needs_of(experience: Experience, remoteness: Floats) -> Needs:
    """A try gains doubt, weighted by nearness.

    Doubt is 1 for an untried pair. After n tries it is about what one more takes off
    the standard error, sqrt(noise / n).
    """
    tries = experience.tries
    later = np.maximum(tries, 1.0)
    doubt = np.where(tries, np.sqrt(experience.noise() / later) / (2 * later), 1.0)
    # A slot that was never left may lie past the end of every episode.
    worth: Floats = doubt / (1 + remoteness) * (tries.sum(axis=1, keepdims=True) > 0)
    positive = worth[worth > 0]
    if len(positive):
        soon = 1 + int(min(_SOON * tries.sum(), len(positive) / 4))
        worth /= np.partition(positive, -soon)[-soon]
    return Needs(worth, math.sqrt(experience.usual_noise()) / 2, float(worth.max()))


@hot_kernel
def note_try(needs: Needs, slot: int, joint: int, tries: int) -> None:
    """Lower a pair's gain, now that it has had that many tries."""
    needs.gains[slot, joint] *= needs.second_doubt if tries == 1 else (1 - 1 / tries) ** 1.5


@kernel
def _search(
    dynamics: Dynamics,
    tasks: Tasks,
    outlook: Outlook,
    values: Floats,
    unit: Floats,
    size: int,
    best: Floats,
    stage: Stage,
    found: Neighbourhood,
) -> float:
    """Dijkstra's search from the start. Gives the remoteness of the last node that it took."""
    slots, joints = found.remoteness.shape
    losses = np.empty(joints, np.float64)
    heap = [(0.0, 0, np.int64(slot)) for slot in dynamics.start_states]
    taken, here = 0, 0.0
    while heap and taken < size:
        here, steps, node = heapq.heappop(heap)
        memory, slot = divmod(node, slots)
        if found.nodes[memory, slot]:
            continue
        found.nodes[memory, slot], taken = True, taken + 1
        ranges = dynamics.first_outcome[slot]
        write_guessed_stage(dynamics, tasks, outlook, values, memory, slot, stage)
        _write_losses(ranges, stage.payoffs, values[memory, slot], unit, losses)
        for joint in range(joints):
            there = here + losses[joint]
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


@hot_kernel
def _write_losses(
    ranges: Ints, payoffs: Floats, values: Floats, unit: Floats, losses: Floats
) -> None:
    """What each joint action costs the players, beyond what the best of the tried ones does."""
    least = np.inf
    for joint in range(len(losses)):
        losses[joint] = 0.0
        for player in range(len(unit)):
            loss = (values[player] - payoffs[player, joint]) / unit[player]
            losses[joint] += min(max(loss, 0.0), _LARGEST_LOSS)
        if ranges[joint] < ranges[joint + 1]:
            least = min(least, losses[joint])
    for joint in range(len(losses)):
        losses[joint] = max(losses[joint] - least, 0.0)
