"""`kibitz llm`: list the backends, check one, and score one on the task suite."""

import json
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kibitz.core.errors import KibitzError

if TYPE_CHECKING:
    from kibitz.core.work.scoring import ScoreResult

app = typer.Typer(no_args_is_help=True, help="List, check and score LLM backends.")

BackendName = Annotated[str | None, typer.Argument(help="A backend's name; else the default.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON and nothing else.")]
_TRIAL_TASK = "office-coffee"


@app.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the configured backends."""
    from kibitz.core.work.llm import list_backends

    backends = list_backends()
    if as_json:
        print(json.dumps([each.model_dump() for each in backends]))
        return
    width = max(len(each.name) for each in backends)
    for each in backends:
        print(f"{each.name:{width}}  {each.model}{'  (default)' if each.default else ''}")


@app.command()
def check(backend: BackendName = None) -> None:
    """Send a backend one real query, and say what is wrong if anything is."""
    from kibitz.core.advice.options import LlmOptions
    from kibitz.core.work.scoring import ScoreRequest, score_backend

    request = ScoreRequest(tasks=[_TRIAL_TASK], llm=LlmOptions(backend=backend, budget=1))
    (trial,) = score_backend(request).tasks
    (exchange,) = trial.transcript
    tokens = f" with {exchange.completion_tokens} tokens" if exchange.completion_tokens else ""
    print(f"{exchange.backend} ({exchange.model}) answered in {exchange.seconds:.1f} s{tokens}.")
    if exchange.verdict == "invalid":
        raise KibitzError(exchange.problem)
    print(f"Its DFA for a simple task is {'right' if trial.first_reply else 'valid but wrong'}.")


@app.command()
def score(
    backend: BackendName = None,
    form: Annotated[Literal["stages", "dfa"], typer.Option(help="The reply's form.")] = "stages",
    budget: Annotated[int, typer.Option(help="The most completions for each task.")] = 5,
    split: Annotated[Literal["test", "tune", "all"], typer.Option(help="Which tasks.")] = "test",
    task: Annotated[list[str] | None, typer.Option(help="A task's name. Repeatable.")] = None,
    zero_shot: Annotated[
        bool, typer.Option("--zero-shot", help="No persona, examples or reasoning.")
    ] = False,
    mend: Annotated[bool, typer.Option(help="Let code edit stages to fit the traces.")] = True,
    temperature: Annotated[float | None, typer.Option(help="Else the backend's own.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure how often a backend's DFAs equal the task suite's references."""
    from rich.console import Console
    from rich.progress import Progress

    from kibitz.core.work.context import Context
    from kibitz.core.work.scoring import ScoreRequest, score_backend

    llm: dict[str, object] = {"backend": backend, "form": form, "budget": budget, "mend": mend}
    llm |= dict.fromkeys(("persona", "examples", "reasoning"), not zero_shot)
    llm["temperature"] = temperature
    request = ScoreRequest.model_validate({"split": split, "tasks": task or [], "llm": llm})
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        row = bar.add_task("Scoring", total=None)
        context = Context(lambda at: bar.update(row, completed=at["done"], total=at["total"]))
        result = score_backend(request, context)
    print(result.model_dump_json() if as_json else _report(result, budget))


def _report(result: "ScoreResult", budget: int) -> str:
    lines = []
    for task in result.tasks:
        later = "mended" if task.mended else "repaired" if task.within_budget else "wrong"
        outcome = "right" if task.first_reply else later
        lines.append(f"{task.name:20}{task.family:25}{outcome:10}queries: {task.queries_used}")
    total = (
        f"{result.backend} ({result.model}) on {len(result.tasks)} tasks: {result.first_reply:.0%} "
        f"on the first reply, {result.within_budget:.0%} within a budget of {budget}."
    )
    return "\n".join([*lines, total])
