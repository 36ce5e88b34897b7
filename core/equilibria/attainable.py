"""What the label sequences that a game can produce say about a machine."""

import numpy as np

from kibitz.core.automata.comparison import Witness
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.equilibria.product import UNREACHED, search
from kibitz.core.games.memory import tasks_of
from kibitz.core.games.model import GameModel


def attainable_difference(model: GameModel, player: int, machine: RewardMachine) -> Witness | None:
    """A shortest label sequence of the game on which `machine` pays or ends differently from the
    player's true machine, up to the end of its task. Labels hold what the player sees."""
    owner = model.game.players[player]
    # A task cannot outlast play. With no task, it is the others' machines that end play.
    others = [] if owner.machine else [each.machine for each in model.game.players]
    tasks = tasks_of([machine, owner.machine, *others], model.alphabet)
    ends_apart = tasks.finished[:, 0] != tasks.finished[:, 1]
    if ends_apart[0]:
        return []
    enders = [1 + at for at, each in enumerate([owner.machine, *others]) if each is not None]
    halts = np.logical_and(tasks.finished[:, enders].all(axis=1), bool(enders))
    differs = (tasks.reward[..., 0] != tasks.reward[..., 1]) | ends_apart[tasks.successor]
    if not differs[~halts].any():
        return None
    tree = search(model.dynamics, tasks.successor, halts)
    memories, letters = np.nonzero(differs & (tree.first_read != UNREACHED))
    if not len(memories):
        return None
    nearest = tree.first_read[memories, letters].argmin()
    position, backwards = tree.first_read[memories[nearest], letters[nearest]], [letters[nearest]]
    while tree.parent[position] != UNREACHED:
        backwards.append(tree.letter[position])
        position = tree.parent[position]
    seen = model.game.seen_by(owner).keys()
    return [sorted(model.alphabet[letter] & seen) for letter in reversed(backwards)]


def impossible_propositions(model: GameModel) -> list[str]:
    """The game's propositions that hold in no label that any play produces."""
    no_memory = np.zeros((1, len(model.alphabet)), np.int32)
    read = search(model.dynamics, no_memory, np.zeros(1, bool)).first_read[0] != UNREACHED
    possible = {name for letter in np.flatnonzero(read) for name in model.alphabet[letter]}
    return [name for name in model.game.meanings if name not in possible]
