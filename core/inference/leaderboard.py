"""The best machine and bounds so far. Every method's machines are checked here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial, reduce
from typing import NamedTuple

from kibitz.core.automata.machines import DFA, RewardMachine, Table
from kibitz.core.errors import KibitzError
from kibitz.core.inference.covering import draft_of
from kibitz.core.inference.drafts import Alphabet, Draft
from kibitz.core.inference.obedience import Advice, breach, constrained, telling_labels
from kibitz.core.inference.problem import Problem
from kibitz.core.limits import MACHINE_STATES

_MOST_STATES_TIDIED, _MOST_STEPS_TIDIED = 64, 30_000_000  # It comes after the time limit.
_LONGEST_ROTE_CHECKED = 1_000


class NoMachineError(KibitzError):
    """No machine was found within the limits."""


@dataclass(frozen=True)
class Finding:
    machine: RewardMachine
    lower_bound: int = 1  # on the states of any machine that fits the traces
    advised_bound: int = 1  # and of any that also obeys the advice


class Rank(NamedTuple):
    """Lower is better. Among very many labels, a few states can learn any traces by rote."""

    too_large: bool
    by_rote: bool
    states: int
    wrong_traces: int
    length: int


@dataclass(frozen=True)
class Entry:
    draft: Draft
    rank: Rank
    write: Callable[[], RewardMachine]

    @property
    def states(self) -> int:
        return self.rank.states

    @cached_property
    def machine(self) -> RewardMachine:
        return self.write()


class Leaderboard:
    def __init__(
        self,
        problem: Problem,
        propositions: tuple[str, ...],
        advice: Sequence[DFA] = (),
        report: Callable[[Finding], None] | None = None,
    ) -> None:
        self.problem, self.dfas, self.report = problem, advice, report
        self.most_states = problem.options.max_states or MACHINE_STATES.value
        self.logged = Alphabet(propositions, problem.sample.traces.alphabet)
        self.no_advice = Advice.of((), self.logged.labels, problem.sample.payments)
        self._adopt(self.logged.extended(telling_labels(advice)) if advice else self.logged)
        self.fitting: Entry | None = None  # the best that fits the traces
        self.best: Entry | None = None  # the best that also obeys the advice
        self.lower_bound = self.advised_bound = 1
        # The fewest states that are known to be enough, with and without the advice.
        self.states_to_beat = self.unadvised_to_beat = self.most_states + 1

    def _adopt(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.advice = Advice.of(self.dfas, alphabet.labels, self.problem.sample.payments)

    @property
    def proven(self) -> bool:
        unadvised = self.lower_bound >= self.unadvised_to_beat
        return unadvised and self.advised_bound >= self.states_to_beat

    def raise_bounds(self, unadvised: int = 1, advised: int = 1) -> None:
        if unadvised > self.lower_bound or advised > self.advised_bound:
            self.lower_bound = max(self.lower_bound, unadvised)
            self.advised_bound = max(self.advised_bound, self.lower_bound, advised)
            self._announce()

    def _entry(
        self, draft: Draft, table: Table, write: Callable[[], RewardMachine]
    ) -> Entry | None:
        states, wrong = len(table.marked), len(self.problem.wrong_traces(table))
        if wrong > self.problem.options.max_wrong_traces:
            return None
        rank = Rank(states > self.most_states, draft.by_rote, states, wrong, draft.length)
        return Entry(draft, rank, write)

    def offer(self, draft: Draft) -> None:
        """Keep the draft if it fits and is the best so far."""
        if self.best and draft.states > self.best.states and not self.best.rank.by_rote:
            return
        entry = self._entry(draft, draft.table(self.logged), partial(draft.machine, self.logged))
        if entry is None:
            return
        self.unadvised_to_beat = min(self.unadvised_to_beat, entry.states)
        if self.fitting is None or entry.rank < self.fitting.rank:
            self.fitting = entry
        better = self.best is None or entry.rank < self.best.rank
        if (better or entry.states < self.states_to_beat) and self._obeys(entry):
            self.states_to_beat = min(self.states_to_beat, entry.states)
            if better:
                self.best = entry
                self._announce()

    def _obeys(self, entry: Entry) -> bool:
        if not self.dfas:
            return True
        if entry.rank.by_rote and entry.rank.length > _LONGEST_ROTE_CHECKED:
            return False  # The check splits on propositions, and could outlast the time limit.
        labels = breach(self.dfas, entry.machine)
        if labels and not set(labels) <= set(self.alphabet.labels):
            # Guards reach labels that no trace has, and from now on the search must mind these.
            self._adopt(self.alphabet.extended(labels))
        return not labels

    def impose_advice(self) -> None:
        """If no machine obeys the advice yet, make one that does, at the price of more states."""
        if self.best or self.fitting is None:
            return
        machine = reduce(constrained, self.dfas, self.fitting.machine)
        draft = draft_of(machine, self.alphabet)
        if draft.states <= _MOST_STATES_TIDIED:
            self.offer(draft)  # Its guards are shorter, but may stray on labels not yet minded.
        if not self.best:
            self.best = self._entry(draft, machine.table(self.logged.labels), lambda: machine)
        if self.best and self.best.states < self.states_to_beat:
            self.states_to_beat = self.best.states
            self._announce()

    def tidy(self) -> None:
        """Where the traces leave the order of edges open, follow the order of the propositions."""
        if self.best is None or self.best.states > _MOST_STATES_TIDIED or self.best.rank.by_rote:
            return
        states = range(len(self.best.draft.rules))
        quick = len(states) * len(self.problem.sample.traces.letters) <= _MOST_STEPS_TIDIED
        if not self._replace(self.best, self.best.draft.sorted_at(states)) and quick:
            for state in states:
                self._replace(self.best, self.best.draft.sorted_at([state]))

    def _replace(self, entry: Entry, draft: Draft) -> bool:
        """Take a draft in place of the best, if it is as good."""
        if draft == entry.draft:
            return True
        write = partial(Draft.reachable_part(draft.rules).machine, self.logged)
        other = self._entry(draft, draft.table(self.logged), write)
        as_good = other is not None and other.rank <= entry.rank and self._obeys(other)
        if as_good:
            self.best = other
        return as_good

    def _announce(self) -> None:
        if self.report and self.states_to_beat <= self.most_states:
            self.report(self.finding())

    def finding(self) -> Finding:
        if self.best and self.best.states <= self.most_states:
            return Finding(self.best.machine, self.lower_bound, self.advised_bound)
        setting = "max_states" if self.problem.options.max_states else MACHINE_STATES.setting
        none = f"no machine within {setting} = {self.most_states:,}"
        known = f"; the smallest found has {self.best.states:,} states" if self.best else ""
        if self.lower_bound > self.most_states:
            raise NoMachineError(f"{none} fits the traces{known}")
        if self.advised_bound > self.most_states:
            raise NoMachineError(f"{none} fits the traces and obeys the advice{known}")
        raise NoMachineError(
            f"{none} that fits was found before the search was cut off{known}. The lower "
            f"bound is {self.advised_bound}, so a longer search may find one"
        )
