"""An experiment's median curves, with their intervals, as a figure for a paper."""

import io
import textwrap
from collections.abc import Callable, Iterator
from itertools import cycle
from typing import TYPE_CHECKING, Any, Literal, cast

from kibitz.core.work.experiment_result import ExperimentResult, Median, MedianPoint, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Measure = Literal["nash_gap", "values", "returns"]
ImageFormat = Literal["svg", "pdf", "png"]

# Okabe and Ito's colours, and dashes besides, so that lines stay apart in grey and to any eye.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#888888")
_DASHES = ("-", "--", "-.", ":", (0, (6, 1.5, 1, 1.5, 1, 1.5)))
_AXIS_NAMES = {"nash_gap": "Nash gap", "values": "Value", "returns": "Return in training"}
_STYLE = {
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "svg.hashsalt": "kibitz",
}
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}, "png": {}}
_WIDTH, _PANEL_HEIGHT, _LEGEND_ROW_HEIGHT = 6.5, 2.9, 0.2  # inches
_ACROSS = 3  # names in a row of the legend, and at most so many panels in a row


def plot(
    result: ExperimentResult, measure: Measure = "nash_gap", image_format: ImageFormat = "svg"
) -> bytes:
    """The figure as a file. The same result gives the same bytes."""
    from matplotlib import style

    image = io.BytesIO()
    with style.context(["default", _STYLE]):
        drawn = figure(result, measure)
        drawn.savefig(image, format=image_format, dpi=200, metadata=_UNDATED[image_format])
    return image.getvalue()


def figure(result: ExperimentResult, measure: Measure = "nash_gap") -> "Figure":
    """One panel for the gap, or one for each player's values or returns, in the caller's style."""
    from matplotlib.figure import Figure

    groups = list(_groups(result, measure))
    players = [None] if measure == "nash_gap" else list(groups[0][1].values)
    columns, rows = min(len(players), _ACROSS), -(-len(players) // _ACROSS)
    height = rows * _PANEL_HEIGHT + -(-len(groups) // _ACROSS) * _LEGEND_ROW_HEIGHT
    drawn = Figure(figsize=(_WIDTH, height), layout="constrained")
    for index, player in enumerate(players, start=1):
        axes = drawn.add_subplot(rows, columns, index)
        _draw_curves(axes, [summary for _, summary in groups], _reader(measure, player))
        axes.set(xlabel="Episodes", ylabel=_AXIS_NAMES[measure])
        axes.set_title(_printable(player or result.game), parse_math=False)
    lines, names = axes.get_lines()[: len(groups)], [name for name, _ in groups]
    legend = drawn.legend(lines, names, loc="outside lower center", ncols=_ACROSS, frameon=False)
    for text in legend.get_texts():
        text.set_parse_math(False)
    if measure == "nash_gap":
        axes.axhline(result.target_gap, color="0.4", linewidth=0.6, zorder=1)
        axes.set_ylim(bottom=0)
    return drawn


def _groups(result: ExperimentResult, measure: Measure) -> Iterator[tuple[str, Summary]]:
    """The runs that are pooled. A name says what sets its curve apart from the others."""
    for name, arm in result.arms.items():
        for summary in filter(None, (arm.summary, arm.summary_llm_lost)):
            notes = {
                f"{summary.runs} of {len(arm.runs)} runs": summary.runs < len(arm.runs),
                "LLM lost": summary is arm.summary_llm_lost,
                "lower bound": measure == "nash_gap" and summary.nash_gap is None,
            }
            noted = ", ".join(note for note, applies in notes.items() if applies)
            yield _printable(name) + (f"\n({noted})" if noted else ""), summary


def _reader(measure: Measure, player: str | None) -> Callable[[MedianPoint], Median]:
    return lambda point: getattr(point, measure)[player] if player else _gap(point)


def _gap(point: MedianPoint) -> Median:
    return cast(Median, point.nash_gap or point.gap_lower_bound)


def _draw_curves(
    axes: "Axes", summaries: list[Summary], read: Callable[[MedianPoint], Median]
) -> None:
    for summary, colour, dashes in zip(summaries, cycle(_COLOURS), cycle(_DASHES)):
        episodes = [point.episodes for point in summary.curve]
        medians = [read(point) for point in summary.curve]
        marker = "o" if len(episodes) == 1 else ""
        middle = [each.median for each in medians]
        axes.plot(episodes, middle, color=colour, linestyle=dashes, linewidth=1.4, marker=marker)
        low, high = [each.low for each in medians], [each.high for each in medians]
        axes.fill_between(episodes, low, high, color=colour, alpha=0.15, linewidth=0)
    if any(summary.curve for summary in summaries):
        axes.set_xscale("log")
    axes.grid(color="0.92", linewidth=0.6)
    axes.set_axisbelow(True)


def _printable(name: str) -> str:
    """Control characters would break an SVG, and a long name would crowd out the curves."""
    plain = "".join(letter if letter.isprintable() else " " for letter in name)
    return textwrap.fill(plain, 28, max_lines=3, placeholder="...")
