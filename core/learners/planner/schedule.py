"""When to plan again, and how to share the episodes between surveys, rehearsals and tours."""

from dataclasses import dataclass

import numpy as np

from kibitz.core.arrays import Bools, Floats

_SHORTEST_INTERVAL = 3
_QUICK_PACE, _SLOW_PACE = 0.07, 0.25  # intervals, as shares of the episodes so far
_NOVEL = 0.1  # the share of steps on untried pairs that calls for the quick pace
_BETWEEN_WHOLE_PLANS = 5  # times as many episodes
_SETTLING = 0.2  # of the episodes before a change
_REHEARSALS = 0.06
_MOST_TOURS, _FEWEST_TOURS = 0.5, 0.06
_SHORTEST_TRIAL, _TRIAL_OF_A_TRANSITION = 50, 4
_GRACE = 10  # episodes added to both ages, so that the first machines get their share of tests


@dataclass
class Schedule:
    """Times are in episodes played. Intervals grow, so n episodes take O(log n) plans."""

    next_plan: int = 1
    next_whole_plan: int = 0
    last_change: int | None = None  # of beliefs; None until the time of the latest is known
    tried: int = 0  # pairs, at the last plan
    steps: int = 0
    novel: bool = True  # Much of recent play was on untried pairs.

    def note_plan(self, played: int, tried: int, steps: int) -> None:
        self.novel = tried - self.tried > _NOVEL * (steps - self.steps)
        interval = int(played * (_QUICK_PACE if self.novel else _SLOW_PACE))
        self.next_plan = played + max(_SHORTEST_INTERVAL, interval)
        self.tried, self.steps = tried, steps

    def note_whole_plan(self, played: int) -> None:
        self.next_whole_plan = _BETWEEN_WHOLE_PLANS * played

    def is_unsettled(self, played: int) -> bool:
        """Whether the machines changed so lately that they are likely to change again."""
        return played < (1 + _SETTLING) * (self.last_change or 0)

    def kinds(self, played: int, has_task: Bools, unpaid: Bools) -> Floats:
        """[kind]: its chance. Tours thin out once a task has paid and its machine stands.

        They do so faster while surveys still find much that is new.
        """
        recency = ((self.last_change or 0) + _GRACE) / (played + _GRACE)
        thinned = _MOST_TOURS * recency ** (2 if self.novel else 0.5)
        share = np.where(unpaid, _MOST_TOURS, max(thinned, _FEWEST_TOURS))
        tours = share * has_task / max(has_task.sum(), 1)
        return np.array([1 - _REHEARSALS - tours.sum(), _REHEARSALS, *tours])

    def has_stood(self, played: int, transitions: int) -> bool:
        """Whether the machines have been through enough tours for an estimate to rest on them."""
        trial = _SHORTEST_TRIAL + _TRIAL_OF_A_TRANSITION * transitions
        return self.last_change is not None and played >= 1.25 * self.last_change + trial
