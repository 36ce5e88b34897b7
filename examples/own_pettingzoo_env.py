"""Learn the hidden task of your own PettingZoo environment, and use the policy.

Two robots share a depot. The environment pays when a parcel is delivered, but only if the scout
unlocked the store before the carrier went in. The observations do not show how far they are.
"""

import numpy as np
from gymnasium.spaces import Discrete, MultiDiscrete
from pettingzoo import ParallelEnv

import kibitz

SIZE, STEPS = 4, 60
MOVES = [(0, 1), (0, -1), (-1, 0), (1, 0)]
SWITCH, STORE, DOCK = (0, 3), (3, 3), (3, 0)


class Depot(ParallelEnv):
    def __init__(self):
        self.metadata = {"name": "depot_v0"}
        self.possible_agents = ["scout", "carrier"]
        self.cells, self.moves = MultiDiscrete([SIZE, SIZE]), Discrete(len(MOVES))

    def observation_space(self, agent):
        return self.cells

    def action_space(self, agent):
        return self.moves

    def reset(self, seed=None, options=None):
        row = int(np.random.default_rng(seed).integers(2))
        self.agents, self.stage, self.steps = list(self.possible_agents), 0, 0
        self.at = {"scout": (1, row), "carrier": (2, row)}
        return self.observe(), {agent: {} for agent in self.agents}

    def step(self, actions):
        for agent, action in actions.items():
            (x, y), (right, up) = self.at[agent], MOVES[action]
            if 0 <= x + right < SIZE and 0 <= y + up < SIZE:
                self.at[agent] = (x + right, y + up)
        agent, goal = [("scout", SWITCH), ("carrier", STORE), ("carrier", DOCK)][self.stage]
        self.stage += self.at[agent] == goal
        self.steps += 1
        delivered, late, agents = self.stage == 3, self.steps == STEPS, self.agents
        if delivered or late:
            self.agents = []
        outcome = (dict.fromkeys(agents, each) for each in (float(delivered), delivered, late))
        return self.observe(), *outcome, {agent: {} for agent in agents}

    def observe(self):
        return {agent: np.array(cell) for agent, cell in self.at.items()}


def labeller(observations, infos):
    """What is true after a step. The machine is learned over these names."""
    scout, carrier = tuple(observations["scout"].tolist()), tuple(observations["carrier"].tolist())
    return {"switch": scout == SWITCH, "store": carrier == STORE, "dock": carrier == DOCK}


def main():
    env = Depot()
    environment = kibitz.Environment(env, labeller, ["switch", "store", "dock"])
    result = kibitz.train(environment, algorithm="stochq-rm", episodes=3000, seed=0)
    print(f"Values: {result.values}")
    print(f"Estimated gap: at least {result.estimate.gap_lower_bound:.3f}")

    actor = environment.actor(result.policy, seed=0)
    actions = actor.start(*env.reset(seed=0))
    while env.agents:
        observations, rewards, _, _, infos = env.step(actions)
        actions = actor.step(observations, infos)
    print(f"The policy earned {rewards['carrier']} in {env.steps} steps.")

    print(result.machines["carrier"].model_dump_json())


if __name__ == "__main__":
    main()
