"""Advice as a constraint on machines (Def. 6)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Ints
from kibitz.core.automata.comparison import incompatibility, joint_moves
from kibitz.core.automata.guards import Label, conjunction, write_guard
from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.automata.minimisation import minimise
from kibitz.core.inference.payments import Payments
from kibitz.core.limits import MACHINE_STATES

_MOST_EDGES_MINIMISED = 500  # More could overrun the time limit.


class Advice(NamedTuple):
    """The states of all the DFAs in one table."""

    starts: Ints
    successor: Ints  # [state, letter]
    ceiling: Ints  # [state]: the last amount that may be paid on entering it

    @classmethod
    def of(cls, advice: Sequence[DFA], labels: Sequence[Label], payments: Payments) -> "Advice":
        starts: list[int] = []
        ceilings: list[int] = []
        successors = [np.empty((0, len(labels)), np.int32)]
        for dfa in advice:
            table, cap = dfa.table(labels), payments.last_within(dfa.baseline)
            starts.append(len(ceilings))
            successors.append(table.successor + np.int32(starts[-1]))
            ceilings += np.where(table.marked, len(payments.amounts) - 1, cap).tolist()
        return cls(np.array(starts, np.int32), np.vstack(successors), np.array(ceilings, np.int32))


def telling_labels(advice: Sequence[DFA]) -> list[Label]:
    """A label for each way that the advice can move, since traces need not show them all."""
    moves = (joint_moves([dfa], [state]) for dfa in advice for state in dfa.states)
    return [label for cases in moves for label, _ in cases]


def breach(advice: Sequence[DFA], machine: RewardMachine) -> list[Label] | None:
    """A label sequence that the machine rewards and some advice rejects, if there is one."""
    witness = next(filter(None, (incompatibility(dfa, machine) for dfa in advice)), None)
    return [frozenset(label) for label in witness] if witness else None


def constrained(machine: RewardMachine, dfa: DFA) -> RewardMachine:
    """Run the advice beside the machine, and pay no more than its baseline where it rejects.

    This fits any traces that the machine fits and that do not refute the advice.
    """
    if machine.initial in machine.terminal:
        return machine
    pairs = [(machine.initial, dfa.initial)]
    names, edges = {pairs[0]: "v0"}, []
    for state, advised in pairs:
        MACHINE_STATES.check(len(pairs))
        for guard, move in machine.choices[state]:
            for condition, (heeded, _) in dfa.choices[advised]:
                ends = move.to in machine.terminal
                if not ends and (move.to, heeded) not in names:
                    names[move.to, heeded] = f"v{len(pairs)}"
                    pairs.append((move.to, heeded))
                edge = {
                    "from": names[state, advised],
                    "when": write_guard(conjunction([guard, condition])),
                    "to": "done" if ends else names[move.to, heeded],
                    "reward": move.reward
                    if heeded in dfa.accepting
                    else min(move.reward, dfa.baseline),
                }
                edges.append(edge)
        if edges[-1]["to"] == edges[-1]["from"] and not edges[-1]["reward"]:
            edges.pop()
    product = RewardMachine.model_validate(machine.model_dump() | {"transitions": edges})
    return minimise(product) if len(edges) <= _MOST_EDGES_MINIMISED else product
