"""What is asked of a language model, and what comes back."""

from typing import Any, Literal, Protocol

from kibitz.core.errors import KibitzError
from kibitz.core.schema import Schema


class BackendError(KibitzError):
    """A backend brought no completion, retries included. The message holds no key."""


class Message(Schema):
    role: Literal["system", "user", "assistant"]
    content: str


class Query(Schema):
    messages: list[Message]
    # How many completions the same advisor has had. Scripted backends keep no place of their own.
    turn: int = 0
    answer_schema: dict[str, Any] | None = None
    temperature: float | None = None
    top_p: float | None = None
    seed: int | None = None


class Completion(Schema):
    """Token counts are None where the server gave none."""

    reply: str = ""
    thinking: str = ""  # the server's separate reasoning field
    refusal: str = ""
    cut_short: bool = False
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    seconds: float = 0.0


class Backend(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def model(self) -> str: ...

    def complete(self, query: Query) -> Completion:
        """One completion, or a `BackendError`."""
