"""An experiment's result as tidy CSV: a row for each observation, a column for each variable."""

import csv
import io
from collections.abc import Iterator
from typing import Any, Literal

from kibitz.core.work.experiment_result import ExperimentResult, RunOutcome

Table = Literal["curves", "runs"]

_COLUMNS = {
    "curves": "arm seed llm_lost episodes steps nash_gap gap_lower_bound player value return",
    "runs": "arm seed status llm_lost episodes steps seconds nash_gap gap_lower_bound nash_regret "
    "target_gap episodes_to_gap player value best_response_value finish_probability equivalent "
    "queries_used error",
}
_FORMULA_STARTS = ("=", "+", "-", "@")


def to_csv(result: ExperimentResult, table: Table = "curves") -> str:
    """A row for each player: at each point of each run's curve, or at the end of each run."""
    text = io.StringIO()
    writer = csv.DictWriter(text, _COLUMNS[table].split(), extrasaction="ignore")
    writer.writeheader()
    for run in (run for arm in result.arms.values() for run in arm.runs):
        rows = _curve_rows(run) if table == "curves" else _run_rows(run, result.target_gap)
        writer.writerows({name: _as_data(cell) for name, cell in row.items()} for row in rows)
    return text.getvalue()


def _curve_rows(run: RunOutcome) -> Iterator[dict[str, Any]]:
    about = {"arm": run.arm, "seed": run.seed, "llm_lost": run.llm_lost}
    for point in run.curve:
        for name, value in point.values.items():
            own = {"player": name, "value": value, "return": point.returns[name]}
            yield about | dict(point.estimate or {}) | dict(point) | own


def _run_rows(run: RunOutcome, target: float) -> Iterator[dict[str, Any]]:
    about = dict(run.estimate or {}) | dict(run)
    about |= {"target_gap": target, "episodes_to_gap": run.episodes_to(target)}
    if not run.players:
        yield about
    for name, player in run.players.items():
        yield about | dict(player) | {"player": name, "value": run.values[name]}


def _as_data(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula, unless a quote comes first."""
    risky = isinstance(cell, str) and cell.lstrip().startswith(_FORMULA_STARTS)
    return f"'{cell}" if risky else cell
