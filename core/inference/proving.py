"""Lazy, incremental SAT: encode only the shortest prefixes that the last candidate got wrong."""

import math
from collections import deque
from collections.abc import Iterator
from itertools import islice

import numpy as np

from kibitz.core.arrays import Ints
from kibitz.core.automata.machines import Table
from kibitz.core.automata.replay import NOWHERE
from kibitz.core.inference.budget import Budget
from kibitz.core.inference.encoding import Clauses, Encoding
from kibitz.core.inference.obedience import Advice
from kibitz.core.inference.sample import Sample

# About as much of each as takes the time of one conflict.
_CLAUSES_PER_CONFLICT, _PROPAGATIONS_PER_CONFLICT = 60, 1_000
_VARIABLES_PER_CONFLICT, _STEPS_PER_CONFLICT = 500, 30_000
_CLAUSES_AT_ONCE = 2_000
_CONFLICTS_AT_ONCE = 10_000  # Ctrl-C is seen between calls.
_MOST_CLAUSES = 8_000_000  # about 600 MB


class Prover:
    """Tries one size after another. No machine with fewer than `states` states fits."""

    def __init__(self, sample: Sample, advice: Advice, clique: Ints, most_wrong: int) -> None:
        self.sample, self.advice, self.clique, self.most_wrong = sample, advice, clique, most_wrong
        self.states = 1
        self._attempt: Attempt | None = None
        self._needed: dict[int, int] = {}  # the prefixes that refuted the last size

    def advance(self, least: int, below: int, work: float, budget: Budget) -> Table | None:
        """Work on for a while, from a proven size. Return a smallest machine, if one turns up."""
        self.states = max(self.states, least)
        stop = budget.worked + min(work, budget.left)
        while self.states < below and budget.left and budget.worked < stop:
            if self.advice.successor.shape[1] * self.states**2 > _MOST_CLAUSES / 4:
                return None
            if self._attempt is None or len(self._attempt.encoding.states) != self.states:
                size = (self.states, self.clique, self.most_wrong)
                self._attempt = Attempt(Encoding(self.sample, self.advice, *size), self._needed)
            table = self._attempt.solve(stop, budget)
            if not self._attempt.refuted:
                return table
            self._needed = self._attempt.encoding.encoded
            self.states += 1
        return None


class Attempt:
    """One size's solver, which can be put down and taken up again."""

    def __init__(self, encoding: Encoding, needed: dict[int, int]) -> None:
        # Imported late, since most small jobs never need it. Glucose is no faster here, and
        # heeds an interrupt only when it restarts, which can be seconds later.
        from pysat.solvers import Minisat22

        self.encoding, self.solver = encoding, Minisat22()
        self.refuted = False
        self.waiting: deque[Clauses] = deque([encoding.frame()])
        self.waiting.extend(encoding.prefix(trace, length) for trace, length in needed.items())
        self._clauses = self._rounds = 0
        self._worked = 0.0

    def solve(self, stop: float, budget: Budget) -> Table | None:
        """A machine that fits, unless there is none or the work done reaches `stop`."""
        while budget.left and budget.worked < stop and self._clauses < _MOST_CLAUSES:
            if self.waiting:
                self._add_clauses(budget)
                continue
            satisfiable = self._call_solver(stop - budget.worked, budget)
            self.refuted = satisfiable is False
            if self.refuted:
                break
            if satisfiable:
                table = self.encoding.table(np.array(self.solver.get_model()))
                budget.worked += 3 + self.encoding.variables / _VARIABLES_PER_CONFLICT
                if self._fits_or_learn(table, budget):
                    return table
        return None

    def each_machine(self, budget: Budget) -> Iterator[Table]:
        """Machines that fit, each with other edges than those before."""
        while table := self.solve(math.inf, budget):
            yield table
            self.waiting.append(self.encoding.other_edges_than(table))

    def _add_clauses(self, budget: Budget) -> None:
        clauses = list(islice(self.waiting[0], _CLAUSES_AT_ONCE))
        if len(clauses) < _CLAUSES_AT_ONCE:
            self.waiting.popleft()
        self.solver.append_formula(clauses)
        self._clauses += len(clauses)
        budget.worked += len(clauses) / _CLAUSES_PER_CONFLICT

    def _call_solver(self, work: float, budget: Budget) -> bool | None:
        conflicts = int(min(work, budget.left, _CONFLICTS_AT_ONCE)) + 1
        self.solver.conf_budget(conflicts)
        self.solver.prop_budget(
            conflicts * _PROPAGATIONS_PER_CONFLICT + 2 * self.encoding.variables
        )
        with budget.interrupting(self.solver.interrupt):
            satisfiable: bool | None = self.solver.solve_limited(expect_interrupt=True)
        counts = self.solver.accum_stats()
        worked = counts["conflicts"] + counts["propagations"] / _PROPAGATIONS_PER_CONFLICT
        budget.worked += 1 + worked - self._worked
        self._worked = worked
        return satisfiable

    def _fits_or_learn(self, table: Table, budget: Budget) -> bool:
        encoding, sample = self.encoding, self.encoding.sample
        mistakes = sample.mistakes(table)
        wrong = np.flatnonzero(mistakes != NOWHERE)
        budget.worked += len(sample.traces.letters) / _STEPS_PER_CONFLICT
        if len(wrong) <= encoding.most_wrong:
            return True
        self._rounds += 1
        wanted = 1 + encoding.most_wrong + self._rounds // 4
        nodes: set[int] = set()  # Traces that share a prefix make the same mistake.
        for trace in wrong[np.argsort(mistakes[wrong], kind="stable")].tolist():
            step, (start, end) = int(mistakes[trace]), sample.traces.offsets[trace : trace + 2]
            node = int(sample.tree.node_of_step[start + step]) if start < end else 0
            if step >= encoding.encoded.get(trace, 0) and node not in nodes:
                self.waiting.append(encoding.prefix(trace, step + 1))
                nodes.update(() if encoding.most_wrong else [node])
                if len(self.waiting) == wanted:
                    break
        return False
