"""In a child: every call to an LLM is cleared with the parent first, and recorded after."""

import hashlib
from dataclasses import dataclass

from kibitz.core.advice.backend import Backend, BackendError, Completion, Query
from kibitz.core.advice.settings import MOCK
from kibitz.service.jobs.children import ask_parent


@dataclass(frozen=True)
class Asking:
    """The parent answers with None when the call may go out, or else with why it may not."""

    backend: str
    model: str
    digest: str


@dataclass(frozen=True)
class Answered:
    completion: Completion | None


def metered(backend: Backend, recorded: list[tuple[str, str]]) -> Backend:
    """`recorded` has the replies that an earlier attempt paid for. Each is used once."""
    return backend if backend.name == MOCK else _Metered(backend, recorded)


class _Metered:
    def __init__(self, backend: Backend, recorded: list[tuple[str, str]]) -> None:
        self.name, self.model = backend.name, backend.model
        self._backend, self._recorded = backend, recorded

    def complete(self, query: Query) -> Completion:
        digest = hashlib.sha256(f"{self.name} {query.model_dump_json()}".encode()).hexdigest()
        for index, (asked, _) in enumerate(self._recorded):
            if asked == digest:
                return Completion.model_validate_json(self._recorded.pop(index)[1])
        if refusal := ask_parent(Asking(self.name, self.model, digest)):
            raise BackendError(refusal)
        completion = None
        try:
            completion = self._backend.complete(query)
            return completion
        finally:
            ask_parent(Answered(completion))
