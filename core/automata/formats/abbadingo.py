"""Abbadingo files: words of symbols, each marked as accepted or not."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np

from kibitz.core.automata.formats.sources import reading
from kibitz.core.automata.guards import check_name
from kibitz.core.automata.traces import UNKNOWN, TraceSet
from kibitz.core.errors import InputError

_REWARDS = {"1": 1.0, "0": 0.0, "-1": np.nan}


def read_abbadingo(lines: Iterable[str]) -> TraceSet:
    """A symbol is a proposition. A word's mark is its last reward; the others are not observed."""
    rows = ((number, line.split()) for number, line in enumerate(lines, 1) if line.strip())
    _, (promised, _) = next(rows)
    symbols: defaultdict[str, int] = defaultdict(count().__next__)
    letters, offsets, marks = array("i"), array("q", [0]), array("d")
    for number, fields in rows:
        mark, length, word = fields[0], fields[1:2], fields[2:]
        if mark not in _REWARDS or length != [str(len(word))]:
            raise InputError(
                f"line {number}: expected a mark (1, 0 or -1), a length, and that many symbols"
            )
        known = len(symbols)
        letters.extend(map(symbols.__getitem__, word))
        if len(symbols) > known:
            with reading(f"line {number}"):
                for symbol in word:
                    check_name(symbol)
        offsets.append(len(letters))
        marks.append(_REWARDS[mark])
    if promised != str(len(marks)):
        raise InputError(f"the first line promises {promised} words, but {len(marks)} follow")
    rewards = np.full(len(letters), np.nan)
    filled = np.diff(offsets) > 0
    rewards[np.array(offsets)[1:][filled] - 1] = np.array(marks)[filled]
    labels = [[symbol] for symbol in symbols]
    return TraceSet.from_arrays(labels, letters, rewards, offsets, np.full(len(marks), UNKNOWN))
