"""From the rows of a table, in any order, to whole episodes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kibitz.core.arrays import Bools
from kibitz.core.automata.traces import UNKNOWN, TraceSet
from kibitz.core.errors import InputError

Steps = dict[str, NDArray[Any]]
"""A table's columns by role, and under "row" each step's row number in the file."""


def gather_episodes(
    steps: Steps, labels: Sequence[Sequence[str]], episodes: Sequence[str]
) -> TraceSet:
    """Put `steps` in order, in place. Their labels and episodes are positions in these lists."""
    if "episode" in steps:
        _sort(steps)
        breaks = steps["episode"][1:] != steps["episode"][:-1]
        _check_nothing_follows_an_end(steps, breaks, episodes)
    else:
        breaks = _marked_last(steps)[:-1]
    if "step" in steps:
        _check_no_step_is_missing(steps, breaks)
    offsets = np.concatenate([[0], np.flatnonzero(breaks) + 1, [len(steps["row"])]])
    known = "terminated" in steps
    endings = steps["terminated"][offsets[1:] - 1] if known else np.full(len(offsets) - 1, UNKNOWN)
    return TraceSet.from_arrays(labels, steps["label"], steps["reward"], offsets, endings)


def _sort(steps: Steps) -> None:
    episode, step = steps["episode"], steps.get("step")
    disordered = episode[1:] < episode[:-1]
    if step is not None:
        disordered |= (episode[1:] == episode[:-1]) & (step[1:] < step[:-1])
    if disordered.any():
        order = np.lexsort([episode] if step is None else [step, episode])
        for role, column in steps.items():
            steps[role] = column[order]


def _marked_last(steps: Steps) -> Bools:
    last = np.zeros(len(steps["row"]), bool)
    for role in steps.keys() & {"terminated", "truncated", "done"}:
        last |= steps[role] == 1
    return last


def _check_nothing_follows_an_end(steps: Steps, breaks: Bools, episodes: Sequence[str]) -> None:
    early = _marked_last(steps)[:-1] & ~breaks
    if early.any():
        at = int(early.argmax())
        raise InputError(
            f"row {steps['row'][at + 1]}: episode {episodes[steps['episode'][at]]} goes on after "
            f"row {steps['row'][at]} ended it; give each episode a name of its own"
        )


def _check_no_step_is_missing(steps: Steps, breaks: Bools) -> None:
    """Steps may count from anywhere and in any stride, so long as the stride is even."""
    step, row = steps["step"], steps["row"]
    strides = np.diff(step)
    stride = np.min(strides, where=~breaks, initial=np.inf)
    faulty = ~breaks & (strides <= 0 if stride <= 0 else strides > 1.5 * stride)
    if not faulty.any():
        return
    at = int(faulty.argmax())
    place = f"row {row[at + 1]}: step {step[at + 1]:.15g} follows step {step[at]:.15g}"
    if stride <= 0:
        raise InputError(f"{place} (row {row[at]}) in the same episode; each step needs one row")
    raise InputError(
        f"{place}, so steps are missing; restore them, "
        "or remove the 'step' column to take the rows as they stand"
    )
