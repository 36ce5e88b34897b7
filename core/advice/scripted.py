"""Backends that need no model: the mock, and the replay of a transcript."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kibitz.core.advice.backend import BackendError, Completion, Query
from kibitz.core.advice.settings import MOCK
from kibitz.core.advice.transcript import Exchange


@dataclass(frozen=True)
class MockBackend:
    """Gives the replies in turn, then repeats the last. They are fetched when first needed."""

    replies: Callable[[], Sequence[str]]
    name: str = MOCK
    model: str = MOCK

    def complete(self, query: Query) -> Completion:
        replies = self.replies()
        if not replies:
            raise BackendError(
                "no LLM is configured, and the mock knows only the bundled games' tasks: set "
                "KIBITZ_LLM_MODEL, KIBITZ_LLM_BASE_URL and KIBITZ_LLM_API_KEY, "
                "or script the mock with llm.replies"
            )
        return Completion(reply=replies[min(query.turn, len(replies) - 1)])


class ReplayBackend:
    """Answers as the backend of a transcript did, under its name, outages included."""

    def __init__(self, recorded: Sequence[Exchange], already_played: int = 0) -> None:
        self.recorded = recorded
        self._rest = iter(recorded[already_played:])
        self.name = recorded[0].backend if recorded else "replay"
        self.model = recorded[0].model if recorded else "replay"

    def complete(self, query: Query) -> Completion:
        exchange = next(self._rest, None)
        if exchange is None:
            raise BackendError(f"llm.replay has no reply to query {query.turn + 1}")
        if exchange.verdict == "failed":
            raise BackendError(exchange.problem)
        return exchange.completion
