"""The record of what was said to a model, and what came of it."""

from typing import Any, Literal

from kibitz.core.advice.backend import Completion, Message
from kibitz.core.automata.machines import DFA

Verdict = Literal["stands", "invalid", "accepts_nothing", "accepts_everything", "refuted", "failed"]


class Exchange(Completion):
    """One query. With the verdict `failed` it brought no completion, and was not charged."""

    backend: str
    model: str
    prompt: list[Message]
    verdict: Verdict
    problem: str = ""  # what is wrong with the reply, in the words that the model is given
    dfa: DFA | None = None
    read_as: dict[str, Any] | None = None  # a reply's stages, as they were understood
    repeats: int | None = None  # the index of an earlier exchange with the same answer
    mended: dict[str, Any] | None = None  # the reply's stages, as code edited them to fit traces
    unmended_at: int | None = None  # the number of traces at which the search for an edit failed

    @property
    def completion(self) -> Completion:
        return Completion(**{field: getattr(self, field) for field in Completion.model_fields})
