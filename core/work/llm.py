"""Open the backend that a request names, and list those that it may name."""

import json
from collections.abc import Mapping, Sequence

from pydantic import ValidationError

from kibitz.core.advice.advisor import Advisor
from kibitz.core.advice.backend import Backend
from kibitz.core.advice.forms import answer_of
from kibitz.core.advice.options import LlmOptions, Task
from kibitz.core.advice.scripted import MockBackend, ReplayBackend
from kibitz.core.advice.settings import MOCK, configured_backends
from kibitz.core.advice.transcript import Exchange
from kibitz.core.errors import InputError
from kibitz.core.schema import Schema, explain
from kibitz.core.work.context import Context


class BackendSummary(Schema):
    """What a client may know of a backend: no address and no key."""

    name: str
    model: str
    default: bool


def list_backends() -> list[BackendSummary]:
    configured = configured_backends()
    models = {name: each.model for name, each in configured.backends.items()} | {MOCK: MOCK}
    return [
        BackendSummary(name=name, model=model, default=name == configured.default)
        for name, model in models.items()
    ]


def open_advisor(
    task: str,
    propositions: Mapping[str, str],
    options: LlmOptions,
    context: Context,
    transcript: Sequence[Exchange] = (),
    player: str | None = None,
) -> Advisor:
    """An advisor that carries on from `transcript`. In a run, `player` says whose it is."""
    try:
        described = Task(task=task, propositions=dict(propositions))
    except ValidationError as error:
        raise InputError(explain(error.errors())) from None
    if options.replay is None:
        backend = context.wrap_backend(_open_backend(described, options))
        return Advisor(described, options, backend, transcript)
    recorded = _recording(options.replay, player)
    return Advisor(described, options, ReplayBackend(recorded, len(transcript)), transcript)


def _open_backend(task: Task, options: LlmOptions) -> Backend:
    if options.replies or options.backend == MOCK:
        return MockBackend(lambda: options.replies or _bundled_replies(task))
    configured = configured_backends()
    name = configured.resolve(options.backend)
    if name == MOCK:
        return MockBackend(lambda: _bundled_replies(task))
    from kibitz.core.advice.openai_backend import OpenAIBackend

    return OpenAIBackend(name, configured.backends[name])


def _bundled_replies(task: Task) -> list[str]:
    from kibitz.core.games.catalogue import advice_for

    advice = advice_for(task.task, task.propositions)
    return [json.dumps(answer_of(advice))] if advice else []


def _recording(
    replay: list[Exchange] | dict[str, list[Exchange]], player: str | None
) -> list[Exchange]:
    if isinstance(replay, list) and player is None:
        return replay
    if isinstance(replay, dict) and player is not None:
        return replay.get(player, [])
    raise InputError(
        "llm.replay: a run takes each player's transcript by name; other jobs take one transcript"
    )
