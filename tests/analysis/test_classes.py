import numpy as np
import pytest

from kibitz.core.games.classics import congestion
from kibitz.core.work.analysis import AnalysisRequest, analyse
from tests.analysis.dense import Dense, random_game, repeated_game, table_game

DILEMMA = [[[3, 0], [5, 1]], [[3, 5], [0, 1]]]


def classify(game, **options):
    return analyse(AnalysisRequest(game=game, method="classify", **options))


def with_rewards(change, **options):
    game = random_game(0, machines=False, **options)
    for row in game["transitions"]:
        row["rewards"] = change(row["rewards"][0])
    return game


@pytest.mark.parametrize(
    ("game", "zero_sum", "identical", "potential"),
    [
        ("pacman", True, False, "no"),
        ("big-match", True, False, "no"),
        ("factory", False, False, "no"),
        ("congestion", False, False, "yes"),
        ("office-coffee", False, True, "yes"),
        (repeated_game(DILEMMA), False, False, "yes"),
        (repeated_game([[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]]), True, False, "no"),
        (with_rewards(lambda paid: [paid, paid]), False, True, "yes"),
        (with_rewards(lambda paid: [paid, paid + 1], ends=False), False, False, "yes"),
        (with_rewards(lambda paid: [paid, paid + 1]), False, False, "no"),
    ],
)
def test_the_class_of_a_game(game, zero_sum, identical, potential):
    found = classify(game).classification
    assert (found.zero_sum, found.identical_interest) == (zero_sum, identical)
    assert found.potential == potential
    assert zero_sum or sum(found.zero_sum_witness.rewards.values()) != 0
    assert identical or len(set(found.identical_interest_witness.rewards.values())) > 1


@pytest.mark.parametrize("seed", range(6))
def test_the_cycle_that_refutes_a_potential_checks_out(seed):
    game = random_game(seed, [(2, 3), (2, 2, 2)][seed % 2], machines=seed > 2)
    witness = classify(game).classification.potential_witness
    corners = [Dense(game, step.policy.model_dump(mode="json")) for step in witness.steps]
    assert witness.origin is None
    for step, before, after in zip(witness.steps, corners, corners[1:] + corners[:1], strict=True):
        mover = int(step.player[1:])
        changed = [(a != b).any() for a, b in zip(before.play, after.play, strict=True)]
        assert np.flatnonzero(changed).tolist() == [mover]
        assert step.gain == pytest.approx(
            before.start @ (after.values(mover) - before.values(mover))
        )
    assert abs(witness.total) > 1e-5


def test_the_potential_moves_with_the_value_of_whoever_deviates():
    generator, states = np.random.default_rng(0), list(congestion()["start"])
    play, last = generator.dirichlet(np.ones(3), (3, 4)), None
    for mover in (0, 1, 2, 3, 0):
        play[:, mover] = generator.dirichlet(np.ones(3), 3)
        rows = [{"state": state, "play": play[at].tolist()} for at, state in enumerate(states)]
        result = classify("congestion", policy={"rows": rows})
        dense = Dense(congestion(), {"memory": [], "rows": [row | {"memory": []} for row in rows]})
        potential = result.classification.potential_value
        if last:
            gain = dense.start @ (dense.values(mover) - last[1].values(mover))
            assert potential - last[0] == pytest.approx(gain)
        last = potential, dense


def two_stages(first_leads_to, later_payoffs):
    players = [{"name": name, "actions": ["a0", "a1"]} for name in ("p0", "p1")]
    rows = [
        {"state": state, "actions": [f"a{one}", f"a{two}"]} | outcome
        for one, two in np.ndindex(2, 2)
        for state, outcome in (
            ("first", {"next": first_leads_to[one]}),
            ("later", {"next": "over", "rewards": np.array(later_payoffs)[:, one, two].tolist()}),
        )
    ]
    return table_game(players, rows, {"first": 1}, terminal=["over"])


def test_potential_games_in_every_state_do_not_make_a_potential_game():
    assert classify(two_stages(["later", "later"], DILEMMA)).classification.potential == "yes"
    assert classify(two_stages(["later", "over"], DILEMMA)).classification.potential == "no"


def test_with_neither_a_proof_nor_a_cycle_the_answer_is_unknown():
    # The second player neither earns nor changes anything, so the first's value is a potential.
    game = two_stages(["later", "over"], [[[1, 1], [2, 2]], [[0, 0], [0, 0]]])
    found = classify(game).classification
    assert (found.potential, found.potential_witness) == ("unknown", None)
