"""With an allowance of wrong traces: learn from subsets, of which some hold no wrong one."""

from collections.abc import Iterator

import numpy as np

from kibitz.core.arrays import Bools, Longs
from kibitz.core.automata.machines import Table
from kibitz.core.automata.replay import NOWHERE
from kibitz.core.inference.budget import Budget
from kibitz.core.inference.cliques import find_clique
from kibitz.core.inference.merging import merge_states
from kibitz.core.inference.sample import Sample


def _groups(traces: int, count: int, seed: int) -> list[Longs]:
    shuffled = np.random.default_rng(seed).permutation(traces)
    return [np.sort(group) for group in np.array_split(shuffled, count)]


def bound_despite_wrong_traces(sample: Sample, most_wrong: int, wanted: int, budget: Budget) -> int:
    """A lower bound on states. Of one group more than the allowance, some group must fit whole."""
    bound = wanted
    for group in _groups(len(sample.traces), min(most_wrong, len(sample.traces)) + 1, seed=0):
        part = sample.select(group)
        if bound == 1 or budget.alarm[0]:
            return 1
        if part.tree.consistent:
            clique = find_clique(part, 50 * wanted, bound, budget)
            bound = min(bound, len(clique) + (part.has_terminal and len(clique) > 1))
    return bound


def consensus_machines(
    sample: Sample, most_wrong: int, most_states: int, seed: int, budget: Budget
) -> Iterator[tuple[Table, Bools]]:
    """Merge states on a subset, then on all the traces that the result gets right, and so on."""
    count = max(min(most_wrong + 1, len(sample.traces) // 4) >> seed % 3, 1)
    for chosen in _groups(len(sample.traces), count, seed)[:4]:
        while budget.left and (part := sample.select(chosen)).tree.consistent:
            merged = merge_states(part, most_states, budget)
            if merged is None:
                break
            agreeing = np.flatnonzero(sample.mistakes(merged[0]) == NOWHERE)
            if len(agreeing) <= len(chosen):
                yield merged
                break
            chosen = agreeing
