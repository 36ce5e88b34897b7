"""The paper's three case studies: StochQ-RM, with and without advice, against five baselines.

    python -m benchmarks.case_studies [--quick] [--seeds N] [--games ...] [--algorithms ...]

Each finished run is kept in the output folder under a digest of its request, so the command can be
stopped, resumed, and run in parts. Empty the folder after a change to kibitz itself.
"""

import argparse
import hashlib
import statistics
import sys
from pathlib import Path
from typing import Any, NamedTuple

from kibitz.core.games.catalogue import load_advice
from kibitz.core.work.algorithms import METHODS
from kibitz.core.work.experiment import (
    ExperimentRequest,
    ExperimentResult,
    PlannedRun,
    RunOutcome,
    plan_runs,
    summarise,
)
from kibitz.core.work.experiment_plots import plot
from kibitz.core.work.experiment_result import ArmResult, EpisodesToGap
from kibitz.core.work.experiment_runs import perform_runs
from kibitz.core.work.experiment_tables import to_csv

TARGET = 0.02
GAMES = ("factory", "pacman", "factory-large")


class Effort(NamedTuple):
    episodes: int  # at most
    check_every: int | None  # Measuring a gap can cost more than training. None: ten a decade.
    search: int = 0  # the episodes of a run in the search for settings; 0 keeps the defaults


# For each algorithm, its effort on each of GAMES.
EFFORTS = {
    "stochq-plan": (Effort(10_000, None), Effort(10_000, 100), Effort(10_000, 100)),
    "stochq-rm": (Effort(100_000, None), Effort(1_000_000, None), Effort(1_000_000, 5_000)),
    "qrm-sg": (
        Effort(100_000, None, 5_000),
        Effort(1_000_000, None, 30_000),
        Effort(1_000_000, 5_000, 30_000),
    ),
    "nash-qas": (
        Effort(100_000, 2_000, 5_000),
        Effort(100_000, 50_000, 30_000),
        Effort(100_000, 50_000, 30_000),
    ),
    "nash-q": (
        Effort(30_000, None, 5_000),
        Effort(100_000, 10_000, 30_000),
        Effort(100_000, 50_000, 30_000),
    ),
    "maddpg-as": (Effort(3_000, 250, 1_000), Effort(3_000, 1_000, 1_000), Effort(1_000, 500)),
    "maddpg-sg": (Effort(3_000, 250, 1_000), Effort(3_000, 1_000, 1_000), Effort(1_000, 500)),
}
# By name: the algorithm, and which of the game's bundled sets of advice it gets.
ARMS = {
    "StochQ-RM, partial advice": ("stochq-rm", "partial"),
    "StochQ-RM, wrong advice": ("stochq-rm", "wrong"),
    "StochQ-RM, no advice": ("stochq-rm", None),
    "stochq-plan, partial advice": ("stochq-plan", "partial"),
    "QRM-SG": ("qrm-sg", None),
    "Nash-QAS": ("nash-qas", None),
    "Nash-Q": ("nash-q", None),
    "MADDPG-AS": ("maddpg-as", None),
    "MADDPG-SG": ("maddpg-sg", None),
}


class Family(NamedTuple):
    seeds: int
    search_seeds: list[int]
    settings: list[dict[str, float]]  # to try beside the defaults


TABULAR = Family(10, [100, 101], [{"epsilon": 0.1}, {"epsilon": 0.5}, {"alpha": 0.1}])
DEEP = Family(3, [100], [{"alpha": 3e-4}, {"alpha": 3e-3}])


