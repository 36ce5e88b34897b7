"""Lay out traces and drafts for the annealer, and read back what it finds."""

import math
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Ints, Longs
from kibitz.core.automata.replay import NOWHERE
from kibitz.core.automata.traces import ENDED, GOES_ON
from kibitz.core.inference.annealing import ENDINGS, Bench, Chain, Steps, anneal
from kibitz.core.inference.budget import Budget
from kibitz.core.inference.drafts import END, Alphabet, Draft, Rule
from kibitz.core.inference.moves import ABSENT, FIRST_LITERAL, TARGET, Book, Dice
from kibitz.core.inference.obedience import Advice
from kibitz.core.inference.sample import Sample, spans

MOST_STATES = 48
_MOST_KINDS = 32  # of reward. With more, rewards say so much that merging does well.
_MOST_RULES = 64  # for one state
_SPARE_STATES, _SPARE_RULES = 6, 6
_FIRST_STAGE, _FIRST_WORKING_SET = 200, 30_000  # steps
_STEPS_PER_CONFLICT, _CHANGES_PER_CONFLICT = 50_000, 50  # about as long as one takes
_GOLDEN_RATIO = (1 + 5**0.5) / 2


class Schedule(NamedTuple):
    changes: int
    first_weight: float
    last_weight: float
    most_states: int


def can_start_from(draft: Draft) -> bool:
    return 0 < len(draft.rules) <= MOST_STATES and max(map(len, draft.rules)) <= _MOST_RULES


class LocalSearch:
    """Anneals on a working set of traces, which takes in those that its results get wrong."""

    def __init__(self, sample: Sample, most_wrong: int, budget: Budget) -> None:
        self.sample, self.most_wrong, self.budget = sample, most_wrong, budget
        self.nearest: Draft | None = None  # the best result that did not fit
        self._nearest_score = math.inf
        zero = sample.payments.zero
        self._idle_amount = zero if sample.idle_amount is None else sample.idle_amount
        self._order = self._telling_first()
        self._most_steps = _FIRST_WORKING_SET
        self._steps = self._working_set()
        self._chains = 0

    def _telling_first(self) -> Longs:
        """Shuffle the traces, and take those with and without an event by turns."""
        traces, (low, high) = self.sample.traces, self.sample.ranges
        paid = np.flatnonzero((low > self._idle_amount) | (high < self._idle_amount))
        shuffled = np.argsort(np.arange(len(traces)) * _GOLDEN_RATIO % 1)
        events = np.diff(np.searchsorted(paid, traces.offsets)) + (traces.endings == ENDED)
        eventful = events[shuffled] > 0
        turn = np.where(eventful, np.cumsum(eventful), np.cumsum(~eventful))
        return shuffled[np.argsort(turn, kind="stable")]

    def _working_set(self) -> Steps:
        sample, traces = self.sample, self.sample.traces
        ends = np.minimum(np.cumsum(np.diff(traces.offsets)[self._order]), self._most_steps)
        count = min(int(np.searchsorted(ends, self._most_steps)) + 1, len(ends))
        offsets = np.append(0, ends[:count])
        at = spans(traces.offsets[self._order[:count]], offsets)
        paid = sample.payments.plainest(*(each[at] for each in sample.ranges))
        occurs = np.bincount(paid, minlength=len(sample.payments.amounts)) > 0
        occurs[self._idle_amount] = True
        kind_of = np.cumsum(occurs)
        kinds = np.where(np.isnan(traces.rewards[at]), 0, kind_of[paid])
        sizes = [size for power in range(12) if (size := _FIRST_STAGE * 3**power) < len(at) / 2]
        counts = np.arange(len(at) + 2.0)
        return Steps(
            traces.letters[at].astype(np.uint32),
            (ENDINGS * kinds + sample.step_endings[at] + 1).astype(np.uint32),
            offsets,
            np.array([0, *sorted({*np.searchsorted(offsets, sizes).tolist(), count})]),
            np.append(sample.payments.zero, np.flatnonzero(occurs)).astype(np.int32),
            int(ENDINGS * kind_of[self._idle_amount] + GOES_ON + 1),
            counts * np.log(counts.clip(1)),
        )

    def _take_in(self, wrong: Longs) -> None:
        lengths = np.diff(self.sample.traces.offsets)
        shortest = wrong[np.argsort(lengths[wrong], kind="stable")[:8]]
        self._order = np.concatenate([shortest, self._order[~np.isin(self._order, shortest)]])
        self._most_steps += min(int(lengths[shortest].sum()), self._most_steps)
        self._steps, self._nearest_score = self._working_set(), math.inf

    def run(
        self, start: Draft, schedule: Schedule, alphabet: Alphabet, advice: Advice
    ) -> Draft | None:
        """The best draft of one chain, if it fits the sample."""
        positives = 2 * np.flatnonzero(alphabet.truth[::2].any(axis=1)).astype(np.int32)
        self.budget.worked += 5
        if len(self._steps.amounts) > _MOST_KINDS or not len(positives):
            return None
        chain, dice = self._chain(start, schedule, alphabet, positives, self._pinned(advice))
        bench = _bench_for(chain.current, self._steps, len(alphabet.labels), len(advice.ceiling))
        changes, alarm = schedule.changes, self.budget.alarm
        score, replayed = anneal(chain, dice, self._steps, advice, bench, changes, alarm)
        replayed += 4 * changes * len(alphabet.labels)  # for compiling the rules
        self.budget.worked += replayed / _STEPS_PER_CONFLICT + changes / _CHANGES_PER_CONFLICT
        if score == math.inf:
            return None
        draft = self._draft_of(chain.best, chain.best_verdicts)
        if score < 0 or self.most_wrong:
            wrong = np.flatnonzero(self.sample.mistakes(draft.table(alphabet)) != NOWHERE)
            if len(wrong) <= self.most_wrong:
                return draft
            if not self.most_wrong:
                self._take_in(wrong)
        if score < self._nearest_score:
            self.nearest, self._nearest_score = draft, score if score >= 0 else math.inf
        return None

    def _pinned(self, advice: Advice) -> bool:
        """Whether the empty label must stay put: by assumption, or since no trace has it."""
        may_idle = bool((advice.ceiling >= self.sample.payments.zero).all())
        unseen = all(self.sample.traces.alphabet[:1])
        return self.sample.idle_amount is not None or (unseen and may_idle)

    def _chain(
        self, start: Draft, schedule: Schedule, alphabet: Alphabet, positives: Ints, pinned: bool
    ) -> tuple[Chain, Dice]:
        self._chains += 1
        room = max(min(schedule.most_states, MOST_STATES), len(start.rules)) + _SPARE_STATES
        book = _book_of(start, room, len(positives), pinned)
        weights = np.array([schedule.first_weight, schedule.last_weight], float)
        verdicts = np.zeros((*book.rules.shape[:2], 2), np.int32)
        seed = np.array([self._chains + (len(self.sample.traces.letters) << 20)])
        scratch = np.empty((3, room), np.int32)
        return (
            Chain(book, _blank(book), _blank(book), verdicts, weights, not self.most_wrong),
            Dice(seed, alphabet.truth, positives, scratch[0], scratch[1:], pinned),
        )

    def _draft_of(self, book: Book, verdicts: Ints) -> Draft:
        rows, amounts = [], self.sample.payments.amounts
        for state, length in enumerate(book.lengths.tolist()):
            listed = (each[state, :length].tolist() for each in (book.rules, verdicts))
            rules = [
                Rule(
                    tuple(sorted(set(literals) - {ABSENT})),
                    END if ends else target,
                    float(amounts[amount]),
                )
                for (target, *literals), (amount, ends) in zip(*listed, strict=True)
            ]
            rows.append([rule for rule in reversed(rules) if rule != Rule((), state, 0.0)])
        return Draft.reachable_part(rows)


