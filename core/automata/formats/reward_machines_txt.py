"""The `.txt` format of the reward_machines library, which is never evaluated here."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from kibitz.core.automata.cases import joint_cases
from kibitz.core.automata.formats.cells import read_number
from kibitz.core.automata.formats.sources import reading
from kibitz.core.automata.guards import (
    And,
    Guard,
    Not,
    Or,
    assume,
    conjunction,
    disjunction,
    names_in,
    negation,
    parse_guard,
    write_guard,
)
from kibitz.core.automata.machines import Move, RewardEdge, RewardMachine
from kibitz.core.errors import InputError
from kibitz.core.limits import GUARD_LENGTH, GUARD_TERMS

_STATE = r"\s*(-?[0-9]{1,18})\s*"
_TERMINALS = re.compile(rf"\[(?:{_STATE},)*(?:{_STATE}|\s*)\]")
_EDGE = re.compile(rf"""\({_STATE},{_STATE},\s*(['"])([^'"]*)\3\s*,(.*)\),?""")
_CONSTANT = re.compile(r"ConstantRewardFunction\s*\(([^(),]*)\)")
_CONSTANTS = {"True": True, "False": False}


def read_txt(text: str) -> RewardMachine:
    """With a line of terminal states an unmatched label ends the task; without one, it stays."""
    uncommented = (line.partition("#")[0].strip() for line in text.split("\n"))
    lines = [(number, line) for number, line in enumerate(uncommented, 1) if line]
    if not lines or not re.fullmatch(_STATE, lines[0][1]):
        raise InputError(f"line {lines[0][0] if lines else 1}: expected the initial state's number")
    initial = str(int(lines.pop(0)[1]))
    terminal = None
    if lines and _TERMINALS.fullmatch(lines[0][1]):
        terminal = [str(int(state)) for state in re.findall(_STATE, lines.pop(0)[1])]
    edges = []
    for number, line in lines:
        with reading(f"line {number}"):
            edges.append(_read_edge(line))
    names = sorted({name for edge in edges for name in names_in(parse_guard(edge.when))})
    machine = RewardMachine(
        propositions=tuple(names),
        initial=initial,
        transitions=tuple(edges),
        terminal=tuple(terminal or ()),
    )
    return machine if terminal is None else _ending_when_unmatched(machine)


def _read_edge(line: str) -> RewardEdge:
    edge = _EDGE.fullmatch(line)
    if not edge:
        raise InputError("expected an edge like (0,1,'a&!b',ConstantRewardFunction(1))")
    source, to, _, formula, reward = edge.groups()
    constant = _CONSTANT.fullmatch(reward.strip())
    if not constant:
        raise InputError(f"the reward {reward.strip()[:60]} is not a ConstantRewardFunction")
    when = write_guard(assume(parse_guard(formula), _CONSTANTS))
    return RewardEdge.model_validate(
        {"from": str(int(source)), "when": when, "to": str(int(to))}
        | {"reward": read_number(constant[1])}
    )


def _ending_when_unmatched(machine: RewardMachine) -> RewardMachine:
    end = machine.terminal[0] if machine.terminal else "end"
    endings = [
        {"from": state, "when": "true", "to": end}
        for state, choices in machine.choices.items()
        if state not in machine.terminal and len(choices) - 1 in _live_positions(choices)
    ]
    if not endings:
        return machine
    changes = {
        "transitions": [*machine.transitions, *endings],
        "terminal": machine.terminal or [end],
    }
    return RewardMachine.model_validate(machine.model_dump() | changes)


def _live_positions(choices: list[tuple[Guard, Move]]) -> list[int]:
    return sorted(position for (position,) in joint_cases([[guard for guard, _ in choices]]))


class _Line(NamedTuple):
    formula: str
    move: Move
    copy: int  # which copy of the state `move.to` it leads to


def write_txt(machine: RewardMachine) -> str:
    """Write what the library reads with the same meaning.

    It keeps one edge between two states, so a state that is entered from one state for different
    rewards is written once for each.
    """
    if clash := sorted(machine.named_propositions & _CONSTANTS.keys()):
        raise InputError(f"the .txt format reads {clash[0]} as a constant; rename the proposition")
    lines = {
        state: _lines_from(choices, machine.terminal)
        for state, choices in machine.choices.items()
        if state not in machine.terminal
    }
    number = _numbers(machine, lines)
    terminal = ",".join(str(number[state, 0]) for state in machine.terminal)
    text = [f"{number[machine.initial, 0]} # initial state", f"[{terminal}] # terminal state"]
    for (state, _), source in number.items():
        for formula, (to, reward), copy in lines.get(state, ()):
            paid = f"ConstantRewardFunction({repr(reward).removesuffix('.0')})"
            text.append(f"({source},{number[to, copy]},'{formula}',{paid})")
    return "\n".join(text) + "\n"


def _numbers(
    machine: RewardMachine, lines: Mapping[str, list[_Line]]
) -> dict[tuple[str, int], int]:
    """A number for each copy of each state. States that are named by numbers keep them."""
    numbered = all(re.fullmatch("0|[1-9][0-9]{0,8}", state) for state in machine.states)
    numbers = {
        (state, 0): int(state) if numbered else at for at, state in enumerate(machine.states)
    }
    unused = max(numbers.values()) + 1 - len(numbers)
    for listed in lines.values():
        for line in listed:
            numbers.setdefault((line.move.to, line.copy), unused + len(numbers))
    return numbers


def _lines_from(choices: list[tuple[Guard, Move]], terminal: tuple[str, ...]) -> list[_Line]:
    """One line for each move, covering every label: one that matches none would end the task."""
    live = [choices[position] for position in _live_positions(choices)]
    moves = list(dict.fromkeys(move for _, move in live))
    # The library takes all terminal states for one, and keeps the last line that leads there.
    # So unpaid endings go first, and nothing relies on them: falling through does the same.
    endings = [move for move in moves if move.to in terminal]
    droppable = [move for move in endings if not move.reward] if len(endings) > 1 else []
    if droppable:
        moves = list(dict.fromkeys([*droppable, *endings, *moves]))
    lines: list[_Line] = []
    for rank, move in enumerate(moves):
        harmless = {move, *moves[:rank]}.difference(set(droppable) - {move})
        rivals: list[Guard] = []
        parts = []
        for guard, other in live:
            if other == move:
                parts.append(conjunction([guard, *map(negation, rivals)]))
            elif other not in harmless:
                rivals.append(guard)
        copy = 0 if move.to in terminal else sum(line.move.to == move.to for line in lines)
        lines.append(_Line(_formula(disjunction(parts)), move, copy))
    return lines


def _formula(guard: Guard) -> str:
    """Disjunctive normal form with no blanks, as the library splits on | and then on &."""
    terms = (
        "&".join(name if truth else f"!{name}" for name, truth in term.items()) or "True"
        for term in _terms(guard, True, {})
    )
    formula = "|".join(dict.fromkeys(terms)) or "False"
    GUARD_LENGTH.check(len(formula))
    return formula


def _terms(guard: Guard, wanted: bool, known: dict[str, bool]) -> list[dict[str, bool]]:
    """Extensions of `known` that between them cover the ways to give `guard` the wanted truth."""
    match guard := assume(guard, known):
        case bool():
            return [known] if guard == wanted else []
        case str():
            return [known | {guard: wanted}]
        case Not(part):
            return _terms(part, not wanted, known)
        case And(parts) | Or(parts) if isinstance(guard, And) == wanted:
            terms = [known]
            for part in parts:
                terms = _counted(_terms(part, wanted, term) for term in terms)
            return terms
        case _:
            return _counted(_terms(part, wanted, known) for part in guard.parts)


def _counted(groups: Iterator[list[dict[str, bool]]]) -> list[dict[str, bool]]:
    terms = []
    for group in groups:
        terms += group
        GUARD_TERMS.check(len(terms))
    return terms
