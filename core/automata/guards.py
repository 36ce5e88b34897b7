"""Guards: Boolean formulas over the propositions in a label."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cache, lru_cache, reduce
from typing import TYPE_CHECKING, Annotated

import numpy as np
from pydantic import AfterValidator

from kibitz.core.arrays import Bools
from kibitz.core.errors import InputError
from kibitz.core.limits import GUARD_DEPTH, GUARD_LENGTH

if TYPE_CHECKING:
    from lark import Lark

Label = frozenset[str]
"""The propositions that are true at one step."""


@dataclass(frozen=True, slots=True)
class Not:
    part: Guard


@dataclass(frozen=True, slots=True)
class And:
    parts: tuple[Guard, ...]


@dataclass(frozen=True, slots=True)
class Or:
    parts: tuple[Guard, ...]


Guard = bool | str | Not | And | Or

_NAME = re.compile(r"\w+")
_CONSTANTS = {"true": True, "false": False}
_GRAMMAR = r"""
?start: disjunction
?disjunction: conjunction ("|" conjunction)*
?conjunction: literal ("&" literal)*
?literal: "!" literal -> negation | "(" disjunction ")" | NAME
NAME: /\w+/
%ignore /\s+/
"""


def check_name(name: str) -> str:
    if not _NAME.fullmatch(name) or name in _CONSTANTS:
        raise InputError(
            f"{name!r} cannot name a proposition: use letters, digits and _, and not true or false"
        )
    return name


Proposition = Annotated[str, AfterValidator(check_name)]


def negation(part: Guard) -> Guard:
    if isinstance(part, bool):
        return not part
    return part.part if isinstance(part, Not) else Not(part)


def conjunction(parts: Iterable[Guard]) -> Guard:
    return _join(And, parts, neutral=True)


def disjunction(parts: Iterable[Guard]) -> Guard:
    return _join(Or, parts, neutral=False)


def _join(kind: type[And] | type[Or], parts: Iterable[Guard], *, neutral: bool) -> Guard:
    kept: dict[Guard, None] = {}
    for part in parts:
        if isinstance(part, kind):
            kept.update(dict.fromkeys(part.parts))
        elif not isinstance(part, bool):
            kept[part] = None
        elif part != neutral:
            return part
    return kind(tuple(kept)) if len(kept) > 1 else next(iter(kept), neutral)


@cache
def _parser() -> Lark:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr")


@lru_cache(maxsize=4096)
def parse_guard(text: str) -> Guard:
    GUARD_LENGTH.check(len(text))
    if _NAME.fullmatch(text):  # Most guards are one name, and building the parser takes time.
        return _CONSTANTS.get(text, text)

    from lark import Token, Tree, UnexpectedInput

    def build(node: Tree[Token] | Token, depth: int) -> Guard:
        if isinstance(node, Token):
            return _CONSTANTS.get(node, str(node))
        GUARD_DEPTH.check(depth)
        parts = [build(child, depth + 1) for child in node.children]
        if node.data == "negation":
            return negation(parts[0])
        return conjunction(parts) if node.data == "conjunction" else disjunction(parts)

    try:
        return build(_parser().parse(text), 1)
    except UnexpectedInput as error:
        at = error.pos_in_stream or 0
        ended = getattr(getattr(error, "token", None), "type", None) == "$END"
        fault = "ends too soon" if ended else f"has an unexpected {text[at]!r} at column {at + 1}"
        raise InputError(
            f"the guard {text[:200]!r} {fault}; write names, !, &, |, parentheses, true and false"
        ) from None


def write_guard(guard: Guard) -> str:
    """The text that parses to `guard`, with no needless parentheses."""

    def nested(part: Guard, *looser: type) -> str:
        return f"({write_guard(part)})" if isinstance(part, looser) else write_guard(part)

    match guard:
        case bool():
            return str(guard).lower()
        case str():
            return guard
        case Not(part):
            return "!" + nested(part, And, Or)
        case And(parts):
            return " & ".join(nested(part, Or) for part in parts)
        case Or(parts):
            return " | ".join(map(write_guard, parts))


def holds(guard: Guard, label: Set[str]) -> bool:
    match guard:
        case str():
            return guard in label
        case bool():
            return guard
        case Not(part):
            return not holds(part, label)
        case And(parts):
            return all(holds(part, label) for part in parts)
        case Or(parts):
            return any(holds(part, label) for part in parts)


def holds_on_each(guard: Guard, columns: Mapping[str, Bools]) -> Bools | np.bool_:
    """`holds` for many labels at once, given for each proposition which of them have it."""
    match guard:
        case str():
            return columns[guard]
        case bool():
            return np.bool_(guard)
        case Not(part):
            return ~holds_on_each(part, columns)
        case And(parts):
            return reduce(operator.and_, (holds_on_each(part, columns) for part in parts))
        case Or(parts):
            return reduce(operator.or_, (holds_on_each(part, columns) for part in parts))


def names_in(guard: Guard) -> Iterable[str]:
    """The propositions that a guard names, from left to right, repeats included."""
    match guard:
        case str():
            yield guard
        case Not(part):
            yield from names_in(part)
        case And(parts) | Or(parts):
            for part in parts:
                yield from names_in(part)


def assume(guard: Guard, truths: Mapping[str, bool]) -> Guard:
    """What is left of a guard once some propositions are known."""
    match guard:
        case bool():
            return guard
        case str():
            return truths.get(guard, guard)
        case Not(part):
            return negation(assume(part, truths))
        case And(parts):
            return conjunction(assume(part, truths) for part in parts)
        case Or(parts):
            return disjunction(assume(part, truths) for part in parts)
