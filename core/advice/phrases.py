"""Read one stage or ban from plain words, such as "(wood then saw) and nails in any order".

A small model gets a task right more often in words than in a strict notation. So the reader takes
the usual synonyms, and settles what the brackets leave open as a person would.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kibitz.core.advice.linking import Linker
from kibitz.core.advice.stages import (
    COMPLETE,
    Event,
    Joint,
    Rule,
    Term,
    join,
    repeated,
    size_of,
    split,
)
from kibitz.core.advice.tokens import Token, tokens_of
from kibitz.core.errors import InputError
from kibitz.core.limits import STAGE_EDGES

Tokens = Sequence[Token]

_MANNERS: dict[str, Joint] = {"any_order": "any_order", "together": "together"}


class Stage(NamedTuple):
    """A step, and what it is said to follow and to precede."""

    term: Term
    after: Term
    before: Term
    at_any_time: bool


def read_stage(text: str, link: Linker) -> Stage:
    tokens, reader = tokens_of(text), _Reader(link)
    own, *later = _split(tokens, "before")
    own, *earlier = _split(own, "after")
    return Stage(
        reader.term([each for each in own if each.kind != "any_time"]),
        reader.joined("then", earlier[::-1]),
        reader.joined("then", later),
        at_any_time=_has(tokens, "any_time"),
    )


def read_rules(text: str, link: Linker) -> Iterator[Rule]:
    """The bans in a text. It has none if it speaks of no event."""
    tokens = _respelt(tokens_of(text), "without", "before")
    # "a before b or c before d" is two bans; "a or c before d" is one.
    parts = _split(tokens, "or", "and", "comma")
    if not all(_has(part, "before", "after") for part in parts):
        # "a, b before c" is two as well, as "a, b or c before d" is not.
        are_apart = _has(tokens, "before", "after") and not _has(tokens, "or", "and")
        parts = _split(tokens, "comma") if are_apart else [tokens]
    return (rule for part in parts if (rule := _rule(part, link)).ruin != COMPLETE)


def _rule(tokens: Tokens, link: Linker) -> Rule:
    ruin, *moments = _split(tokens, "before", "after")
    kinds = [each.kind for each in tokens if each.kind in ("before", "after")]
    if len(set(kinds)) < len(kinds):
        raise InputError("a ban takes one before and one after at most")
    when = dict(zip(kinds, map(_Reader(link).term, moments), strict=True))
    after, until = (when.get(kind, COMPLETE) for kind in ("after", "before"))
    if _has(ruin[:1], "everything"):
        banned = join("one_of", [*map(Event, sorted(link.names))])
    else:
        banned = _Reader(link, lists_bans=True).term(ruin)
    return Rule(banned, after, None if until == COMPLETE else until)


class _Reader:
    """Words that stand for no event are read as `COMPLETE`, and drop out of what holds them."""

    def __init__(self, link: Linker, lists_bans: bool = False) -> None:
        self._link = link
        # To forbid "a, b and c" is to forbid each.
        self._plain_and: Joint = "one_of" if lists_bans else "any_order"
        self._plain_comma = "or" if lists_bans else "then"

    def term(self, tokens: Tokens) -> Term:
        """Cut at the loosest connective, and read the parts."""
        tokens = _without_commas(tokens, self._plain_comma)
        if _has(tokens, "before"):
            return self.joined("then", _split(tokens, "before"))
        if _has(tokens, "after"):
            return self.joined("then", _split(tokens, "after")[::-1])
        if _has(tokens, "while") and not _has(tokens, "then", "or", "any_order"):
            return self._moment(_respelt(tokens, "and", "while"))  # "a while b and not c"
        manner = _MANNERS.get(tokens[-1].kind) if tokens else None
        # "a then b or c then d" is two sequences; "a or b then c" starts with a choice.
        loosest = [
            kind
            for kind in ("or", "and")
            if all(_has(part, "then") for part in _split(tokens, kind))
            and not _has(tokens[:-1], *_MANNERS)
        ]
        for kind in (*loosest, "then", *(("and", "or") if manner else ("or", "and"))):
            if _has(tokens, kind):
                return self._list(kind, tokens, manner)
        return self._moment(tokens)

    def _list(self, kind: str, tokens: Tokens, manner: Joint | None) -> Term:
        parts = _split(tokens, kind)
        # A manner belongs to the last list: "a then b and c in any order".
        if manner and not (kind == "then" and _has(parts[-1], "and", "or")):
            return self.joined(manner, _split(tokens[:-1], kind))
        if kind == "or":
            return _as_any_order(self.joined("one_of", parts))
        return self.joined(self._plain_and if kind == "and" else "then", parts)

    def joined(self, joint: Joint, parts: Sequence[Tokens]) -> Term:
        return _join(joint, map(self.term, parts))

    def _moment(self, tokens: Tokens) -> Term:
        """One step's events, counted wherever the count stands."""
        parts = _split(_respelt(tokens, "without", "while", "not"), "while")
        term = _join("together", map(self._atom, parts))
        for each in tokens:
            if each.kind in ("times", "over"):
                term = repeated(term, each.number)
        return term

    def _atom(self, tokens: Tokens) -> Term:
        term = self._link([each.text for each in tokens if each.kind == "words"])
        for each in tokens:
            # After a name, brackets only explain it.
            if term == COMPLETE and each.kind == "group":
                term = self.term(each.inside)
        negations = sum(each.kind == "not" for each in tokens)
        return join("not", [term]) if negations % 2 and term != COMPLETE else term


def _has(tokens: Tokens, *kinds: str) -> bool:
    return any(each.kind in kinds for each in tokens)


def _respelt(tokens: Tokens, kind: str, *kinds: str) -> list[Token]:
    return [new for each in tokens for new in (map(Token, kinds) if each.kind == kind else [each])]


def _split(tokens: Tokens, *kinds: str) -> list[list[Token]]:
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind in kinds:
            parts.append([])
        else:
            parts[-1].append(token)
    return parts


def _without_commas(tokens: Tokens, alone: str) -> list[Token]:
    """In "a, b or c" a comma is the connective that ends its list."""
    spelt, meant, following = list[Token](), alone, "comma"
    for token in reversed(tokens):
        if token.kind in ("and", "or", "then", *_MANNERS):
            meant = "and" if token.kind in _MANNERS else token.kind
        if token.kind != "comma":
            spelt.append(token)
        elif following in ("words", "group", "not"):
            spelt.append(Token(meant))
        following = token.kind
    return spelt[::-1]


def _join(joint: Joint, parts: Iterable[Term]) -> Term:
    events, size = list[Term](), 0
    for part in parts:
        # Checked as they are read, since a few words with a count make a long part.
        STAGE_EDGES.check(size := size + size_of(part))
        if part != COMPLETE:
            events.append(part)
    return join(joint, events) if len(events) > 1 else next(iter(events), COMPLETE)


def _as_any_order(choice: Term) -> Term:
    """ "a then b or b then a" is a way of saying that the order is free."""
    joint, ways = split(choice)
    if joint == "one_of" and len(ways) == 2 and all(split(way)[0] == "then" for way in ways):
        first, second = (split(way)[1] for way in ways)
        if len(first) == 2 and first == second[::-1]:
            return join("any_order", first)
    return choice
