"""Wordings in a task, and which constructions of the `stages` form they call for."""

import re
import textwrap
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_LONGEST_PASSAGE = 600  # characters


def called_for(task: str) -> set[str]:
    cued = (cue for name, cue in _cues().items() if "calls_for" in cue and has_cue(name, task))
    return {construction for cue in cued for construction in cue["calls_for"]}


def has_cue(name: str, text: str) -> bool:
    # A cue may span a sentence. Cutting the text keeps the search linear in its length.
    passages = textwrap.wrap(text, _LONGEST_PASSAGE)
    return any(re.search(_cues()[name]["pattern"], each, re.IGNORECASE) for each in passages)


@cache
def _cues() -> dict[str, Any]:
    return tomllib.loads(files("kibitz.prompts").joinpath("cues.toml").read_text("utf-8"))
