"""A short way to write traces."""

from kibitz.core.automata.traces import Trace, TraceSet


def trace(text):
    """Steps such as `a+b:1`, `-` for an empty label and `a:?` for a reward not observed.

    A last word of `END` or `ON` says whether the task ended.
    """
    words = text.split()
    terminal = words.pop() == "END" if words[-1:] in (["END"], ["ON"]) else None
    steps = [word.partition(":") for word in words]
    return Trace(
        labels=[() if label == "-" else label.split("+") for label, _, _ in steps],
        rewards=[None if reward == "?" else float(reward or 0) for _, _, reward in steps],
        terminal=terminal,
    )


def traces(*texts):
    return TraceSet.of(map(trace, texts))
