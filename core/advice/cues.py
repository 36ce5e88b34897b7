"""Which constructions of the `stages` form a task's wording calls for."""

import re
import textwrap
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

_LONGEST_PASSAGE = 600  # characters


def called_for(task: str) -> set[str]:
    # A cue may span a sentence. Cutting the text keeps the search linear in its length.
    passages = textwrap.wrap(task, _LONGEST_PASSAGE)
    return {
        construction
        for cue in _cues().values()
        if any(re.search(cue["pattern"], passage, re.IGNORECASE) for passage in passages)
        for construction in cue["calls_for"]
    }


@cache
def _cues() -> dict[str, Any]:
    return tomllib.loads(files("kibitz.prompts").joinpath("cues.toml").read_text("utf-8"))
