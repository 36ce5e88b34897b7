"""How often a model's DFAs are right on the tasks set aside, by form and by prompt.

    python -m benchmarks.advice [--cells stages-mixedr ...] [--budget N] [--cache FOLDER]

It scores the default backend. A slow model needs hours for everything, so replies can be kept.
"""

import argparse
import hashlib
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from kibitz.core.advice.backend import Backend, Completion, Query
from kibitz.core.advice.options import LlmOptions
from kibitz.core.advice.suite import load_suite
from kibitz.core.work.context import Context
from kibitz.core.work.scoring import ScoreRequest, ScoreResult, score_backend

ZERO_SHOT = {"persona": False, "examples": False, "reasoning": False}
CELLS = {
    "stages-mixedr": {"form": "stages"},
    "stages-mixedr-unmended": {"form": "stages", "mend": False},
    "stages-zero-shot": {"form": "stages", **ZERO_SHOT},
    "dfa-mixedr": {"form": "dfa"},
    "dfa-zero-shot": {"form": "dfa", **ZERO_SHOT},
}


@dataclass(frozen=True)
class Cached:
    """Keeps each completion in a file, so that a measurement can be stopped and taken up again."""

    backend: Backend
    folder: Path
    name = property(lambda self: self.backend.name)
    model = property(lambda self: self.backend.model)

    def complete(self, query: Query) -> Completion:
        key = hashlib.sha256((self.model + query.model_dump_json()).encode()).hexdigest()
        path = self.folder / f"{key}.json"
        if not path.exists():
            self.folder.mkdir(parents=True, exist_ok=True)
            path.write_text(self.backend.complete(query).model_dump_json(), "utf-8")
        return Completion.model_validate_json(path.read_bytes())


def row(cell: str, result: ScoreResult) -> str:
    tasks = result.tasks

    def share(count: int) -> str:
        return f"{count} of {len(tasks)} ({count / len(tasks):.0%})"

    columns = [
        cell,
        share(sum(task.first_reply for task in tasks)),
        share(sum(task.within_budget for task in tasks)),
        str(sum(task.mended for task in tasks)),
        f"{mean(task.queries_used for task in tasks):.1f}",
        f"{mean(task.transcript[0].completion_tokens or 0 for task in tasks):.0f}",
    ]
    return f"| {' | '.join(columns)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", nargs="+", choices=CELLS, default=list(CELLS))
    parser.add_argument("--split", choices=["test", "tune"], default="test")
    parser.add_argument("--every", type=int, default=1, help="2 takes every second task")
    parser.add_argument("--budget", type=int, default=5)
    parser.add_argument("--temperature", type=float, default=0.0)
    parser.add_argument("--cache", type=Path)
    given = parser.parse_args()
    context = Context(wrap_backend=lambda each: Cached(each, given.cache) if given.cache else each)
    names = [task.name for task in load_suite() if task.split == given.split][:: given.every]
    print(f"| Cell | First reply | Within {given.budget} | Of those, mended | Queries | Tokens |")
    print("|---|---|---|---|---|---|")
    for cell in given.cells:
        llm = LlmOptions(budget=given.budget, temperature=given.temperature, **CELLS[cell])
        result = score_backend(ScoreRequest(tasks=names, llm=llm), context)
        print(row(cell, result), flush=True)


if __name__ == "__main__":
    main()
