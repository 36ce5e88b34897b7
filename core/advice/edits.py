"""The small edits that undo a model's usual slips in the `stages` form."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, combinations, product
from typing import TypeVar

from kibitz.core.advice.stages import (
    COMPLETE,
    Event,
    Joint,
    Plan,
    Rule,
    Term,
    join,
    names_of,
    split,
)
from kibitz.core.errors import InputError

Item = TypeVar("Item")
Edit = Callable[[Term], Iterable[Term]]

_JOINTS: tuple[Joint, ...] = ("then", "any_order", "together", "one_of")
_LONGEST_HALVED = 6  # The cuts of longer runs would crowd out the other edits.


def single_edits(plan: Plan, likely: Sequence[str], usable: Sequence[str]) -> Iterator[Plan]:
    """Every plan one edit away, the commonest slips first.

    Only the `usable` names are brought in, and the `likely` ones before the rest.
    """
    goal, rules = plan.goal, list(plan.avoid)
    used = {name for term in (goal, *chain(*rules)) if term for name in names_of(term)}
    forgotten = [Event(name) for name in likely if name not in used]
    named = [Event(name) for name in likely if name in used]
    others = named + [Event(name) for name in usable if name not in likely]

    def with_rules(*lists: Iterable[Sequence[Rule]]) -> Iterator[Plan]:
        return (plan._replace(avoid=tuple(each)) for each in chain(*lists))

    def with_goal(*edits: Edit) -> Iterator[Plan]:
        return (plan._replace(goal=each) for edit in edits for each in _anywhere(edit, goal))

    yield plan._replace(forever=not plan.forever)
    moments = [Event(name) for name in names_of(goal)]
    changed = partial(_changed_rule, events=forgotten + named, moments=moments + forgotten)
    fewer = (_spliced(rules, at, at + 1) for at in range(len(rules)))
    yield from with_rules(_each_replaced(rules, changed), fewer, [[]], _banning(rules, forgotten))
    yield from with_goal(_rejoined, partial(_grouped, "any_order"), _without_one, _recounted)
    yield from with_goal(partial(_added, forgotten), partial(_renamed, forgotten))
    for event, stage in product(forgotten + named, moments):
        timed = Rule(event, until=stage), Rule(event, after=stage)
        yield from with_rules([*rules, each] for each in timed if event != stage)
    yield from with_goal(_reordered, partial(_grouped, "together"), partial(_grouped, "one_of"))
    yield from with_rules(_banning(rules, others))
    yield from with_goal(partial(_renamed, others), partial(_added, others))


def _spliced(items: Sequence[Item], start: int, end: int, *new: Item) -> list[Item]:
    return [*items[:start], *new, *items[end:]]


def _each_replaced(
    items: Sequence[Item], edit: Callable[[Item], Iterable[Item]]
) -> Iterator[list[Item]]:
    return (_spliced(items, at, at + 1, new) for at, item in enumerate(items) for new in edit(item))


def _joined(joint: Joint | None, *lists: Sequence[Term]) -> Iterator[Term]:
    """Of the lists, those that the joint can take."""
    for parts in filter(None, lists):
        with suppress(InputError):
            yield join(joint or "then", parts)


def _anywhere(edit: Edit, term: Term) -> Iterator[Term]:
    """The edit applied to the term, or to any one part of it at any depth."""
    yield from edit(term)
    joint, parts = split(term)
    for edited in _each_replaced(parts, partial(_anywhere, edit)):
        yield from _joined(joint, edited)


def _changed_rule(rule: Rule, events: Sequence[Term], moments: Sequence[Term]) -> Iterator[Rule]:
    """With its time of force dropped, reversed or moved, or with another thing banned."""
    ruin, after, until = rule
    yield Rule(ruin)
    yield Rule(ruin, until or COMPLETE, None if after == COMPLETE else after)
    if until:
        yield Rule(until, after, ruin)
    if split(ruin)[0] == "together":
        yield from (Rule(each) for each in _without_one(ruin))
    for moment in moments:
        yield from (Rule(ruin, until=moment), Rule(ruin, after=moment))
    yield from (rule._replace(ruin=each) for each in events)
    for event in events:
        yield from (Rule(each) for each in _joined("together", [ruin, event]))


def _banning(rules: Sequence[Rule], events: Sequence[Term]) -> Iterator[list[Rule]]:
    yield from ([*rules, Rule(event)] for event in events)
    for pair in combinations(events[:4], 2):
        yield [*rules, *map(Rule, pair)]
        yield [*rules, Rule(join("together", pair))]


def _rejoined(term: Term) -> Iterator[Term]:
    """With another joint. A model often has the right events in order, and groups them wrongly."""
    joint, parts = split(term)
    if joint == "not":
        yield parts[0]
    elif joint:
        flat = join("then", [Event(name) for name in names_of(term)])
        yield flat
        yield from _grouped("any_order", flat)
        yield from chain(*(_joined(other, parts) for other in _JOINTS if other != joint))


def _grouped(joint: Joint, term: Term) -> Iterator[Term]:
    """With a run of a sequence joined: as two sequences, or each on its own."""
    own, parts = split(term)
    for size in range(2, len(parts) + 1 if own == "then" else 0):
        for start in range(len(parts) - size + 1):
            run = parts[start : start + size]
            halves = [
                [join("then", run[:cut]), join("then", run[cut:])] for cut in range(size - 1, 0, -1)
            ]
            for new in _joined(joint, *(halves if 2 < size <= _LONGEST_HALVED else []), run):
                yield join("then", _spliced(parts, start, start + size, new))


def _without_one(term: Term) -> Iterator[Term]:
    joint, parts = split(term)
    return _joined(joint, *(_spliced(parts, at, at + 1) for at in range(len(parts))))


def _recounted(term: Term) -> Iterator[Term]:
    """Done two or three times or, if it is a sequence, only its first half."""
    yield from (join("then", [term] * times) for times in (2, 3))
    joint, parts = split(term)
    if joint == "then":
        yield join("then", parts[: len(parts) // 2])


def _reordered(term: Term) -> Iterator[Term]:
    """With two parts of a sequence swapped, one moved to an end, or all reversed."""
    joint, parts = split(term)
    if joint == "then":
        for first, second in combinations(range(len(parts)), 2):
            swapped = [parts[second], *parts[first + 1 : second], parts[first]]
            yield join(joint, _spliced(parts, first, second + 1, *swapped))
        for at, part in enumerate(parts):
            rest = _spliced(parts, at, at + 1)
            yield from _joined(joint, [part, *rest], [*rest, part])
        yield join(joint, parts[::-1])


def _renamed(events: Sequence[Term], term: Term) -> Sequence[Term]:
    return events if split(term)[0] is None else ()


def _added(events: Sequence[Term], term: Term) -> Iterator[Term]:
    for event in events:
        yield from chain(*(_joined(joint, [term, event]) for joint in _JOINTS))
        yield join("then", [event, term])
        yield from _joined("together", [term, join("not", [event])])
