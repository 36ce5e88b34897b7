"""What every kind of job shares: what it may ask of its caller, and the base of its result."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from kibitz.core.schema import Notice, Schema

if TYPE_CHECKING:
    from kibitz.core.advice.backend import Backend

Progress = dict[str, Any]
"""JSON that says how far a job is. Where that can be counted, it has `done` and `total`."""


@dataclass(frozen=True)
class Context:
    """A job's line to whoever runs it. With the defaults, it just runs."""

    report: Callable[[Progress], None] = lambda progress: None
    # Keeps the bytes with the progress. A job that is given them as `resume_from` carries on to
    # the result that it would have reached undisturbed. None where nothing would keep them.
    checkpoint: Callable[[bytes, Progress], None] | None = None
    resume_from: bytes | None = None
    # Wraps each LLM backend that the job opens, as the service does to meter and record calls.
    wrap_backend: Callable[["Backend"], "Backend"] = lambda backend: backend


class Result(Schema):
    warnings: list[Notice]

    def attachments(self) -> dict[str, bytes]:
        """Parts too large for the result's JSON, by name."""
        return {}


@cache
def versions() -> dict[str, str]:
    """The versions that a result depends on."""
    return {name: version(name) for name in ("kibitz", "numba", "numpy", "python-sat")}
