"""MixedR prompts (section IV): a persona, worked examples and step-by-step reasoning."""

import json
import tomllib
from functools import cache
from importlib.resources import files
from typing import TYPE_CHECKING

from kibitz.core.advice.backend import Message
from kibitz.core.advice.forms import answer_of, build_dfa
from kibitz.core.advice.mentions import mentioned
from kibitz.core.advice.options import Example, LlmOptions, Task
from kibitz.core.advice.transcript import Exchange

if TYPE_CHECKING:
    from jinja2 import Environment

_MOST_EDGES_IN_AN_EXAMPLE = 7
_MOST_QUOTED = 6000  # characters


def first_prompt(task: Task, options: LlmOptions) -> list[Message]:
    """The task comes last, so that a server's cache of the rest holds from one task to the next."""
    system = render(
        "system", form=options.form, persona=options.persona, reasoning=options.reasoning
    )
    messages = [Message(role="system", content=system)]
    for example in _examples(options):
        answer = _shown_answer(example, options)
        messages += [_describe(example), Message(role="assistant", content=answer)]
    return [*messages, _describe(task)]


def repair_prompt(
    first: list[Message], task: Task, last: Exchange, hint: str, repeats: int
) -> list[Message]:
    """The first prompt, the last reply and its fault: no more, so that it stays short."""
    problem = last.problem[:_MOST_QUOTED]
    feedback = render("repair", task=task.task, problem=problem, hint=hint, repeats=repeats)
    if repeats:  # A model that has copied its own answer will do so for as long as it sees it.
        return [*first[:-1], Message(role="user", content=f"{first[-1].content}\n\n{feedback}")]
    said = (last.reply.rpartition("</think>")[2].strip() or last.thinking)[-_MOST_QUOTED:]
    reply = Message(role="assistant", content=said or "(nothing)")
    return [*first, reply, Message(role="user", content=feedback)]


def render(template: str, **values: object) -> str:
    """Values are inserted as they stand, never read as template code."""
    return _templates().get_template(f"{template}.j2").render(values).strip()


@cache
def bundled_examples() -> list[Example]:
    text = files("kibitz.prompts").joinpath("examples.toml").read_text("utf-8")
    return [Example.model_validate(each) for each in tomllib.loads(text)["examples"]]


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("kibitz.prompts", "")
    return Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )


def _describe(task: Task) -> Message:
    named = set(mentioned(task.task, task.propositions) or task.propositions)
    meanings = task.propositions.items()
    content = render(
        "task",
        task=task.task,
        mentioned={name: meaning for name, meaning in meanings if name in named},
        others={name: meaning for name, meaning in meanings if name not in named},
    )
    return Message(role="user", content=content)


def _examples(options: LlmOptions) -> list[Example]:
    if options.examples is not True:
        return options.examples or []
    return [
        each
        for each in bundled_examples()
        if options.form == "stages"
        or len(build_dfa(each.answer, list(each.propositions)).transitions)
        <= _MOST_EDGES_IN_AN_EXAMPLE
    ]


def _shown_answer(example: Example, options: LlmOptions) -> str:
    answer = dict(example.answer)
    reasoning = answer.pop("reasoning", "")
    if options.form == "dfa":
        answer = answer_of(build_dfa(answer, list(example.propositions)))
    shown = {"reasoning": reasoning} | answer if options.reasoning else answer
    return json.dumps(shown, ensure_ascii=False)
