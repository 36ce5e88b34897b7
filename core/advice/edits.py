"""The small edits that undo a model's usual slips in the `stages` form."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, combinations, product

from kibitz.core.advice.forms import Stages

_SWAPS = {
    "and": ("then", "or", "while"),
    "or": ("and", "then"),
    "then": ("and", "or"),
    "while": ("then", "and", "while not"),
    "before": ("after",),
    "until": ("after",),
    "after": ("before",),
}


def single_edits(
    answer: Stages, names: Sequence[str], likely: Sequence[str], usable: Sequence[str]
) -> Iterator[Stages]:
    """Every answer one edit away, the commonest slips first.

    Of all the `names`, only the `usable` are brought in, and the `likely` ones before the rest.
    """
    stages, avoid = answer.stages, answer.avoid or []
    used = set(re.findall(r"\w+", " ".join([*stages, *avoid])))
    forgotten = [name for name in likely if name not in used]

    def changed(**fields: object) -> Stages:
        return answer.model_copy(update={"avoid": avoid, "forever": bool(answer.forever)} | fields)

    yield changed(forever=not answer.forever)
    bans = (_reworded(avoid), _without_one(avoid), [[]], _renamed(avoid, likely, names))
    added = (_with_a_ban(avoid, forgotten, stages), _timed(avoid, stages))
    yield from (changed(avoid=each) for each in chain(*bans, *added))
    # The model often has the right events in the right order, and groups them wrongly.
    flat = [word for word in re.findall(r"\w+", " ".join(stages)) if word in names]
    orders = (
        _without_one(stages),
        _reworded(stages),
        _rearranged(stages),
        [flat],
        _rearranged(flat),
    )
    yield from (changed(stages=each) for each in chain(*orders))
    for pool in (forgotten, [name for name in usable if name not in forgotten]):
        yield from (changed(stages=each) for each in _renamed(stages, pool, names))
        yield from (changed(stages=each) for each in _with_one_more(stages, pool))
        yield from (changed(avoid=[*avoid, name]) for name in pool)


def _spliced(items: list[str], start: int, end: int, *new: str) -> list[str]:
    return [*items[:start], *new, *items[end:]]


def _without_one(items: list[str]) -> Iterator[list[str]]:
    return (_spliced(items, at, at + 1) for at in range(len(items)))


def _words(items: list[str], replacements: Callable[[str], Iterable[str]]) -> Iterator[list[str]]:
    for at, text in enumerate(items):
        for word in re.finditer(r"\w+", text):
            for new in replacements(word[0]):
                yield _spliced(items, at, at + 1, text[: word.start()] + new + text[word.end() :])


def _reworded(items: list[str]) -> Iterator[list[str]]:
    """With a qualifier cut off, or one joining word or count changed."""
    for at, text in enumerate(items):
        if cut := re.search(r" (while|before|after|\d+ times)\b", text):
            yield _spliced(items, at, at + 1, text[: cut.start()])
    yield from _words(items, lambda word: _SWAPS.get(word, ()))
    yield from _words(
        items, lambda w: [str(int(w) + by) for by in (1, -1)] if w.isdecimal() else ()
    )


def _renamed(items: list[str], new: Sequence[str], old: Sequence[str]) -> Iterator[list[str]]:
    return _words(items, lambda word: [each for each in new if each != word] if word in old else ())


def _rearranged(stages: list[str]) -> Iterator[list[str]]:
    """With neighbours joined, two stages swapped, or all reversed or done twice."""
    for start, end in sorted(combinations(range(len(stages) + 1), 2), key=lambda at: at[1] - at[0]):
        for cut in range(start + 1, end):
            left, right = (_bracketed(part) for part in (stages[start:cut], stages[cut:end]))
            for word in ("and", "or", "while") if end - start == 2 else ("and", "or"):
                yield _spliced(stages, start, end, f"{left} {word} {right}")
    for first, second in combinations(range(len(stages)), 2):
        between = stages[first + 1 : second]
        yield _spliced(stages, first, second + 1, stages[second], *between, stages[first])
    yield stages[::-1]
    yield stages * 2


def _bracketed(stages: list[str]) -> str:
    text = " then ".join(stages)
    return f"({text})" if " " in text else text


def _with_one_more(stages: list[str], names: Sequence[str]) -> Iterator[list[str]]:
    for name in names:
        yield from (_spliced(stages, at, at, name) for at in range(len(stages), -1, -1))
    for name, (at, stage) in product(names, enumerate(stages)):
        for word in ("and", "or", "while"):
            yield _spliced(stages, at, at + 1, f"{_bracketed([stage])} {word} {name}")


def _with_a_ban(avoid: list[str], names: Sequence[str], stages: list[str]) -> Iterator[list[str]]:
    """With a ban added, or put in place of the others."""
    yield from ([*avoid, name] for name in names)
    yield from ([name] for name in names)
    for name in names:
        yield from ([*avoid, *timed] for timed in _timed([name], stages))


def _timed(avoid: list[str], stages: list[str]) -> Iterator[list[str]]:
    """With a ban confined to one side of a stage."""
    for (at, ban), stage, word in product(enumerate(avoid), stages, ("before", "after")):
        yield _spliced(avoid, at, at + 1, f"{ban} {word} {_bracketed([stage])}")
