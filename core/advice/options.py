"""The `llm` part of a request."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, field_validator, model_validator

from kibitz.core.advice.backend import Completion
from kibitz.core.advice.forms import Answer, build_dfa, is_in_stages, plan_of, renamed
from kibitz.core.advice.linking import LooseLinker
from kibitz.core.advice.mentions import handles_for
from kibitz.core.advice.notation import write_plan
from kibitz.core.advice.notes import reconciled
from kibitz.core.advice.replies import find_answer
from kibitz.core.advice.settings import MOCK, Temperature, configured_backends
from kibitz.core.advice.transcript import Exchange
from kibitz.core.automata.guards import Proposition
from kibitz.core.errors import InputError
from kibitz.core.limits import LLM_BUDGET, PROMPT_LENGTH
from kibitz.core.schema import Schema

Form = Literal["stages", "dfa"]


def _fits_a_prompt(text: str) -> str:
    PROMPT_LENGTH.check(len(text))
    if not text.strip():
        raise InputError("is blank")
    return text


PromptText = Annotated[str, AfterValidator(_fits_a_prompt)]


class Task(Schema):
    """A task in words, and what each proposition means."""

    task: PromptText
    propositions: dict[Proposition, str] = Field(min_length=1)

    @field_validator("propositions")
    @classmethod
    def _meanings_fit_a_prompt(cls, meanings: dict[str, str]) -> dict[str, str]:
        PROMPT_LENGTH.check(sum(len(name) + len(meaning) for name, meaning in meanings.items()))
        return meanings

    @property
    def handles(self) -> dict[str, str]:
        """By proposition: what a model is to call it."""
        return handles_for(self.task, self.propositions)

    def read(self, completion: Completion) -> Answer:
        """A model's answer, in the propositions' own names."""
        answer, handles = find_answer(completion, self.task), self.handles
        if not is_in_stages(answer):
            return renamed(answer, {handle: name for name, handle in handles.items()})
        link = LooseLinker(self.task, self.propositions, handles)
        notes = str(answer.get("reasoning", ""))
        return write_plan(reconciled(plan_of(answer, link), notes, self.task, link))


class Example(Task):
    """A worked example. Its `answer` is a reply in either form."""

    answer: dict[str, Any]

    @model_validator(mode="after")
    def _answer_is_valid(self) -> Self:
        build_dfa(self.answer, list(self.propositions))
        return self


class LlmOptions(Schema):
    """`persona`, `examples` and `reasoning` are each on, off, or the user's own."""

    backend: str | None = None
    budget: int = Field(20, ge=0, strict=True)
    form: Form = "stages"
    persona: Annotated[bool, Field(strict=True)] | str | None = True
    examples: bool | list[Example] = True
    reasoning: Annotated[bool, Field(strict=True)] | str = True
    temperature: Temperature | None = None
    top_p: float | None = Field(None, ge=0, le=1)
    seed: int | None = None
    baseline: float = 0.0  # the advice speaks of rewards above this
    mend: bool = True  # edit the model's stages, at no cost, where that makes them fit the traces
    tighten: bool = False  # also ask again when advice accepts where the traces pay nothing
    replies: list[str] | None = Field(None, min_length=1)
    # A result's `transcript` to answer from. For a run: each player's, by name.
    replay: list[Exchange] | dict[str, list[Exchange]] | None = None

    @field_validator("budget")
    @classmethod
    def _within_the_limit(cls, budget: int) -> int:
        LLM_BUDGET.check(budget)
        return budget

    @model_validator(mode="after")
    def _can_be_followed(self) -> Self:
        PROMPT_LENGTH.check(len(str((self.persona, self.examples, self.reasoning))))
        if self.replay is None and self.backend not in (None, MOCK):
            configured_backends().resolve(self.backend)
            if self.replies:
                raise InputError(f"replies script the mock, but the backend is {self.backend!r}")
        return self
