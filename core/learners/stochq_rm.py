"""StochQ-RM: training while the reward machines are learned from counterexamples and advice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kibitz.core.automata.replay import NOWHERE, mistaken_steps
from kibitz.core.automata.traces import TraceSet
from kibitz.core.hypotheses.hypothesis import Hypothesis
from kibitz.core.learners.episodes import trace_of
from kibitz.core.learners.fixed_machines import FixedMachines
from kibitz.core.learners.interfaces import Agent, Beliefs, World


class Mistake(NamedTuple):
    episode: int  # counted from 1
    step: int  # the first that the machine got wrong, counted from 0
    states: int  # of the machine learned next


@dataclass(frozen=True)
class Student:
    """One player's knowledge of its task. `mistakes` runs parallel to the hypothesis's sample."""

    hypothesis: Hypothesis
    sees: frozenset[str]
    mistakes: list[Mistake] = field(default_factory=list)


class StochQRM(FixedMachines):
    """With a Q-learning agent this is the paper's method; with the planner, `stochq-plan`."""

    def __init__(self, world: World, agent: Agent, students: Sequence[Student | None]) -> None:
        """`students` has None for a player with no task."""
        self.students = students
        super().__init__(world, agent, self._current_beliefs())

    def train(self, until: int) -> None:
        """Algorithm 3. `Hypothesis.observe` holds lines 15 to 21."""
        world, tally = self.world, self.tally
        if tally.episodes == 0:
            for each in filter(None, self.students):
                each.hypothesis.observe(TraceSet.of())  # line 7: the first advice
            self.adopt(self._current_beliefs())  # line 8
        while tally.episodes < until:  # line 9
            if world.play(self.agent, self.beliefs, until - tally.episodes, watch=True):  # line 11
                for player, student in enumerate(self.students):
                    if student:
                        self._learn_from_last_episode(player, student)
                self.adopt(self._current_beliefs())  # line 22

    def _learn_from_last_episode(self, player: int, student: Student) -> None:
        world, hypothesis = self.world, student.hypothesis
        trace = trace_of(
            world.episode, self.tally.last_length, player, world.alphabet, student.sees
        )
        (step,) = mistaken_steps(hypothesis.machine, trace).tolist()
        if step != NOWHERE:  # line 14
            hypothesis.observe(trace)
            states = len(hypothesis.machine.states)
            student.mistakes.append(Mistake(self.tally.episodes, step, states))

    def _current_beliefs(self) -> Beliefs:
        hypotheses = [student and student.hypothesis for student in self.students]
        return Beliefs(
            machines=tuple(each.machine if each else None for each in hypotheses),
            advice=tuple(each.advice[0] if each and each.advice else None for each in hypotheses),
        )

    def snapshot(self) -> dict[str, Any]:
        students = [
            {"hypothesis": student.hypothesis.snapshot(), "mistakes": student.mistakes}
            for student in filter(None, self.students)
        ]
        return super().snapshot() | {"students": students}

    def restore(self, snapshot: dict[str, Any]) -> None:
        for student, saved in zip(filter(None, self.students), snapshot["students"], strict=True):
            student.hypothesis.restore(saved["hypothesis"])
            student.mistakes[:] = map(Mistake._make, saved["mistakes"])
        self.adopt(self._current_beliefs())
        super().restore(snapshot)
