import numpy as np
import pytest

from kibitz.core.automata.machines import RewardMachine
from kibitz.core.equilibria.attainable import attainable_difference
from kibitz.core.games.files import load_game
from tests.analysis.dense import random_game, random_machine


def sequence(*names):
    edges = [
        {"from": f"u{at}", "when": name, "to": f"u{at + 1}", "reward": at == len(names) - 1}
        for at, name in enumerate(names)
    ]
    propositions = ["ego_tool", "ego_part", "ego_assembly", "ego_dock"]
    return RewardMachine.model_validate(
        {"propositions": propositions, "initial": "u0", "transitions": edges}
        | {"terminal": [f"u{len(names)}"]}
    )


def test_labels_that_the_game_cannot_produce_make_no_difference():
    machine = sequence("ego_tool & !ego_dock", "ego_part", "ego_assembly")
    assert attainable_difference(load_game("factory").compile(), 0, machine) is None


def test_a_witness_is_a_shortest_walk_in_what_the_player_sees():
    model = load_game("factory").compile()
    witness = attainable_difference(model, 0, sequence("ego_part", "ego_assembly"))
    assert (len(witness), witness[7], witness[11]) == (12, ["ego_part"], ["ego_assembly"])
    assert all(name.startswith("ego_") for label in witness for name in label)


def differing_sequences(game, true, other, longest):
    """Every label sequence of the game, up to a length, that ends in the first difference."""
    frontier = {(state, true.initial, other.initial, ()) for state in game["start"]}
    for _ in range(longest):
        reached = set()
        for state, one, two, labels in frontier:
            for row in (row for row in game["transitions"] if row["state"] == state):
                first, second = (
                    true.step(one, set(row["label"])),
                    other.step(two, set(row["label"])),
                )
                longer = (*labels, tuple(row["label"]))
                if first.reward != second.reward or (first.to == "end") != (second.to == "end"):
                    yield [list(label) for label in longer]
                elif first.to != "end":
                    reached.add((row["next"], first.to, second.to, longer))
        frontier = reached


@pytest.mark.parametrize("seed", range(40))
def test_witnesses_agree_with_trying_every_sequence(seed):
    generator = np.random.default_rng(seed)
    game, machine = random_game(seed, (1, 1), states=3), random_machine(generator)
    game["players"][1]["machine"] = machine
    true = RewardMachine.model_validate(machine)
    other = RewardMachine.model_validate(machine | {"transitions": machine["transitions"][:-1]})
    witness = attainable_difference(load_game(game).compile(), 1, other)
    found = list(differing_sequences(game, true, other, 9))
    assert (witness is None) == (not found)
    assert witness is None or (witness in found and len(witness) == len(found[0]))
