"""The bundled worked examples, and which of them a task's wording calls for."""

import re
import textwrap
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from kibitz.core.advice.options import Example

_LONGEST_PASSAGE = 600  # characters
_MOST_HINTS, _LONGEST_QUOTE = 3, 60


class Bundled(NamedTuple):
    example: Example
    cue: str | None  # None if it suits every task


@cache
def _bundle() -> dict[str, Any]:
    return tomllib.loads(files("kibitz.prompts").joinpath("examples.toml").read_text("utf-8"))


@cache
def bundled_examples() -> list[Bundled]:
    entries = [dict(each) for each in _bundle()["examples"]]
    cues = [each.pop("cue", None) for each in entries]
    return list(map(Bundled, map(Example.model_validate, entries), cues))


def examples_for(task: str) -> list[Bundled]:
    cued = _cues_in(task)
    return [each for each in bundled_examples() if each.cue is None or each.cue in cued]


def hints_for(task: str) -> dict[str, str]:
    """By words of the task: the construction that they call for."""
    hints = _bundle()["hints"]
    cued = [(words, hints[cue]) for cue, words in _cues_in(task).items() if cue in hints]
    return {
        textwrap.shorten(words, _LONGEST_QUOTE, placeholder="..."): hint
        for words, hint in cued[:_MOST_HINTS]
    }


def _cues_in(task: str) -> dict[str, str]:
    """By cue: the first words that match it."""
    # A cue may span a sentence. Cutting the text keeps the search linear in its length.
    passages, found = textwrap.wrap(task, _LONGEST_PASSAGE), {}
    for cue, pattern in _bundle()["cues"].items():
        matches = (re.search(pattern, passage, re.IGNORECASE) for passage in passages)
        if match := next(filter(None, matches), None):
            found[cue] = match[0]
    return found
