"""Algorithm 1: one prompt, one reply, one DFA."""

from kibitz.core.advice.backend import Backend, Completion, Message, Query
from kibitz.core.advice.compilation import accepts_something
from kibitz.core.advice.forms import (
    Answer,
    build_dfa,
    dfa_schema,
    is_in_stages,
    rejects_something,
    renamed,
)
from kibitz.core.advice.options import LlmOptions, Task
from kibitz.core.advice.transcript import Exchange, Verdict
from kibitz.core.automata.machines import DFA
from kibitz.core.errors import InputError


def prompt_llm_for_dfa(backend: Backend, query: Query, task: Task, baseline: float) -> Exchange:
    """Algorithm 1 (PromptLLMforDFA). The query holds the prompt f, temperature T and top-p P."""
    output = backend.complete(query)  # line 1
    try:
        instructions = task.read(output)  # line 3
        dfa = _build(instructions, task, baseline)  # lines 2 and 4-8
        exchange = record(backend, query, output, *_first_look(dfa), dfa)  # line 9
    except InputError as error:
        return record(backend, query, output, "invalid", f"The reply cannot be used: {error}.")
    return exchange.model_copy(
        update={"read_as": instructions if is_in_stages(instructions) else None}
    )


def _build(answer: Answer, task: Task, baseline: float) -> DFA:
    try:
        return build_dfa(answer, list(task.propositions), baseline)
    except InputError:
        if not is_in_stages(answer):
            # This fails too, with the cause in the words that the model knows.
            build_dfa(renamed(answer, task.handles), list(task.handles.values()), baseline)
        raise


def make_query(prompt: list[Message], turn: int, task: Task, options: LlmOptions) -> Query:
    schema = None
    if options.form == "dfa":
        schema = dfa_schema([*task.handles.values()], bool(options.reasoning))
    return Query(
        messages=prompt,
        turn=turn,
        answer_schema=schema,
        temperature=options.temperature,
        top_p=options.top_p,
        seed=options.seed,
    )


def record(
    backend: Backend,
    query: Query,
    output: Completion,
    verdict: Verdict,
    problem: str,
    dfa: DFA | None = None,
) -> Exchange:
    source = {"backend": backend.name, "model": backend.model, "prompt": query.messages}
    return Exchange(**dict(output), **source, verdict=verdict, problem=problem, dfa=dfa)


def _first_look(dfa: DFA) -> tuple[Verdict, str]:
    if not accepts_something(dfa):
        return "accepts_nothing", "Your answer accepts nothing: no run could complete the task."
    if not rejects_something(dfa):
        return "accepts_everything", "Your answer accepts everything, even a run that does nothing."
    return "stands", ""
