"""MixedR prompts (section IV): a persona, worked examples and step-by-step reasoning."""

import json
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from kibitz.core.advice.backend import Message
from kibitz.core.advice.examples import bundled_examples
from kibitz.core.advice.forms import answer_of, build_dfa, is_in_stages, renamed
from kibitz.core.advice.lines import write_lines
from kibitz.core.advice.mentions import mentioned
from kibitz.core.advice.options import Example, Form, LlmOptions, Task
from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.machines import DFA

if TYPE_CHECKING:
    from jinja2 import Environment

_MOST_DFA_EXAMPLES, _MOST_EDGES = 9, 7  # With a repair, they fit a context of 4,096 tokens.
_MOST_QUOTED = 6000  # characters


def first_prompt(task: Task, options: LlmOptions) -> list[Message]:
    """What depends on the task comes last, so that a server's cache of the rest holds."""
    system = render(
        "system", form=options.form, persona=options.persona, reasoning=options.reasoning
    )
    messages = [Message(role="system", content=system)]
    for example in (examples := _examples(options)):
        answer = _shown_answer(example, options)
        messages += [_describe(example), Message(role="assistant", content=answer)]
    # With no example to copy, a small model forgets the lines that it was asked for.
    return [*messages, _describe(task, remind=options.form == "stages" and not examples)]


def repair_prompt(
    first: list[Message], task: Task, form: Form, last: Exchange, hint: str, repeats: int
) -> list[Message]:
    """The first prompt, the last reply and its fault: no more, so that it stays short."""
    problem = last.problem[:_MOST_QUOTED]
    feedback = render(
        "repair", form=form, task=task.task, problem=problem, hint=hint, repeats=repeats
    )
    if repeats:  # A model that has copied its own answer will do so for as long as it sees it.
        return [*first[:-1], Message(role="user", content=f"{first[-1].content}\n\n{feedback}")]
    said = (last.reply.rpartition("</think>")[2].strip() or last.thinking)[-_MOST_QUOTED:]
    reply = Message(role="assistant", content=said or "(nothing)")
    return [*first, reply, Message(role="user", content=feedback)]


def render(template: str, **values: object) -> str:
    """Values are inserted as they stand, never read as template code."""
    return _templates().get_template(f"{template}.j2").render(values).strip()


@cache
def _templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    loader = PackageLoader("kibitz.prompts", "")
    return Environment(
        loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True
    )


def _describe(task: Task, remind: bool = False) -> Message:
    handles, meanings = task.handles, task.propositions
    shown = {handles[name]: meanings[name] for name in mentioned(task.task, meanings) or meanings}
    others = {handle: meanings[name] for name, handle in handles.items() if handle not in shown}
    content = render("task", task=task.task, mentioned=shown, others=others, remind=remind)
    return Message(role="user", content=content)


def _examples(options: LlmOptions) -> list[Example]:
    if options.examples is not True:
        return options.examples or []
    return _dfa_examples() if options.form == "dfa" else bundled_examples()


@cache
def _dfa_examples() -> list[Example]:
    small = (each for each in bundled_examples() if len(_dfa_of(each).transitions) <= _MOST_EDGES)
    return [*islice(small, _MOST_DFA_EXAMPLES)]


def _dfa_of(example: Example) -> DFA:
    return build_dfa(example.answer, list(example.propositions))


def _shown_answer(example: Example, options: LlmOptions) -> str:
    answer = dict(example.answer)
    reasoning = answer.pop("reasoning", "")
    if options.form == "dfa":
        answer = answer_of(_dfa_of(example))
    if options.reasoning:
        answer = {"reasoning": reasoning} | answer
    answer = renamed(answer, example.handles)
    return write_lines(answer) if is_in_stages(answer) else json.dumps(answer, ensure_ascii=False)
