"""Your own Q-learning loop, with a service that learns the reward machine as you go.

Start `kibitz serve`, and give this its URL. It speaks plain HTTP, and uses kibitz itself only to
step the machine.
"""

import os
import random
import sys
from collections import defaultdict

import httpx

from kibitz import RewardMachine

CELLS, START, PLACES = 7, 3, {0: "key", 6: "door"}
MOVES, GAMMA, EPSILON = (-1, 1), 0.9, 0.2
BATCHES, EPISODES, STEPS = 30, 10, 60


class Corridor:
    """The door pays only after the key. The learner sees the cell, but not the key in hand."""

    def __init__(self):
        self.cell, self._has_key = START, False

    def step(self, move):
        self.cell = min(max(self.cell + move, 0), CELLS - 1)
        label = [PLACES[self.cell]] if self.cell in PLACES else []
        opened = self._has_key and "door" in label
        self._has_key |= "key" in label
        return label, float(opened), opened


def play(machine, q, generator, epsilon):
    """One episode of Q-learning on (machine state, cell). It returns the trace."""
    world, state = Corridor(), machine.initial
    trace = {"labels": [], "rewards": [], "terminal": False}
    while len(trace["labels"]) < STEPS and not trace["terminal"]:
        values = q[state, world.cell]
        best = [move for move in MOVES if values[move] == max(values.values())]
        move = generator.choice(MOVES if generator.random() < epsilon else best)
        label, reward, trace["terminal"] = world.step(move)
        state = machine.step(state, label).to
        future = 0 if trace["terminal"] else max(q[state, world.cell].values())
        values[move] += 0.5 * (reward + GAMMA * future - values[move])
        trace["labels"].append(label)
        trace["rewards"].append(reward)
    return trace


def post(http, path, body):
    answer = http.post(path, json=body)
    if answer.is_error:
        sys.exit(answer.text)
    return answer.json()


def result_of(http, job):
    while job["status"] in ("queued", "running"):
        job = http.get(f"/v1/jobs/{job['id']}", params={"wait": 30}).raise_for_status().json()
    if job["status"] != "succeeded":
        sys.exit(job["error"] or job["status"])
    return job["result"]


def new_table(rows=()):
    return defaultdict(lambda: dict.fromkeys(MOVES, 0.0), rows)


def main(url):
    token = os.environ.get("KIBITZ_TOKEN")
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    generator, q = random.Random(0), new_table()
    with httpx.Client(base_url=url, headers=headers, timeout=120) as http:
        meanings = {"key": "the agent is at the key", "door": "the agent is at the door"}
        hypothesis = post(http, "/v1/hypotheses", {"propositions": meanings})
        machine = RewardMachine(**hypothesis["machine"])
        for batch in range(BATCHES):
            traces = [play(machine, q, generator, EPSILON) for _ in range(EPISODES)]
            job = post(http, f"/v1/hypotheses/{hypothesis['id']}/traces", {"traces": traces})
            revision = result_of(http, job)
            if revision["counterexamples"]:
                machine, kept = RewardMachine(**revision["machine"]), revision["state_map"]
                # What was learned in a state holds in its equivalent; the rest starts afresh.
                q = new_table({(kept[u], cell): row for (u, cell), row in q.items() if u in kept})
                print(f"batch {batch}: version {revision['version']}, {revision['states']} states")
    greedy = play(machine, q, generator, epsilon=0)
    print(f"The greedy policy earns {sum(greedy['rewards']):g} in {len(greedy['labels'])} steps.")
    print(machine.model_dump_json())


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
