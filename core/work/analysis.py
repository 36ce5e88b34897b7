"""Exact analyses of a Markov game, on its product with the true machines."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.equilibria.certificate import Evaluation
from kibitz.core.equilibria.classes import not_identical, not_zero_sum
from kibitz.core.equilibria.gradients import start_distribution, uniform_distribution
from kibitz.core.equilibria.naming import Naming
from kibitz.core.equilibria.nash_iteration import Iterate, nash_value_iteration, shapley
from kibitz.core.equilibria.potentials import prove_potential, refute_potential
from kibitz.core.equilibria.product import Product, join, profile_on, true_product
from kibitz.core.equilibria.stationarity import FirstOrder, best_response_play
from kibitz.core.games.model import GameModel
from kibitz.core.games.policy import Policy, PolicyTable
from kibitz.core.schema import Notice
from kibitz.core.work.analysis_report import (
    by_player,
    report_cycle,
    report_stage,
    report_states,
    report_worst,
)
from kibitz.core.work.analysis_request import AnalysisRequest, Method, read_distribution
from kibitz.core.work.analysis_result import AnalysisResult, Classification, Stationarity
from kibitz.core.work.certificate import certificate_of
from kibitz.core.work.context import Context, versions

__all__ = ["AnalysisRequest", "AnalysisResult", "analyse"]

_TOLERANCE = 1e-9
_MOST_SWEEPS = {"shapley": 100_000, "nash-value-iteration": 2_000}


@dataclass
class _Findings:
    """A policy, evaluated from every reachable state, and what a method adds to its certificate."""

    policy: PolicyTable
    evaluation: Evaluation
    naming: Naming
    fields: dict[str, Any] = field(default_factory=dict)
    columns: dict[str, Floats] = field(default_factory=dict)  # [playable state, ...]
    warnings: list[Notice] = field(default_factory=list)


def analyse(
    request: AnalysisRequest, context: Context = Context(), policy: PolicyTable | None = None
) -> AnalysisResult:
    """`policy` stands in for the request's, so that a large one need not be written as JSON."""
    started, model = time.perf_counter(), request.model
    if policy is not None:
        request.check_taken("policy")
    if request.method in _ADDITIONS:
        found = _evaluate(model, request.policy_table if policy is None else _fit(policy, model))
        _ADDITIONS[request.method](request, found)
    else:
        found = _solve(request, context)
    certified = certificate_of(model, found.evaluation)
    fields: dict[str, Any] = dict(certified) | {"warnings": certified.warnings + found.warnings}
    result = AnalysisResult(
        **fields,
        **found.fields,
        **report_worst(found.naming, found.evaluation),
        **report_states(found.naming, found.evaluation, request.states_listed, found.columns),
        method=request.method,
        product_states=len(found.evaluation.product.reachable),
        memory=list(found.naming.machines),
        seconds=time.perf_counter() - started,
        versions=versions(),
    )
    return result.with_policy(found.policy)


def _fit(policy: PolicyTable, model: GameModel) -> PolicyTable:
    """A policy that was made for another game is matched to this one by its names, or refused."""
    actions, known = tuple(map(len, model.action_names)), model.game.meanings.keys()
    is_native = policy.actions == actions and list(policy.states) == list(model.state_names)
    if is_native and all(machine.named_propositions <= known for machine in policy.memory):
        return policy
    return Policy.model_validate(policy.document()).table(model)


def _evaluate(model: GameModel, policy: PolicyTable) -> _Findings:
    product, profile = join(model, policy)
    evaluation = Evaluation(product, profile, product.reachable)
    return _Findings(policy, evaluation, Naming(model, product, policy.memory))


