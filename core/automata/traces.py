"""Traces: one as users write it, and many as flat arrays."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import GetCoreSchemaHandler, model_validator
from pydantic_core import core_schema

from kibitz.core.arrays import Floats, Ints, Longs
from kibitz.core.automata.guards import Label, check_name
from kibitz.core.errors import InputError
from kibitz.core.schema import Schema

# Whether a trace's last step ended the task.
UNKNOWN, GOES_ON, ENDED = -1, 0, 1
_ENDINGS = {None: UNKNOWN, False: GOES_ON, True: ENDED}
_LARGEST_REWARD = 1e301  # that a machine may pay


class Trace(Schema):
    """A reward of null was not observed. `terminal` says whether the last step ended the task."""

    labels: list[tuple[str, ...]]
    rewards: list[float | None]
    terminal: bool | None = None

    @model_validator(mode="after")
    def _one_reward_a_step(self) -> Self:
        if len(self.labels) != len(self.rewards):
            raise InputError(
                f"there are {len(self.labels)} labels but {len(self.rewards)} rewards; "
                "each step needs one of each"
            )
        return self


@dataclass(frozen=True, eq=False)
class TraceSet:
    """Traces laid end to end. As a field of a request it reads and writes a list of `Trace`."""

    alphabet: tuple[Label, ...]  # the labels that occur, by size and then by name
    letters: Ints  # [step]: positions in the alphabet
    rewards: Floats  # [step]: NaN where not observed
    offsets: Longs  # [trace + 1]: trace i is the steps offsets[i]:offsets[i + 1]
    endings: NDArray[np.int8]  # [trace]: UNKNOWN, GOES_ON or ENDED

    @classmethod
    def from_arrays(
        cls,
        labels: Sequence[Iterable[str]],
        letters: ArrayLike,
        rewards: ArrayLike,
        offsets: ArrayLike,
        endings: ArrayLike,
    ) -> TraceSet:
        """Take `letters` as positions in `labels`, which may have repeats and be in any order."""
        steps, paid = np.asarray(letters, np.int32), np.asarray(rewards, np.float64)
        bounds = np.asarray(offsets, np.int64)
        _check_sizes(paid, bounds)
        occurs = np.zeros(len(labels), bool)
        occurs[steps] = True
        used = {index: frozenset(labels[index]) for index in np.flatnonzero(occurs).tolist()}
        alphabet = sorted(set(used.values()), key=lambda label: (len(label), sorted(label)))
        position = {label: index for index, label in enumerate(alphabet)}
        renumbered = np.zeros(len(labels), np.int32)
        renumbered[list(used)] = [position[label] for label in used.values()]
        return cls(tuple(alphabet), renumbered[steps], paid, bounds, np.asarray(endings, np.int8))

    @classmethod
    def of(cls, traces: Iterable[Trace] = ()) -> TraceSet:
        """Read the traces one at a time, so that a generator never holds them all."""
        numbers: defaultdict[tuple[str, ...], int] = defaultdict(count().__next__)
        letters, offsets, endings = array("i"), [0], []
        rewards = [np.empty(0)]
        for index, trace in enumerate(traces):
            known = len(numbers)
            letters.fromlist(list(map(numbers.__getitem__, trace.labels)))
            if len(numbers) > known:
                _check_names(trace, index)
            rewards.append(np.array(trace.rewards, np.float64))
            offsets.append(len(letters))
            endings.append(_ENDINGS[trace.terminal])
        return cls.from_arrays(list(numbers), letters, np.concatenate(rewards), offsets, endings)

    def __len__(self) -> int:
        return len(self.endings)

    def __getitem__(self, index: int) -> Trace:
        return Trace.model_construct(**self.select([index]).documents()[0])

    def __iter__(self) -> Iterator[Trace]:
        return (Trace.model_construct(**document) for document in self.documents())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TraceSet) and self.documents() == other.documents()

    def __add__(self, other: TraceSet) -> TraceSet:
        return TraceSet.from_arrays(
            self.alphabet + other.alphabet,
            np.concatenate([self.letters, other.letters + len(self.alphabet)]),
            np.concatenate([self.rewards, other.rewards]),
            np.concatenate([self.offsets, other.offsets[1:] + self.offsets[-1]]),
            np.concatenate([self.endings, other.endings]),
        )

    @property
    def propositions(self) -> tuple[str, ...]:
        """The propositions that hold at some step, by name."""
        return tuple(sorted({name for label in self.alphabet for name in label}))

    def select(self, indices: ArrayLike) -> TraceSet:
        """The traces at `indices`, in that order."""
        chosen = np.asarray(indices, np.int64)
        starts = self.offsets[:-1][chosen]
        lengths = self.offsets[1:][chosen] - starts
        offsets = np.concatenate([[0], np.cumsum(lengths)])
        steps = np.repeat(starts - offsets[:-1], lengths) + np.arange(offsets[-1])
        return TraceSet.from_arrays(
            self.alphabet, self.letters[steps], self.rewards[steps], offsets, self.endings[chosen]
        )

    def documents(self) -> list[dict[str, Any]]:
        """Each trace as the fields of a `Trace`."""
        names = np.fromiter((tuple(sorted(label)) for label in self.alphabet), object)
        rewards = self.rewards.astype(object)
        rewards[np.isnan(self.rewards)] = None
        terminal = {code: flag for flag, code in _ENDINGS.items()}
        return [
            {
                "labels": names[self.letters[start:end]].tolist(),
                "rewards": rewards[start:end].tolist(),
                "terminal": terminal[int(ending)],
            }
            for start, end, ending in zip(
                self.offsets[:-1], self.offsets[1:], self.endings, strict=True
            )
        ]

    def columns(self) -> dict[str, Any]:
        """The arguments of `from_arrays`, in a form that `archive.pack` stores."""
        return {
            "labels": [sorted(label) for label in self.alphabet],
            "letters": self.letters,
            "rewards": self.rewards,
            "offsets": self.offsets,
            "endings": self.endings,
        }

    @classmethod
    def __get_pydantic_core_schema__(
        cls, source: type, handler: GetCoreSchemaHandler
    ) -> core_schema.CoreSchema:
        def read(value: object, each_trace: Callable[[object], Iterable[Trace]]) -> TraceSet:
            if isinstance(value, TraceSet):
                return value
            if isinstance(value, str | bytes | dict | Trace):
                raise InputError("should be a list of traces")
            return cls.of(each_trace(value))

        return core_schema.no_info_wrap_validator_function(
            read,
            core_schema.generator_schema(handler.generate_schema(Trace)),
            serialization=core_schema.plain_serializer_function_ser_schema(cls.documents),
        )


def _check_names(trace: Trace, index: int) -> None:
    for label in dict.fromkeys(trace.labels):
        try:
            for name in label:
                check_name(name)
        except InputError as error:
            step = trace.labels.index(label)
            raise InputError(f"trace {index}, labels[{step}]: {error}") from None


def _check_sizes(rewards: Floats, offsets: Longs) -> None:
    for step in np.flatnonzero((rewards > _LARGEST_REWARD) | (rewards < -_LARGEST_REWARD))[:1]:
        trace = np.searchsorted(offsets, step, side="right") - 1
        raise InputError(
            f"trace {trace}, rewards[{step - offsets[trace]}]: {rewards[step]:g} is too large; "
            f"a reward's size is at most {_LARGEST_REWARD:g}"
        )
