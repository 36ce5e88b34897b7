"""The `stages` form: a task as stages in order, things to avoid, and whether it repeats."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Literal, NamedTuple

from kibitz.core.automata.guards import (
    And,
    Guard,
    Not,
    Or,
    conjunction,
    disjunction,
    names_in,
    negation,
)
from kibitz.core.errors import InputError
from kibitz.core.limits import STAGE_EDGES

Kind = Literal["then", "any_order", "one_of"]
Joint = Kind | Literal["together", "not"]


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
    goal: Term
    avoid: tuple[Rule, ...] = ()
    forever: bool = False


def group(kind: Kind, parts: Iterable[Term]) -> Term:
    """A group in its simplest form, so that equal remainders of a task are one state."""
    flat: list[Term] = []
    for part in parts:
        if part == COMPLETE and kind == "one_of":
            return COMPLETE
        merges = isinstance(part, Group) and (part.kind == kind or part == COMPLETE)
        flat.extend(part.parts if isinstance(part, Group) and merges else [part])
    if kind != "then":
        flat = list(dict.fromkeys(flat))
    if kind == "one_of" and all(isinstance(part, Event) for part in flat):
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


def size_of(*terms: Term) -> int:
    return sum(1 for term in terms for _ in events_in(term))


def names_of(term: Term) -> list[str]:
    """In the order in which they first stand."""
    return list(dict.fromkeys(name for each in events_in(term) for name in names_in(each.guard)))


def join(joint: Joint, parts: Sequence[Term]) -> Term:
    if joint != "together" and joint != "not":
        return group(joint, parts)
    guards = [part.guard for part in parts if isinstance(part, Event)]
    if len(guards) < len(parts):
        raise InputError("together and not speak of one step, so they take no sequence or count")
    guards.sort(key=lambda guard: (isinstance(guard, Not), str(guard)))  # Equal events compare so.
    return Event(negation(guards[0]) if joint == "not" else conjunction(guards))


def repeated(term: Term, count: int) -> Term:
    if not count:
        raise InputError("a count is at least 1; list what must not happen as forbidden")
    STAGE_EDGES.check(count * size_of(term))
    return term if term == COMPLETE else group("then", [term] * count)


def steps_of(term: Term) -> list[Term]:
    joint, parts = split(term)
    return list(parts) if joint == "then" else [term]


def split(term: Term) -> tuple[Joint | None, Sequence[Term]]:
    """What `join` would make the term from. A name has no joint."""
    match term:
        case Group(kind, parts):
            return kind, parts
        case Event(And(guards)):
            return "together", [*map(Event, guards)]
        case Event(Or(guards)):
            return "one_of", [*map(Event, guards)]
        case Event(Not(guard)):
            return "not", [Event(guard)]
    return None, ()
