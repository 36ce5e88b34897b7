"""Hold a model's answer to its own notes. A small one often contradicts them in its last lines.

A note is a line of the reasoning: `"words of the task" -> what they mean`.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from kibitz.core.advice.cues import has_cue
from kibitz.core.advice.linking import LooseLinker
from kibitz.core.advice.phrases import read_stage
from kibitz.core.advice.stages import Event, Plan, Rule, Term, group, names_of, steps_of
from kibitz.core.errors import InputError

_NOT_TO_DO = re.compile(r"\b(?:forbidden|harmless|background|avoid|never)\b", re.IGNORECASE)
_MOST_REGROUPINGS = 8  # Each searches the steps.


class _Note(NamedTuple):
    quote: str
    to_do: str
    aside: str  # the rest of the meaning, from a word such as "forbidden" on


def reconciled(plan: Plan, reasoning: str, task: str, link: LooseLinker) -> Plan:
    """The plan, changed only where the notes speak against it."""
    if not (notes := [*_notes_in(reasoning)]):
        return plan
    asides = "\n".join(note.quote + note.aside for note in notes if note.aside)
    to_do = {name for note in notes for name in _names_to_do(note, link)}
    not_to_do = _names_in(asides, link) - to_do
    steps = steps_of(plan.goal)
    steps = [each for each in steps if not not_to_do.issuperset(names_of(each))] or steps
    for sequence in islice(_wrongly_ordered(notes, link), _MOST_REGROUPINGS):
        steps = _in_any_order(sequence, steps)
    goal = group("then", steps)
    avoid = _bans_that_hold(plan.avoid, to_do.intersection(names_of(goal)))
    # The notes often skip an opening such as "Endlessly, ...".
    endless = has_cue("endless", task) and not has_cue("endless", asides)
    return Plan(goal, avoid, plan.forever or endless)


def _notes_in(reasoning: str) -> Iterator[_Note]:
    for quote, arrow, meaning in (line.partition("->") for line in reasoning.splitlines()):
        if arrow and quote.lstrip().startswith('"'):
            cut = aside.start() if (aside := _NOT_TO_DO.search(meaning)) else len(meaning)
            yield _Note(quote, meaning[:cut], meaning[cut:])


def _names_in(text: str, link: LooseLinker) -> set[str]:
    return {name for word in set(re.findall(r"\w+", text)) for name in link.candidates([word])}


def _names_to_do(note: _Note, link: LooseLinker) -> set[str]:
    """Those of its meaning or, as in `"Get the key" -> something to do`, of its quote."""
    names = _names_in(note.to_do, link)
    return names if names or note.aside else _names_in(note.quote, link)


def _wrongly_ordered(notes: Sequence[_Note], link: LooseLinker) -> Iterator[list[Term]]:
    """The sequences noted for words that leave the order free, and give none."""
    for quote, to_do, _ in notes:
        if has_cue("free_order", quote) and not has_cue("more_than_a_list", quote):
            with suppress(InputError):
                sequence = steps_of(read_stage(to_do, link).term)
                if len(set(sequence)) == len(sequence) > 1:
                    yield sequence


def _in_any_order(sequence: list[Term], steps: list[Term]) -> list[Term]:
    if sequence[0] in steps and all(isinstance(each, Event) for each in sequence):
        start = steps.index(sequence[0])
        if steps[start : (end := start + len(sequence))] == sequence:
            return [*steps[:start], group("any_order", sequence), *steps[end:]]
    return steps


def _bans_that_hold(rules: Sequence[Rule], wanted: set[str]) -> tuple[Rule, ...]:
    """Without an outright ban on a step to do, or on what a timed ban takes to be possible."""
    possible = {each for rule in rules if rule != Rule(rule.ruin) for each in rule}
    possible.update(map(Event, wanted))
    return tuple(rule for rule in rules if rule != Rule(rule.ruin) or rule.ruin not in possible)
