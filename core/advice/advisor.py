"""Algorithm 1, and the loop that repairs its answers within a budget."""

import json
from collections.abc import Sequence

from kibitz.core.advice.backend import Backend, BackendError, Message, Query
from kibitz.core.advice.options import LlmOptions, Task
from kibitz.core.advice.replies import build_dfa, find_answer
from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.machines import DFA
from kibitz.core.automata.replay import NOWHERE, refuting_steps
from kibitz.core.automata.traces import TraceSet
from kibitz.core.errors import InputError
from kibitz.core.schema import Notice


class Advisor:
    """One task's line to a model. Its transcript is its whole state."""

    def __init__(
        self, task: Task, options: LlmOptions, backend: Backend, transcript: Sequence[Exchange] = ()
    ) -> None:
        self.task, self.options, self.backend = task, options, backend
        self.transcript = list(transcript)
        self.lost = bool(transcript) and transcript[-1].verdict == "failed"

    @property
    def backend_name(self) -> str:
        return self.backend.name

    @property
    def queries_used(self) -> int:
        return sum(exchange.verdict != "failed" for exchange in self.transcript)

    @property
    def budget_left(self) -> int:
        return max(self.options.budget - self.queries_used, 0)

    @property
    def notices(self) -> list[Notice]:
        return [
            Notice(code="llm_unavailable", message=each.problem)
            for each in self.transcript
            if each.verdict == "failed"
        ]

    def advise(self, traces: TraceSet, tolerance: float = 0.0) -> DFA | None:
        """Advice that these traces do not refute. The model is asked only when there is none."""
        while True:
            for each in self.transcript:
                if each.dfa and (refuting_steps(each.dfa, traces, tolerance) == NOWHERE).all():
                    return each.dfa
            if self.lost or not self.budget_left:
                return None
            self._ask()

    def _ask(self) -> None:
        prompt = [Message(role="user", content=json.dumps(self.task.model_dump()))]
        record = {"backend": self.backend.name, "model": self.backend.model, "prompt": prompt}
        try:
            completion = self.backend.complete(Query(messages=prompt, turn=self.queries_used))
            record |= completion.model_dump()
            dfa = build_dfa(find_answer(completion), list(self.task.propositions))
            record |= {"verdict": "stands", "dfa": dfa}
        except InputError as error:
            record |= {"verdict": "invalid", "problem": str(error)}
        except BackendError as error:
            if not self.transcript:
                raise
            record |= {"verdict": "failed", "problem": str(error)}
            self.lost = True
        self.transcript.append(Exchange.model_validate(record))
