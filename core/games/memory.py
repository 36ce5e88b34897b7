"""Several automata run side by side on a game's labels, as one."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Floats, Ints
from kibitz.core.automata.guards import Label
from kibitz.core.automata.machines import RewardMachine, Table
from kibitz.core.limits import PRODUCT_STATES

NO_TASK = RewardMachine(propositions=(), initial="v0", transitions=())
"""The machine of a player that has none: it never pays and never ends."""


class Memory(NamedTuple):
    """The joint states that some label sequence reaches. Number 0 is the initial one."""

    successor: Ints  # [memory, letter]
    parts: Ints  # [memory, automaton]: each automaton's own state


class Tasks(NamedTuple):
    """A `Memory` whose first parts are one reward machine for each player."""

    successor: Ints  # [memory, letter]
    parts: Ints  # [memory, automaton]
    reward: Floats  # [memory, letter, player]
    finished: Bools  # [memory, player]: its machine is terminal
    over: Bools  # [memory]: there are machines and all are terminal, which ends play


def combine(tables: Sequence[Table], letters: int) -> Memory:
    states = [(0,) * len(tables)]
    number = {states[0]: 0}
    rows = []
    for parts in states:
        moves = [table.successor[part].tolist() for table, part in zip(tables, parts, strict=True)]
        targets = list(zip(*moves, strict=True)) if tables else [()] * letters
        for target in targets:
            if number.setdefault(target, len(states)) == len(states):
                states.append(target)
        rows.append([number[target] for target in targets])
        # Each joint state costs a row here, so a runaway is refused long before the product is.
        PRODUCT_STATES.check(len(states) * letters)
    return Memory(np.array(rows, np.int32), np.array(states, np.int32))


def tasks_of(
    machines: Sequence[RewardMachine | None],
    alphabet: Sequence[Label],
    beside: Sequence[RewardMachine] = (),
) -> Tasks:
    """The players' machines, with those `beside` them as further parts that pay nobody."""
    tables = [(machine or NO_TASK).table(alphabet) for machine in machines]
    memory = combine([*tables, *(each.table(alphabet) for each in beside)], len(alphabet))
    own = list(zip(tables, memory.parts.T, strict=False))
    reward = np.stack([table.reward[part] for table, part in own], axis=-1)
    finished = np.stack([table.marked[part] for table, part in own], axis=-1)
    has_task = np.array([machine is not None for machine in machines])
    over = finished[:, has_task].all(axis=1) & has_task.any()
    return Tasks(*memory, reward, finished, np.asarray(over))
