"""Tours: episodes that try one player's machine, by going from label to label in *legs*.

A *ramble* follows the advice, then mixes what the machine says comes next with propositions drawn
at random, which finds first rewards and steps that a task does not need. A *test* reads the letter
that has least support in some state of the machine, then heads for a reward as the machine would
from the state that it expects, or from another. That tells the two apart (the W-method).
"""

from typing import NamedTuple

import numpy as np

from kibitz.core.arrays import Bools, Ints, Longs
from kibitz.core.compiled import hot_kernel
from kibitz.core.learners.draws import Stream, random_integer, uniform
from kibitz.core.learners.planner.guides import ADVICE, MACHINE, PROPOSITIONS, ROWS_END, Guides

_NONE = -1
_FIELDS = 8
_PLAYER, _TESTING, _FAITH, _ON_A_LEG, _FOLLOWED, _ADVISED, _TEST_ROW, _TEST_LETTER = range(_FIELDS)
_TESTS, _TESTS_BEFORE_A_REWARD = 0.6, 0.15  # shares of tours
_HEEDING = 0.7  # the share of rambles that follow advice; the others can refute it
_DEGREES_OF_FAITH = 4  # A ramble follows the machine on 0, 1, 2 or 3 legs in 4.


class Tours(NamedTuple):
    guides: Guides
    rows: Ints  # [memory, player]: the row of its machine's state
    read: Longs  # [row, letter]: how often, under these machines
    distance: Longs  # [row]: in letters, to the state that is to be tested
    leg: Bools  # [letter]: those that end the present leg
    cursor: Longs

    @classmethod
    def of(cls, guides: Guides, parts: Ints) -> "Tours":
        rows, letters = guides.letters.shape
        return cls(
            guides,
            parts + guides.first_row[:, MACHINE],
            np.zeros((rows, letters), np.int64),
            np.zeros(rows, np.int64),
            np.zeros(letters, bool),
            np.full(_FIELDS, _NONE, np.int64),
        )


@hot_kernel
def start_tour(tours: Tours, player: int, stream: Stream) -> None:
    cursor, first_row = tours.cursor, tours.guides.first_row[player]
    cursor[_PLAYER], cursor[_FAITH] = player, random_integer(stream) % _DEGREES_OF_FAITH
    cursor[_ON_A_LEG] = cursor[_FOLLOWED] = cursor[_ADVISED] = cursor[_TEST_ROW] = _NONE
    pays = _head_for(tours, first_row[MACHINE])
    cursor[_TESTING] = uniform(stream) < (_TESTS if pays else _TESTS_BEFORE_A_REWARD)
    if cursor[_TESTING]:
        _choose_test(tours, first_row[MACHINE], first_row[ADVICE], stream)
    elif uniform(stream) < _HEEDING:
        cursor[_ADVISED] = first_row[ADVICE]


@hot_kernel
def is_testing(tours: Tours) -> bool:
    return bool(tours.cursor[_TESTING] == 1)


@hot_kernel
def choose_leg(tours: Tours, memory: int, player: int, stream: Stream) -> None:
    """Set `tours.leg`, unless one is under way."""
    cursor = tours.cursor
    if cursor[_ON_A_LEG] == _NONE:
        cursor[_ON_A_LEG], cursor[_PLAYER] = True, player
        if is_testing(tours):
            _choose_test_leg(tours, tours.rows[memory, player], stream)
        else:
            _choose_ramble_leg(tours, tours.rows[memory, player], stream)


@hot_kernel
def give_up_leg(tours: Tours) -> None:
    cursor = tours.cursor
    cursor[_ON_A_LEG] = cursor[_FOLLOWED] = cursor[_TEST_ROW] = _NONE


