"""What a run learned about each player's task, set against the truth."""

from collections.abc import Iterator
from contextlib import suppress

from kibitz.core.advice.advisor import Advisor
from kibitz.core.advice.forms import rejects_something
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.equilibria.attainable import attainable_difference
from kibitz.core.errors import LimitError
from kibitz.core.games.model import GameModel
from kibitz.core.learners.stochq_rm import Student
from kibitz.core.schema import Notice
from kibitz.core.work.run_result import Counterexample, PlayerReport
from kibitz.core.work.run_setup import Arena


def report_player(
    arena: Arena,
    player: int,
    machine: RewardMachine | None,
    student: Student | None,
    advisor: Advisor | None,
) -> PlayerReport:
    truth = arena.game.players[player].machine
    equivalent, witness = None, None
    if machine and truth and isinstance(arena, GameModel):
        # Past the limit it stays unknown, which is no reason to lose the run.
        with suppress(LimitError):
            witness = attainable_difference(arena, player, machine)
            equivalent = witness is None
    report = PlayerReport(
        machine=machine,
        true_machine=truth,
        equivalent=equivalent,
        witness=witness,
        queries_used=advisor.queries_used if advisor else 0,
        transcript=advisor.transcript if advisor else [],
    )
    if student is None:
        return report
    hypothesis = student.hypothesis
    refuted = [hypothesis.given_advice[index] for index in hypothesis.refuted]
    refuted += [each.dfa for each in report.transcript if each.dfa and each.verdict == "refuted"]
    counterexamples = [
        Counterexample(**mistake._asdict(), trace=trace)
        for mistake, trace in zip(student.mistakes, hypothesis.sample, strict=True)
    ]
    advice = next(iter(hypothesis.advice), None)
    return report.model_copy(
        update={"advice": advice, "refuted_advice": refuted, "counterexamples": counterexamples}
    )


def player_warnings(name: str, report: PlayerReport, student: Student | None) -> Iterator[Notice]:
    if student and not student.hypothesis.sample.rewards.any():
        message = f"{name}'s task never paid a reward, so its learned machine says little."
        yield Notice(code="no_reward_seen", message=message)
    if report.equivalent is False:
        message = f"{name}'s machine differs from the true one; see its witness."
        yield Notice(code="machine_differs", message=message)
    if report.refuted_advice:
        message = f"Play refuted advice for {name}, which was dropped."
        yield Notice(code="advice_refuted", message=message)
    if report.advice and not rejects_something(report.advice):
        message = f"The advice for {name} accepts every sequence, so it rules nothing out."
        yield Notice(code="advice_rules_nothing_out", message=message)


def lemma_episode_length(arena: Arena, reports: list[PlayerReport]) -> int | None:
    """Eq. 8: the episode length from which Lemma 1 promises the true machines."""
    if not isinstance(arena, GameModel):
        return None
    advice = [dfa for each in reports for dfa in (each.advice, *each.refuted_advice) if dfa]
    largest_advice = max((len(dfa.states) for dfa in advice), default=1)
    sizes = [len(each.true_machine.states) + 1 for each in reports if each.true_machine]
    states = len(arena.dynamics.terminal)
    return max((states * size * max(2 * largest_advice, size) for size in sizes), default=None)
