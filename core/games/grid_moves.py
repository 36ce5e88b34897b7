"""The outcomes of every joint move on a grid: slips, then blocking."""

import numpy as np

from kibitz.core.arrays import Floats, Ints
from kibitz.core.compiled import hot_kernel, kernel


@kernel
def list_outcomes(
    targets: Ints, players: int, slip: float, blocking: bool
) -> tuple[Ints, Ints, Floats, Ints]:
    """The number of outcomes of each [state, joint action], then each outcome's state,
    probability and stopped players (a bit each). `targets` is [cell, action]."""
    cells, actions = targets.shape
    counts = np.empty((cells**players, actions**players), np.int32)
    slip_patterns = 1 << players if slip > 0 else 1
    successor = np.empty(counts.size * slip_patterns, np.int32)
    probability = np.empty(len(successor), np.float64)
    bumps = np.empty(len(successor), np.int32)
    here, moves = np.zeros(players, np.int32), np.zeros(players, np.int32)
    there = np.empty(players, np.int32)
    end = 0
    for state in range(counts.shape[0]):
        for joint in range(counts.shape[1]):
            first = end
            for slipped in range(slip_patterns):
                chance = _aim(targets, here, moves, slipped, slip, there)
                if chance == 0:
                    continue
                stopped = _block(here, there) if blocking else 0
                reached = 0
                for cell in there:
                    reached = reached * cells + cell
                successor[end], probability[end], bumps[end] = reached, chance, stopped
                end += 1
            counts[state, joint] = end - first
            _count_up(moves, actions)
        _count_up(here, cells)
    return counts, successor[:end], probability[:end], bumps[:end]


@hot_kernel
def _aim(targets: Ints, here: Ints, moves: Ints, slipped: int, slip: float, there: Ints) -> float:
    """Fill `there` for one pattern of slips, and give its chance. Who stays put cannot slip."""
    chance = 1.0
    for player in range(len(here)):
        target, slips = targets[here[player], moves[player]], slipped >> player & 1
        there[player] = here[player] if slips else target
        if target != here[player]:
            chance *= slip if slips else 1 - slip
        elif slips:
            return 0.0
    return chance


@hot_kernel
def _block(here: Ints, there: Ints) -> int:
    """Send back players who would share or swap cells, until none would. Gives a bit for each."""
    stopped = 0
    while True:
        clashing = 0
        for one in range(len(here)):
            for other in range(len(here)):
                swap = there[one] == here[other] and there[other] == here[one]
                if (
                    one != other
                    and there[one] != here[one]
                    and (swap or there[one] == there[other])
                ):
                    clashing |= 1 << one
        if not clashing:
            return stopped
        stopped |= clashing
        for player in range(len(here)):
            if clashing >> player & 1:
                there[player] = here[player]


@hot_kernel
def _count_up(digits: Ints, base: int) -> None:
    for place in range(len(digits) - 1, -1, -1):
        digits[place] += 1
        if digits[place] < base:
            return
        digits[place] = 0
