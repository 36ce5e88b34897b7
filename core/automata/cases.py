"""The ways that lists of guards can decide, found without listing all 2^n labels."""

from collections import deque
from collections.abc import Sequence

from kibitz.core.automata.guards import Guard, Label, assume, names_in
from kibitz.core.limits import GUARD_CASES

# The guards of one list that may still be the first to hold, each with its position in the list.
_Contenders = tuple[tuple[int, Guard], ...]


def joint_cases(lists: Sequence[Sequence[Guard]]) -> dict[tuple[int, ...], Label]:
    """Map each possible outcome to a smallest label that brings it about, smallest labels first.

    An outcome gives, for each list, the position of its first guard that holds, or the list's
    length if none does. The search splits on one proposition at a time and merges branches that
    leave the same guards undecided, as a decision diagram does.
    """
    start = tuple(_narrow((*enumerate(guards), (len(guards), True)), {}) for guards in lists)
    queue: deque[tuple[tuple[_Contenders, ...], Label]] = deque([(start, frozenset())])
    seen: set[tuple[_Contenders, ...]] = set()
    cases = {}
    while queue:
        node, label = queue.popleft()
        if node in seen:
            continue
        seen.add(node)
        if len(seen) % 1024 == 0:
            GUARD_CASES.check(len(seen))
        name = next((name for rest in node for name in names_in(rest[0][1])), None)
        if name is None:
            cases[tuple(rest[0][0] for rest in node)] = label
        else:
            queue.appendleft((tuple(_narrow(rest, {name: False}) for rest in node), label))
            queue.append((tuple(_narrow(rest, {name: True}) for rest in node), label | {name}))
    return cases


def _narrow(contenders: _Contenders, truths: dict[str, bool]) -> _Contenders:
    kept = []
    for position, guard in contenders:
        rest = assume(guard, truths)
        if rest is not False:
            kept.append((position, rest))
        if rest is True:
            break
    return tuple(kept)
