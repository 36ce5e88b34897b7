"""What an experiment is asked to do: each arm, with each seed."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from kibitz.core.errors import InputError
from kibitz.core.games.common import refuse_repeats
from kibitz.core.games.environments.installed import GameOrEnvironment
from kibitz.core.limits import EXPERIMENT_POINTS, EXPERIMENT_RUNS
from kibitz.core.schema import Schema
from kibitz.core.work.run_curve import next_point
from kibitz.core.work.run_request import RunRequest

_USUAL_TARGET = 0.02


def _makes_a_run(options: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
    for field, instead in (("game", "game"), ("seed", "seeds")):
        if field in options:
            raise InputError(f"an arm takes no {field}; all share the experiment's {instead}")
    if "game" not in info.data:  # It has an error of its own.
        return options
    run = RunRequest.model_validate({"game": info.data["game"], **options})
    return run.model_dump(mode="json", include=set(options))


Arm = Annotated[dict[str, Any], AfterValidator(_makes_a_run)]


class ExperimentRequest(Schema):
    game: GameOrEnvironment
    arms: dict[Annotated[str, Field(min_length=1, max_length=200)], Arm] = Field(
        min_length=1, description="By name, the options of a run without `game` and `seed`."
    )
    seeds: list[Annotated[int, Field(ge=0, lt=2**63)]] = Field(min_length=1)
    target_gap: float | None = Field(
        None,
        ge=0,
        description="Count the episodes until the gap is this small. By default, the largest "
        f"`stop_at_gap` of any arm, or {_USUAL_TARGET}.",
    )
    share_advice: bool = Field(
        False, description="Ask the LLM before any run starts, and give every seed its answers."
    )

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        EXPERIMENT_RUNS.check(len(self.arms) * len(self.seeds))
        refuse_repeats("seeds", self.seeds)
        runs = [self.run(arm) for arm in self.arms]
        EXPERIMENT_POINTS.check(len(self.seeds) * sum(map(_points, runs)))
        if self.share_advice and all(run.advice != "llm" for run in runs):
            raise InputError('share_advice: no arm has "llm" as its advice')
        return self

    def run(self, arm: str) -> RunRequest:
        """The arm's run with the first seed."""
        return RunRequest(game=self.game, seed=self.seeds[0], **self.arms[arm])

    @property
    def target(self) -> float:
        if self.target_gap is not None:
            return self.target_gap
        stops = (options.get("stop_at_gap") for options in self.arms.values())
        return max((stop for stop in stops if stop is not None), default=_USUAL_TARGET)


def _points(run: RunRequest) -> int:
    played = points = 0
    while played < run.episodes:
        played, points = next_point(played, run.check_every), points + 1
    return points
