"""The bundled worked examples, and which of them a task's wording calls for."""

import re
import textwrap
import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from kibitz.core.advice.options import Example

_LONGEST_PASSAGE = 600  # characters


class Bundled(NamedTuple):
    example: Example
    cue: re.Pattern[str] | None  # None if it suits every task


@cache
def bundled_examples() -> list[Bundled]:
    bundle = tomllib.loads(files("kibitz.prompts").joinpath("examples.toml").read_text("utf-8"))
    cues = {name: re.compile(cue, re.IGNORECASE) for name, cue in bundle["cues"].items()}
    named = [cues[each.pop("cue")] if "cue" in each else None for each in bundle["examples"]]
    return list(map(Bundled, map(Example.model_validate, bundle["examples"]), named))


def examples_for(task: str) -> list[Bundled]:
    # A cue may span a sentence. Cutting the text keeps the search linear in its length.
    passages = textwrap.wrap(task, _LONGEST_PASSAGE)
    return [
        each
        for each in bundled_examples()
        if each.cue is None or any(map(each.cue.search, passages))
    ]
