"""Small environments, written as users write them."""

import gymnasium
import numpy as np
from gymnasium.spaces import Discrete
from pettingzoo import ParallelEnv

from kibitz.core.games.environments.environment import Environment
from kibitz.core.work.run import RunRequest, train

KEY, START, DOOR = 0, 2, 4
BEST = 0.9**5  # two steps to the key, then four to the door


class Corridor(gymnasium.Env):
    """Pays at the door, once the key has been fetched. Actions are -1, 0 and 1."""

    def __init__(self, show=int, prize=1.0, cost=0.0, slip=0.0):
        self.action_space, self.observation_space = Discrete(3, start=-1), Discrete(5)
        self.show, self.prize, self.cost, self.slip = show, prize, cost, slip

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.at, self.has_key, self.steps = START, False, 0
        return self.show(self.at), {"at": self.at}

    def step(self, action):
        assert self.action_space.contains(action)
        if not self.slip or self.np_random.random() > self.slip:
            self.at = min(max(self.at + action, KEY), DOOR)
        self.has_key, self.steps = self.has_key or self.at == KEY, self.steps + 1
        done = self.has_key and self.at == DOOR
        reward = self.prize * done - self.cost
        return self.show(self.at), reward, done, self.steps == 30, {"at": self.at}


def key_and_door(observation, info):
    return {KEY: ["key"], DOOR: ["door"]}.get(info["at"], [])


def corridor(env=None, **options):
    options = {"gamma": 0.9, "episode_length": 50} | options
    return Environment(env or Corridor(), key_and_door, ["key", "door"], **options)


class Race(ParallelEnv):
    """Two corridors. Whoever is done leaves, and the two observe in different forms."""

    possible_agents = ("hare", "tortoise")

    def __init__(self):
        self.metadata = {"name": "race"}
        self.lanes = {
            "hare": Corridor(lambda at: np.array([at], np.float32)),
            "tortoise": Corridor(lambda at: {"at": (at, "cell")}, prize=2.0),
        }

    def action_space(self, agent):
        return self.lanes[agent].action_space

    def reset(self, seed=None, options=None):
        self.agents = list(self.possible_agents)
        return self._by_agent([lane.reset(seed=seed) for lane in self.lanes.values()])

    def step(self, actions):
        assert list(actions) == self.agents
        outcome = self._by_agent([self.lanes[agent].step(actions[agent]) for agent in self.agents])
        self.agents = [a for a in self.agents if not (outcome[2][a] or outcome[3][a])]
        return outcome

    def _by_agent(self, rows):
        return [dict(zip(self.agents, column, strict=True)) for column in zip(*rows, strict=True)]


def race(**options):
    def labeller(observations, infos):
        return {f"{a}_{name}" for a, info in infos.items() for name in key_and_door(None, info)}

    sees = {agent: [f"{agent}_key", f"{agent}_door"] for agent in Race.possible_agents}
    names = [name for own in sees.values() for name in own]
    return Environment(Race(), labeller, names, sees=sees, gamma=0.9, episode_length=50, **options)


def run(environment, episodes=300, **options):
    options = {"algorithm": "stochq-rm", "check_every": max(episodes, 1)} | options
    return train(RunRequest(game=environment, episodes=episodes, **options))
