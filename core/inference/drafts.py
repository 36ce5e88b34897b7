"""Machines as the search holds them: for each state a short list of rules over literals."""

from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools
from kibitz.core.automata.guards import Label
from kibitz.core.automata.machines import RewardMachine, Table

END = -1
"""The target of a rule that ends the task."""

# What a rule adds to a machine's length, beside one for each literal. A rule with no literal acts
# on the empty label, which few tasks do.
EDGE_LENGTH, CATCH_ALL_LENGTH = 2, 6
_MOST_CONJUNCTIONS = 24
_MOST_TERMS = 12  # in one guard


@dataclass(frozen=True)
class Alphabet:
    """Literal 2p says that proposition p holds, and literal 2p + 1 that it does not."""

    propositions: tuple[str, ...]
    labels: tuple[Label, ...]  # those of the traces, then any others that matter to advice

    @cached_property
    def truth(self) -> Bools:
        """[literal, letter]"""
        number = {name: index for index, name in enumerate(self.propositions)}
        truth = np.zeros((2 * len(number), len(self.labels)), bool)
        for letter, label in enumerate(self.labels):
            truth[[2 * number[name] for name in label], letter] = True
        truth[1::2] = ~truth[::2]
        return truth

    @cached_property
    def letter_sets(self) -> list[int]:
        """[literal]: the letters of which it is true, as the bits of a number."""
        rows = np.packbits(self.truth, axis=1, bitorder="little")
        return [int.from_bytes(row.tobytes(), "little") for row in rows]

    def extended(self, labels: Iterable[Label]) -> "Alphabet":
        return Alphabet(self.propositions, tuple(dict.fromkeys((*self.labels, *labels))))

    def write(self, literals: Sequence[int]) -> str:
        ordered = sorted(literals, key=lambda literal: (literal % 2, literal))
        names = ("!" * (literal % 2) + self.propositions[literal // 2] for literal in ordered)
        return " & ".join(names) or "true"


class Rule(NamedTuple):
    literals: tuple[int, ...]  # all must hold
    target: int  # a state, or END
    reward: float


@dataclass(frozen=True)
class Draft:
    """The first rule that holds is taken; with none, the state stays and pays 0."""

    rules: tuple[tuple[Rule, ...], ...]  # [state that is not terminal]

    @classmethod
    def reachable_part(cls, rules: Sequence[Sequence[Rule]]) -> "Draft":
        """Keep the states that state 0 leads to, numbered breadth first."""
        order, number = [0], {0: 0, END: END}
        for state in order:
            for rule in rules[state]:
                if rule.target not in number:
                    number[rule.target] = len(order)
                    order.append(rule.target)
        return cls(
            tuple(
                tuple(Rule(literals, number[to], reward) for literals, to, reward in rules[state])
                for state in order
            )
        )

    @cached_property
    def has_terminal(self) -> bool:
        return not self.rules or any(rule.target == END for row in self.rules for rule in row)

    @cached_property
    def states(self) -> int:
        return len(self.rules) + self.has_terminal

    @cached_property
    def length(self) -> int:
        """How much there is to read."""
        guards = (rule.literals for row in self.rules for rule in row)
        lengths = (EDGE_LENGTH + len(guard) if guard else CATCH_ALL_LENGTH for guard in guards)
        return sum(lengths)

    @cached_property
    def by_rote(self) -> bool:
        """Whether a state lists so many labels that it recalls the traces, and explains nothing."""
        conjunctions = (sum(len(rule.literals) > 1 for rule in row) for row in self.rules)
        return max(conjunctions, default=0) > _MOST_CONJUNCTIONS

    def sorted_at(self, states: Container[int]) -> "Draft":
        """Put these states' rules in the order of the propositions, the more specific first."""
        rows = enumerate(self.rules)
        return Draft(tuple(_in_order(row) if state in states else row for state, row in rows))

    def table(self, alphabet: Alphabet) -> Table:
        """The terminal state, if there is one, comes last."""
        own = np.arange(self.states, dtype=np.int32)
        successor = np.repeat(own[:, None], len(alphabet.labels), axis=1)
        reward = np.zeros(successor.shape)
        holding: dict[tuple[int, ...], np.ndarray] = {}
        for state, row in enumerate(self.rules):
            successors, rewards = successor[state], reward[state]
            for literals, target, amount in reversed(row):
                if literals not in holding:
                    holding[literals] = np.flatnonzero(alphabet.truth[list(literals)].all(axis=0))
                successors[holding[literals]] = target % self.states
                rewards[holding[literals]] = amount
        return Table(successor, reward, own == len(self.rules))

    def machine(self, alphabet: Alphabet) -> RewardMachine:
        names = [*(f"v{state}" for state in range(len(self.rules))), "done"]
        transitions = []
        for state, row in enumerate(self.rules):
            edges: list[tuple[list[str], int, float]] = []
            for literals, target, reward in row:
                alike = literals and edges and edges[-1][1:] == (target, reward)
                if not alike or len(edges[-1][0]) == _MOST_TERMS:
                    edges.append(([], target, reward))
                edges[-1][0].append(alphabet.write(literals))
            transitions += [
                {"from": names[state], "when": " | ".join(terms), "to": names[to], "reward": reward}
                for terms, to, reward in edges
            ]
        return RewardMachine.model_validate(
            {
                "propositions": alphabet.propositions,
                "initial": names[0],
                "terminal": ["done"] if self.has_terminal else [],
                "transitions": transitions,
            }
        )


def _in_order(rules: Sequence[Rule]) -> tuple[Rule, ...]:
    alike: dict[tuple[int, int, float], list[Rule]] = {}  # These are written as one edge.
    for rule in sorted(rules, key=lambda rule: (-len(rule.literals), rule.literals)):
        alike.setdefault((len(rule.literals), rule.target, rule.reward), []).append(rule)
    return tuple(rule for group in alike.values() for rule in group)


BLANK = Draft(((),))
"""One state, which never pays."""
FINISHED = Draft(())
"""One state, which is terminal."""
