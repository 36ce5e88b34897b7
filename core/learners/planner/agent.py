"""The agent of `stochq-plan`: when it plans, what it explores next, and the policy that it gives."""

import math
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.equilibria.product import Product
from kibitz.core.games.memory import NO_TASK, tasks_of
from kibitz.core.games.policy import PolicyTable
from kibitz.core.learners.carrying import match_memories
from kibitz.core.learners.interfaces import Agent, Beliefs, Kernels, World
from kibitz.core.learners.planner.experience import OUTCOMES, Experience, grown
from kibitz.core.learners.planner.explorer import CURSOR_FIELDS, Explorer, act, explore, update
from kibitz.core.learners.planner.guides import Guides, guides_for
from kibitz.core.learners.planner.needs import X, neighbourhood, quotas
from kibitz.core.learners.planner.plan import Plan, improve
from kibitz.core.learners.planner.routes import TREE_COLUMNS, Router

_STEPS_OF_ROOM = 2**14


@dataclass
class _Calendar:
    """In episodes played."""

    next_plan: int = 1
    next_full_plan: int = 0
    last_change: int = 0
    changed: bool = True
    tried: int = 0
    steps: int = 0


class PlanningAgent(Agent):
    kernels = Kernels(act, update, explore)

    def __init__(self, world: World) -> None:
        self._world, joints = world, math.prod(world.actions)
        self._experience = Experience.blank(len(world.actions), joints)
        self._beliefs: Beliefs | None = None
        self._calendar = _Calendar()
        self._owed = np.zeros((1, joints), np.int64)
        self._visits = np.zeros(0, np.int64)
        self._near = np.zeros((0, 0), bool)
        self._kinds = np.zeros(2 + len(world.actions))
        self._router = Router(np.zeros((1, TREE_COLUMNS), np.int32), np.zeros(2, np.int64))
        self._cursor = np.zeros(CURSOR_FIELDS, np.int64)
        self._leg = np.zeros(0, bool)

    def adopt(self, beliefs: Beliefs) -> None:
        world, letters = self._world, len(self._world.alphabet)
        if beliefs == self._beliefs and letters == len(self._leg):
            return
        machines = [each or NO_TASK for each in (*beliefs.machines, *beliefs.beside)]
        memory = tasks_of(beliefs.machines, world.alphabet, beliefs.beside)
        if self._beliefs is None:
            self._plan = Plan.blank(len(memory.over), world.actions)
        else:
            source, alike = match_memories(
                self.memory, self._machines, memory, machines, world.alphabet
            )
            self._plan = self._plan.carried_over(source, alike.all(axis=1))
        self._calendar.changed |= beliefs != self._beliefs
        self._calendar.next_full_plan = 0
        self._beliefs, self.memory = beliefs, memory
        self._machines: list[RewardMachine] = machines
        self._read = np.zeros(memory.successor.shape, np.int64)
        self._leg = grown(self._leg, letters)[:letters]
        self._guides = guides_for(beliefs, world.alphabet, self._experience.heard(letters))

    def prepare(self, played: int) -> tuple[Explorer, int]:
        world, calendar = self._world, self._calendar
        assert self._beliefs
        if calendar.changed:
            calendar.last_change, calendar.changed = played, False
            self._kinds = self._chances(played)
        if played >= calendar.next_plan:
            self._replan(played)
        room = max(_STEPS_OF_ROOM, world.episode_length)
        experience = self._experience = self._experience.with_room(world.states, room)
        self._owed = grown(self._owed, len(experience.slots))
        self._router = self._router._replace(tree=grown(self._router.tree, len(experience.slots)))
        over = self.memory.over
        explorer = Explorer(
            experience,
            self._owed,
            self._plan.play,
            world.actions[0],
            self._kinds,
            self._guides,
            self._read,
            self.memory.successor,
            np.vstack([over, over, *self.memory.finished.T]),
            np.array([machine is not None for machine in self._beliefs.machines]),
            self._router,
            self._leg,
            self._cursor,
        )
        return explorer, min(calendar.next_plan - played, room // world.episode_length)

    def _product(self) -> Product:
        return Product(
            self._experience.dynamics(self._world.actions), self.memory, self._world.gamma
        )

    def _mark_stale(self, plan: Plan) -> None:
        visits = self._experience.tries.sum(axis=1)
        plan.fresh[:, np.flatnonzero(visits[: len(self._visits)] != self._visits)] = False

    def _replan(self, played: int) -> None:
        world, calendar, experience = self._world, self._calendar, self._experience
        assert self._beliefs
        product = self._product()
        self._plan = self._plan.with_room(product.shape[1])
        self._mark_stale(self._plan)
        self._visits = experience.tries.sum(axis=1)
        within = np.ones(product.shape, bool)
        if played >= calendar.next_full_plan:
            calendar.next_full_plan = int(X["full"] * played)
        else:
            within[:, : self._near.shape[1]] = self._near
        improve(self._plan, product, experience.common_interest, within, 0.1, 30)
        self._near, remoteness = neighbourhood(product, self._plan.values)
        tried, steps = int(np.count_nonzero(experience.tries)), int(self._visits.sum())
        novel = tried - calendar.tried > 0.1 * (steps - calendar.steps)
        interval = max(int(X["gap"]), int(played * (X["pace"] if novel else 0.2)))
        calendar.next_plan, calendar.tried, calendar.steps = played + interval, tried, steps
        self._owed = quotas(experience, remoteness, steps * interval // played)
        self._guides = guides_for(self._beliefs, world.alphabet, experience.heard(len(self._leg)))
        self._kinds = self._chances(played)

    def _chances(self, played: int) -> Floats:
        assert self._beliefs
        has_task = np.array([machine is not None for machine in self._beliefs.machines])
        recency = (self._calendar.last_change + 10) / (played + 10)
        unpaid = has_task & ~self.memory.reward.any(axis=(0, 1))
        tours = np.where(unpaid, X["tours"], max(X["tours"] * recency**2, X["fewest"])) * has_task
        tours /= max(has_task.sum(), 1)
        return np.array([1 - X["plays"] - tours.sum(), X["plays"], *tours])

    def policy(self) -> PolicyTable:
        product = self._product()
        plan = self._plan.copy(product.shape[1])
        self._mark_stale(plan)
        within, caution = np.ones(product.shape, bool), self._experience.common_interest
        for precision in (1e-2, 1e-4, 1e-6):
            improve(plan, product, caution, within, precision, 200)
            if within.size > 3000:
                break
            plan.fresh[:] = False
        state_of = np.zeros(product.shape[1], np.int32)
        (seen,) = np.nonzero(self._experience.slot_of)
        state_of[self._experience.slot_of[seen]] = seen
        memories, slots = np.nonzero(~product.ended)
        kept = [at for at, machine in enumerate(self._machines) if machine is not NO_TASK]
        return PolicyTable(
            tuple(self._machines[at] for at in kept),
            self._world.state_names,
            self._world.actions,
            np.column_stack([state_of[slots], self.memory.parts[:, kept][memories]]),
            plan.play[memories, slots],
        )

    def snapshot(self) -> dict[str, Any]:
        return {
            "experience": self._experience.trimmed()._asdict(),
            "plan": self._plan._asdict(),
            "guides": self._guides._asdict(),
            "calendar": asdict(self._calendar),
            "arrays": [self._owed, self._visits, self._near, self._kinds, self._read],
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        assert self._beliefs
        self.adopt(self._beliefs)
        self._experience = Experience(**snapshot["experience"])
        self._plan, self._guides = Plan(**snapshot["plan"]), Guides(**snapshot["guides"])
        self._calendar = _Calendar(**snapshot["calendar"])
        self._owed, self._visits, self._near, self._kinds, self._read = snapshot["arrays"]
