"""Refuse a run that would pass a limit on size, before it has spent the memory."""

import math
from collections.abc import Iterable, Sequence

from kibitz.core.automata.guards import Label
from kibitz.core.automata.machines import Automaton, RewardMachine
from kibitz.core.games.grid import GridGame
from kibitz.core.games.memory import combine
from kibitz.core.games.table import TableGame
from kibitz.core.limits import PRODUCT_STATES, TABLE_ENTRIES


def check_size(
    game: TableGame | GridGame, given: Sequence[RewardMachine], remembers_propositions: bool
) -> None:
    """The product with the true machines must fit, and so must a learner's fixed memory.

    Only a game whose upper bound passes a limit is compiled, to count what its labels can reach.
    """
    states = len(game.states) if game.kind == "table" else len(game.cells) ** len(game.players)
    truth = [player.machine for player in game.players if player.machine]
    subsets = 2 ** len(game.meanings) if remembers_propositions else 1
    memories, labels = max(_bound(given), subsets), 2 ** len(game.meanings)
    if (
        states * _bound(truth) <= PRODUCT_STATES.value
        and states * memories <= TABLE_ENTRIES.value
        and (memories == 1 or memories * labels <= PRODUCT_STATES.value)
    ):
        return
    alphabet = game.compile().alphabet
    PRODUCT_STATES.check(states * _reached(truth, alphabet))
    TABLE_ENTRIES.check(states * _reached(given, alphabet))
    unions: set[Label] = {frozenset()}
    for label in alphabet if remembers_propositions else ():
        unions |= {held | label for held in unions}
        TABLE_ENTRIES.check(states * len(unions))
        PRODUCT_STATES.check(len(alphabet) * len(unions))


def _bound(automata: Iterable[Automaton]) -> int:
    return math.prod(len(each.states) for each in automata)


def _reached(automata: Iterable[Automaton], alphabet: Sequence[Label]) -> int:
    return len(combine([each.table(alphabet) for each in automata], len(alphabet)).parts)
