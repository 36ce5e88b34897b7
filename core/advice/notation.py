"""How the `stages` form is written: reading it into a plan, and writing a plan in it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import groupby
from typing import Any, cast

from kibitz.core.advice.linking import Linker
from kibitz.core.advice.phrases import Stage, read_rules, read_stage
from kibitz.core.advice.stages import (
    COMPLETE,
    Event,
    Plan,
    Rule,
    Term,
    group,
    names_of,
    size_of,
    split,
    steps_of,
)
from kibitz.core.advice.tokens import is_reserved
from kibitz.core.errors import InputError
from kibitz.core.limits import STAGE_EDGES

_BETWEEN = {"any_order": " and ", "one_of": " or ", "together": " while "}


def read_plan(stages: Sequence[str], avoid: Sequence[str], forever: bool, link: Linker) -> Plan:
    steps, rules, events = list[Stage](), list[Rule](), 0
    for index, text in enumerate(stages):
        with _at(f"stages[{index}]"):
            steps.append(read_stage(text, link))
            STAGE_EDGES.check(events := events + max(size_of(*steps[-1][:3]), 1))
    if (goal := _in_order(steps)) == COMPLETE:
        raise InputError("stages: is empty; list what must be done")
    for index, text in enumerate(avoid):
        with _at(f"avoid[{index}]"):
            for rule in read_rules(text, link):
                rules.append(rule)
                STAGE_EDGES.check(events := events + size_of(*filter(None, rule)))
    return Plan(goal, tuple(rules), forever)


def write_plan(plan: Plan) -> dict[str, Any]:
    avoid = [
        _write(ruin)
        + (f" after {_write(after)}" if after != COMPLETE else "")
        + (f" before {_write(until)}" if until else "")
        for ruin, after, until in plan.avoid
    ]
    return {"stages": _counted(steps_of(plan.goal)), "avoid": avoid, "forever": plan.forever}


def _in_order(stages: Sequence[Stage]) -> Term:
    """What a stage follows or precedes is one more stage, unless it is listed anyway."""
    listed = {name for stage in stages for name in names_of(stage.term)}

    def unlisted(term: Term) -> list[Term]:
        return [] if listed.issuperset(names_of(term)) else steps_of(term)

    goal, due_later = list[Term](), list[Stage]()
    STAGE_EDGES.check(2 ** min(sum(stage.at_any_time for stage in stages), 64))
    for stage in stages:
        goal += unlisted(stage.after)
        if not stage.at_any_time:
            goal += steps_of(stage.term)
        elif stage.before == COMPLETE:
            goal = _beside(goal, stage.term)
        else:
            due_later.append(stage)
        goal += unlisted(stage.before)
    for stage in due_later:
        goal = [each for each in goal if each != stage.term]
        deadline = set(names_of(stage.before))
        due = (at for at, each in enumerate(goal) if deadline.intersection(names_of(each)))
        at = next(due, len(goal))
        goal = [*_beside(goal[:at], stage.term), *goal[at:]]
    return group("then", goal)


def _beside(sequence: Sequence[Term], term: Term) -> list[Term]:
    return steps_of(group("any_order", [group("then", sequence), term]))


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


def _write(term: Term) -> str:
    joint, parts = split(term)
    if joint is None:
        name = str(cast("Event", term).guard)
        return f"`{name}`" if is_reserved(name) else name
    if joint == "not":
        return f"not {_enclosed(parts[0])}"
    if joint == "then":
        return " then ".join(_counted(parts, enclose=True))
    return _BETWEEN[joint].join(map(_enclosed, parts)) + " in any order" * (joint == "any_order")


def _enclosed(term: Term) -> str:
    return _write(term) if split(term)[0] in (None, "not") else f"({_write(term)})"


def _counted(sequence: Sequence[Term], enclose: bool = False) -> list[str]:
    runs = [(part, len(list(same))) for part, same in groupby(sequence)]
    return [
        f"{_enclosed(part)} {count} times"
        if count > 1
        else (_enclosed if enclose else _write)(part)
        for part, count in runs
    ]
