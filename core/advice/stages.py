"""The `stages` form: a task as stages in order, things to avoid, and whether it repeats."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from kibitz.core.automata.guards import Guard, conjunction, disjunction, names_in, negation
from kibitz.core.errors import InputError
from kibitz.core.limits import GUARD_DEPTH, STAGE_EDGES

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

_GRAMMAR = r"""
stage: then
rule: then [_AFTER then] [_BEFORE then]
?then: either (_THEN either)*
?either: all (_OR all)*
?all: count (_AND count)*
?count: moment | moment /\d{1,6}/ /times?\b/
?moment: atom (_WHILE atom)*
?atom: /\w+/ -> name | _NOT atom -> not | "(" then ")"
_AFTER: /after\b/
_BEFORE: /(before|until)\b/
_THEN: /then\b/
_OR: /or\b|\|/
_AND: /and\b/
_WHILE: /while\b|&/
_NOT.2: /not(?= +[\w(])|!/
%ignore /\s+/
"""


Kind = Literal["then", "all", "either"]


@dataclass(frozen=True, slots=True)
class Event:
    """Complete at the first step where the guard holds."""

    guard: Guard


@dataclass(frozen=True, slots=True)
class Group:
    """Complete when its parts are, one after another or side by side, or when either one is."""

    kind: Kind
    parts: tuple[Term, ...]


Term = Event | Group
"""What is still to happen."""

COMPLETE = Group("then", ())


class Rule(NamedTuple):
    """Once `after` is complete, `ruin` fails the task, unless `until` is complete earlier."""

    ruin: Term
    after: Term = COMPLETE
    until: Term | None = None


class Plan(NamedTuple):
    stages: tuple[Term, ...]
    avoid: tuple[Rule, ...] = ()
    forever: bool = False


def group(kind: Kind, parts: Iterable[Term]) -> Term:
    """A group in its simplest form, so that equal remainders of a task are one state."""
    flat: list[Term] = []
    for part in parts:
        if part == COMPLETE and kind == "either":
            return COMPLETE
        merges = isinstance(part, Group) and (part.kind == kind or part == COMPLETE)
        flat.extend(part.parts if isinstance(part, Group) and merges else [part])
    if kind != "then":
        flat = list(dict.fromkeys(flat))
    if kind == "either" and all(isinstance(part, Event) for part in flat):
        return Event(disjunction(guard for part in flat for guard in awaited(part)))
    return Group(kind, tuple(flat)) if len(flat) > 1 else next(iter(flat), COMPLETE)


def awaited(term: Term) -> Iterator[Guard]:
    """The guards that would move a term on."""
    if isinstance(term, Event):
        yield term.guard
    else:
        for part in term.parts[: 1 if term.kind == "then" else None]:
            yield from awaited(part)


def advance(term: Term, holding: Set[Guard]) -> Term:
    """What is left after a step. It moves each sequence on by one stage at most."""
    if isinstance(term, Event):
        return COMPLETE if term.guard in holding else term
    moving = 1 if term.kind == "then" else len(term.parts)
    moved = [advance(part, holding) for part in term.parts[:moving]]
    return group(term.kind, [*moved, *term.parts[moving:]])


def events_in(term: Term) -> Iterator[Event]:
    if isinstance(term, Event):
        yield term
    else:
        for part in term.parts:
            yield from events_in(part)


def parse_plan(
    stages: Sequence[str], avoid: Sequence[str], forever: bool, propositions: Collection[str]
) -> Plan:
    if not stages:
        raise InputError("stages: is empty; list what must be done")
    parsed: dict[str, list[Rule]] = {"stages": [], "avoid": []}
    events = 0
    for field, start, texts in (("stages", "stage", stages), ("avoid", "rule", avoid)):
        for index, text in enumerate(texts):
            try:
                parsed[field].append(rule := _parse(text, start))
                for event in (each for term in rule if term for each in events_in(term)):
                    STAGE_EDGES.check(events := events + 1)
                    _check_names(event, propositions)
            except InputError as error:
                raise InputError(f"{field}[{index}]: {error}") from None
    return Plan(tuple(rule.ruin for rule in parsed["stages"]), tuple(parsed["avoid"]), forever)


def _check_names(event: Event, propositions: Collection[str]) -> None:
    for name in names_in(event.guard):
        if name not in propositions:
            known = ", ".join(propositions)
            raise InputError(f"unknown proposition {name!r}; the propositions are {known}")


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", start=["stage", "rule"])


@lru_cache(maxsize=1024)
def _parse(text: str, start: str) -> Rule:
    """A stage comes back as the `ruin` of a rule."""
    from lark import UnexpectedInput

    try:
        parts: list[Any] = _parser().parse(text, start).children
    except UnexpectedInput:
        raise InputError(
            f"cannot read {text[:200]!r}; join proposition names with then, and, or, while, "
            "not and N times" + (", after and before" if start == "rule" else "")
        ) from None
    after, until = parts[1:] or (None, None)
    return Rule(_term(parts[0]), _term(after) if after else COMPLETE, until and _term(until))


def _term(node: Tree[Token], depth: int = 1) -> Term:
    GUARD_DEPTH.check(depth)
    children: list[Any] = node.children
    if node.data == "name":
        return Event(str(children[0]))
    if node.data == "count":
        part = _term(children[0], depth + 1)
        STAGE_EDGES.check(int(children[1]) * len(list(events_in(part))))
        return group("then", [part] * int(children[1]))
    parts = [_term(child, depth + 1) for child in children]
    if node.data in ("then", "all", "either"):
        return group(cast("Kind", str(node.data)), parts)
    guards = [part.guard for part in parts if isinstance(part, Event)]
    if len(guards) < len(parts):
        raise InputError("while and not speak of one step, so they take no then, and or times")
    return Event(negation(guards[0]) if node.data == "not" else conjunction(guards))
