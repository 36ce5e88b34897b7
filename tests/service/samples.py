"""Small requests that the service's tests share."""

import json
import random

TRACES = [
    {"labels": [["key"], [], ["door"]], "rewards": [0, 0, 1], "terminal": True},
    {"labels": [["door"], ["door"], []], "rewards": [0, 0, 0], "terminal": False},
    {"labels": [["door"], ["key"], ["key"], ["door"]], "rewards": [0, 0, 0, 1], "terminal": True},
]
TASK = {
    "task": "Take the key, then open the door.",
    "propositions": {"key": "you hold the key", "door": "you are at the door"},
}
ADVICE = {
    "initial": "a",
    "accepting": ["c"],
    "transitions": [
        {"from": "a", "when": "key", "to": "b"},
        {"from": "b", "when": "door", "to": "c"},
    ],
}
REPLY = json.dumps({"reasoning": "In order."} | ADVICE)
DFA_REQUEST = TASK | {"llm": {"form": "dfa", "replies": [REPLY]}}
SHORT_RUN = {"game": "office-coffee", "algorithm": "stochq-rm", "episodes": 100, "seed": 1}
ENDLESS_RUN = SHORT_RUN | {"episodes": 10**11}


def hard_inference():
    """Random rewards: the SAT solver will not prove a machine minimal in a lifetime."""
    chance = random.Random(0)
    words = sorted({tuple(chance.choices("ab", k=30)) for _ in range(400)})
    traces = [
        {"labels": [[name] for name in word], "rewards": [None] * 29 + [chance.randint(0, 1)]}
        for word in words
    ]
    return {"traces": traces, "time_limit": 3_000}


def without_timings(document):
    if isinstance(document, dict):
        return {k: without_timings(v) for k, v in document.items() if not k.endswith("seconds")}
    return [without_timings(each) for each in document] if isinstance(document, list) else document
