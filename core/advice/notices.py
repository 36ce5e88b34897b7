"""What a result should warn of, read from a transcript."""

import json
from collections.abc import Iterator, Sequence

from kibitz.core.advice.backend import Backend
from kibitz.core.advice.scripted import ReplayBackend
from kibitz.core.advice.transcript import Exchange
from kibitz.core.schema import Notice


def notices_of(
    transcript: Sequence[Exchange], backend: Backend, budget_left: int
) -> Iterator[Notice]:
    if not transcript:
        return
    last = transcript[-1]
    standing = any(
        each.mended or each.verdict in ("stands", "accepts_everything") for each in transcript
    )
    if last.verdict == "failed":
        message = f"The LLM was lost, and the work went on without it: {last.problem}"
        yield Notice(code="llm_unavailable", message=message)
    elif not standing and not budget_left:
        verdict = last.verdict.replace("_", " ")
        message = f"The budget is spent and no reply stands. The verdict on the last: {verdict}."
        yield Notice(code="llm_budget_spent", message=message)
    for number, exchange in enumerate(transcript, 1):
        if exchange.mended:
            stages = json.dumps(exchange.mended, ensure_ascii=False)
            message = f"Reply {number} did not fit the traces, and was edited to {stages}."
            yield Notice(code="advice_mended", message=message)
    recorded = backend.recorded if isinstance(backend, ReplayBackend) else ()
    if any(then.prompt != now.prompt for then, now in zip(recorded, transcript, strict=False)):
        message = "The replayed replies were given to other prompts than this job's."
        yield Notice(code="replay_diverged", message=message)
