"""A small task, answers to it, and a short way to write traces."""

import json

from kibitz.core.work.dfa import DfaRequest, write_dfa

TASK = {
    "task": "Pick up the key, then open the door.",
    "propositions": {"key": "picks up the key", "door": "opens the door", "lava": "is on lava"},
}


def chain(*guards, prefix="h"):
    """A reply in the `dfa` form that waits for each guard in turn."""
    edges = [
        {"from": f"{prefix}{at}", "when": guard, "to": f"{prefix}{at + 1}"}
        for at, guard in enumerate(guards)
    ]
    states = {"initial": f"{prefix}0", "accepting": [f"{prefix}{len(guards)}"]}
    return json.dumps({"reasoning": "In order.", **states, "transitions": edges})


def stages(*listed, avoid=(), forever=False):
    return json.dumps({"stages": listed, "avoid": avoid, "forever": forever})


def labels(text):
    """ "a b+c -" is a, then b with c, then nothing."""
    return [[] if step == "-" else step.split("+") for step in text.replace("$", "").split()]


def trace(text):
    """A step that ends in $ pays 1."""
    return {"labels": labels(text), "rewards": [float("$" in step) for step in text.split()]}


def advised(*traces, task=TASK, **llm):
    body = task | {"traces": [trace(each) for each in traces], "llm": llm}
    return write_dfa(DfaRequest.model_validate(body))


def verdicts(result):
    return [exchange.verdict for exchange in result.transcript]


def codes(result):
    return [notice.code for notice in result.warnings]


RIGHT, WRONG = chain("key", "door"), chain("door", "key")
