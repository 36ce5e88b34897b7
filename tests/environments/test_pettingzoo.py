"""Games as environments, and machines in observations."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from gymnasium.spaces import Dict, Discrete
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import parallel_api_test, parallel_seed_test

from kibitz.core.automata.machines import RewardMachine
from kibitz.core.equilibria.certificate import measure_gap
from kibitz.core.errors import InputError
from kibitz.core.games.catalogue import names
from kibitz.core.games.environments.game_env import GameEnv
from kibitz.core.games.environments.wrappers import with_machine_states
from kibitz.core.games.policy import Policy
from tests.environments.test_learning import TRUTH
from tests.environments.worlds import Corridor, key_and_door


def random_play(env, seed):
    """Each step's observations, rewards, terminations, truncations and infos."""
    generator = np.random.default_rng(seed)
    env.reset(seed=seed + 10**6)
    while env.agents:
        yield env.step({a: generator.integers(env.action_space(a).n) for a in env.agents})


def all_labels(observations, infos):
    return [name for info in infos.values() for name in info["label"]]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", names())
def test_every_game_conforms(name):
    env = GameEnv(name)
    for observations, *_ in random_play(env, 0):
        assert all(env.observation_space(a).contains(each) for a, each in observations.items())
    assert env.state_space.contains(env.state())
    parallel_api_test(env, num_cycles=50)
    parallel_seed_test(lambda: GameEnv(name), num_cycles=50)


def test_play_earns_the_exact_values():
    env = GameEnv("big-match")
    model, gamma = env.game.compile(), env.game.gamma
    first = env.possible_agents[0]
    returns = [
        sum(gamma**t * step[1][first] for t, step in enumerate(random_play(env, seed)))
        for seed in range(150)
    ]
    exact = measure_gap(model, Policy().table(model)).values[0]
    assert np.mean(returns) == pytest.approx(exact, abs=3 * np.std(returns) / 150**0.5)


def test_a_grid_shows_places_and_tells_ending_from_truncation():
    edges = [{"from": "v0", "when": "far", "to": "done", "reward": 5}]
    machine = {"propositions": ["far"], "initial": "v0", "terminal": ["done"], "transitions": edges}
    player = {"name": "a", "start": [[0, 0]], "step_reward": -1, "machine": machine}
    game = {"kind": "grid", "name": "g", "gamma": 0.9, "episode_length": 2, "size": [2, 2]}
    env = GameEnv(
        game | {"players": [player], "propositions": {"far": {"player": "a", "at": [[1, 1]]}}}
    )
    env.reset()
    assert env.step({"a": 0})[0]["a"].tolist() == [0, 1]
    info = {"state": "1,1", "label": ["far"], "task_reward": 5, "task_ended": True}
    assert env.step({"a": 3})[1:] == ({"a": 4}, {"a": True}, {"a": False}, {"a": info})
    with pytest.raises(InputError, match="call reset"):
        env.step({"a": 0})
    env.reset()
    with pytest.raises(InputError, match="a needs one from 0 to 3"):
        env.step({"a": -1})
    env.step({"a": 1})
    assert env.step({"a": 1})[2:4] == ({"a": False}, {"a": True})


@pytest.mark.filterwarnings("ignore:.*different from the unwrapped")
def test_gymnasium_observations_gain_the_machines_state():
    env = with_machine_states(Corridor(), key_and_door, TRUTH)
    check_env(env, skip_render_check=True)
    env.reset()
    states = [env.step(action)[0]["machines"][0] for action in (-1, -1, 1, 1, 1, 1)]
    assert [TRUTH.states[at] for at in states] == ["v0", "v1", "v1", "v1", "v1", "done"]
    assert env.reset()[0]["machines"].tolist() == [0]


def test_a_dict_observation_keeps_its_keys():
    inner = Corridor(lambda at: {"at": at})
    inner.observation_space = Dict(at=Discrete(5))
    env = with_machine_states(inner, key_and_door, [TRUTH, TRUTH])
    observation, _ = env.reset()
    assert list(observation) == ["at", "machines"]
    assert env.observation_space.contains(observation)
    with pytest.raises(InputError, match="'machines' already"):
        with_machine_states(env, key_and_door, TRUTH)


@pytest.mark.filterwarnings("error")
def test_every_agent_observes_every_machine():
    def make():
        inner = GameEnv("pacman")
        machines = {player.name: player.machine for player in inner.game.players}
        return with_machine_states(inner, all_labels, machines)

    env, endings = make(), 0
    machines = [player.machine for player in env.game.players]
    for seed in range(10):
        for observations, *_, infos in random_play(env, seed):
            for agent, observation in observations.items():
                assert env.observation_space(agent).contains(observation)
                states = zip(machines, observation["machines"], strict=True)
                ended = [machine.states[at] in machine.terminal for machine, at in states]
                assert ended == [info["task_ended"] for info in infos.values()]
                endings += any(ended)
    assert endings
    parallel_api_test(env, num_cycles=50)
    parallel_seed_test(make, num_cycles=50)


def test_the_example_prints_the_machine_last(tmp_path):
    script = Path(__file__).parents[2] / "examples" / "own_pettingzoo_env.py"
    output = subprocess.check_output([sys.executable, script], cwd=tmp_path, text=True)
    machine = RewardMachine.model_validate(json.loads(output.splitlines()[-1]))
    labels = [["store"], ["dock"], ["switch"], ["dock"], ["store"], [], ["dock"]]
    assert [move.reward for move in machine.run(labels)] == [0, 0, 0, 0, 0, 0, 1]
    assert "The policy earned 1.0" in output
