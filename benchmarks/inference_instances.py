"""Generated machines, and the logs that they give, for the inference benchmark and tests."""

from itertools import combinations

import numpy as np

from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.automata.minimisation import table_classes
from kibitz.core.automata.traces import ENDED, GOES_ON, UNKNOWN, TraceSet
from kibitz.core.games.catalogue import load_game


def machine_of(propositions, edges, terminal=()):
    """`edges` are (from, when, to, reward), and the first leaves the initial state."""
    fields = ("from", "when", "to", "reward")
    return RewardMachine(
        propositions=list(propositions),
        initial=edges[0][0],
        terminal=terminal,
        transitions=[dict(zip(fields, edge, strict=True)) for edge in edges],
    )


def chain(*names, baseline=0.0):
    """Advice that nothing is paid before these propositions have held in order."""
    edges = [{"from": f"h{at}", "when": name, "to": f"h{at + 1}"} for at, name in enumerate(names)]
    return DFA(
        propositions=sorted(set(names)),
        initial="h0",
        accepting=[f"h{len(names)}"],
        transitions=edges,
        baseline=baseline,
    )


def same_on(labels, first, second):
    """Whether two machines pay and end alike on every sequence of these labels."""
    ours, theirs = table_classes([first.table(labels), second.table(labels)])
    return bool(ours[0] == theirs[0])


def random_machine(rng, states, letters=5, paid=0.5):
    """Every state is reachable, and each edge pays 1 with probability `paid`."""
    targets = rng.integers(states, size=states * letters)
    free = list(range(letters))
    for state in range(1, states):
        targets[free.pop(rng.integers(len(free)))] = state
        free += range(state * letters, (state + 1) * letters)
    names = [f"p{letter}" for letter in range(letters)]
    edges = [
        (f"s{cell // letters}", names[cell % letters], f"s{target}", float(rng.random() < paid))
        for cell, target in enumerate(targets)
    ]
    return machine_of(names, edges)


def ordered_task(needs):
    """Do every part, each after the parts that it `needs`. The last pays 1 and ends the task."""
    parts = sorted(needs)
    edges = []
    for size in range(len(parts)):
        for done in map(set, combinations(parts, size)):
            if all(set(needs[part]) <= done for part in done):
                for part in (
                    each for each in parts if each not in done and set(needs[each]) <= done
                ):
                    last = size == len(parts) - 1
                    after = "done" if last else "_" + "".join(sorted({*done, part}))
                    edges.append(("_" + "".join(sorted(done)), part, after, float(last)))
    return machine_of(parts, edges, ["done"])


SPARSE_TASKS = {
    # The craft world's bed and gem, from Andreas, Klein and Levine's policy sketches.
    "craft_t6": ordered_task({"a": "", "b": "a", "d": "", "c": "bd"}),
    "craft_t10": ordered_task({"a": "", "c": "a", "f": "", "b": "cf", "h": "b"}),
    "four parts": ordered_task(dict.fromkeys("abcd", "")),
    "four parts, then deliver": ordered_task(dict.fromkeys("abcd", "") | {"g": "abcd"}),
}


def logs(machine, labels, letters, lengths, endings=True):
    """Run the machine on each row of `letters`, up to its length or the end of the task."""
    table = machine.table([frozenset(label) for label in labels])
    state = np.zeros(len(letters), int)
    rewards, logged = np.zeros(letters.shape), np.zeros(letters.shape, bool)
    for step, column in enumerate(letters.T):
        logged[:, step] = running = (step < lengths) & ~table.marked[state]
        rewards[:, step] = table.reward[state, column]
        state = np.where(running, table.successor[state, column], state)
    ended = np.where(table.marked[state], ENDED, GOES_ON) if endings else [UNKNOWN] * len(state)
    offsets = np.append(0, logged.sum(axis=1).cumsum())
    return TraceSet.from_arrays(labels, letters[logged], rewards[logged], offsets, ended)


def dense_logs(rng, machine, count, shortest=10, longest=100):
    """One proposition holds at each step, and nothing is said of endings."""
    labels = [[name] for name in machine.propositions]
    letters = rng.integers(len(labels), size=(count, longest), dtype=np.int32)
    lengths = rng.integers(shortest, longest + 1, size=count)
    return logs(machine, labels, letters, lengths, endings=False)


def sparse_logs(rng, machine, count=600, longest=1000, empty=0.9, irrelevant=("x", "y")):
    """Most labels are empty; each of the others is one proposition, which may be irrelevant."""
    labels = [[], *([name] for name in (*machine.propositions, *irrelevant))]
    chances = [empty] + [(1 - empty) / (len(labels) - 1)] * (len(labels) - 1)
    letters = rng.choice(len(labels), size=(count, longest), p=chances)
    return logs(machine, labels, letters, np.full(count, longest))


def random_play(rng, name, count):
    """The first player's true machine, and its logs when all players move at random."""
    game = load_game(name)
    model = game.compile()
    moves, player = model.dynamics, game.players[0]
    chance_before = np.append(0, np.cumsum(moves.probability))
    state = rng.choice(moves.start_states, size=count, p=moves.start_probabilities)
    letters = np.empty((count, game.episode_length), np.int32)
    for step in range(game.episode_length):
        action = rng.integers(moves.first_outcome.shape[1] - 1, size=count)
        first, end = moves.first_outcome[state, action], moves.first_outcome[state, action + 1]
        drawn = np.searchsorted(chance_before, chance_before[first] + rng.random(count), "right")
        outcome = np.clip(drawn - 1, first, end - 1)
        letters[:, step], state = moves.letter[outcome], moves.successor[outcome]
    labels = [label & set(game.seen_by(player)) for label in model.alphabet]
    return player.machine, logs(player.machine, labels, letters, np.full(count, letters.shape[1]))
