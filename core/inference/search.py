"""The anytime search for the smallest machine that fits.

State merging and annealing find machines, and may assume what they like. Cliques and SAT prove
bounds, and assume nothing. They take turns, each round longer than the last, until the two meet.
"""

from functools import cache
from itertools import count

import numpy as np

from kibitz.core.automata.machines import Table
from kibitz.core.automata.traces import UNKNOWN, TraceSet
from kibitz.core.inference.budget import Budget
from kibitz.core.inference.chains import Chains
from kibitz.core.inference.cliques import find_clique
from kibitz.core.inference.covering import cover, cover_as_used
from kibitz.core.inference.drafts import BLANK, FINISHED
from kibitz.core.inference.leaderboard import Finding, Leaderboard
from kibitz.core.inference.local_search import MOST_STATES
from kibitz.core.inference.merging import merge_states
from kibitz.core.inference.options import IN_TRAINING
from kibitz.core.inference.problem import Problem
from kibitz.core.inference.proving import Prover
from kibitz.core.inference.sample import steps_taken
from kibitz.core.inference.subsets import bound_despite_wrong_traces, consensus_machines
from kibitz.core.limits import MACHINE_STATES

_FIRST_EFFORT, _GROWTH = 150.0, 1.5
_CHANGES_PER_EFFORT, _MOST_CHANGES = 15, 150_000
_MANY_LABELS, _LATE_TURN, _WORK_AGAINST_ROTE = 256, 8, 100_000
_STEPS_MERGED_FIRST = 400_000
_CLIQUE_ROUNDS, _MOST_CANDIDATES = 4, 20_000


class Search:
    def __init__(self, board: Leaderboard, previous: Finding, budget: Budget) -> None:
        """`previous` was found for some of these traces. Its bound holds, and its machine helps."""
        self.board, self.problem, self.budget = board, board.problem, budget
        self.most_wrong, self.patience = (
            board.problem.options.max_wrong_traces,
            board.problem.options.patience,
        )
        self.chains = Chains(board, previous.machine, budget)
        self._clique = np.zeros(1, np.int32)
        self._provers: dict[bool, Prover] = {}  # by whether it minds the advice
        board.raise_bounds(previous.lower_bound)

    def run(self) -> Finding:
        board = self.board
        board.offer(BLANK)
        if self.problem.sample.has_terminal:
            board.offer(FINISHED)
        # With very many labels, a merged machine is slow to write out and seldom of any use.
        merging_turn = _LATE_TURN if len(board.logged.labels) > _MANY_LABELS else 0
        effort, stale = _FIRST_EFFORT, 0
        for turn in count():
            leader = board.best
            if turn == merging_turn and not (turn and board.fitting):
                self._merge()
            self._bound(turn)
            if self._over:
                break
            self._take_turns(turn, effort, stale)
            stale = stale + 1 if board.best is leader else 0
            effort *= _GROWTH
        if not board.fitting:
            self._merge()
        board.impose_advice()
        self.chains.polish()
        board.tidy()
        return board.finding()

    def _take_turns(self, turn: int, effort: float, stale: int) -> None:
        """Annealing gets less of the work, the longer it has found nothing."""
        started = self.budget.worked
        self._anneal(effort / (1 + stale / 8))
        effort = max(effort, self.budget.worked - started)  # A chain is never cut short.
        if self.most_wrong:
            self._seek_consensus(turn)
        if self.board.fitting and not self.board.fitting.rank.by_rote:
            self.board.impose_advice()
        for advised in (False, True) if self.board.dfas else (False,):
            self._prove(effort if self.patience is None else effort / 4, advised)

    @property
    def _over(self) -> bool:
        board, worked = self.board, self.budget.worked
        if not self.budget.left:
            return True
        if board.proven:
            return not (board.best and board.best.rank.by_rote and worked < _WORK_AGAINST_ROTE)
        if self.patience is None or board.states_to_beat > board.most_states:
            return False
        gap = max(board.states_to_beat - board.advised_bound, 1)
        return worked >= self.chains.level_since + gap * self.patience

    def _merge(self) -> None:
        """Get a first machine. This goes on past the limits, hastily, since one is needed."""
        board = self.board
        for view in self.problem.views:
            # Of a huge sample, a part that stays in the processor's cache is often enough.
            stride = len(view.traces.letters) // _STEPS_MERGED_FIRST
            part = view.select(np.arange(0, len(view.traces), stride)) if stride > 1 else None
            leader = board.fitting
            for sample in filter(None, (part, view)):
                most = leader.states - 1 if leader else MACHINE_STATES.value
                wanted = board.fitting is leader and not (leader and self.budget.alarm[0])
                if wanted and sample.tree.consistent:
                    merged = merge_states(sample, most, self.budget)
                    if merged:
                        board.offer(cover(*merged, board.logged))

    def _bound(self, turn: int) -> None:
        sample, wanted = self.problem.sample, self.board.unadvised_to_beat
        if self.board.lower_bound >= wanted or turn >= _CLIQUE_ROUNDS:
            return
        if not self.most_wrong:
            candidates = min(8 * 4**turn * wanted, _MOST_CANDIDATES)
            clique = find_clique(sample, candidates, wanted - sample.has_terminal, self.budget)
            if len(clique) > len(self._clique):
                self._clique, self._provers = clique, {}
            self.board.raise_bounds(len(self._clique) + sample.has_terminal)
        elif turn == _CLIQUE_ROUNDS - 1:
            bound = bound_despite_wrong_traces(sample, self.most_wrong, wanted, self.budget)
            self.board.raise_bounds(bound)

    def _anneal(self, effort: float) -> None:
        stop = self.budget.worked + effort
        while (
            self.board.lower_bound <= MOST_STATES and self.budget.worked < stop and not self._over
        ):
            self.chains.run_next(min(int(effort * _CHANGES_PER_EFFORT), _MOST_CHANGES))

    def _seek_consensus(self, turn: int) -> None:
        limits = (self.most_wrong, self.board.states_to_beat, turn, self.budget)
        for view in self.problem.views:
            for merged in consensus_machines(view, *limits):
                self.board.offer(cover(*merged, self.board.logged))

    def _prove(self, effort: float, advised: bool) -> None:
        board = self.board
        advice = board.advice if advised else board.no_advice
        if advised not in self._provers or self._provers[advised].advice is not advice:
            self._provers[advised] = Prover(
                self.problem.sample, advice, self._clique, self.most_wrong
            )
        prover = self._provers[advised]
        if advised:
            table = prover.advance(board.advised_bound, board.states_to_beat, effort, self.budget)
            board.raise_bounds(advised=prover.states)
        else:
            table = prover.advance(board.lower_bound, board.unadvised_to_beat, effort, self.budget)
            board.raise_bounds(prover.states)
        if table:
            self._offer_table(table, advised)

    def _offer_table(self, table: Table, advised: bool) -> None:
        alphabet = self.board.alphabet if advised else self.board.logged
        self.board.offer(cover_as_used(table, self.problem.sample, alphabet))
        if advised:  # Obeying the advice may take edges that no trace does.
            self.board.offer(cover(table, np.ones(table.reward.shape, bool), alphabet))


@cache
def load_kernels() -> None:
    """Compile the kernels or read them from the cache, which must not eat into a time limit."""
    traces = TraceSet.from_arrays([["a"]], [0, 0], [0.0, 1.0], [0, 2], [UNKNOWN])
    board = Leaderboard(Problem.of(traces, IN_TRAINING), ("a",))
    Search(board, Finding(BLANK.machine(board.logged)), Budget(None, None)).run()
    steps_taken(np.zeros((1, 1), np.int32), traces)
