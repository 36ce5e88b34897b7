"""Random table games, and answers for them by dense linear algebra on the documents themselves."""

from itertools import product

import numpy as np

from kibitz.core.automata.machines import RewardMachine

LABELS = ([], ["p"], ["q"], ["p", "q"])


def random_machine(generator, scale=1.0):
    states = ["v0", "v1", "end"]
    edges = [
        {
            "from": state,
            "when": guard,
            "to": str(generator.choice(states)),
            "reward": scale * float(generator.integers(-1, 3)),
        }
        for state in states[:2]
        for guard in ("p & q", "p", "q")
        if generator.random() < 0.7
    ]
    return {"propositions": ["p", "q"], "initial": "v0", "terminal": ["end"], "transitions": edges}


def random_game(seed, actions=(2, 3), states=4, gamma=0.9, scale=1.0, machines=True, ends=True):
    generator = np.random.default_rng(seed)
    names = [f"s{index}" for index in range(states)]
    players = [
        {"name": f"p{index}", "actions": [f"a{each}" for each in range(count)]}
        for index, count in enumerate(actions)
    ]
    for player in players if machines else []:
        if generator.random() < 0.8:
            player["machine"] = random_machine(generator, scale)
    paid = generator.random(len(actions)) < 0.6 if machines else np.ones(len(actions))
    rows = [
        {
            "state": state,
            "actions": list(joint),
            "next": str(generator.choice(names + ["over"] * ends)),
            "probability": float(chance),
            "label": LABELS[generator.integers(4)],
            "rewards": (scale * paid * generator.normal(size=len(actions))).tolist(),
        }
        for state in names
        for joint in product(*(player["actions"] for player in players))
        for chance in generator.dirichlet(np.ones(generator.integers(1, 3)))
    ]
    return table_game(players, rows, {"s0": 0.25, "s1": 0.75}, gamma, ["over"] * ends)


def table_game(players, rows, start, gamma=0.9, terminal=()):
    return {
        "kind": "table",
        "name": "example",
        "gamma": gamma,
        "episode_length": 10,
        "players": players,
        "propositions": {"p": {}, "q": {}},
        "start": start,
        "terminal": list(terminal),
        "transitions": rows,
    }


def repeated_game(payoffs, gamma=0.9):
    """One state, from payoffs [player, action, action, ...]."""
    payoffs = np.array(payoffs, float)
    players = [
        {"name": f"p{index}", "actions": [f"a{each}" for each in range(count)]}
        for index, count in enumerate(payoffs.shape[1:])
    ]
    rows = [
        {"state": "s", "actions": [f"a{each}" for each in joint], "next": "s"}
        | {"rewards": payoffs[:, *joint].tolist()}
        for joint in np.ndindex(payoffs.shape[1:])
    ]
    return table_game(players, rows, {"s": 1}, gamma)


def random_policy(seed, game, sparse=True):
    """With a memory of its own and, if sparse, with gaps in its rows and in their support."""
    generator = np.random.default_rng([seed, 1])
    machine = random_machine(generator)

    def mix(player):
        chances = generator.dirichlet(np.ones(len(player["actions"])))
        chances[chances < min(0.3 * sparse, chances.max())] = 0
        return (chances / chances.sum()).tolist()

    rows = [
        {"state": state, "memory": [memory], "play": [mix(each) for each in game["players"]]}
        for state in sorted({row["state"] for row in game["transitions"]})
        for memory in RewardMachine.model_validate(machine).states
        if not sparse or generator.random() < 0.8
    ]
    return {"memory": [machine], "rows": rows}


