"""From stages to a DFA, whose states are what is left of the task (Algorithm 1, lines 2-9)."""

import math
from collections.abc import Iterator, Sequence, Set
from itertools import combinations
from typing import NamedTuple

from kibitz.core.advice.stages import (
    COMPLETE,
    Event,
    Plan,
    Rule,
    Term,
    advance,
    awaited,
    events_in,
    names_of,
)
from kibitz.core.automata.comparison import shortest_sequence
from kibitz.core.automata.guards import And, Guard, Or, conjunction, disjunction, write_guard
from kibitz.core.automata.machines import DFA
from kibitz.core.errors import LimitError
from kibitz.core.limits import STAGE_EDGES


class _Ban(NamedTuple):
    """What is left of a `Rule`."""

    ruin: Term
    after: Term
    until: Term | None
    spares_what_is_due: bool


class _Left(NamedTuple):
    """What is still to do, and to avoid."""

    goal: Term
    bans: tuple[_Ban, ...] = ()


_DONE = _Left(COMPLETE)
_FAILED = _Left(Event(False))


def compile_plan(
    plan: Plan, propositions: Sequence[str], baseline: float = 0.0, most_edges: float = math.inf
) -> DFA:
    def bars_the_goal(rule: Rule) -> bool:
        """Whether a lasting ban on an event, taken to the letter, leaves no way to finish."""
        overlaps = set(names_of(rule.ruin)).intersection(names_of(plan.goal))
        if rule.until or not (overlaps and isinstance(rule.ruin, Event)):
            return False
        return not accepts_something(build(_Left(plan.goal, (_Ban(*rule, False),))))

    def build(start: _Left) -> DFA:
        fields = {"propositions": propositions, "accepting": ["done"], "baseline": baseline}
        transitions = _transitions(start, plan.forever, most_edges)
        return DFA.model_validate(fields | {"initial": "h0", "transitions": transitions})  # line 9

    return build(_Left(plan.goal, tuple(_Ban(*rule, bars_the_goal(rule)) for rule in plan.avoid)))


def accepts_something(dfa: DFA) -> bool:
    return shortest_sequence([dfa], lambda move: move.to in dfa.accepting) is not None


def _transitions(start: _Left, forever: bool, most: float) -> list[dict[str, str]]:
    names = {_DONE: "done", _FAILED: "failed", start: "h0"}
    states, transitions = [start], []  # H and delta (line 2)
    for state in states:
        for guard, successor in _moves(state, start if forever else None):
            if successor not in names:  # line 5
                names[successor] = f"h{len(names) - 2}"
                states.append(successor)
            elif successor == _DONE and _DONE not in states:
                states.append(successor)
            when = write_guard(guard)  # line 6, and then lines 7-8
            transitions.append({"from": names[state], "when": when, "to": names[successor]})
            STAGE_EDGES.check(len(transitions))
            if len(transitions) > most:
                raise LimitError(f"the stages need more than {most} edges")
    return transitions


def _moves(state: _Left, again: _Left | None) -> Iterator[tuple[Guard, _Left]]:
    """A state's edges. Larger sets of guards come first, so the first to hold is all that hold."""
    if state == _DONE:
        if again:
            yield from _moves(again, None)
            yield True, again
        return
    guards = list(dict.fromkeys(_watched(state)))
    fatal = [guard for guard in guards if _step(state, {guard}) == _FAILED]
    if fatal:
        yield disjunction(fatal), _FAILED
    others = [guard for guard in guards if guard not in fatal]
    for size in range(len(others), 0, -1):
        for holding in combinations(others, size):
            yield conjunction(holding), _step(state, set(holding))


def _watched(state: _Left) -> Iterator[Guard]:
    yield from awaited(state.goal)
    early = _not_yet_due(state)
    for ban in state.bans:
        if ban.after == COMPLETE:
            yield from (guard for guard in awaited(_ruin(ban, state.goal)) if guard is not False)
        moment = ban.until if ban.after == COMPLETE else ban.after
        yield from (guard for guard in awaited(moment or COMPLETE) if guard not in early)


def _not_yet_due(state: _Left) -> set[Guard]:
    """A stage starts or ends a ban only when it is done in its turn."""
    if not any(ban.until or ban.after != COMPLETE for ban in state.bans):
        return set()
    return {event.guard for event in events_in(state.goal)}.difference(awaited(state.goal))


def _ruin(ban: _Ban, goal: Term) -> Term:
    if not (ban.spares_what_is_due and isinstance(ban.ruin, Event)):
        return ban.ruin
    due = {part for guard in awaited(goal) for part in _parts(guard, Or)}
    due |= {part for guard in due for part in _parts(guard, And)}
    return Event(disjunction(part for part in _parts(ban.ruin.guard, Or) if part not in due))


def _parts(guard: Guard, joint: type[And] | type[Or]) -> tuple[Guard, ...]:
    return guard.parts if isinstance(guard, joint) else (guard,)


def _step(state: _Left, holding: Set[Guard]) -> _Left:
    bans, timely = [], holding - _not_yet_due(state)
    for ban in state.bans:
        if ban.after != COMPLETE:
            bans.append(ban._replace(after=advance(ban.after, timely)))
            continue
        ruin = advance(_ruin(ban, state.goal), holding)
        if ruin == COMPLETE:
            return _FAILED
        until = ban.until and advance(ban.until, timely)
        if until != COMPLETE:
            left = ban.ruin if isinstance(ban.ruin, Event) else ruin
            bans.append(_Ban(left, COMPLETE, until, ban.spares_what_is_due))
    goal = advance(state.goal, holding)
    return _DONE if goal == COMPLETE else _Left(goal, tuple(bans))
