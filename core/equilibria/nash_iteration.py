"""Shapley iteration and Nash value iteration. Both stop on the exact gap of their play."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from kibitz.core.equilibria.certificate import Evaluation
from kibitz.core.equilibria.nash_sweeps import Effort, NashSweeps
from kibitz.core.equilibria.product import Product
from kibitz.core.equilibria.solver import TOLERANCE

_FIRST_ROUND = 64


class Iterate(NamedTuple):
    evaluation: Evaluation  # of its play, from every reachable state
    sweeps: int
    stage_games: int
    converged: bool


Watcher = Callable[[Iterate], None]


def shapley(product: Product, tolerance: float, most_sweeps: int, watch: Watcher) -> Iterate:
    """Solve a two-player zero-sum game, until no player gains `tolerance` from any state."""
    sweeps = NashSweeps(product)
    for iterate in _rounds(sweeps, tolerance, most_sweeps, loyal=False):
        watch(iterate)
        if _is_within(iterate.evaluation, max(iterate.evaluation.worst_gaps()[0]), tolerance):
            return iterate._replace(converged=True)
        # What the first player's play guarantees is a lower bound that sweeps can only raise
        # (Hoffman and Karp). Going on from there saves most of them when gamma is near 1.
        conceded = iterate.evaluation.best_responses[1].values
        sweeps.values[..., 0], sweeps.values[..., 1] = -conceded, conceded
    return iterate


def nash_value_iteration(
    product: Product, tolerance: float, most_sweeps: int, watch: Watcher
) -> Iterate:
    """Seek an equilibrium from the start. It can cycle, so the best play seen is what it gives."""
    best = None
    for iterate in _rounds(NashSweeps(product), tolerance, most_sweeps, loyal=True):
        watch(iterate)
        gap = iterate.evaluation.gap.nash_gap
        if _is_within(iterate.evaluation, gap, tolerance):
            return iterate._replace(converged=True)
        if best is None or gap < best.gap.nash_gap:
            best = iterate.evaluation
    return iterate._replace(evaluation=best or iterate.evaluation)


def _is_within(evaluation: Evaluation, gap: float, tolerance: float) -> bool:
    allowed = tolerance * min(1.0, evaluation.product.reward_scale)
    return gap <= max(allowed, 4 * evaluation.gap.error)


def _rounds(
    sweeps: NashSweeps, tolerance: float, most_sweeps: int, loyal: bool
) -> Iterator[Iterate]:
    """Rounds of sweeps that grow in length, until they are spent or one changes nothing."""
    product, total = sweeps.product, Effort(0, 0, False)
    # Play that misses each stage equilibrium by d has a gap of at most 2 d / (1 - gamma).
    enough = tolerance * min(1.0, product.reward_scale) * (1 - product.gamma) / 4
    while total.sweeps < most_sweeps:
        length = min(max(_FIRST_ROUND, total.sweeps // 2), most_sweeps - total.sweeps)
        # The first round chooses freely, so that it finds the equilibria that pay most.
        effort = sweeps.run(length, enough, loyal=loyal and total.sweeps > 0)
        stuck = total.settled and effort.settled
        total = Effort(
            total.sweeps + effort.sweeps, total.stage_games + effort.stage_games, effort.settled
        )
        precision = min(TOLERANCE, tolerance / 10)
        evaluation = Evaluation(product, sweeps.profile(), product.reachable, precision)
        yield Iterate(evaluation, total.sweeps, total.stage_games, False)
        if stuck:
            return
