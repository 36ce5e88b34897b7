"""Read what an environment and its labeller return: labels, rewards and observations."""

import json
import math
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from functools import lru_cache
from itertools import compress
from typing import Any

import numpy as np

from kibitz.core.automata.guards import Label
from kibitz.core.errors import InputError
from kibitz.core.games.common import refuse_unknown

Labeller = Callable[[Any, Any], Iterable[str] | Mapping[str, Any]]
"""From a step's observation and info, as the environment gave them, to what is true."""

_COLLECTIONS = {set, frozenset, list, tuple}


def read_label(given: Any, propositions: frozenset[str] | None) -> Label:
    """The names in a collection, or those that a mapping marks true. None allows any name."""
    try:
        label = frozenset(given if type(given) in _COLLECTIONS else _names_in(given))
    except (TypeError, ValueError):
        raise _not_a_label(given) from None
    if propositions is None or not label <= propositions:
        if not all(isinstance(name, str) for name in label):
            raise _not_a_label(given)
        if propositions is not None:
            refuse_unknown("labeller", "proposition", sorted(label), sorted(propositions))
    return label


def _names_in(given: Any) -> Iterable[str]:
    if isinstance(given, (dict, Mapping)):  # The first is ten times as quick to test.
        return compress(given, given.values())
    if isinstance(given, str | bytes):
        raise TypeError
    return list(given)


def _not_a_label(given: object) -> InputError:
    return InputError(
        f"labeller: it returned {given!r:.80}; return the names of the propositions that hold, "
        "such as {'key'} or set(), or a dict from names to truth values"
    )


def read_reward(place: str, given: Any) -> float:
    """The number meant: a machine must pay 0.1, whether it came as a float32 or as 0.3 - 0.2."""
    try:
        return _meant(float(given))
    except (TypeError, ValueError):
        raise InputError(f"{place}: {given!r:.80} is not a finite number") from None


@lru_cache(maxsize=4096)
def _meant(reward: float) -> float:
    if not math.isfinite(reward):
        raise ValueError
    if reward.is_integer():
        return reward
    if abs(reward) < 1e-15:  # what is left when terms cancel
        return 0.0
    short = float(f"{reward:.12g}")
    if short != reward and float(np.float32(reward)) == reward:
        return float(str(np.float32(reward)))
    return short


def key_of(observation: Any) -> Hashable:
    """Quick to make, and equal only for equal observations. An array may be reused in place."""
    if isinstance(observation, np.ndarray):
        return observation.tobytes()
    if isinstance(observation, (tuple, list)):
        return tuple(map(key_of, observation))
    if isinstance(observation, dict):
        return (*observation, *map(key_of, observation.values()))
    if isinstance(observation, set):
        return frozenset(observation)
    return observation if observation.__hash__ else object()


def name_of(parts: Collection[Any], allow_fractions: bool) -> str:
    """A state's name: its parts as JSON, parted by semicolons."""

    def plain(value: Any) -> Any:
        if isinstance(value, np.ndarray | np.generic):
            value = value.tolist()
        if isinstance(value, tuple | list):
            return [plain(each) for each in value]
        if isinstance(value, set | frozenset):
            return sorted(map(plain, value), key=str)
        if isinstance(value, dict):
            return {str(key): plain(each) for key, each in value.items()}
        if value is None or isinstance(value, str):
            return value
        if isinstance(value, int) or (isinstance(value, float) and value.is_integer()):
            return int(value)
        if isinstance(value, float) and allow_fractions:
            return value
        kind = "continuous" if isinstance(value, float) else f"a {type(value).__name__}"
        raise InputError(
            f"observation: {value!r:.80} is {kind}, and tables need discrete states; give "
            "state=, a function from the observation and info to whole numbers or strings"
        )

    return ";".join(json.dumps(plain(p), separators=(",", ":"), sort_keys=True) for p in parts)
