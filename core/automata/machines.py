"""DFAs (Def. 3) and reward machines (Def. 4), with guards on their edges."""

from collections.abc import Iterable, Sequence, Set
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field, StringConstraints, field_validator, model_validator

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.automata.guards import (
    Guard,
    Label,
    Proposition,
    holds,
    holds_on_each,
    names_in,
    parse_guard,
)
from kibitz.core.errors import InputError
from kibitz.core.schema import Payoff, Schema, derived

StateName = Annotated[str, StringConstraints(min_length=1)]


class Edge(Schema):
    source: StateName = Field(alias="from")
    when: str
    to: StateName

    @field_validator("when")
    @classmethod
    def _parses(cls, text: str) -> str:
        parse_guard(text)
        return text


class RewardEdge(Edge):
    reward: Payoff = 0.0


class Move(NamedTuple):
    """Where one label takes an automaton, and what it pays. A DFA pays 0."""

    to: str
    reward: float


class Table(NamedTuple):
    """An automaton over a fixed list of labels. States are numbered as in `Automaton.states`."""

    successor: Ints  # [state, letter]
    reward: Floats  # [state, letter]
    marked: Bools  # [state]: terminal in a reward machine, accepting in a DFA


class Automaton(Schema):
    """From a state, the first listed edge whose guard holds is taken; with none, it stays."""

    propositions: tuple[Proposition, ...]
    initial: StateName
    transitions: tuple[Edge, ...]

    @model_validator(mode="after")
    def _guards_name_known_propositions(self) -> Self:
        known = set(self.propositions)
        for index, edge in enumerate(self.transitions):
            for name in names_in(parse_guard(edge.when)):
                if name not in known:
                    raise InputError(
                        f"transitions[{index}].when: unknown proposition {name!r}; "
                        f"the propositions are {', '.join(self.propositions) or 'none'}"
                    )
        return self

    @property
    def marked(self) -> tuple[str, ...]:
        """The terminal states of a reward machine, or the accepting states of a DFA."""
        raise NotImplementedError

    @derived
    def states(self) -> tuple[str, ...]:
        """Every state, the initial one first."""
        ends = (state for edge in self.transitions for state in (edge.source, edge.to))
        return tuple(dict.fromkeys((self.initial, *ends, *self.marked)))

    @derived
    def named_propositions(self) -> frozenset[str]:
        """The propositions that some guard names."""
        return frozenset(
            name for edge in self.transitions for name in names_in(parse_guard(edge.when))
        )

    @derived
    def choices(self) -> dict[str, list[tuple[Guard, Move]]]:
        """Each state's edges in order, closed by the one that stays put."""
        choices: dict[str, list[tuple[Guard, Move]]] = {state: [] for state in self.states}
        for edge, reward in self._live_edges():
            choices[edge.source].append((parse_guard(edge.when), Move(edge.to, reward)))
        for state, listed in choices.items():
            listed.append((True, Move(state, 0.0)))
        return choices

    def _live_edges(self) -> Iterable[tuple[Edge, float]]:
        raise NotImplementedError

    def step(self, state: str, label: Set[str]) -> Move:
        return next(move for guard, move in self.choices[state] if holds(guard, label))

    def run(self, labels: Iterable[Iterable[str]]) -> list[Move]:
        """The move made at each step of a label sequence."""
        state, moves = self.initial, []
        for label in labels:
            moves.append(self.step(state, frozenset(label)))
            state = moves[-1].to
        return moves

    def table(self, alphabet: Sequence[Label]) -> Table:
        number = {state: index for index, state in enumerate(self.states)}
        shape = (len(number), len(alphabet))
        successor, reward = np.empty(shape, np.int32), np.empty(shape)
        columns = {
            name: np.array([name in label for label in alphabet], bool)
            for name in self.named_propositions
        }
        for row, state in enumerate(self.states):
            for guard, move in reversed(self.choices[state]):
                taken = holds_on_each(guard, columns)
                np.copyto(successor[row], number[move.to], where=taken)
                np.copyto(reward[row], move.reward, where=taken)
        marked = set(self.marked)
        return Table(successor, reward, np.array([state in marked for state in self.states]))

    def _repr_svg_(self) -> str:
        from kibitz.core.automata.formats.drawing import draw

        return draw(self)


class RewardMachine(Automaton):
    """Pays a reward on each edge. A terminal state stays and pays 0 for ever."""

    transitions: tuple[RewardEdge, ...]
    terminal: tuple[StateName, ...] = ()

    @property
    def marked(self) -> tuple[str, ...]:
        return self.terminal

    def _live_edges(self) -> Iterable[tuple[Edge, float]]:
        terminal = set(self.terminal)
        return ((edge, edge.reward) for edge in self.transitions if edge.source not in terminal)


class DFA(Automaton):
    """As advice, it says that a reward above `baseline` is paid only where it accepts (Def. 6)."""

    accepting: tuple[StateName, ...] = ()
    baseline: float = 0.0

    @property
    def marked(self) -> tuple[str, ...]:
        return self.accepting

    def _live_edges(self) -> Iterable[tuple[Edge, float]]:
        return ((edge, 0.0) for edge in self.transitions)

    def accepts(self, labels: Iterable[Iterable[str]]) -> bool:
        moves = self.run(labels)
        return (moves[-1].to if moves else self.initial) in self.accepting
