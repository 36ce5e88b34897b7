"""Shortest routes through the part of the game that play has shown."""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.learners.draws import Stream, uniform
from kibitz.core.learners.planner.experience import (
    END,
    FIRST,
    LETTER,
    NEXT,
    SUCCESSOR,
    Experience,
    grown,
)

NO_MOVE = -1
_SLOT, _MEMORY, _PARENT, _JOINT, _DEPTH, _ONWARD, _SEEN = range(7)
_POSITION, SEARCHED = range(2)
_PATIENCE = 12  # slots searched to better a score that is just enough; more for a lower one


class Router(NamedTuple):
    """The tree of the last search, which holds the route that is being followed."""

    tree: Ints  # [position, column], but the column _SEEN is by slot
    marks: Longs  # the position on the route, and how many slots the last search took

    @classmethod
    def blank(cls) -> "Router":
        return cls(np.zeros((1, _SEEN + 1), np.int32), np.zeros(2, np.int64))

    def with_room(self, slots: int) -> "Router":
        return self._replace(tree=grown(self.tree, slots))


class Goal(NamedTuple):
    """A route ends with one of the `letters`, or else with the most gain for its length."""

    by_letter: bool
    gains: Floats  # [slot, joint action]
    enough: float  # a gain for which the search looks no farther
    letters: Bools  # [letter]
    successor: Ints  # [memory, letter]
    avoided: Bools  # [memory]: no route passes through it


@hot_kernel
def forget_route(router: Router) -> None:
    router.marks[_POSITION] = NO_MOVE


@hot_kernel
def follow_route(router: Router, slot: int) -> int:
    """The route's next joint action, or NO_MOVE if it has ended or chance has led off it."""
    position = router.marks[_POSITION]
    if position == NO_MOVE or router.tree[position, _SLOT] != slot:
        return NO_MOVE
    router.marks[_POSITION] = router.tree[position, _ONWARD]
    return int(router.tree[position, _JOINT])


@hot_kernel
def find_route(
    router: Router,
    experience: Experience,
    goal: Goal,
    slot: int,
    memory: int,
    lucky: bool,
    stream: Stream,
) -> float:
    """Search breadth first, and give the gain at the route's end.

    It goes by each pair's usual outcome or, if `lucky`, by any that the pair has had.
    """
    tree, outcomes, joints = router.tree, experience.outcomes, experience.pairs.shape[1]
    tree[0, _SLOT], tree[0, _MEMORY], tree[0, _PARENT], tree[slot, _SEEN] = slot, memory, NO_MOVE, 1
    tree[0, _DEPTH] = position = end = 0
    count, last, best = 1, NO_MOVE, 0.0
    while position < count:
        slot, memory, depth = tree[position, _SLOT], tree[position, _MEMORY], tree[position, _DEPTH]
        nearness = 1 / (1 + depth)
        if best >= goal.enough * min(nearness, _PATIENCE / (position + 1)):
            break
        joint = int(uniform(stream) * joints)
        for _ in range(joints):
            joint = joint + 1 if joint + 1 < joints else 0
            gain = 0.0 if goal.by_letter else goal.gains[slot, joint]
            outcome = experience.pairs[slot, joint, FIRST]
            while outcome != END:
                reached, letter = outcomes[outcome, SUCCESSOR], outcomes[outcome, LETTER]
                after = goal.successor[memory, letter]
                if goal.by_letter and goal.letters[letter]:
                    gain = 1.0
                elif not (tree[reached, _SEEN] or goal.avoided[after]):
                    tree[count, _SLOT], tree[count, _MEMORY] = reached, after
                    tree[count, _PARENT], tree[count, _JOINT] = position, joint
                    tree[count, _DEPTH], tree[reached, _SEEN], count = depth + 1, 1, count + 1
                outcome = outcomes[outcome, NEXT] if lucky else np.int64(END)
            if gain * nearness > best:
                end, last, best = position, joint, gain * nearness
        position += 1
    for each in range(count):
        tree[tree[each, _SLOT], _SEEN] = 0
    router.marks[SEARCHED] = position
    router.marks[_POSITION] = NO_MOVE if last == NO_MOVE else 0
    _turn_round(tree, end, last)
    return float(best * (1 + tree[end, _DEPTH]))


@hot_kernel
def _turn_round(tree: Ints, position: int, joint: int) -> None:
    """On the way to a position, replace each joint action that led in by the one leading on."""
    onward = NO_MOVE
    while position != NO_MOVE:
        tree[position, _JOINT], joint = joint, tree[position, _JOINT]
        tree[position, _ONWARD], onward, position = onward, position, tree[position, _PARENT]
