import json

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Discrete, MultiBinary, MultiDiscrete

from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.games.environments.environment import Environment
from kibitz.core.games.policy import PolicyTable
from kibitz.core.work.context import Context
from kibitz.core.work.run import RunRequest, RunResult, train
from tests.environments.worlds import BEST, Corridor, corridor, key_and_door, race, run

TRUTH = RewardMachine(
    propositions=["key", "door"],
    initial="v0",
    terminal=["done"],
    transitions=[
        {"from": "v0", "when": "key", "to": "v1"},
        {"from": "v1", "when": "door", "to": "done", "reward": 1},
    ],
)


def rewards(machine, *labels):
    return [move.reward for move in machine.run(label.split() for label in labels)]


@pytest.mark.parametrize("algorithm", ["stochq-rm", "stochq-plan"])
def test_the_machine_and_the_best_policy_are_learned(algorithm):
    result = run(corridor(), algorithm=algorithm)
    machine = result.machines["agent"]
    assert len(machine.states) == 3
    assert rewards(machine, "door", "", "key", "", "door", "door") == [0, 0, 0, 0, 1, 0]
    assert result.values == {"agent": pytest.approx(BEST)}
    assert result.finish_probabilities == {"agent": 1}


@pytest.mark.parametrize(
    "options",
    [
        {"algorithm": "nash-qas"},
        {"algorithm": "qrm-sg"},
        {"algorithm": "dbqrm", "machines": {"agent": TRUTH}},
        {"algorithm": "policy-gradient", "episodes": 2000},
    ],
    ids=lambda options: options["algorithm"],
)
def test_the_baselines_learn(options):
    result = run(corridor(machines=TRUTH), **options)
    assert result.values["agent"] == pytest.approx(BEST, abs=0.05)


def test_nothing_passes_for_exact():
    result = run(corridor(), check_every=100)
    document = json.loads(result.model_dump_json())
    for field in ("nash_gap", "gaps", "error_bound", "nash_regret", "best_checkpoint"):
        assert document[field] is None
    assert [point["nash_gap"] for point in document["curve"]] == [None] * 3
    assert document["curve"][-1]["estimate"]["gap_lower_bound"] == 0
    assert document["players"]["agent"]["equivalent"] is None
    assert [warning.code for warning in result.warnings] == ["gap_estimated"]
    assert RunResult.model_validate(document).estimate == result.estimate


class ReusedArray:
    def __init__(self):
        self.array = np.zeros((1, 2), np.uint8)

    def __call__(self, at):
        self.array[0, 1] = at
        return self.array


@pytest.mark.parametrize(
    ("show", "start"),
    [
        (np.int64, "2"),
        (lambda at: (at, True), "[2,1]"),
        (lambda at: np.array([at], np.float32), "[2]"),
        (lambda at: {"b": np.array([at]), "a": {"text": "hall"}}, '{"a":{"text":"hall"},"b":[2]}'),
        (ReusedArray(), "[[0,2]]"),
    ],
)
def test_observations_of_every_form(show, start):
    result = run(corridor(Corridor(show)))
    assert result.policy.states[1] == start
    assert len(result.policy.states) == 1 + 5
    assert result.values["agent"] == pytest.approx(BEST)


def test_a_continuous_observation_can_be_made_discrete():
    env = Corridor(lambda at: np.array([at + np.random.default_rng().random() / 2]))
    result = run(corridor(env, state=lambda observation, info: int(observation[0])))
    assert result.values["agent"] == pytest.approx(BEST)


def test_a_float32_reward_and_a_step_cost_leave_a_clean_machine():
    env = Corridor(prize=np.float32(0.7), cost=np.float32(0.01))
    result = run(corridor(env, task_reward=lambda reward, info: reward + 0.01))
    assert rewards(result.machines["agent"], "", "key", "door") == [0, 0, 0.7]
    assert result.values["agent"] == pytest.approx(0.7 * BEST - 0.01 * (1 - 0.9**6) / 0.1)


@pytest.mark.parametrize("algorithm", ["stochq-rm", "stochq-plan"])
def test_one_agent_may_leave_before_the_other(algorithm):
    result = run(race(), 1500, algorithm=algorithm)
    assert result.values == pytest.approx({"hare": BEST, "tortoise": 2 * BEST})
    assert rewards(result.machines["tortoise"], "tortoise_key", "tortoise_door") == [0, 2]
    assert any(state.startswith("null;") for state in result.policy.states)


class Offer(gymnasium.Env):
    """Take 3 and stop, or 1 a step until the second step ends the episode."""

    action_space = observation_space = Discrete(2)

    def __init__(self, terminates):
        self.terminates = terminates

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        late = self.steps == 2
        return 0, 1 + 2 * action, action == 1 or (late and self.terminates), late, {}


