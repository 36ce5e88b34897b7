"""Find the answer in whatever a model wrote around it."""

import json
import re
from collections.abc import Iterator

from kibitz.core.advice.backend import Completion
from kibitz.core.advice.forms import Answer
from kibitz.core.advice.lines import read_lines
from kibitz.core.errors import InputError
from kibitz.core.limits import REPLY_LENGTH

_OBJECT_START = re.compile(r'\{\s*"')
_MOST_BROKEN_OBJECTS = 100


def find_answer(completion: Completion, task: str) -> Answer:
    """The last answer in the reply, or failing that in the model's thinking."""
    REPLY_LENGTH.check(len(completion.reply) + len(completion.thinking))
    said = completion.reply.rpartition("</think>")[2]
    for text in (said, completion.reply, completion.thinking):
        if answers := [each for found in _objects(text) for each in _answers_in(found)]:
            return answers[-1]
        if answer := read_lines(text, task, completion.cut_short):
            return answer
    if completion.refusal:
        raise InputError(f"the model refused: {completion.refusal[:300]}")
    if completion.cut_short:
        raise InputError("the reply was cut off at the token limit before its answer ended")
    if not said.strip():
        raise InputError("the reply is empty")
    raise InputError("the reply has no well-formed answer in the form asked for")


def _objects(text: str) -> Iterator[Answer]:
    decoder, position, broken = json.JSONDecoder(strict=False), 0, 0
    while broken < _MOST_BROKEN_OBJECTS and (start := _OBJECT_START.search(text, position)):
        try:
            found, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position, broken = start.end(), broken + 1
        else:
            yield found


def _answers_in(found: Answer) -> list[Answer]:
    """The object itself or, where it only wraps an answer, what it holds."""

    def is_answer(each: object) -> bool:
        return isinstance(each, dict) and ("stages" in each or "transitions" in each)

    return [found] if is_answer(found) else list(filter(is_answer, found.values()))
