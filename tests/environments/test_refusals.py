import sys

import gymnasium
import numpy as np
import pytest
from pettingzoo.utils import parallel_to_aec
from pydantic import ValidationError

from kibitz.core.errors import InputError, LimitError
from kibitz.core.games.environments.environment import Environment
from kibitz.core.games.environments.game_env import GameEnv
from kibitz.core.games.environments.readings import read_reward
from kibitz.core.work.run import RunRequest, train
from tests.environments.worlds import BEST, Corridor, corridor, key_and_door, race, run


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Environment(Corridor), "not an instance of gymnasium.Env"),
        (lambda: Environment("FrozenLake-v1"), "not an instance of gymnasium.Env"),
        (lambda: Environment(parallel_to_aec(GameEnv("big-match"))), "take turns"),
        (lambda: Environment(gymnasium.make("Pendulum-v1")), "action space of agent: Box"),
        (lambda: Environment(Corridor(), key_and_door), "propositions: list the names"),
        (lambda: Environment(Corridor(), key_and_door, "key"), "give a list of names"),
        (lambda: Environment(Corridor(), key_and_door, ["a key"]), "cannot name a proposition"),
        (lambda: Environment(Corridor(), ["key"]), "labeller: .* is not a function"),
        (lambda: Environment(Corridor(), propositions=["key"]), "labeller: propositions"),
        (lambda: corridor(gamma=1), "gamma: Input should be less than 1"),
        (lambda: race(tasks={"fox": "Run."}), "tasks: unknown agent 'fox'"),
    ],
)
def test_an_environment_that_cannot_be_learned(make, message):
    with pytest.raises(InputError, match=message):
        make()


@pytest.mark.parametrize("label", [None, "key", 3, True, [["key"]], [1], np.zeros((2, 2))], ids=str)
def test_a_labeller_that_returns_nonsense(label):
    with pytest.raises(InputError, match="labeller: it returned"):
        run(Environment(Corridor(), lambda observation, info: label, ["key"]))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Environment(Corridor(), key_and_door, ["key"]), "unknown proposition 'door'"),
        (lambda: Environment(gymnasium.make("CartPole-v1")), "is continuous.*state="),
        (lambda: corridor(Corridor(lambda at: range(at))), "is a range"),
        (lambda: corridor(Corridor(prize=np.nan)), "reward: nan is not a finite number"),
        (lambda: corridor(task_reward=lambda reward, info: None), "task_reward: None is not"),
        (
            lambda: Environment(Corridor(), lambda at, info: {"door": at == 4}, ["door"]),
            "no reward machine fits.*task_reward=",
        ),
    ],
)
def test_faults_that_show_in_play(make, message):
    with pytest.raises(InputError, match=message):
        run(make(), 2000)


def test_too_many_states(monkeypatch):
    monkeypatch.setenv("KIBITZ_MAX_ENVIRONMENT_STATES", "4")
    with pytest.raises(LimitError, match=r"KIBITZ_MAX_ENVIRONMENT_STATES.*state="):
        run(corridor())


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (np.float32(0.1), 0.1),
        (float(np.float32(-0.3)), -0.3),
        (0.1 + 0.2, 0.3),
        (0.1 + 0.2 - 0.3, 0),
        (2.0**-9, 0.001953125),
        (2**40 + 1, 2**40 + 1),
        (np.bool_(True), 1),
    ],
)
def test_a_reward_is_the_number_meant(given, meant):
    assert read_reward("reward", given) == meant


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"stop_at_gap": 0.1}, "no exact gap"),
        ({"algorithm": "qrm-sg"}, "needs the true machines"),
        ({"algorithm": "maddpg-sg"}, "(?i)maddpg"),
        ({"algorithm": "policy-gradient", "gradient": "exact"}, "needs a model"),
        ({"advice": "llm"}, "a task in words"),
    ],
)
def test_requests_that_need_what_an_environment_lacks(options, message):
    with pytest.raises(ValidationError, match=message):
        RunRequest(game=corridor(), **options)


@pytest.fixture
def installed(tmp_path, monkeypatch):
    folder = tmp_path / "lab-1.0.dist-info"
    folder.mkdir()
    (folder / "METADATA").write_text("Name: lab\nVersion: 1.0\n")
    (folder / "entry_points.txt").write_text(
        "[kibitz.environments]\n"
        "corridor = tests.environments.worlds:corridor\n"
        "bare = tests.environments.worlds:Corridor\n"
        "broken = tests.environments.worlds:missing\n"
    )
    monkeypatch.syspath_prepend(tmp_path)


def test_an_installed_environment_runs_by_name(installed):
    game = {"kind": "environment", "name": "corridor"}
    stored = RunRequest(game=game, episodes=300, check_every=300).model_dump_json()
    result = train(RunRequest.model_validate_json(stored))
    assert result.request["game"] == game
    assert result.values["agent"] == pytest.approx(BEST)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": "this:s"}, "unknown installed environment 'this:s'; .* bare, broken, corridor"),
        ({"name": "corridor", "code": "1"}, "code\n  Extra inputs"),
        ({"name": "bare"}, "must return a kibitz.Environment"),
        ({"name": "broken"}, "'broken' failed"),
    ],
)
def test_a_request_names_only_what_is_installed(installed, fields, message):
    with pytest.raises(ValidationError, match=message):
        RunRequest(game={"kind": "environment"} | fields)
    assert "this" not in sys.modules


def test_a_python_object_is_never_taken_for_an_installed_one():
    with pytest.raises(ValidationError, match="python_object"):
        RunRequest.model_validate_json(RunRequest(game=corridor()).model_dump_json())


def test_a_product_past_the_limit_is_refused_when_validated(monkeypatch):
    monkeypatch.setenv("KIBITZ_MAX_PRODUCT_STATES", "476099")
    with pytest.raises(ValidationError, match="game: 476,100 product states is past the limit"):
        RunRequest(game="factory-large")  # 138 * 138 states, and 5 * 5 of the machines


def test_machines_that_move_together_count_once(monkeypatch):
    edges = [{"from": f"v{n}", "when": "a", "to": f"v{n + 1}"} for n in range(9)]
    machine = {"propositions": ["a"], "initial": "v0", "transitions": edges}
    players = [{"name": name, "start": [[0, 0]], "machine": machine} for name in "xy"]
    game = {"kind": "grid", "name": "g", "gamma": 0.9, "episode_length": 9, "size": [2, 2]}
    game |= {"players": players, "propositions": {"a": {"player": "x", "at": [[1, 1]]}}}
    monkeypatch.setenv("KIBITZ_MAX_PRODUCT_STATES", str(16 * 10))
    assert RunRequest(game=game).game.name == "g"


def test_a_memory_of_too_many_propositions_is_refused():
    cells = {f"p{n}": {"player": "x", "at": [[n % 40, n // 40]]} for n in range(60)}
    game = {"kind": "grid", "name": "g", "gamma": 0.9, "episode_length": 9, "size": [40, 40]}
    game |= {"players": [{"name": "x", "start": [[0, 0]]}], "propositions": cells}
    assert RunRequest(game=game, algorithm="nash-q").algorithm == "nash-q"
    with pytest.raises(ValidationError, match="KIBITZ_MAX_TABLE_ENTRIES"):
        RunRequest(game=game, algorithm="nash-qas")