@pytest.mark.parametrize("algorithm", ["nash-q", "stochq-plan"])
@pytest.mark.parametrize(("terminates", "waits"), [(False, 1), (True, 0)])
def test_truncation_is_not_an_ending(algorithm, terminates, waits):
    """Waiting is worth 1 / (1 - 0.7) > 3 for ever, but less than 3 if it ends half the time."""
    policy = run(Environment(Offer(terminates), gamma=0.7), 1000, algorithm=algorithm).policy
    assert policy.probabilities("0")[0][0] == waits


def test_an_ending_with_no_label_is_not_the_tasks():
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    result = run(Environment(lake, lambda at, info: {"goal": at == 15}, ["goal"]), 1000)
    assert len(result.machines["agent"].states) == 2
    assert result.values["agent"] == pytest.approx(0.95**5)


@pytest.mark.parametrize(
    ("space", "best"), [(MultiDiscrete([2, 3], start=[-1, 4]), [0, 6]), (MultiBinary(2), [1, 1])]
)
def test_actions_with_several_parts(space, best):
    class Dial(gymnasium.Env):
        action_space = space

        def reset(self, *, seed=None, options=None):
            return 0, {}

        def step(self, action):
            assert space.contains(action)
            return 0, action.sum(), True, False, {}

    environment = Environment(Dial())
    assert environment.actor(run(environment).policy).start(0, {}).tolist() == best


def test_states_past_the_first_tables():
    class Ladder(gymnasium.Env):
        action_space = Discrete(2)

        def reset(self, *, seed=None, options=None):
            self.at = 0
            return 0, {}

        def step(self, action):
            self.at += 1
            return self.at, action == self.at % 2, self.at == 300, False, {}

    for algorithm in ("nash-q", "stochq-plan"):
        result = run(Environment(Ladder(), gamma=0.5), 60, algorithm=algorithm)
        assert len(result.policy.states) == 301
        assert result.policy.probabilities("298")[0].tolist() == [0, 1]


def test_wrong_advice_is_refuted():
    edges = [{"from": "a", "when": "key", "to": "b"}, {"from": "b", "when": "!key", "to": "a"}]
    at_the_key = DFA(propositions=["key"], initial="a", accepting=["b"], transitions=edges)
    result = run(corridor(), advice={"agent": at_the_key})
    assert result.players["agent"].refuted_advice == [at_the_key]
    assert result.values["agent"] == pytest.approx(BEST)


def test_the_llm_is_asked_about_the_task():
    edges = [{"from": "a", "when": "key", "to": "b"}, {"from": "b", "when": "door", "to": "c"}]
    reply = json.dumps({"reasoning": "", "initial": "a", "accepting": ["c"], "transitions": edges})
    llm = {"backend": "mock", "form": "dfa", "replies": [reply]}
    report = run(corridor(tasks="Fetch the key, then open the door."), llm=llm).players["agent"]
    assert report.queries_used == 1
    assert report.advice.accepts([["key"], ["door"]])


def untimed(result):
    return result.model_dump(exclude={"seconds", "training_seconds"}), result.policy.document()


@pytest.mark.parametrize("algorithm", ["stochq-rm", "stochq-plan", "nash-q", "nash-qas"])
def test_a_run_repeats_and_resumes(algorithm):
    def request(episodes, seed=1):
        game = corridor(Corridor(slip=0.2))
        return RunRequest(game=game, algorithm=algorithm, episodes=episodes, seed=seed)

    kept = []
    train(request(20), Context(checkpoint=lambda data, progress: kept.append(data)))
    whole = train(request(60))
    assert untimed(train(request(60), Context(resume_from=kept[-1]))) == untimed(whole)
    assert train(request(60, seed=2)).steps != whole.steps


def test_measuring_changes_nothing_that_is_learned():
    often, once = (run(corridor(Corridor(slip=0.2)), 60, check_every=n) for n in (10, 60))
    assert often.policy.document() == once.policy.document()


def test_no_episodes_give_the_uniform_policy():
    result = run(race(), 0)
    assert result.no_row_probability == 1
    assert result.estimate.gap_lower_bound > 0


def test_a_saved_policy_plays_in_the_users_loop():
    environment = race()
    policy = PolicyTable.from_bytes(run(environment, 1500).policy.to_bytes())
    env, paid = environment.env, []
    actor = environment.actor(policy)
    actions = actor.start(*env.reset())
    while env.agents:
        observations, earned, _, _, infos = env.step(actions)
        actions = actor.step(observations, infos)
        paid.append(sum(earned.values()))
    assert paid == [0, 0, 0, 0, 0, 3]


@pytest.mark.parametrize("algorithm", ["nash-qas", "stochq-rm", "stochq-plan"])
def test_labels_that_first_occur_late_in_training(algorithm):
    class Reveal(Corridor):
        episodes = 0

        def reset(self, *, seed=None, options=None):
            self.episodes += 1
            return super().reset(seed=seed)

    def labeller(at, info):
        return key_and_door(at, info) + [f"cell{at}"] * (env.episodes > 100 and at in (1, 3))

    env = Reveal()
    environment = Environment(env, labeller, ["key", "door", "cell1", "cell3"], gamma=0.9)
    assert run(environment, 600, algorithm=algorithm).values["agent"] == pytest.approx(BEST)
