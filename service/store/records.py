"""What goes into the store and comes out of it. Child processes import no other part of it."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

from pydantic import Field

from kibitz.core.errors import KibitzError
from kibitz.core.schema import Schema

Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
ENDED = ("succeeded", "failed", "cancelled")

# Each lane is a queue with slots of its own, so that no sort of work waits behind another.
Lane = Literal["training", "analyses", "quick", "advice", "hypotheses"]

OPERATOR = "operator"


class NotFoundError(KibitzError):
    """There is no such job, hypothesis or file."""


class ConflictError(KibitzError):
    """The request does not fit the present state of a job."""


class QueueFullError(KibitzError):
    """The owner has too many jobs waiting."""


class Job(Schema):
    id: str
    kind: str
    name: str | None
    owner: str
    experiment: str | None = Field(description="The experiment that this run is part of.")
    hypothesis: str | None = Field(description="The hypothesis that this job revises.")
    status: Status
    progress: dict[str, Any]
    error: str | None
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None
    result: dict[str, Any] | None = Field(
        description="Null until the job succeeds. In a page of jobs, only its single values."
    )


class JobPage(Schema):
    jobs: list[Job]
    next: int | None = Field(description="The `before` of the next page, if there is one.")


class LlmUsage(Schema):
    day: date
    owner: str
    backend: str
    model: str
    requests: int
    prompt_tokens: int
    completion_tokens: int


@dataclass(frozen=True)
class NewJob:
    kind: str
    lane: Lane
    digest: str  # equal for equal requests
    files: dict[str, bytes]
    progress: dict[str, Any] = field(default_factory=dict)
    places: int = 1  # how many it will take in the queue
    name: str | None = None
    hypothesis: str | None = None


@dataclass(frozen=True)
class Progressed:
    progress: dict[str, Any]
    curve: list[dict[str, Any]] = field(default_factory=list)  # the points that are new
    checkpoint: bytes | None = None


@dataclass(frozen=True)
class HypothesisUpdate:
    state: bytes
    version: int
    document: dict[str, Any]


@dataclass(frozen=True)
class Success:
    files: dict[str, bytes]  # the result, and its attachments
    headline: dict[str, Any]
    hypothesis: HypothesisUpdate | None = None


@dataclass(frozen=True)
class Sweep:
    """An experiment's runs, and the checkpoint from which it sums them up."""

    runs: list[NewJob]
    checkpoint: bytes


@dataclass(frozen=True)
class EndedRun:
    id: str
    result: bytes | None
    error: str | None


@dataclass(frozen=True)
class Assignment:
    """All that a child process needs to do a job."""

    kind: str
    request: bytes
    progress: dict[str, Any] = field(default_factory=dict)
    checkpoint: bytes | None = None
    replies: list[tuple[str, str]] = field(default_factory=list)  # (query's digest, completion)
    hypothesis: bytes | None = None
    queries_spent: int = 0  # on the hypothesis by other jobs, failed and cancelled ones included
    runs: list[EndedRun] = field(default_factory=list)
