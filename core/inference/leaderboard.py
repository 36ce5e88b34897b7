"""The best machine and bounds so far. Every method's machines are checked here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.errors import KibitzError
from kibitz.core.inference.covering import draft_of
from kibitz.core.inference.drafts import Alphabet, Draft
from kibitz.core.inference.obedience import Advice, breach, constrained, telling_labels
from kibitz.core.inference.problem import Problem
from kibitz.core.limits import MACHINE_STATES


class NoMachineError(KibitzError):
    """No machine was found within the limits."""


@dataclass(frozen=True)
class Finding:
    machine: RewardMachine
    lower_bound: int = 1  # on the states of any machine that fits the traces
    advised_bound: int = 1  # and of any that also obeys the advice


@dataclass(frozen=True)
class Entry:
    draft: Draft
    rank: tuple[int, int, int]  # states, traces set aside, and length: lower is better
    write: Callable[[], RewardMachine]

    @property
    def states(self) -> int:
        return self.rank[0]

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

    def _adopt(self, alphabet: Alphabet) -> None:
        self.alphabet = alphabet
        self.advice = Advice.of(self.dfas, alphabet.labels, self.problem.sample.payments)

    @property
    def states_to_beat(self) -> int:
        return min(self.best.states, self.most_states + 1) if self.best else self.most_states + 1

    @property
    def unadvised_to_beat(self) -> int:
        return (
            min(self.fitting.states, self.states_to_beat) if self.fitting else self.states_to_beat
        )

    @property
    def proven(self) -> bool:
        unadvised = self.lower_bound >= self.unadvised_to_beat
        return unadvised and self.advised_bound >= self.states_to_beat

    def raise_bounds(self, unadvised: int = 1, advised: int = 1) -> None:
        if unadvised > self.lower_bound or advised > self.advised_bound:
            self.lower_bound = max(self.lower_bound, unadvised)
            self.advised_bound = max(self.advised_bound, self.lower_bound, advised)
            self._announce()

    def offer(self, draft: Draft) -> None:
        """Keep the draft if it fits and is the best so far."""
        if self.best and draft.states > self.best.states:
            return
        wrong = len(self.problem.wrong_traces(draft.table(self.logged)))
        if wrong > self.problem.options.max_wrong_traces:
            return
        entry = Entry(
            draft, (draft.states, wrong, draft.length), partial(draft.machine, self.logged)
        )
        if self.fitting is None or entry.rank < self.fitting.rank:
            self.fitting = entry
        if self.best and entry.rank >= self.best.rank:
            return
        labels = breach(self.dfas, entry.machine) if self.dfas else None
        if labels is None:
            self.best = entry
            self._announce()
        elif not set(labels) <= set(self.alphabet.labels):
            # Guards reach labels that no trace has, and from now on the search must mind these.
            self._adopt(self.alphabet.extended(labels))

    def impose_advice(self) -> None:
        """If no machine obeys the advice yet, make one that does, at the price of more states."""
        if self.best or self.fitting is None:
            return
        machine = self.fitting.machine
        for dfa in self.dfas:
            machine = constrained(machine, dfa)
        wrong = len(self.problem.wrong_traces(machine.table(self.logged.labels)))
        if wrong <= self.problem.options.max_wrong_traces:
            draft = draft_of(machine, self.alphabet)
            # Its guards are longer than the draft's, which wins if it obeys the advice too.
            self.best = Entry(
                draft, (len(machine.states), wrong, draft.length + 1), lambda: machine
            )
            self._announce()
            self.offer(draft)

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
            f"{none} that fits was found before the search was cut off{known}. At least "
            f"{self.advised_bound} states are needed, and a longer search may find one"
        )
