"""Which old memory each new one takes its values from, when machines change."""

from collections.abc import Sequence

import numpy as np

from kibitz.core.arrays import Bools, Ints
from kibitz.core.automata.guards import Label
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.automata.minimisation import table_classes
from kibitz.core.games.memory import Tasks


def match_memories(
    old: Tasks,
    old_machines: Sequence[RewardMachine],
    new: Tasks,
    new_machines: Sequence[RewardMachine],
    alphabet: Sequence[Label],
) -> tuple[Ints, Bools]:
    """For each new memory, the old one most like it, and which [memory, part]s are equivalent.

    Equivalent parts count most. The rest is settled by where the same labels led before.
    """
    alike = np.zeros((len(new.parts), len(old.parts), len(new_machines)), bool)
    for part, (before, after) in enumerate(zip(old_machines, new_machines, strict=True)):
        was, now = table_classes([before.table(alphabet), after.table(alphabet)])
        alike[:, :, part] = now[new.parts[:, part], None] == was[old.parts[:, part]]
    same_labels = old.parts[_same_labels(old, new)][:, None] == old.parts
    likeness = (len(new_machines) + 1) * alike.sum(axis=2) + same_labels.sum(axis=2)
    source = likeness.argmax(axis=1).astype(np.int32)
    return source, alike[np.arange(len(source)), source]


def _same_labels(old: Tasks, new: Tasks) -> list[int]:
    """[new memory]: the old one after a shortest label sequence that leads to it."""
    reached, queue = {0: 0}, [0]
    for memory in queue:
        # The old table lacks the letters that are new since, so some memories stay out of reach.
        moves = zip(
            new.successor[memory].tolist(), old.successor[reached[memory]].tolist(), strict=False
        )
        for target, before in moves:
            if target not in reached:
                reached[target] = before
                queue.append(target)
    return [reached.get(memory, 0) for memory in range(len(new.parts))]
