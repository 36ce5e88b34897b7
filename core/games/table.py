"""Games given as a table of transitions."""

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import product
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from kibitz.core.automata.guards import Proposition
from kibitz.core.errors import InputError
from kibitz.core.games.common import (
    BaseGame,
    Name,
    Player,
    Probability,
    check_total,
    refuse_repeats,
    refuse_unknown,
)
from kibitz.core.games.model import Dynamics, GameModel, outcome_ranges
from kibitz.core.limits import GAME_OUTCOMES, STAGE_ACTIONS
from kibitz.core.schema import Payoff, Schema, derived


class TablePlayer(Player):
    actions: tuple[Name, ...] = Field(min_length=1)


class Transition(Schema):
    state: Name
    actions: tuple[Name, ...]
    next: Name
    probability: Probability = 1.0
    label: tuple[Proposition, ...] = ()
    rewards: tuple[Payoff, ...] | None = None


class TableGame(BaseGame):
    kind: Literal["table"] = "table"
    players: tuple[TablePlayer, ...] = Field(min_length=1)
    start: Mapping[Name, Probability]
    terminal: tuple[Name, ...] = ()
    transitions: tuple[Transition, ...]

    @derived
    def meanings(self) -> dict[str, str]:
        """With no `propositions`, those that the rows and the machines name."""
        if self.propositions:
            return super().meanings
        machines = [player.machine.propositions for player in self.players if player.machine]
        lists = [*(row.label for row in self.transitions), *machines]
        return {name: "" for names in lists for name in names}

    @derived
    def states(self) -> tuple[str, ...]:
        named = (state for row in self.transitions for state in (row.state, row.next))
        return tuple(dict.fromkeys((*self.start, *named, *self.terminal)))

    @derived
    def _moves(self) -> list[list[Transition]]:
        """The rows of each state and joint action, in the order that `Dynamics` counts them."""
        rows = defaultdict(list)
        for row in self.transitions:
            rows[row.state, row.actions].append(row)
        terminal = set(self.terminal)
        moves: list[list[Transition]] = []
        for state in self.states:
            for actions in product(*(player.actions for player in self.players)):
                found = [] if state in terminal else rows[state, actions]
                if state not in terminal:
                    place = f"transitions of state {state!r} and actions {list(actions)}"
                    if not found:
                        raise InputError(f"{place}: there is no row, and the state is not terminal")
                    check_total(place, (row.probability for row in found))
                moves.append([row for row in found if row.probability > 0])
        return moves

    @model_validator(mode="after")
    def _table_is_whole(self) -> Self:
        for index, player in enumerate(self.players):
            STAGE_ACTIONS.check(len(player.actions))
            refuse_repeats(f"players[{index}].actions", player.actions)
        GAME_OUTCOMES.check(len(self.states) * math.prod(len(p.actions) for p in self.players))
        check_total("start", self.start.values())
        for index, row in enumerate(self.transitions):
            self._check_row(f"transitions[{index}]", row)
        _ = self._moves  # Listing them checks that none is missing.
        return self

    def _check_row(self, place: str, row: Transition) -> None:
        for field, given in (("actions", row.actions), ("rewards", row.rewards)):
            if given is not None and len(given) != len(self.players):
                raise InputError(
                    f"{place}.{field}: there are {len(given)} for {len(self.players)} players"
                )
        for player, action in zip(self.players, row.actions, strict=True):
            if action not in player.actions:
                refuse_unknown(
                    f"{place}.actions", f"action of {player.name}", [action], player.actions
                )
        refuse_unknown(f"{place}.label", "proposition", row.label, self.meanings)

    def compile(self) -> GameModel:
        number = {state: index for index, state in enumerate(self.states)}
        rows = [row for move in self._moves for row in move]
        counts = np.array([len(move) for move in self._moves], np.int32)
        totals = [sum(row.probability for row in move) for move in self._moves]
        labels = [frozenset(row.label) for row in rows]
        # With every state terminal there are no rows, but solvers need one label and one payoff.
        alphabet = sorted(
            set(labels) or [frozenset()], key=lambda label: (len(label), sorted(label))
        )
        letter = {label: index for index, label in enumerate(alphabet)}
        nothing = (0.0,) * len(self.players)
        rewards = np.array([row.rewards or nothing for row in rows] or [nothing])
        payoffs, payoff = np.unique(rewards, axis=0, return_inverse=True)
        start = {state: chance for state, chance in self.start.items() if chance > 0}
        terminal = np.zeros(len(number), bool)
        terminal[[number[state] for state in self.terminal]] = True
        dynamics = Dynamics(
            actions=np.array([len(player.actions) for player in self.players], np.int64),
            start_states=np.array([number[state] for state in start], np.int32),
            start_probabilities=np.array(list(start.values())) / sum(start.values()),
            terminal=terminal,
            first_outcome=outcome_ranges(counts.reshape(len(number), -1)),
            successor=np.array([number[row.next] for row in rows], np.int32),
            probability=np.array([row.probability for row in rows]) / np.repeat(totals, counts),
            letter=np.array([letter[label] for label in labels], np.int32),
            payoff=payoff[: len(rows)].astype(np.int32),
            payoffs=np.ascontiguousarray(payoffs),
        )
        actions = tuple(player.actions for player in self.players)
        return GameModel(self, actions, tuple(alphabet), dynamics, lambda: self.states)
