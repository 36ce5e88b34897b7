"""A run's learning curve: when it is measured, and what it adds up to."""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise

from kibitz.core.games.model import GameModel
from kibitz.core.work.run_result import CurvePoint
from kibitz.core.work.run_setup import Arena

# The first points, which go on in tens. The dearer one is beside the training, the fewer there are.
_SMALL_GAME_MARKS = (10, 25, 50, 100, 130, 160, 200, 250, 300, 400, 500, 600, 800)
_LARGE_GAME_MARKS = (100, 160, 250, 400, 600)
_ENVIRONMENT_MARKS = (20, 50, 100)
_LARGE_GAME_STATES = 10_000


def marks_for(arena: Arena) -> Sequence[int]:
    if not isinstance(arena, GameModel):
        return _ENVIRONMENT_MARKS
    large = len(arena.dynamics.terminal) > _LARGE_GAME_STATES
    return _LARGE_GAME_MARKS if large else _SMALL_GAME_MARKS


def next_point(played: int, every: int | None, decade: Sequence[int] = _SMALL_GAME_MARKS) -> int:
    """The episodes at the next point. It never depends on a run's length, so curves line up."""
    if every:
        return (played // every + 1) * every
    marks: Iterator[int] = (mark * 10**power for power in count() for mark in decade)
    return next(mark for mark in marks if mark > played)


def nash_regret(curve: Sequence[CurvePoint]) -> float | None:
    """Def. 11, with each point's gap standing for the episodes since the point before."""
    gaps = [point.nash_gap for point in curve if point.nash_gap is not None]
    if not curve or len(gaps) < len(curve):
        return None
    spans = pairwise([0, *(point.episodes for point in curve)])
    total = sum((end - start) * gap for (start, end), gap in zip(spans, gaps, strict=True))
    return total / curve[-1].episodes


def best_point(curve: Sequence[CurvePoint]) -> CurvePoint | None:
    """The first with the least exact gap. A low lower bound says nothing in a point's favour."""
    exact = [(point.nash_gap, at) for at, point in enumerate(curve) if point.nash_gap is not None]
    return curve[min(exact)[1]] if exact else None
