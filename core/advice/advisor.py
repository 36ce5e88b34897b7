"""The loop that repairs a model's answers within a budget (Algorithm 3, lines 17-20)."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kibitz.core.advice.asking import make_query, prompt_llm_for_dfa, record
from kibitz.core.advice.backend import Backend, BackendError, Completion, Message
from kibitz.core.advice.evidence import Evidence
from kibitz.core.advice.feedback import describe_run
from kibitz.core.advice.forms import build_dfa
from kibitz.core.advice.mending import mend
from kibitz.core.advice.notices import notices_of
from kibitz.core.advice.options import LlmOptions, Task
from kibitz.core.advice.prompting import first_prompt, repair_prompt
from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.comparison import distinguish
from kibitz.core.automata.machines import DFA
from kibitz.core.automata.traces import TraceSet
from kibitz.core.errors import LimitError
from kibitz.core.schema import Notice

# Advice that accepts everything cannot be refuted, and may be all that there is to say.
_TRIES_TO_SAY_MORE = 3
_GROWTH_BEFORE_MENDING_AGAIN = 1.25  # of the traces, after a search that failed


class _Standing(NamedTuple):
    """An answer that the traces do not refute. The best one sorts first."""

    accepts_everything: bool
    loose_traces: int  # where it accepts a step that was not paid
    mended: bool
    position: int
    dfa: DFA


class Advisor:
    """One task's line to a model. Its transcript is its whole state."""

    def __init__(
        self, task: Task, options: LlmOptions, backend: Backend, transcript: Sequence[Exchange] = ()
    ) -> None:
        self.task, self.options, self.backend = task, options, backend
        self.transcript = list(transcript)
        self.lost = bool(transcript) and transcript[-1].verdict == "failed"
        self._names = list(task.propositions)

    @property
    def backend_name(self) -> str:
        return self.backend.name

    @property
    def queries_used(self) -> int:
        return sum(exchange.verdict != "failed" for exchange in self.transcript)

    @property
    def budget_left(self) -> int:
        return max(self.options.budget - self.queries_used, 0)

    def advise(self, traces: TraceSet, tolerance: float = 0.0) -> DFA | None:
        """The best advice that these traces do not refute, asking only while there is none."""
        evidence = Evidence(traces, self.options.baseline, tolerance)
        standing = [
            each for at in range(len(self.transcript)) for each in self._review(at, evidence)
        ]
        while self.budget_left and not self.lost and not self._will_do(standing):
            self._ask(evidence)
            standing += self._review(len(self.transcript) - 1, evidence)
        return min(standing).dfa if standing else None

    def _will_do(self, standing: list[_Standing]) -> bool:
        if not standing:
            return False
        best = min(standing)
        if self.options.tighten and best.loose_traces:
            return False
        return not best.accepts_everything or len(standing) >= _TRIES_TO_SAY_MORE

    def _ask(self, evidence: Evidence) -> None:
        query = make_query(self._prompt(evidence), self.queries_used, self.task, self.options)
        try:
            exchange = prompt_llm_for_dfa(self.backend, query, self.task, self.options.baseline)
        except BackendError as error:
            if not self.transcript:
                raise
            self.transcript.append(record(self.backend, query, Completion(), "failed", str(error)))
            self.lost = True
        else:
            same = (at for at, each in enumerate(self.transcript) if _same_answer(each, exchange))
            self.transcript.append(exchange.model_copy(update={"repeats": next(same, None)}))

    def _prompt(self, evidence: Evidence) -> list[Message]:
        prompt = first_prompt(self.task, self.options)
        answered = [each for each in self.transcript if each.verdict != "failed"]
        if not answered:
            return prompt
        last, hint = answered[-1], ""
        if last.dfa and (run := evidence.shortest(evidence.faults(last.dfa).unpaid, self._names)):
            hint = describe_run(self.task, last.dfa, run, paid=False)
        repeats = sum(each.repeats is not None for each in answered)
        return repair_prompt(prompt, self.task, self.options.form, last, hint, repeats)

    def _review(self, position: int, evidence: Evidence) -> Iterator[_Standing]:
        """Bring an exchange up to date with the traces, and give what still stands of it."""
        exchange = self.transcript[position]
        if (dfa := exchange.dfa) is None:
            return
        faults = evidence.faults(dfa)
        if faults.refuted and exchange.verdict != "accepts_nothing":
            run = evidence.shortest(faults.rejected, self._names)
            problem = describe_run(self.task, dfa, run, paid=True)
            exchange = exchange.model_copy(update={"verdict": "refuted", "problem": problem})
        if exchange.verdict in ("stands", "accepts_everything"):
            vacuous = exchange.verdict == "accepts_everything"
            yield _Standing(vacuous, len(faults.faulty), False, position, dfa)
        if len(faults.faulty):
            exchange = self._mend(exchange, evidence)
        else:
            exchange = exchange.model_copy(update={"mended": None})
        if exchange.mended:
            dfa = build_dfa(exchange.mended, self._names, self.options.baseline)
            yield _Standing(False, 0, True, position, dfa)
        self.transcript[position] = exchange

    def _mend(self, exchange: Exchange, evidence: Evidence) -> Exchange:
        """The exchange with an edit that fits the traces exactly, or with none."""
        if exchange.mended:
            dfa = build_dfa(exchange.mended, self._names, self.options.baseline)
            if not len(evidence.faults(dfa).faulty):
                return exchange
        traces = len(evidence.traces)
        # Until something has paid, almost any edit that accepts less would fit.
        grounded = self.options.tighten or len(evidence.rewarded) > 0
        editable = self.options.mend and exchange.repeats is None
        due = traces > _GROWTH_BEFORE_MENDING_AGAIN * (exchange.unmended_at or 0)
        if not (editable and grounded and due and exchange.read_as):
            return exchange.model_copy(update={"mended": None})
        mended = mend(exchange.read_as, self.task, evidence)
        failed_at = None if mended else traces
        return exchange.model_copy(update={"mended": mended, "unmended_at": failed_at})

    @property
    def notices(self) -> list[Notice]:
        return list(notices_of(self.transcript, self.backend, self.budget_left))


def _same_answer(earlier: Exchange, later: Exchange) -> bool:
    if earlier.verdict == "failed" or earlier.repeats is not None:
        return False
    if earlier.dfa is None or later.dfa is None:
        return (earlier.reply, earlier.thinking) == (later.reply, later.thinking)
    try:
        return earlier.dfa == later.dfa or distinguish(earlier.dfa, later.dfa) is None
    except LimitError:
        return False
