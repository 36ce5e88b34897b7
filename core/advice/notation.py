"""How the `stages` form is written: reading it into a plan, and writing a plan in it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Any, cast

from kibitz.core.advice.stages import (
    COMPLETE,
    Event,
    Joint,
    Plan,
    Rule,
    Term,
    events_in,
    group,
    join,
    split,
)
from kibitz.core.automata.guards import disjunction, names_in
from kibitz.core.errors import InputError
from kibitz.core.limits import GUARD_DEPTH, STAGE_EDGES

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

# Joints are named before their parts: a small model writes "a and b" for a sequence too.
_GRAMMAR = r"""
stage: then [ANY_TIME]
rule: then [_AFTER then] [_BEFORE then]
?then: count (_THEN count)*
?count: atom | atom /\d{1,6}/ /times?\b/
?atom: /\w+/ -> name | _NOT atom -> not | JOINT "(" then ("," then)* ")" -> joint | "(" then ")"
ANY_TIME: /at any time\b/
JOINT.2: /(any_order|one_of|together)(?= *\()/
_AFTER: /after\b/
_BEFORE: /(before|until)\b/
_THEN: /then\b/
_NOT.2: /not(?= +[\w(])|!/
%ignore /\s+/
"""
_ANYTHING_ELSE = "anything else"
KEYWORDS = {"after", "before", "until", "then", "not", "times", "time", "at", "any", "anything"}
KEYWORDS |= {"else", "any_order", "one_of", "together", "true", "false"}


def read_plan(
    stages: Sequence[str], avoid: Sequence[str], forever: bool, propositions: Collection[str]
) -> Plan:
    if not stages:
        raise InputError("stages: is empty; list what must be done")
    goal, rules, checker = list[Term](), list[Rule](), _Checker(propositions)
    for index, text in enumerate(stages):
        with _at(f"stages[{index}]"):
            stage, at_any_time = _read_stage(text)
            checker.check(stage)
            if at_any_time:
                goal = [group("any_order", [group("then", goal), stage])]
            else:
                goal.append(stage)
    for index, text in enumerate(avoid):
        with _at(f"avoid[{index}]"):
            everything = text.strip() == _ANYTHING_ELSE
            rules.append(Rule(Event(disjunction(propositions))) if everything else _read_rule(text))
            checker.check(*filter(None, rules[-1]))
    return Plan(group("then", goal), tuple(rules), forever)


def write_plan(plan: Plan) -> dict[str, Any]:
    avoid = [
        _write(ruin)
        + (f" after {_write(after)}" if after != COMPLETE else "")
        + (f" before {_write(until)}" if until else "")
        for ruin, after, until in plan.avoid
    ]
    joint, parts = split(plan.goal)
    stages = _counted(parts if joint == "then" else [plan.goal])
    return {"stages": stages, "avoid": avoid, "forever": plan.forever}


def stage_patterns(name: str) -> tuple[str, str]:
    """Regular expressions for the usual stages and rules, given one for a name."""
    event = rf"({name}|together\({name}(, (not )?{name})+\))"
    counted = rf"{event}( [0-9]+ times)?"
    sequence = rf"{counted}( then {counted})*"
    joined = rf"(any_order|one_of)\({sequence}(, {sequence})*\)"
    rounds = rf"\({event}( then {event})+\) [0-9]+ times"
    stage = rf"({counted}( at any time)?|{joined}|{rounds})"
    return stage, rf"({counted}( after {name})?( before {name})?|{_ANYTHING_ELSE})"


class _Checker:
    def __init__(self, propositions: Collection[str]) -> None:
        self._propositions, self._events = propositions, 0

    def check(self, *terms: Term) -> None:
        for event in (each for term in terms for each in events_in(term)):
            self._events += 1
            STAGE_EDGES.check(self._events)
            for name in names_in(event.guard):
                if name not in self._propositions:
                    known = ", ".join(self._propositions)
                    raise InputError(f"unknown proposition {name!r}; the propositions are {known}")


@contextmanager
def _at(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", start=["stage", "rule"])


def _parse(text: str, start: str) -> list[Any]:
    from lark import UnexpectedInput

    try:
        return _parser().parse(text, start).children
    except UnexpectedInput:
        raise InputError(
            f"cannot read {text[:200]!r}; write names, x then y, any_order(x, y), one_of(x, y), "
            "together(x, not y) or x 3 times"
            + (", with after or before" if start == "rule" else "")
        ) from None


@lru_cache(maxsize=1024)
def _read_stage(text: str) -> tuple[Term, bool]:
    stage, at_any_time = _parse(text, "stage")
    return _term(stage), bool(at_any_time)


@lru_cache(maxsize=1024)
def _read_rule(text: str) -> Rule:
    ruin, after, until = _parse(text, "rule")
    return Rule(_term(ruin), _term(after) if after else COMPLETE, until and _term(until))


def _term(node: Tree[Token], depth: int = 1) -> Term:
    GUARD_DEPTH.check(depth)
    children: list[Any] = node.children
    if node.data == "name":
        return Event(str(children[0]))
    if node.data == "count":
        if not int(children[1]):
            raise InputError('a count is at least 1; list what must not happen under "avoid"')
        part = _term(children[0], depth + 1)
        STAGE_EDGES.check(int(children[1]) * len(list(events_in(part))))
        return group("then", [part] * int(children[1]))
    joint, parts = (children[0], children[1:]) if node.data == "joint" else (node.data, children)
    return join(cast("Joint", str(joint)), [_term(each, depth + 1) for each in parts])


def _write(term: Term) -> str:
    joint, parts = split(term)
    if joint is None:
        return str(cast("Event", term).guard)
    if joint == "not":
        return f"not {_write(parts[0])}"
    if joint == "then":
        return " then ".join(_counted(parts))
    return f"{joint}({', '.join(map(_write, parts))})"


def _counted(sequence: Sequence[Term]) -> list[str]:
    runs = [(_write(part), len(list(same))) for part, same in groupby(sequence)]
    return [text if count == 1 else f"{text} {count} times" for text, count in runs]