def _solve(request: AnalysisRequest, context: Context) -> _Findings:
    product = true_product(request.model)
    method = shapley if request.method == "shapley" else nash_value_iteration

    def watch(iterate: Iterate) -> None:
        context.report({"sweeps": iterate.sweeps, "nash_gap": iterate.evaluation.gap.nash_gap})

    most_sweeps = request.max_sweeps or _MOST_SWEEPS[request.method]
    last = method(product, request.tolerance or _TOLERANCE, most_sweeps, watch)
    naming, profile, gap = (
        Naming(request.model, product),
        last.evaluation.profile,
        last.evaluation.gap,
    )
    policy = naming.policy(product.playable, profile.play[profile.rows.ravel()[product.playable]])
    found = _Findings(policy, last.evaluation, naming)
    found.fields = {"sweeps": last.sweeps, "converged": last.converged}
    if request.method == "shapley":
        found.fields["duality_gap"] = max(sum(gap.best_response_values), 0.0)
    if not last.converged:
        message = (
            f"After {last.sweeps:,} sweeps the tolerance was not met. The best play found has a "
            f"Nash gap of {gap.nash_gap:.3g} from the start."
        )
        found.warnings.append(Notice(code="not_converged", message=message))
    return found


def _respond(request: AnalysisRequest, found: _Findings) -> None:
    product, names = found.evaluation.product, [each.name for each in request.model.game.players]
    play = best_response_play(found.evaluation, names.index(request.player or names[0]))
    found.policy = found.naming.policy(product.playable, play)
    profile = profile_on(product, product.playable, play)
    found.evaluation = Evaluation(product, profile, product.reachable)


def _differentiate(request: AnalysisRequest, found: _Findings) -> None:
    product, naming = found.evaluation.product, found.naming
    # A gradient far from any reward is tiny, so the values are taken as far as rounding allows.
    found.evaluation = Evaluation(product, found.evaluation.profile, product.reachable, 0.0)
    first_order = FirstOrder(found.evaluation, _gradient_start(request, product))
    gaps, mismatch = (
        first_order.stationarity_gaps(),
        first_order.mismatch(start_distribution(product)),
    )
    gradient = found.columns["gradient"] = first_order.gradient()
    parts = (gradient[:, product.actions_of(player)] for player in product.players)
    found.fields["stationarity"] = Stationarity(
        gap=sum(gaps),
        gaps=by_player(naming, gaps),
        gradient_norms=by_player(
            naming, (np.hypot.reduce(each, None, initial=0) for each in parts)
        ),
        nash_map_residual=first_order.nash_map_residual(),
        mismatch_coefficient=mismatch if math.isfinite(mismatch) else None,
    )
    if unvisited := int((first_order.occupancy == 0).sum()):
        message = (
            f"The policy never visits {unvisited:,} of {len(product.playable):,} states, so being "
            "stationary need not make it an equilibrium, and the mismatch coefficient may be "
            'infinite. With "gradient_start": "uniform", every state counts.'
        )
        found.warnings.append(Notice(code="states_unvisited", message=message))


def _gradient_start(request: AnalysisRequest, product: Product) -> Floats:
    if request.gradient_start is None:
        return start_distribution(product)
    if request.gradient_start == "uniform":
        return uniform_distribution(product)
    start = np.zeros(product.shape)
    start[0] = read_distribution("gradient_start", request.gradient_start, request.model)
    return start


def _classify(request: AnalysisRequest, found: _Findings) -> None:
    # Witnesses are about the game alone, whatever the policy remembers.
    product = true_product(request.model)
    naming = Naming(request.model, product)
    unequal, uncancelled = not_identical(product), not_zero_sum(product)
    found.fields["classification"] = Classification(
        zero_sum=uncancelled is None,
        zero_sum_witness=report_stage(naming, uncancelled),
        identical_interest=unequal is None,
        identical_interest_witness=report_stage(naming, unequal),
        **_judge_potential(naming, found),
    )


def _judge_potential(naming: Naming, found: _Findings) -> dict[str, Any]:
    if potential := prove_potential(found.evaluation.product):
        found.columns["potential"] = potential.stages
        value = potential.value(found.evaluation)
        return {"potential": "yes", "reason": potential.reason, "potential_value": value}
    if cycle := refute_potential(naming.product):
        reason = "Two players' gains around a cycle of four deviations do not sum to 0."
        return {
            "potential": "no",
            "reason": reason,
            "potential_witness": report_cycle(naming, cycle),
        }
    reason = "No known condition proves a potential, and no cycle that was tried refutes one."
    return {"potential": "unknown", "reason": reason}


_ADDITIONS: dict[Method, Callable[[AnalysisRequest, _Findings], None]] = {
    "evaluate": lambda request, found: None,
    "best-response": _respond,
    "gradient": _differentiate,
    "classify": _classify,
}