class Study(NamedTuple):
    output: Path
    quick: bool
    least_seeds: int | None  # None for all
    workers: int | None

    def game(self, game: str, arms: list[str]) -> ExperimentResult:
        """One experiment for each arm, since their seeds differ, joined into one result."""
        results = [self._perform(self._request(game, arm)) for arm in arms]
        joined = {name: arm for result in results for name, arm in result.arms.items()}
        warnings = [notice for result in results for notice in result.warnings]
        seeds = max((result.seeds for result in results), key=len)
        return results[0].model_copy(update={"arms": joined, "warnings": warnings, "seeds": seeds})

    def _request(self, game: str, arm: str) -> ExperimentRequest:
        algorithm, advice = ARMS[arm]
        effort = EFFORTS[algorithm][GAMES.index(game)]
        family = DEEP if METHODS[algorithm].agent == "maddpg" else TABULAR
        options: dict[str, Any] = {
            "algorithm": algorithm,
            "advice": load_advice(game)[advice] if advice else "none",
            "episodes": effort.episodes,
            "check_every": effort.check_every,
            "stop_at_gap": TARGET,
        }
        if self.quick:
            options["episodes"] = min(effort.episodes, METHODS[algorithm].episodes) // 5
        elif effort.search:
            options |= self._best_settings(game, algorithm, effort.search, family)
        request = ExperimentRequest(game=game, arms={arm: options}, seeds=list(range(family.seeds)))
        least = self.least_seeds or (1 if self.quick else family.seeds)
        runs = plan_runs(request).runs
        seeds = [run.seed for run in runs if run.seed < least or self._file(run).exists()]
        return request.model_copy(update={"seeds": seeds})

    def _best_settings(
        self, game: str, algorithm: str, episodes: int, family: Family
    ) -> dict[str, float]:
        """The least mean gap on other seeds. It must beat the defaults' by the target's size."""
        fixed = {"algorithm": algorithm, "episodes": episodes, "check_every": episodes}
        tried = [{}, *family.settings]
        arms = {f"{algorithm} {settings}": fixed | settings for settings in tried}
        result = self._perform(ExperimentRequest(game=game, arms=arms, seeds=family.search_seeds))
        gaps = [statistics.mean(map(_gap, arm.runs)) for arm in result.arms.values()]
        print(game, dict(zip(arms, (round(gap, 3) for gap in gaps), strict=True)), file=sys.stderr)
        return tried[gaps.index(min(gaps))] if min(gaps) < gaps[0] - TARGET else {}

    def _perform(self, request: ExperimentRequest) -> ExperimentResult:
        runs = plan_runs(request).runs
        files = {(run.arm, run.seed): self._file(run) for run in runs}
        missing = [run for run in runs if not files[run.arm, run.seed].exists()]
        for outcome in perform_runs(missing, workers=self.workers):
            place = f"{request.game}, {outcome.arm}, seed {outcome.seed}"
            if outcome.error:
                sys.exit(f"{place}: {outcome.error}")
            unfinished = files[outcome.arm, outcome.seed].with_suffix(".part")
            unfinished.write_text(outcome.model_dump_json())
            unfinished.replace(files[outcome.arm, outcome.seed])
            print(f"{place}: {_gap(outcome):.3f} after {outcome.episodes:,}", file=sys.stderr)
        kept = (RunOutcome.model_validate_json(file.read_bytes()) for file in files.values())
        return summarise(request, kept)

    def _file(self, run: PlannedRun) -> Path:
        asked = run.arm + run.request.model_dump_json(exclude_none=True)
        digest = hashlib.sha256(asked.encode()).hexdigest()[:12]
        return self.output / "runs" / f"{run.request.game}.{run.request.algorithm}.{digest}.json"


def _gap(run: RunOutcome) -> float:
    return run.estimate.gap_lower_bound if run.estimate else run.nash_gap or 0.0


def markdown(result: ExperimentResult) -> str:
    header = (
        "| Method | Cap | Checked every | Seeds | Reached | Episodes to the gap | Last gap "
        "| Values | True machines |\n|---|--:|--:|--:|--:|--:|--:|--:|--:|"
    )
    rows = ("| " + " | ".join(_cells(name, arm)) + " |" for name, arm in result.arms.items())
    return "\n".join([f"### {result.game}\n", header, *rows])


def _cells(name: str, arm: ArmResult) -> list[str]:
    summary, options = arm.summary, arm.options
    assert summary, "a failed run ends the command"
    reached, gap = summary.episodes_to_gap, summary.nash_gap or summary.gap_lower_bound
    tuned = "".join(f", {key} {options[key]:g}" for key in ("alpha", "epsilon") if options[key])
    learns = METHODS[options["algorithm"]].memory == "learned"
    return [
        name + tuned,
        f"{options['episodes']:,}",
        f"{options['check_every']:,}" if options["check_every"] else "10 a decade",
        str(summary.runs),
        str(reached.reached) if reached else "no exact gap",
        _episodes(reached),
        f"{'' if summary.nash_gap else '≥ '}{gap.median:.3f}",
        ", ".join(f"{value.median:z.2f}" for value in summary.values.values()),
        str(summary.equivalent) if learns else "",
    ]


def _episodes(reached: EpisodesToGap | None) -> str:
    if reached is None or reached.median is None:
        return ""
    high = "never" if reached.high is None else f"{reached.high:,.0f}"
    return f"{reached.median:,.0f} ({reached.low:,.0f} to {high})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--quick", action="store_true", help="one seed, short runs, no search")
    parser.add_argument("--games", nargs="+", choices=GAMES, default=GAMES)
    parser.add_argument("--algorithms", nargs="+", choices=EFFORTS, default=list(EFFORTS))
    parser.add_argument("--seeds", type=int, help="run only so many, and report any others kept")
    parser.add_argument("--workers", type=int, help="by default, one for each core")
    parser.add_argument("--output", type=Path, default=Path("build/case-studies"))
    arguments = parser.parse_args()
    study = Study(arguments.output, arguments.quick, arguments.seeds, arguments.workers)
    arms = [name for name, (algorithm, _) in ARMS.items() if algorithm in arguments.algorithms]
    for algorithm in arguments.algorithms:
        METHODS[algorithm].check_installed()
    (study.output / "runs").mkdir(parents=True, exist_ok=True)
    for game in arguments.games:
        result = study.game(game, arms)
        (study.output / f"{game}.csv").write_text(to_csv(result), newline="")
        (study.output / f"{game}.svg").write_bytes(plot(result))
        (study.output / f"{game}-values.svg").write_bytes(plot(result, "values"))
        print(markdown(result), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
