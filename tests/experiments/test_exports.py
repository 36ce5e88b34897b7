import csv
import io
from xml.etree import ElementTree

import pytest

from kibitz.core.work.experiment import RunOutcome
from kibitz.core.work.experiment_plots import figure, plot
from kibitz.core.work.experiment_tables import to_csv
from tests.experiments.outcomes import outcome, result_of


def rows_of(result, table):
    return list(csv.DictReader(io.StringIO(to_csv(result, table), newline="")))


def test_the_tables_have_a_row_for_each_observation():
    failed = RunOutcome(arm="a", seed=1, status="failed", error="no room")
    result = result_of([outcome(0, [0.5, 0.01]), failed, outcome(2, [0.25], estimated=True)])
    columns = ("seed", "episodes", "nash_gap", "gap_lower_bound", "player", "value")
    assert [[row[name] for name in columns] for row in rows_of(result, "curves")] == [
        ["0", "10", "0.5", "", "row", "-0.5"],
        ["0", "20", "0.01", "", "row", "-0.01"],
        ["2", "10", "", "0.25", "row", "-0.25"],
    ]
    columns = ("status", "episodes", "episodes_to_gap", "error")
    assert [[row[name] for name in columns] for row in rows_of(result, "runs")] == [
        ["succeeded", "20", "20", ""],
        ["failed", "", "", "no room"],
        ["succeeded", "10", "", ""],
    ]


@pytest.mark.parametrize("table", ["curves", "runs"])
def test_names_stay_text_in_a_spreadsheet(table):
    formulas, plain = ["=1+1", "-a", "+a", "@a", "\t=1"], ['a,"b"\nc', "é=1"]
    result = result_of([outcome(0, [0.5], name) for name in formulas + plain])
    assert [row["arm"] for row in rows_of(result, table)] == [f"'{f}" for f in formulas] + plain


def test_a_figure_shows_each_pool_of_runs_under_its_own_name():
    outcomes = [outcome(0, [0.5, 0.1]), outcome(1, [0.7, 0.3], llm_lost=True)]
    outcomes += [outcome(seed, [0.2 * seed], "_b", estimated=True) for seed in (0, 1)]
    drawn = figure(result_of(outcomes))
    names = [text.get_text() for text in drawn.legends[0].get_texts()]
    assert names == ["a\n(1 of 2 runs)", "a\n(1 of 2 runs, LLM lost)", "_b\n(lower bound)"]
    curves = [list(line.get_ydata()) for line in drawn.axes[0].get_lines()[:3]]
    assert curves == [[0.5, 0.1], [0.7, 0.3], [0.1]]


def test_any_name_can_be_drawn_and_the_file_repeats():
    result = result_of(
        [outcome(0, [0.5, 0.1], name) for name in ("$\\oops{$", "<a>\0--", "x" * 200)]
    )
    image = plot(result, "values")
    assert ElementTree.fromstring(image).tag.endswith("svg")
    assert plot(result, "values") == image
    assert plot(result, "returns", "pdf").startswith(b"%PDF")