def _book_of(draft: Draft, states: int, propositions: int, pinned: bool) -> Book:
    most_rules = max(min(propositions, 12), *map(len, draft.rules)) + _SPARE_RULES
    widest = max((len(rule.literals) for row in draft.rules for rule in row), default=0)
    rules = np.full((states, most_rules, FIRST_LITERAL + max(widest, 3)), ABSENT, np.int32)
    lengths = np.zeros(states, np.int32)
    for state, row in enumerate(draft.rules):
        rules[state, 0, TARGET], at = state, 1
        for literals, target, _ in reversed(row):
            to = state if target == END else target
            if any(literal % 2 == 0 for literal in literals):
                columns = [to, *sorted(literals, key=lambda literal: literal % 2)]
                rules[state, at, : len(columns)] = columns
                at += 1
            elif not pinned:
                rules[state, 0, TARGET] = to
        lengths[state] = at
    return Book(rules, lengths)


def _blank(like: Book) -> Book:
    return Book(np.zeros_like(like.rules), np.zeros_like(like.lengths))


def _bench_for(book: Book, steps: Steps, letters: int, advice_states: int) -> Bench:
    states, rules, _ = book.rules.shape
    return Bench(
        _blank(book),
        np.zeros((states * letters, 2), np.uint32),
        np.zeros(states * rules * ENDINGS * len(steps.amounts), np.int32),
        np.zeros((states, rules, 3), np.int32),
        np.zeros((2, len(steps.stages))),
        np.empty((states * advice_states, 2), np.int32),
        np.empty((states, max(advice_states, 1)), bool),
    )
