import numpy as np
import pytest

from kibitz.core.errors import KibitzError
from kibitz.core.games.catalogue import load_game
from kibitz.core.games.table import TableGame
from kibitz.core.learners.fixed_machines import has_held
from kibitz.core.work.run import RunRequest, train
from tests.baselines.games import assert_pauses_change_nothing, rendezvous, scaled
from tests.learners.test_runs import corridor

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _needs_the_extra():
    pytest.importorskip("jax")
    pytest.importorskip("optax")


def run(game, episodes, algorithm="maddpg-sg", **fields):
    fields |= {"algorithm": algorithm, "episodes": episodes, "check_every": episodes}
    return train(RunRequest(game=game, **fields))


def learner(model, memory=(), epsilon=None):
    from kibitz.core.learners.maddpg.learner import Maddpg

    return Maddpg(model, memory, 5, None, epsilon)


@pytest.mark.parametrize(("seed", "size"), [(0, 1), (1, 1e-6), (2, 1e6)])
def test_it_solves_a_small_markov_game(seed, size):
    result = run(scaled(rendezvous(), size), 1_000, seed=seed)
    assert [value / size for value in result.values.values()] == pytest.approx([0.9, 1.8], abs=0.01)
    assert result.nash_gap / size < 0.01


def test_networks_that_diverge_give_no_result():
    with pytest.raises(KibitzError, match="diverged"):
        run(rendezvous(), 300, alpha=1e30)


def test_only_the_variant_with_memory_finds_its_way_back():
    best = 0.9**7
    assert run(corridor(), 400, "maddpg-as").values["solo"] == pytest.approx(best, abs=0.02)
    assert run(corridor(), 400, "maddpg-sg").values["solo"] < best - 0.1


def test_the_compiled_loop_plays_the_policy_that_is_certified():
    from kibitz.core.learners.maddpg.acting import _run_actor

    model = load_game("factory").compile()
    trained = learner(model, has_held(model.game.meanings))
    trained.train(30)
    policy, agent = trained.policy(), trained.agent
    rows, play = policy.rows_at(agent.memory.parts[:, 2:]), np.zeros(4)
    for state, memory in np.random.default_rng(0).integers(rows.shape, size=(20, 2)):
        _run_actor(agent._tables, 1, state, memory, play)
        assert play == pytest.approx(policy.play[rows[state, memory], 4:], abs=1e-5)
    assert np.ptp(policy.play) > 0.01


def test_pauses_change_nothing(monkeypatch):
    monkeypatch.setattr("kibitz.core.learners.maddpg.agent._REPLAY_STEPS", 300)  # so it wraps
    model = TableGame.model_validate(rendezvous()).compile()
    assert_pauses_change_nothing(lambda: learner(model), [1, 120, 121, 400])


def test_a_huge_policy_lists_the_memories_most_in_use():
    model = load_game("factory-large").compile()
    trained = learner(model, has_held(model.game.meanings))
    trained.train(3)
    policy = trained.policy()
    assert len(policy.play) <= 1_000_000
    assert (~policy.keys[:, 1:].any(axis=1)).sum() == len(model.state_names)
