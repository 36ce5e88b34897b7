"""A hypothesis in this process, for a training loop in Python."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

from kibitz.core.automata.formats.sources import reading
from kibitz.core.hypotheses import hypothesis
from kibitz.core.inference.leaderboard import Finding
from kibitz.core.work.context import Context
from kibitz.core.work.hypothesis import BatchRequest, HypothesisRequest
from kibitz.core.work.inference import Learned, learned
from kibitz.core.work.inputs import with_files_read

if TYPE_CHECKING:
    from kibitz.core.work.calls import TraceSource


class Hypothesis(hypothesis.Hypothesis):
    """A reward `machine` that fits every trace observed so far.

    It takes the keywords of `infer`. Its limits apply to each batch, and the LLM's budget to all.
    """

    def __init__(
        self, propositions: Iterable[str] | Mapping[str, str] = (), **options: Any
    ) -> None:
        if not isinstance(propositions, Mapping | str):
            propositions = dict.fromkeys(propositions, "")
        with reading():
            fields = with_files_read({"propositions": propositions, **options})
            request = HypothesisRequest.model_validate(fields)
        self._advisor = request.advisor(Context())
        super().__init__(request.propositions, request.advice, self._advisor, request)
        self.observe(request.traces)

    def observe(
        self, traces: "TraceSource", report: Callable[[Finding], None] | None = None
    ) -> hypothesis.Revision:
        """Take in a batch. If that fails, as when traces contradict, nothing has changed."""
        with reading():
            batch = BatchRequest.model_validate(with_files_read({"traces": traces}))
        if self._advisor:
            self._advisor.lost = False  # A backend that was down may be up again.
        return super().observe(batch.traces, report)

    @property
    def budget_left(self) -> int:
        return self._advisor.budget_left if self._advisor else 0

    def result(self) -> Learned:
        """What is proven of the machine, its support and its warnings, as from `infer`."""
        return Learned(**learned(self, self._advisor))

    def _repr_svg_(self) -> str:
        return self.machine._repr_svg_()
