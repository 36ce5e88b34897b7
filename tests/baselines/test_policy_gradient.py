import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.equilibria.certificate import Evaluation
from kibitz.core.equilibria.gradients import policy_gradient, start_distribution
from kibitz.core.equilibria.product import profile_on, true_product, uniform_play
from kibitz.core.games.catalogue import load_game
from kibitz.core.games.table import TableGame
from kibitz.core.learners.fixed_machines import FixedMachines
from kibitz.core.learners.interfaces import Beliefs
from kibitz.core.learners.policy_gradient.ascent import ascend, project
from kibitz.core.learners.policy_gradient.exact import ExactPolicyGradient
from kibitz.core.learners.policy_gradient.sampled import PolicyGradientAgent
from kibitz.core.learners.simulation import SimulatedWorld
from kibitz.core.work.run import RunRequest, train
from tests.analysis.dense import random_game
from tests.baselines.games import assert_pauses_change_nothing, rendezvous, scaled


def run(game, episodes, **fields):
    fields |= {"algorithm": "policy-gradient", "episodes": episodes, "check_every": episodes}
    return train(RunRequest(game=game, **fields))


def sampled(model, alpha=None, epsilon=None):
    world, machines = SimulatedWorld(model, 3), tuple(p.machine for p in model.game.players)
    beliefs = Beliefs(machines, (None,) * len(machines))
    return FixedMachines(world, PolicyGradientAgent(world, alpha, epsilon), beliefs)


@given(st.lists(st.floats(-3, 3), min_size=1, max_size=8))
def test_the_projection_is_the_nearest_distribution(entries):
    point, nearest = np.array(entries), np.array(entries)
    project(nearest)
    assert nearest.min() >= 0
    assert nearest.sum() == pytest.approx(1)
    # No corner of the simplex lies at an acute angle.
    assert ((np.eye(len(point)) - nearest) @ (point - nearest)).max() <= 1e-12


def test_a_huge_step_still_ends_on_the_simplex():
    play = np.array([0.25, 0.5, 0.25])
    ascend(play, np.array([1e300, -1e300, 1e300]), 0.0, 1e300)
    assert play.tolist() == [0.5, 0, 0.5]


def test_the_sampled_gradient_has_the_exact_one_as_its_mean():
    game = random_game(1, actions=(2, 3, 2), gamma=0.6) | {"episode_length": 30}
    model, alpha, epsilon, episodes = TableGame.model_validate(game).compile(), 1e-9, 0.2, 200_000
    product = true_product(model)
    uniform = uniform_play(product, len(product.playable))
    profile = profile_on(product, product.playable, uniform)
    exact = policy_gradient(
        Evaluation(product, profile, product.reachable), start_distribution(product)
    )
    for own in map(product.actions_of, product.players):
        exact[:, own] -= exact[:, own].mean(axis=1, keepdims=True)
    learner = sampled(model, alpha, epsilon)
    learner.train(episodes)  # So slowly that the policy stays uniform, and the steps add up.
    policy = learner.policy()
    kept = [index for index, player in enumerate(model.game.players) if player.machine]
    rows = policy.rows_at(product.tasks.parts[:, kept]).T.ravel()[product.playable]
    mean = (policy.play[rows] - uniform) / (alpha * episodes * (1 - epsilon))
    assert np.abs(exact).max() > 0.1
    assert mean[rows >= 0] == pytest.approx(exact[rows >= 0], abs=0.015)


def test_one_exact_step_is_the_one_worked_out_by_hand():
    # From gate and hall alike, a is at the gate half the time, and there x is worth 0.9 / 18 and
    # y 0.1 / 3. The projection takes off the mean.
    play = run(rendezvous(), 1, gradient="exact", alpha=2).policy.probabilities("gate")[0]
    step = 2 * 0.5 * (0.9 / 18 - 0.1 / 3) / 2
    assert play == pytest.approx([0.5 + step, 0.5 - step])


def test_it_converges_on_the_potential_game():
    assert run("congestion", 400, gradient="exact").nash_gap < 1e-8
    result = run("congestion", 60_000)
    assert result.nash_gap < 0.02
    assert min(result.values.values()) > 6


@pytest.mark.parametrize("size", [1e-200, 1, 1e200])
@pytest.mark.parametrize(("gradient", "episodes"), [("sampled", 5_000), ("exact", 60)])
def test_the_default_rate_suits_rewards_of_any_size(size, gradient, episodes):
    result = run(scaled(rendezvous(), size), episodes, gradient=gradient)
    assert [value / size for value in result.values.values()] == pytest.approx([0.9, 1.8], abs=0.02)


def test_it_remembers_by_the_true_machines():
    assert run("office-coffee", 20_000).relative_gaps == {"robot": pytest.approx(0, abs=0.05)}


def test_pauses_change_nothing():
    factory, congestion = load_game("factory").compile(), load_game("congestion").compile()
    assert_pauses_change_nothing(lambda: sampled(factory), [1, 130, 500])
    assert_pauses_change_nothing(lambda: ExactPolicyGradient(congestion, None), [1, 4, 9])
