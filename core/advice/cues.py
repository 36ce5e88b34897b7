"""Wordings in a task, and which constructions of the `stages` form they call for."""

import re
import textwrap
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_LONGEST_PASSAGE = 600  # characters


def called_for(task: str) -> set[str]:
    passages = _passages(task)
    cued = (cue for cue in _cues().values() if "calls_for" in cue and _occurs(cue, passages))
    return {construction for cue in cued for construction in cue["calls_for"]}


def has_cue(name: str, text: str) -> bool:
    return _occurs(_cues()[name], _passages(text))


def _passages(text: str) -> list[str]:
    # A cue may span a sentence. Cutting the text keeps the search linear in its length.
    return textwrap.wrap(text, _LONGEST_PASSAGE)


def _occurs(cue: dict[str, Any], passages: list[str]) -> bool:
    return any(re.search(cue["pattern"], each, re.IGNORECASE) for each in passages)


@cache
def _cues() -> dict[str, Any]:
    return tomllib.loads(files("kibitz.prompts").joinpath("cues.toml").read_text("utf-8"))
