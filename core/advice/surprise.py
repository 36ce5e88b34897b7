"""How ill a plan goes with a task's words. It decides between edits that fit the same traces."""

from collections.abc import Iterator
from itertools import chain

from kibitz.core.advice.cues import called_for
from kibitz.core.advice.mentions import mentioned
from kibitz.core.advice.options import Task
from kibitz.core.advice.stages import COMPLETE, Plan, Term, names_of, split

_UNCALLED_FOR, _UNMENTIONED, _LEFT_OUT, _BOTH_WANTED_AND_BANNED = 2.0, 2.0, 1.0, 1.0
_NESTED, _A_BAN = 0.5, 0.2
_USUAL = {"then", "any_order", "ban"}  # No wording need call for these.


class Surprise:
    def __init__(self, task: Task) -> None:
        self.mentioned = mentioned(task.task, task.propositions)
        self._cued = called_for(task.task)

    def __call__(self, plan: Plan) -> float:
        used, wanted = set(_constructions(plan)), set(names_of(plan.goal))
        names = wanted.union(*map(names_of, filter(None, chain(*plan.avoid))))
        banned = {each.ruin for each in plan.avoid if each.after == COMPLETE and not each.until}
        return (
            _UNCALLED_FOR * len(used - _USUAL - self._cued)
            + _UNMENTIONED * len(names.difference(self.mentioned))
            + _LEFT_OUT * (len(self._cued - used) + len(set(self.mentioned) - names))
            + _BOTH_WANTED_AND_BANNED * any(wanted.issuperset(names_of(each)) for each in banned)
            + _NESTED * _nestings(plan.goal)
            + _A_BAN * len(plan.avoid)
        )


def _constructions(plan: Plan) -> Iterator[str]:
    yield from _joints(plan.goal)
    for ruin, after, until in plan.avoid:
        yield from (f"ban {joint}" for joint in _joints(ruin))
        yield "ban" + " after" * (after != COMPLETE) + " before" * bool(until)
    if plan.forever:
        yield "forever"


def _joints(term: Term) -> Iterator[str]:
    joint, parts = split(term)
    if joint:
        yield joint
    if len(set(parts)) < len(parts):
        yield "count"
    if any(split(part)[0] == "then" for part in parts):
        yield f"sequences in {joint}"
    for part in parts:
        yield from _joints(part)


def _nestings(term: Term, inside: bool = False) -> int:
    """The joints, other than sequences, that stand inside another."""
    joint, parts = split(term)
    is_joined = joint not in (None, "then", "not")
    return (inside and is_joined) + sum(_nestings(part, inside or is_joined) for part in parts)
