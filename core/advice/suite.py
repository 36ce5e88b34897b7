"""The bundled tasks in words, each with a model-labelled reference DFA."""

from importlib.resources import files
from typing import Any, Literal

import yaml

from kibitz.core.advice.options import Task
from kibitz.core.automata.machines import DFA


class SuiteTask(Task):
    name: str
    family: str
    split: Literal["tune", "test"]
    reference: DFA


def load_suite() -> list[SuiteTask]:
    text = files("kibitz.prompts").joinpath("suite.yaml").read_text("utf-8")
    # The base loader reads every value as text, as state names and guards are.
    return [_task(**entry) for entry in yaml.load(text, yaml.BaseLoader)["tasks"]]


def _task(edges: list[list[str]], **fields: Any) -> SuiteTask:
    reference = {
        "propositions": list(fields["propositions"]),
        "initial": "0",
        "accepting": ["done"],
        "transitions": [dict(zip(("from", "when", "to"), edge, strict=True)) for edge in edges],
    }
    return SuiteTask.model_validate(fields | {"reference": reference})
