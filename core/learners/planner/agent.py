"""The agent of `stochq-plan`: it joins experience, plans and the rule of exploration."""

import math
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np

from kibitz.core.arrays import Bools
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.equilibria.product import Product
from kibitz.core.games.memory import NO_TASK, tasks_of
from kibitz.core.games.policy import PolicyTable
from kibitz.core.learners.carrying import match_memories
from kibitz.core.learners.interfaces import Agent, Beliefs, Kernels, World
from kibitz.core.learners.planner.chances import smoothed
from kibitz.core.learners.planner.estimate import estimate_gap
from kibitz.core.learners.planner.experience import Experience, grown
from kibitz.core.learners.planner.explorer import Explorer, act, explore, update
from kibitz.core.learners.planner.guides import Guides, guides_for
from kibitz.core.learners.planner.needs import Needs, needs_of
from kibitz.core.learners.planner.plan import Plan
from kibitz.core.learners.planner.planning import Planner
from kibitz.core.learners.planner.routes import Router
from kibitz.core.learners.planner.schedule import Schedule
from kibitz.core.learners.planner.tours import Tours

_STEPS_OF_ROOM = 2**14
_DEAR_NODES = 30_000  # A plan of more than this many waits until the machines have settled.


def _machines(beliefs: Beliefs) -> list[RewardMachine]:
    return [machine or NO_TASK for machine in beliefs.machines]


class PlanningAgent(Agent):
    kernels = Kernels(act, update, explore)

    def __init__(self, world: World) -> None:
        self._world = world
        players, joint_actions = len(world.actions), math.prod(world.actions)
        self._beliefs = Beliefs((None,) * players, (None,) * players)
        self.memory = tasks_of(self._beliefs.machines, world.alphabet)
        self._experience = Experience.blank(players, joint_actions)
        self._planner, self._schedule = Planner(1, world.actions), Schedule()
        self._needs, self._ambition = Needs(np.zeros((1, joint_actions)), 1.0, 0.0), np.zeros(1)
        self._router, self._cursor = Router.blank(), np.zeros(2, np.int64)
        self._tours = Tours.of(self._guides(), self.memory.parts)
        self._kinds = self._schedule.kinds(0, self._has_task, self._unpaid)

    def adopt(self, beliefs: Beliefs) -> None:
        alphabet, changed = self._world.alphabet, beliefs != self._beliefs
        if not changed and len(alphabet) == len(self._tours.leg):
            return
        memory = tasks_of(beliefs.machines, alphabet)
        before, after = _machines(self._beliefs), _machines(beliefs)
        source, alike = match_memories(self.memory, before, memory, after, alphabet)
        self._planner.carry_over(source, np.asarray(alike.all(axis=1)))
        self._beliefs, self.memory = beliefs, memory
        self._tours = Tours.of(self._guides(), memory.parts)
        if changed:
            self._schedule.last_change = None
        self._forget_final_plan()

    @property
    def _has_task(self) -> Bools:
        return np.array([machine is not None for machine in self._beliefs.machines])

    @property
    def _unpaid(self) -> Bools:
        return self._has_task & ~self.memory.reward.any(axis=(0, 1))

    def prepare(self, played: int) -> tuple[Explorer, int]:
        world, schedule = self._world, self._schedule
        self._forget_final_plan()
        if schedule.last_change is None:
            schedule.last_change = played
            self._kinds = schedule.kinds(played, self._has_task, self._unpaid)
        if played >= schedule.next_plan:
            self._replan(played)
        room = max(_STEPS_OF_ROOM, world.episode_length)
        experience = self._experience = self._experience.with_room(world.states, room)
        self._needs = self._needs._replace(gains=grown(self._needs.gains, len(experience.slots)))
        self._router = self._router.with_room(len(experience.slots))
        explorer = Explorer(
            experience=experience,
            memory=self.memory,
            tasks=int(self._has_task.sum()),
            kinds=self._kinds,
            needs=self._needs,
            play=self._planner.plan.play,
            first_actions=world.actions[0],
            tours=self._tours,
            router=self._router,
            avoided=np.zeros_like(self.memory.over),
            cursor=self._cursor,
            ambition=self._ambition,
        )
        return explorer, min(schedule.next_plan - played, room // world.episode_length)

    def _replan(self, played: int) -> None:
        experience, schedule = self._experience, self._schedule
        nodes = len(self.memory.over) * len(experience.tries)
        if self._planner.is_lost and nodes > _DEAR_NODES and schedule.is_unsettled(played):
            remoteness = np.zeros(experience.tries.shape)
        else:
            whole = self._planner.is_lost or played >= schedule.next_whole_plan
            remoteness = self._planner.replan(experience, self._product(), whole)
            if whole:
                schedule.note_whole_plan(played)
        self._needs = needs_of(experience, remoteness)
        tries = experience.tries
        schedule.note_plan(played, int(np.count_nonzero(tries)), int(tries.sum()))
        self._tours = self._tours._replace(guides=self._guides())
        self._kinds = schedule.kinds(played, self._has_task, self._unpaid)

    def _guides(self) -> Guides:
        alphabet = self._world.alphabet
        return guides_for(self._beliefs, alphabet, self._experience.heard(len(alphabet)))

    def _product(self) -> Product:
        world, experience = self._world, self._experience
        dynamics = smoothed(experience.dynamics(world.actions), experience.tries.ravel())
        return Product(dynamics, self.memory, world.gamma)

    @cached_property
    def _final(self) -> tuple[Product, Plan]:
        product = self._product()
        return product, self._planner.final_plan(self._experience, product)

    def _forget_final_plan(self) -> None:
        vars(self).pop("_final", None)

    def policy(self) -> PolicyTable:
        _, plan = self._final
        memories, slots = np.nonzero(plan.play.any(axis=2))
        parts = self.memory.parts[:, np.flatnonzero(self._has_task)]
        return PolicyTable(
            tuple(filter(None, self._beliefs.machines)),
            self._world.state_names,
            self._world.actions,
            np.column_stack([self._experience.states()[slots], parts[memories]]),
            plan.play[memories, slots],
        )

    def estimate_gap(self) -> float | None:
        """None until each task, or something, has paid, and the machines have been tested."""
        unrewarded = self._unpaid.any() or not self._experience.stakes.any()
        testable = self._tours.guides.interest[np.unique(self._tours.rows[:, self._has_task])]
        transitions = int(np.count_nonzero(testable))
        if unrewarded or not self._schedule.has_stood(self._experience.episodes, transitions):
            return None
        return estimate_gap(self._experience, *self._final)

    def snapshot(self) -> dict[str, Any]:
        return {
            "experience": self._experience.trimmed()._asdict(),
            "planner": self._planner.snapshot(),
            "schedule": asdict(self._schedule),
            "guides": self._tours.guides._asdict(),
            "needs": self._needs._asdict(),
            "kinds": self._kinds,
            "read": self._tours.read,
        }

    def restore(self, snapshot: dict[str, Any]) -> None:
        self.adopt(self._beliefs)  # Restoring the world may have lengthened its alphabet.
        self._experience = Experience(**snapshot["experience"])
        self._planner.restore(snapshot["planner"])
        self._schedule = Schedule(**snapshot["schedule"])
        self._tours = self._tours._replace(
            guides=Guides(**snapshot["guides"]), read=snapshot["read"]
        )
        self._needs = Needs(**snapshot["needs"])
        self._kinds = snapshot["kinds"]
        self._forget_final_plan()
