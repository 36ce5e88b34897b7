"""Which chain the annealer runs next: from where, on which view, and how strictly."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import count, cycle

from kibitz.core.automata.machines import RewardMachine
from kibitz.core.automata.translation import as_machine
from kibitz.core.inference.budget import Budget
from kibitz.core.inference.covering import draft_of
from kibitz.core.inference.drafts import BLANK, Draft
from kibitz.core.inference.leaderboard import Leaderboard
from kibitz.core.inference.local_search import MOST_STATES, LocalSearch, Schedule, can_start_from

# First and last weights of the loss. Few traces need high ones, and many traces low ones.
_WEIGHTS = ((1.0, 10.0), (0.5, 4.0), (2.0, 20.0), (0.5, 10.0), (0.1, 2.0))
_FORGIVING = 0.1  # scales them where some traces may be wrong
_POLISHING_CHANGES = 1_000
_LEAST_ROOM = 16  # states: a chain passes through larger machines than it ends with


class Chains:
    def __init__(self, board: Leaderboard, previous: RewardMachine, budget: Budget) -> None:
        self.board, self.previous, self.budget = board, previous, budget
        self.level_since = math.inf  # the work done when a chain first got to the best size
        self._annealers: dict[int, LocalSearch] = {}  # by view
        # The likelier view gets most chains. The periods of these cycles share no factor.
        self._views, self._weights = cycle([0] * 6 + [-1]), cycle(_WEIGHTS)
        self._starts = self._each_start()

    def run_next(self, changes: int) -> None:
        (start, advised), (first, last) = next(self._starts), next(self._weights)
        scale = _FORGIVING if self.board.problem.options.max_wrong_traces else 1.0
        self._run(next(self._views), start, advised, changes, (first * scale, last * scale))

    def polish(self) -> None:
        """Among machines of the best size, look for a shorter one: it is likelier to be true."""
        for weight in (2.0, 10.0, 4.0):
            best = self.board.best
            if not best or not best.draft.length or not can_start_from(best.draft):
                return
            if not self.budget.alarm[0]:
                self._run(0, best.draft, True, _POLISHING_CHANGES, (weight, 10.0))
            if self.board.best is best:
                return

    def _each_start(self) -> Iterator[tuple[Draft | None, bool]]:
        """Each with whether to mind the advice. That blocks some paths, so not all chains do."""
        board = self.board
        yield self._draft(self.previous), True
        for turn in count():
            odd = bool(turn % 2)
            yield (self._outline, True) if self._outline and not odd else (BLANK, False)
            yield self._annealer(0).nearest, odd
            leader = board.best if odd and board.best else board.fitting
            yield leader.draft if leader else None, True

    @cached_property
    def _outline(self) -> Draft | None:
        """The states and edges of the advice, which are often some of the machine's."""
        return self._draft(as_machine(self.board.dfas[0])) if self.board.dfas else None

    def _draft(self, machine: RewardMachine) -> Draft | None:
        small = len(machine.states) <= MOST_STATES
        return draft_of(machine, self.board.alphabet) if small else None

    def _annealer(self, view: int) -> LocalSearch:
        problem = self.board.problem
        view %= len(problem.views)
        if view not in self._annealers:
            most_wrong = problem.options.max_wrong_traces
            self._annealers[view] = LocalSearch(problem.views[view], most_wrong, self.budget)
        return self._annealers[view]

    def _run(
        self,
        view: int,
        start: Draft | None,
        advised: bool,
        changes: int,
        weights: tuple[float, float],
    ) -> None:
        board, to_beat = self.board, self.board.states_to_beat
        draft = self._annealer(view).run(
            start if start and can_start_from(start) else BLANK,
            Schedule(changes, *weights, most_states=max(2 * to_beat, _LEAST_ROOM)),
            board.alphabet if advised else board.logged,
            board.advice if advised else board.no_advice,
        )
        if draft:
            board.offer(draft)
            level = board.best and draft.states == board.best.states
            if level and (draft.states < to_beat or self.level_since == math.inf):
                self.level_since = self.budget.worked