class Dense:
    """A node is the game's state, the true machines' states and those of the policy's memory."""

    def __init__(self, game, policy=None):
        policy = policy or {"memory": [], "rows": []}
        self.gamma, self.shape = game["gamma"], [len(each["actions"]) for each in game["players"]]
        self.owners = [at for at, each in enumerate(game["players"]) if each.get("machine")]
        documents = [game["players"][at]["machine"] for at in self.owners] + policy["memory"]
        self.machines = [RewardMachine.model_validate(each) for each in documents]
        self.nodes = [(state, *(m.initial for m in self.machines)) for state in game["start"]]
        moves = list(self._explore(game))
        size = len(self.nodes)
        self.chance = np.zeros((size, *self.shape, size))
        self.reward = np.zeros((len(self.shape), size, *self.shape))
        for here, joint, there, chance, paid in moves:
            self.chance[here, *joint, there] += chance
            self.reward[:, here, *joint] += chance * paid
        self.going_on = self.chance.reshape(size, -1).any(axis=1)
        self.start = np.pad(list(game["start"].values()), (0, size - len(game["start"])))
        rows = {(row["state"], *row["memory"]): row["play"] for row in policy["rows"]}
        keys = [(node[0], *node[1 + len(self.owners) :]) for node in self.nodes]
        self.has_row = np.array([key in rows for key in keys])
        self.play = [
            np.array([rows[key][at] if key in rows else [1 / count] * count for key in keys])
            for at, count in enumerate(self.shape)
        ]

    def _explore(self, game):
        for here, (state, *memory) in enumerate(self.nodes):
            ended = [memory[at] in self.machines[at].terminal for at in range(len(self.owners))]
            for row in game["transitions"]:
                if row["state"] != state or (ended and all(ended)):
                    continue
                label = set(row.get("label", ()))
                moves = [m.step(at, label) for m, at in zip(self.machines, memory, strict=True)]
                node = (row["next"], *(move.to for move in moves))
                if node not in self.nodes:
                    self.nodes.append(node)
                paid = np.array(row.get("rewards", [0] * len(self.shape)), float)
                paid[self.owners] += [move.reward for move in moves[: len(self.owners)]]
                pairs = zip(game["players"], row["actions"], strict=True)
                joint = [player["actions"].index(action) for player, action in pairs]
                yield here, joint, self.nodes.index(node), row.get("probability", 1), paid

    def average(self, table, play, keep=None):
        """Average `table` [node, action, action, ..., *] over all players but `keep`."""
        for player in reversed(range(len(self.shape))):
            if player != keep:
                table = np.einsum("na...,na->n...", np.moveaxis(table, player + 1, 1), play[player])
        return table

    def values(self, player, play=None):
        play = play or self.play
        system = np.eye(len(self.nodes)) - self.gamma * self.average(self.chance, play)
        return np.linalg.solve(system, self.average(self.reward[player], play))

    def q_values(self, player, play=None):
        joint = self.reward[player] + self.gamma * self.chance @ self.values(player, play)
        return self.average(joint, play or self.play, keep=player)

    def best_play(self, player):
        """Howard's policy iteration."""
        play = list(self.play)
        for _ in range(25):
            play[player] = np.eye(self.shape[player])[self.q_values(player, play).argmax(axis=1)]
        return play

    def best_values(self, player):
        return self.values(player, self.best_play(player))

    def nash_gap(self):
        players = range(len(self.shape))
        return max(self.start @ (self.best_values(each) - self.values(each)) for each in players)

    def occupancy(self, play=None, start=None):
        chain = self.average(self.chance, play or self.play) + np.diag(~self.going_on)
        inflow = (1 - self.gamma) * (self.start if start is None else start)
        return np.linalg.solve(np.eye(len(self.nodes)) - self.gamma * chain.T, inflow)

    def chance_of(self, wanted):
        wanted, chain = np.array(wanted), self.average(self.chance, self.play)
        chain[wanted] = np.eye(len(chain))[wanted]
        return self.start @ np.linalg.matrix_power(chain, 2**16) @ wanted

    def number(self, report):
        """The node of a result's state, where no two machines are equal."""
        return self.nodes.index((report.state, *report.memory))
