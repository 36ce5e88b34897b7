"""An experiment as a job: done once to plan its runs, and again when they have all ended."""

from dataclasses import dataclass

from kibitz.core.schema import Schema
from kibitz.core.work.context import Context
from kibitz.core.work.experiment import plan_runs, summarise
from kibitz.core.work.experiment_request import ExperimentRequest
from kibitz.core.work.experiment_result import ExperimentResult, RunOutcome, SharedAdvice
from kibitz.core.work.run import RunRequest, RunResult
from kibitz.service.store.records import Assignment, EndedRun


@dataclass(frozen=True)
class NamedRuns:
    runs: dict[str, RunRequest]
    checkpoint: bytes


class _Plan(Schema):
    runs: list[tuple[str, int]]  # each job's arm and seed, in order
    shared_advice: dict[str, dict[str, SharedAdvice]]


def perform(
    request: ExperimentRequest, context: Context, assignment: Assignment
) -> NamedRuns | ExperimentResult:
    if context.resume_from is None:
        runs, advice = plan_runs(request, context)
        plan = _Plan(runs=[(run.arm, run.seed) for run in runs], shared_advice=advice)
        named = {f"{run.arm}, seed {run.seed}": run.request for run in runs}
        return NamedRuns(named, plan.model_dump_json().encode())
    plan = _Plan.model_validate_json(context.resume_from)
    outcomes = [
        _outcome(*place, run) for place, run in zip(plan.runs, assignment.runs, strict=True)
    ]
    return summarise(request, outcomes, plan.shared_advice)


def _outcome(arm: str, seed: int, run: EndedRun) -> RunOutcome:
    if run.result is not None:
        return RunOutcome.of(arm, seed, RunResult.model_validate_json(run.result), run.id)
    status = "cancelled" if run.error is None else "failed"
    return RunOutcome(arm=arm, seed=seed, status=status, error=run.error, job=run.id)
