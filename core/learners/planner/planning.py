"""The two plans that are made from experience: a hopeful one to explore by, and one to play."""

from typing import Any

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.equilibria.product import Product
from kibitz.core.learners.planner.cycles import out_of_cycle
from kibitz.core.learners.planner.experience import Experience
from kibitz.core.learners.planner.guesses import Outlook
from kibitz.core.learners.planner.needs import neighbourhood
from kibitz.core.learners.planner.plan import Plan, improve

_WHOLE_PRECISION, _NEAR_PRECISION, _EXPLORING_SWEEPS = 0.5, 0.1, 20
_FINAL_PRECISIONS = (1e-2, 1e-4, 1e-7)
_FINAL_SWEEPS = 100
_CHEAP = 30_000  # stage games: after no more than this, a finer precision is worth its time
_FEWEST_NEAR_NODES = 10_000
_STEPS_FOR_A_NEAR_NODE = 20
_HARDLY_ANY = 0.02


def _near_size(experience: Experience) -> int:
    """It grows with play, so that in the end no node is left out."""
    return max(_FEWEST_NEAR_NODES, int(experience.tries.sum()) // _STEPS_FOR_A_NEAR_NODE)


class Planner:
    """Keeps the hopeful plan. Between plans of the whole product, it works near good play."""

    def __init__(self, memories: int, actions: tuple[int, ...]) -> None:
        self.plan = Plan.blank(memories, actions)
        self._tries = np.zeros(0, np.int64)  # [slot], at the last plan
        self._near = np.zeros((memories, 0), bool)  # [memory, slot]; empty if it is not known

    @property
    def is_lost(self) -> bool:
        """Whether only a plan of the whole product can tell where good play is."""
        return not self._near.size

    def carry_over(self, source: Ints, equivalent: Bools) -> None:
        """Move to new memories, each keeping the plan of its `source` if they are equivalent."""
        plan = Plan._make(np.zeros((len(source), *old.shape[1:]), old.dtype) for old in self.plan)
        for new, old in zip(plan, self.plan, strict=True):
            new[equivalent] = old[source[equivalent]]
        self.plan, self._near = plan, self._near[source, : None if equivalent.all() else 0]

    def replan(self, experience: Experience, product: Product, whole: bool) -> Floats:
        """Bring the hopeful plan up to date, and give the remoteness of each pair under it."""
        plan = self.plan = self.plan.with_room(product.shape[1])
        tries = experience.tries.sum(axis=1)
        plan.fresh[:, np.flatnonzero(tries[: len(self._tries)] != self._tries)] = False
        outlook = Outlook.of(product, experience.common_interest, hopeful=True)
        within, precision = self._within(product), _NEAR_PRECISION
        if whole:
            within, precision = ~product.ended, _WHOLE_PRECISION
        improve(plan, product, outlook, within, precision, _EXPLORING_SWEEPS)
        self._near, remoteness = neighbourhood(
            product, outlook, plan.values, _near_size(experience)
        )
        self._tries = tries
        return remoteness

    def final_plan(self, experience: Experience, product: Product) -> Plan:
        """The cautious plan on all the counts so far, made on a copy of the hopeful one."""
        plan, within = self.plan.copy(product.shape[1]), self._within(product)
        outlook = Outlook.of(product, experience.common_interest, hopeful=False)
        # Hopeful values would live on in loops, and lure play to where nothing is known.
        misleading = outlook.common_interest > 0 and experience.untried_share > _HARDLY_ANY
        if misleading or self.is_lost:
            plan.values[:], plan.fresh[:] = 0.0, False
            improve(plan, product, outlook, ~product.ended, _WHOLE_PRECISION, _EXPLORING_SWEEPS)
            within = neighbourhood(product, outlook, plan.values, _near_size(experience)).nodes
        within |= within.size <= _FEWEST_NEAR_NODES
        # Values take about a horizon of sweeps to settle, which a small game can afford.
        sweeps = max(_FINAL_SWEEPS, min(int(20 / (1 - product.gamma)), 10 * _CHEAP // within.size))
        for precision in _FINAL_PRECISIONS:
            plan.fresh[:] = False
            if improve(plan, product, outlook, within, precision, sweeps) > _CHEAP:
                break
        if len(product.players) == 2 and outlook.common_interest > 0:
            return out_of_cycle(plan, product, outlook)
        return plan

    def _within(self, product: Product) -> Bools:
        """[memory, slot]: the nodes near good play, and those that are new."""
        within = np.ones(product.shape, bool)
        within[:, : self._near.shape[1]] = self._near
        return within

    def snapshot(self) -> dict[str, Any]:
        plan = self.plan.copy(len(self._tries))
        return {"plan": plan._asdict(), "tries": self._tries, "near": self._near}

    def restore(self, snapshot: dict[str, Any]) -> None:
        self.plan = Plan(**snapshot["plan"])
        self._tries, self._near = snapshot["tries"], snapshot["near"]
