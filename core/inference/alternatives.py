"""Another machine of the same size that also fits, and the experiment that tells the two apart."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from kibitz.core.automata.comparison import Witness
from kibitz.core.automata.machines import RewardMachine, Table
from kibitz.core.inference.budget import Budget
from kibitz.core.inference.cliques import find_clique
from kibitz.core.inference.covering import cover
from kibitz.core.inference.drafts import Alphabet
from kibitz.core.inference.encoding import Encoding
from kibitz.core.inference.leaderboard import Finding
from kibitz.core.inference.obedience import Advice
from kibitz.core.inference.problem import Problem
from kibitz.core.inference.proving import Attempt
from kibitz.core.inference.sample import steps_taken
from kibitz.core.schema import Schema

_MOST_NEIGHBOURS = 400


class Alternative(Schema):
    """Only labels that occur in the traces count: on others, nothing rules any machine out."""

    exists: bool | None  # None if none was found and none was ruled out
    machine: RewardMachine | None = None
    witness: Witness | None = None  # a shortest sequence on which the two pay or end differently


def find_alternative(problem: Problem, finding: Finding, budget: Budget) -> Alternative:
    sample, options = problem.sample, problem.options
    alphabet = Alphabet(finding.machine.propositions, sample.traces.alphabet)
    ours = finding.machine.table(alphabet.labels)

    def differing(tables: Iterator[Table]) -> Alternative | None:
        for table in tables:
            letters = _shortest_difference(ours, table, options.tolerance)
            if letters is not None:
                draft = cover(table, np.ones(table.reward.shape, bool), alphabet)
                witness = [sorted(alphabet.labels[letter]) for letter in letters]
                return Alternative(exists=True, machine=draft.machine(alphabet), witness=witness)
        return None

    allowance = options.max_wrong_traces
    neighbours = islice(_neighbours(problem, ours, budget), _MOST_NEIGHBOURS)
    found = differing(each for each in neighbours if len(problem.wrong_traces(each)) <= allowance)
    states = len(ours.marked)
    if found or allowance or states > finding.lower_bound:
        return found or Alternative(exists=None)
    clique = find_clique(sample, 32 * states, states - sample.has_terminal, budget)
    advice = Advice.of((), alphabet.labels, sample.payments)
    attempt = Attempt(Encoding(sample, advice, states, clique, 0), {})
    found = differing(attempt.each_machine(budget))
    return found or Alternative(exists=False if attempt.refuted else None)


def _neighbours(problem: Problem, table: Table, budget: Budget) -> Iterator[Table]:
    """Tables that differ in one cell: first in a reward never observed, then in a rare edge."""
    traces = problem.sample.traces
    open_cells = np.repeat(~table.marked[:, None], table.reward.shape[1], axis=1)
    if problem.sample.idle_amount is not None:
        open_cells[:, 0] = False
    observed = steps_taken(table.successor, traces, ~np.isnan(traces.rewards))
    for state, letter in np.argwhere(open_cells & (observed == 0)):
        reward = table.reward.copy()
        reward[state, letter] += 1 + 2 * problem.options.tolerance
        yield table._replace(reward=reward)
    rarest_first = np.argsort(steps_taken(table.successor, traces)[open_cells], kind="stable")
    for state, letter in np.argwhere(open_cells)[rarest_first]:
        for target in range(len(table.marked)):
            if budget.alarm[0]:
                return
            if target != table.successor[state, letter]:
                successor = table.successor.copy()
                successor[state, letter] = target
                yield table._replace(successor=successor)


def _shortest_difference(ours: Table, other: Table, tolerance: float) -> list[int] | None:
    if ours.marked[0] != other.marked[0]:
        return []
    paths: dict[tuple[int, int], list[int]] = {(0, 0): []}
    queue = [(0, 0)]
    for one, two in queue:
        differs = np.abs(ours.reward[one] - other.reward[two]) > 2 * tolerance
        differs |= ours.marked[ours.successor[one]] != other.marked[other.successor[two]]
        if differs.any():
            return [*paths[one, two], int(differs.argmax())]
        pairs = zip(ours.successor[one].tolist(), other.successor[two].tolist(), strict=True)
        for letter, pair in enumerate(pairs):
            if pair not in paths:
                paths[pair] = [*paths[one, two], letter]
                queue.append(pair)
    return None