@hot_kernel
def read_letter(tours: Tours, memory: int, letter: int, touring: bool, stream: Stream) -> bool:
    """Count a letter, and say whether it ends a leg."""
    cursor, successor = tours.cursor, tours.guides.successor
    for row in tours.rows[memory]:
        tours.read[row, letter] += 1
    if not touring or cursor[_PLAYER] == _NONE:
        return False
    for field in (_FOLLOWED, _ADVISED):
        if cursor[field] != _NONE:
            cursor[field] = successor[cursor[field], letter]
    row, first_row = tours.rows[memory, cursor[_PLAYER]], tours.guides.first_row[cursor[_PLAYER]]
    if row == cursor[_TEST_ROW] and letter == cursor[_TEST_LETTER]:
        other = _any_row(first_row[MACHINE], first_row[ADVICE], stream)
        cursor[_FOLLOWED] = successor[row, letter] if uniform(stream) < 0.5 else other
        cursor[_TEST_ROW] = _NONE
    if tours.leg[letter]:
        cursor[_ON_A_LEG] = _NONE
    return bool(tours.leg[letter])


@hot_kernel
def _choose_ramble_leg(tours: Tours, row: int, stream: Stream) -> None:
    cursor, guides = tours.cursor, tours.guides
    if _head_for(tours, cursor[_ADVISED]):
        return
    if random_integer(stream) % _DEGREES_OF_FAITH < cursor[_FAITH] and _head_for(tours, row):
        return
    first_row = guides.first_row[cursor[_PLAYER]]
    _head_for(tours, _any_row(first_row[PROPOSITIONS], first_row[ROWS_END], stream))
    for letter in range(len(tours.leg)):  # Nothing can be tested in a state that ends the task.
        tours.leg[letter] &= guides.interest[guides.successor[row, letter], letter] > 0


@hot_kernel
def _choose_test_leg(tours: Tours, row: int, stream: Stream) -> None:
    cursor = tours.cursor
    if _head_for(tours, cursor[_FOLLOWED]):
        return
    if cursor[_TEST_ROW] == _NONE or tours.distance[row] == len(tours.distance):
        _choose_test(tours, row, row + 1, stream)
    cursor[_FOLLOWED], distance = _NONE, tours.distance
    for letter in range(len(tours.leg)):
        if row == cursor[_TEST_ROW]:
            tours.leg[letter] = letter == cursor[_TEST_LETTER]
        else:
            tours.leg[letter] = distance[tours.guides.successor[row, letter]] < distance[row]


@hot_kernel
def _choose_test(tours: Tours, first: int, end: int, stream: Stream) -> None:
    """Among these rows. The attempt counts as a reading, since play may not allow one."""
    cursor, guides, distance = tours.cursor, tours.guides, tours.distance
    cursor[_TEST_ROW], best = _NONE, 0.0
    for row in range(first, end):
        for letter in range(len(tours.leg)):
            want = guides.interest[row, letter] / (tours.read[row, letter] + uniform(stream) + 0.5)
            if want > best:
                cursor[_TEST_ROW], cursor[_TEST_LETTER], best = row, letter, want
    for row in range(len(distance)):
        distance[row] = 0 if row == cursor[_TEST_ROW] else len(distance)
    nearer = best > 0
    if nearer:
        tours.read[cursor[_TEST_ROW], cursor[_TEST_LETTER]] += 1
    while nearer:
        nearer = False
        for row in range(first, end):
            for letter in range(len(tours.leg)):
                via = distance[guides.successor[row, letter]] + 1
                if via < distance[row] and guides.interest[row, letter] > 0:
                    distance[row], nearer = via, True


@hot_kernel
def _head_for(tours: Tours, row: int) -> bool:
    """Take a row's letters for the leg, and say whether there are any."""
    some = False
    for letter in range(len(tours.leg)):
        tours.leg[letter] = row != _NONE and tours.guides.letters[row, letter]
        some |= tours.leg[letter]
    return some


@hot_kernel
def _any_row(first: int, end: int, stream: Stream) -> int:
    return first + random_integer(stream) % (end - first) if first < end else _NONE
