"""Random draws inside kernels, from a state that is one array.

NumPy's `Generator` takes microseconds to pass into a kernel, which a Python loop around a user's
environment would pay at every step. This is SplitMix64, seeded by NumPy.
"""

import numpy as np
from numpy.typing import NDArray

from kibitz.core.arrays import Floats
from kibitz.core.compiled import hot_kernel

Stream = NDArray[np.uint64]


def seeded_stream(seed: int) -> Stream:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@hot_kernel
def random_bits(stream: Stream) -> np.uint64:
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits: np.uint64 = stream[0]
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return bits ^ bits >> np.uint64(31)


@hot_kernel
def random_integer(stream: Stream) -> int:
    """A non-negative integer of 53 bits."""
    return int(np.int64(random_bits(stream) >> np.uint64(11)))


@hot_kernel
def uniform(stream: Stream) -> float:
    return random_integer(stream) * 2.0**-53


@hot_kernel
def draw(probabilities: Floats, stream: Stream) -> int:
    """A position in `probabilities`."""
    left = uniform(stream)
    for position in range(len(probabilities) - 1):
        left -= probabilities[position]
        if left < 0:
            return position
    return len(probabilities) - 1


@hot_kernel
def select_action(play: Floats, epsilon: float, stream: Stream) -> int:
    """An action drawn from `play` or, with chance epsilon, at random."""
    if uniform(stream) < epsilon:
        return int(uniform(stream) * len(play))
    return draw(play, stream)
