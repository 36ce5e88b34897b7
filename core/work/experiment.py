"""An experiment: plan a run for each arm and seed, perform them, and sum them up."""

from collections.abc import Mapping
from contextlib import closing
from typing import NamedTuple

from kibitz.core.automata.traces import TraceSet
from kibitz.core.errors import KibitzError
from kibitz.core.games.environments.installed import rules_of
from kibitz.core.work.context import Context
from kibitz.core.work.experiment_request import ExperimentRequest
from kibitz.core.work.experiment_result import ExperimentResult, RunOutcome, SharedAdvice
from kibitz.core.work.experiment_runs import PlannedRun, perform_runs
from kibitz.core.work.experiment_summary import summarise
from kibitz.core.work.run_request import RunRequest
from kibitz.core.work.run_setup import open_advisors

__all__ = [
    "ExperimentRequest",
    "ExperimentResult",
    "Plan",
    "PlannedRun",
    "RunOutcome",
    "compare",
    "plan_runs",
    "summarise",
]


class Plan(NamedTuple):
    runs: list[PlannedRun]
    shared_advice: dict[str, dict[str, SharedAdvice]]  # by arm, then by player


def compare(
    request: ExperimentRequest, context: Context = Context(), *, workers: int | None = None
) -> ExperimentResult:
    """Run the experiment on this machine, by default on all its cores."""
    plan = plan_runs(request, context)
    outcomes: list[RunOutcome] = []
    context.report({"done": 0, "total": len(plan.runs)})
    with closing(perform_runs(plan.runs, context, workers)) as finished:
        for outcome in finished:
            outcomes.append(outcome)
            context.report({"done": len(outcomes), "total": len(plan.runs)})
    return summarise(request, outcomes, plan.shared_advice)


def plan_runs(request: ExperimentRequest, context: Context = Context()) -> Plan:
    """The runs, seed by seed, so that all arms advance together. Shared advice is asked for now."""
    arms = {name: request.run(name) for name in request.arms}
    shared = _share_advice(arms, context) if request.share_advice else {}
    for name, by_player in shared.items():
        advice = {player: each.dfa for player, each in by_player.items() if each.dfa}
        arms[name] = arms[name].model_copy(update={"advice": advice, "llm": None})
    runs = [
        PlannedRun(name, seed, run.model_copy(update={"seed": seed}))
        for seed in request.seeds
        for name, run in arms.items()
    ]
    return Plan(runs, shared)


def _share_advice(
    arms: Mapping[str, RunRequest], context: Context
) -> dict[str, dict[str, SharedAdvice]]:
    """Arms that ask in the same way get the same answers."""
    answers: dict[str, dict[str, SharedAdvice]] = {}
    shared = {}
    for name, run in arms.items():
        if run.advice == "llm" and run.llm_options:
            way = run.llm_options.model_dump_json()
            if way not in answers:
                answers[way] = _ask(run, context)
            shared[name] = answers[way]
    return shared


def _ask(run: RunRequest, context: Context) -> dict[str, SharedAdvice]:
    answers = {}
    for player, advisor in open_advisors(run, rules_of(run.game), context, {}).items():
        dfa = advisor.advise(TraceSet.of())
        if advisor.lost:
            cause = advisor.transcript[-1].problem
            raise KibitzError(f"share_advice: the LLM was lost while advising {player}: {cause}")
        answers[player] = SharedAdvice(
            dfa=dfa,
            queries_used=advisor.queries_used,
            backend=advisor.backend_name,
            transcript=advisor.transcript,
        )
    return answers
