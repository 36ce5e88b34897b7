"""Run an automaton over many traces, to find where they contradict it."""

import numpy as np
from numpy.typing import NDArray

from kibitz.core.arrays import Bools, Floats, Ints, Longs
from kibitz.core.automata.machines import DFA, Automaton, RewardMachine
from kibitz.core.automata.traces import ENDED, UNKNOWN, TraceSet
from kibitz.core.compiled import kernel

NOWHERE = -1


def states_reached(automaton: Automaton, traces: TraceSet) -> Ints:
    """[step]: the number of the state that the automaton is in after each step."""
    return _walk(automaton.table(traces.alphabet).successor, traces.letters, traces.offsets)


def first_steps(flags: Bools, traces: TraceSet) -> Longs:
    """[trace]: the first flagged step of each trace, counted from its start, or NOWHERE."""
    flagged = np.append(np.flatnonzero(flags), len(flags))
    first = flagged[np.searchsorted(flagged, traces.offsets[:-1])]
    return np.where(first < traces.offsets[1:], first - traces.offsets[:-1], NOWHERE)


def refuting_steps(advice: DFA, traces: TraceSet, tolerance: float = 0.0) -> Longs:
    """[trace]: the first step that is rewarded where the advice rejects (Def. 6), or NOWHERE."""
    accepting = np.array([state in advice.accepting for state in advice.states])
    rewarded = traces.rewards > advice.baseline + tolerance
    return first_steps(rewarded & ~accepting[states_reached(advice, traces)], traces)


def mistaken_steps(machine: RewardMachine, traces: TraceSet, tolerance: float = 0.0) -> Longs:
    """[trace]: the first step whose reward or ending the machine gets wrong, or NOWHERE.

    A trace that says whether it ended the task also says that no earlier step did.
    """
    table = machine.table(traces.alphabet)
    return first_mistakes(
        *table, traces.letters, traces.rewards, traces.offsets, traces.endings, tolerance
    )


@kernel
def _walk(successor: Ints, letters: Ints, offsets: Longs) -> Ints:
    reached = np.empty(len(letters), np.int32)
    for trace in range(len(offsets) - 1):
        state = 0
        for step in range(offsets[trace], offsets[trace + 1]):
            state = successor[state, letters[step]]
            reached[step] = state
    return reached


@kernel
def first_mistakes(
    successor: Ints,
    reward: Floats,
    terminal: Bools,
    letters: Ints,
    rewards: Floats,
    offsets: Longs,
    endings: NDArray[np.int8],
    tolerance: float,
) -> Longs:
    """`mistaken_steps` on the arrays of a `Table` and a `TraceSet`."""
    mistakes = np.empty(len(endings), np.int64)
    for trace in range(len(endings)):
        start, end, ending = offsets[trace], offsets[trace + 1], endings[trace]
        wrong_at_once = start == end and ending != UNKNOWN and terminal[0] != (ending == ENDED)
        mistakes[trace] = 0 if wrong_at_once else NOWHERE
        state = 0
        for step in range(start, end):
            wrong = abs(reward[state, letters[step]] - rewards[step]) > tolerance
            state = successor[state, letters[step]]
            if ending != UNKNOWN:
                wrong |= terminal[state] != (ending == ENDED and step == end - 1)
            if wrong:
                mistakes[trace] = step - start
                break
    return mistakes
