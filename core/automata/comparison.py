"""Equivalence and compatibility of automata, each with a shortest witness."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence

from kibitz.core.automata.cases import joint_cases
from kibitz.core.automata.guards import Label
from kibitz.core.automata.machines import DFA, Automaton, Move, RewardMachine
from kibitz.core.limits import PRODUCT_STATES

Witness = list[list[str]]
"""A label sequence, as traces and results write it."""


def joint_moves(
    automata: Sequence[Automaton], states: Sequence[str]
) -> Iterator[tuple[Label, tuple[Move, ...]]]:
    """Each way that the automata can move together from `states`, with a smallest label for it."""
    choices = [each.choices[state] for each, state in zip(automata, states, strict=True)]
    cases = joint_cases([[guard for guard, _ in listed] for listed in choices])
    for positions, label in cases.items():
        yield label, tuple(listed[at][1] for listed, at in zip(choices, positions, strict=True))


def shortest_sequence(automata: Sequence[Automaton], wanted: Callable[..., bool]) -> Witness | None:
    """A shortest non-empty label sequence whose last moves, one an automaton, are `wanted`."""
    start = tuple(each.initial for each in automata)
    parents: dict[tuple[str, ...], tuple[tuple[str, ...], Label]] = {start: (start, frozenset())}
    queue = deque([start])
    while queue:
        states = queue.popleft()
        for label, moves in joint_moves(automata, states):
            if wanted(*moves):
                backwards = [label]
                while states != start:
                    states, earlier = parents[states]
                    backwards.append(earlier)
                return [sorted(each) for each in reversed(backwards)]
            reached = tuple(move.to for move in moves)
            if reached not in parents:
                parents[reached] = (states, label)
                queue.append(reached)
        PRODUCT_STATES.check(len(parents))
    return None


def distinguish(first: Automaton, second: Automaton) -> Witness | None:
    """A shortest sequence on which two automata pay, end or accept differently, if there is one."""
    first_marked, second_marked = set(first.marked), set(second.marked)
    if (first.initial in first_marked) != (second.initial in second_marked):
        return []

    def differ(one: Move, other: Move) -> bool:
        return one.reward != other.reward or (one.to in first_marked) != (other.to in second_marked)

    return shortest_sequence([first, second], differ)


def incompatibility(advice: DFA, machine: RewardMachine) -> Witness | None:
    """A shortest sequence that the machine rewards and the advice rejects (Def. 6), if any."""
    # What follows the end of the task is no part of it, whatever the baseline.
    over = max(machine.states, key=len) + "'"
    edges = [edge for edge in machine.transitions if edge.source not in machine.terminal]
    endings = [{"from": state, "when": "true", "to": over} for state in machine.terminal]
    task = RewardMachine.model_validate(
        {"propositions": machine.propositions, "initial": machine.initial}
        | {"transitions": [*edges, *endings]}
    )

    def refutes(advised: Move, paid: Move) -> bool:
        rewarded = paid.to != over and paid.reward > advice.baseline
        return rewarded and advised.to not in advice.accepting

    return shortest_sequence([advice, task], refutes)
