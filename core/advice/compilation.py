"""From stages to a DFA, whose states are what is left of the task (Algorithm 1, lines 2-9)."""

from collections.abc import Iterator, Sequence, Set
from itertools import combinations
from typing import NamedTuple

from kibitz.core.advice.stages import COMPLETE, Event, Plan, Rule, Term, advance, awaited
from kibitz.core.automata.guards import Guard, Or, conjunction, disjunction, write_guard
from kibitz.core.automata.machines import DFA
from kibitz.core.limits import STAGE_EDGES


class _Left(NamedTuple):
    """What is still to do, and to avoid."""

    goal: Term
    rules: tuple[Rule, ...] = ()


_DONE = _Left(COMPLETE)
_FAILED = _Left(Event(False))


def compile_plan(plan: Plan, propositions: Sequence[str], baseline: float = 0.0) -> DFA:
    start = _Left(plan.goal, plan.avoid)
    names = {_DONE: "done", _FAILED: "failed"}
    names.setdefault(start, "h0")
    states, transitions = [start], []  # H and delta (line 2)
    for state in states:
        for guard, successor in _moves(state, start if plan.forever else None):
            if successor not in names:  # line 5
                names[successor] = f"h{len(names) - 2}"
                states.append(successor)
            elif successor == _DONE and _DONE not in states:
                states.append(successor)
            when = write_guard(guard)  # line 6, and then lines 7-8
            transitions.append({"from": names[state], "when": when, "to": names[successor]})
            STAGE_EDGES.check(len(transitions))
    return DFA.model_validate(  # line 9
        {"propositions": propositions, "initial": names[start], "accepting": ["done"]}
        | {"transitions": transitions, "baseline": baseline}
    )


def _moves(state: _Left, again: _Left | None) -> Iterator[tuple[Guard, _Left]]:
    """A state's edges. Larger sets of guards come first, so the first to hold is all that hold."""
    if state == _DONE:
        if again and again != _DONE:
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
    for rule in state.rules:
        if rule.after != COMPLETE:
            yield from awaited(rule.after)
            continue
        yield from (guard for guard in awaited(_ruin(rule, state.goal)) if guard is not False)
        yield from awaited(rule.until) if rule.until else ()


def _ruin(rule: Rule, goal: Term) -> Term:
    """An event that is both avoided and a stage is allowed exactly while that stage is due."""
    if not isinstance(rule.ruin, Event):
        return rule.ruin
    due = {part for guard in awaited(goal) for part in _alternatives(guard)}
    return Event(disjunction(part for part in _alternatives(rule.ruin.guard) if part not in due))


def _alternatives(guard: Guard) -> tuple[Guard, ...]:
    return guard.parts if isinstance(guard, Or) else (guard,)


def _step(state: _Left, holding: Set[Guard]) -> _Left:
    rules = []
    for rule in state.rules:
        if rule.after != COMPLETE:
            rules.append(rule._replace(after=advance(rule.after, holding)))
            continue
        ruin = advance(_ruin(rule, state.goal), holding)
        if ruin == COMPLETE:
            return _FAILED
        until = rule.until and advance(rule.until, holding)
        if until != COMPLETE:
            rules.append(Rule(rule.ruin if isinstance(rule.ruin, Event) else ruin, until=until))
    goal = advance(state.goal, holding)
    return _DONE if goal == COMPLETE else _Left(goal, tuple(rules))
