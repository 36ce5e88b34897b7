"""The one loop of advise, refute and infer (Algorithm 3, lines 15 to 21), for every caller."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Protocol

import numpy as np

from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.automata.minimisation import matching_states
from kibitz.core.automata.replay import NOWHERE, mistaken_steps, refuting_steps
from kibitz.core.automata.traces import TraceSet
from kibitz.core.inference.budget import Budget
from kibitz.core.inference.leaderboard import Finding, Leaderboard
from kibitz.core.inference.obedience import breach
from kibitz.core.inference.options import SearchOptions
from kibitz.core.inference.problem import Problem
from kibitz.core.inference.search import Search, load_kernels


class AdviceSource(Protocol):
    def advise(self, traces: TraceSet, tolerance: float) -> DFA | None:
        """Advice that these traces do not refute, if any can be had."""


@dataclass(frozen=True)
class Revision:
    """What one batch of traces did to a hypothesis."""

    counterexamples: list[int]  # the traces of the batch that the machine got wrong
    version: int
    before: RewardMachine
    after: RewardMachine

    @property
    def changed(self) -> bool:
        return self.after is not self.before

    @cached_property
    def state_map(self) -> dict[str, str]:
        """Each old state that has an equivalent in the new machine, with that equivalent."""
        if not self.changed:
            return {state: state for state in self.before.states}
        return matching_states(self.before, self.after)


class Hypothesis:
    """A reward machine that fits every trace observed so far, and obeys the standing advice.

    The advisor is asked only while none of the given advice stands, and first by `observe`.
    """

    def __init__(
        self,
        propositions: Iterable[str] = (),
        advice: Iterable[DFA] = (),
        advisor: AdviceSource | None = None,
        options: SearchOptions = SearchOptions(),
        advised_traces: float = math.inf,
    ) -> None:
        """Once it has more traces than `advised_traces`, advice no longer binds the machine."""
        self.advised_traces = advised_traces
        self.propositions = tuple(dict.fromkeys(propositions))
        self.given_advice = tuple(advice)
        self.advisor = advisor
        self.options = options
        self.version = 0  # rises by one whenever the machine changes
        self.sample = TraceSet.of()
        self.advice: tuple[DFA, ...] = self.given_advice  # what stands, given or from the advisor
        self.refuted: list[int] = []  # positions in `given_advice`
        blank = RewardMachine(propositions=self.propositions, initial="v0", transitions=())
        self.finding = Finding(blank)

    @property
    def machine(self) -> RewardMachine:
        return self.finding.machine

    def observe(
        self, traces: TraceSet, report: Callable[[Finding], None] | None = None
    ) -> Revision:
        """Take in a batch. If that fails, as when traces contradict, nothing has changed."""
        return self.observe_prepared(traces, None, report)

    def observe_prepared(
        self, traces: TraceSet, problem: Problem | None, report: Callable[[Finding], None] | None
    ) -> Revision:
        """`observe`, for a caller that may already have made a `Problem` of all the traces."""
        before, tolerance = self.machine, self.options.tolerance
        counterexamples = np.flatnonzero(mistaken_steps(before, traces, tolerance) != NOWHERE)
        seen = self.sample + traces if len(self.sample) else traces
        if len(counterexamples):  # Contradictions are refused before any advice is paid for.
            problem = problem or Problem.of(seen, self.options, len(self.sample))
        refuted = [
            index
            for index, dfa in enumerate(self.given_advice)
            if index in self.refuted or (refuting_steps(dfa, traces, tolerance) != NOWHERE).any()
        ]
        advice = tuple(dfa for index, dfa in enumerate(self.given_advice) if index not in refuted)
        if not advice and self.advisor and (advised := self.advisor.advise(seen, tolerance)):
            advice = (advised,)
        if len(counterexamples) or self._is_unsettled_by(advice):
            binding = advice if len(seen) <= self.advised_traces else ()
            self._adopt(self._infer(seen, problem, binding, report))
        self.sample, self.advice, self.refuted = seen, advice, refuted
        return Revision(counterexamples.tolist(), self.version, before, self.machine)

    def _is_unsettled_by(self, advice: tuple[DFA, ...]) -> bool:
        """Whether the machine breaks new advice, or may owe states to advice that has gone."""
        new = [dfa for dfa in advice if not self.version or dfa not in self.advice]
        gone = any(dfa not in advice for dfa in self.advice)
        spare = len(self.machine.states) > self.finding.lower_bound
        return (gone and spare) or breach(new, self.machine) is not None

    def _adopt(self, finding: Finding) -> None:
        if finding.machine == self.machine:
            self.finding = replace(finding, machine=self.machine)
        else:
            self.finding, self.version = finding, self.version + 1

    def _infer(
        self,
        seen: TraceSet,
        problem: Problem | None,
        advice: tuple[DFA, ...],
        report: Callable[[Finding], None] | None,
    ) -> Finding:
        options, baselines = self.options, [dfa.baseline for dfa in advice]
        if problem is None or not np.isin(baselines, problem.sample.payments.amounts).all():
            problem = Problem.of(seen, options, len(self.sample), baselines)
        named = (name for dfa in advice for name in dfa.propositions)
        names = tuple(dict.fromkeys((*self.machine.propositions, *seen.propositions, *named)))
        seconds = options.time_limit and options.time_limit - problem.seconds
        if seconds is not None:
            load_kernels()
        with Budget(seconds, options.conflict_limit) as budget:
            return Search(Leaderboard(problem, names, advice, report), self.finding, budget).run()

    def snapshot(self) -> dict[str, Any]:
        """All that `observe` has changed, for `archive.pack`. An advisor keeps its own state."""
        return {
            "version": self.version,
            "sample": self.sample.columns(),
            "advice": [dfa.model_dump() for dfa in self.advice],
            "refuted": list(self.refuted),
            "finding": vars(self.finding) | {"machine": self.machine.model_dump()},
        }

    def restore(self, snapshot: Mapping[str, Any]) -> None:
        """Carry on from the snapshot of a hypothesis that was made with the same arguments."""
        self.version, self.refuted = snapshot["version"], list(snapshot["refuted"])
        self.sample = TraceSet.from_arrays(**snapshot["sample"])
        self.advice = tuple(map(DFA.model_validate, snapshot["advice"]))
        machine = RewardMachine.model_validate(snapshot["finding"]["machine"])
        self.finding = Finding(**snapshot["finding"] | {"machine": machine})
