"""What a search may spend, and what it may take for granted."""

from typing import Self

from pydantic import Field, model_validator

from kibitz.core.errors import InputError
from kibitz.core.schema import Schema


class SearchOptions(Schema):
    time_limit: float | None = Field(
        30.0, gt=0, le=86_400, description="Seconds, after which the best machine is returned."
    )
    conflict_limit: int | None = Field(
        None,
        ge=0,
        description="A limit that needs no clock: SAT conflicts, or as much work of other kinds.",
    )
    patience: int | None = Field(
        None,
        ge=0,
        description="Do without the proof: stop once this much work, for each state above the "
        "lower bound, has found no smaller machine.",
    )
    max_states: int | None = Field(None, ge=1, description="Fail rather than return more states.")
    tolerance: float = Field(
        0.0, ge=0, description="How far a logged reward may be from the machine's."
    )
    max_wrong_traces: int = Field(
        0, ge=0, description="How many traces may be set aside, if that saves states."
    )
    empty_label_stays: bool = Field(
        False, description="State that an empty label never changes the state. Proofs rely on it."
    )

    @model_validator(mode="after")
    def _ends(self) -> Self:
        if self.time_limit is None and self.conflict_limit is None:
            raise InputError("with no time_limit, give a conflict_limit, or the search may not end")
        return self


IN_TRAINING = SearchOptions(time_limit=None, conflict_limit=30_000, patience=400)
"""For the many small searches of a training run, which must repeat exactly."""
