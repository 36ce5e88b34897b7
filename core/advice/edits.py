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
    used = set(_words_in([*stages, *avoid]))
    forgotten = [name for name in likely if name not in used]

    def changed(**fields: object) -> Stages:
        return answer.model_copy(update={"avoid": avoid, "forever": bool(answer.forever)} | fields)

    yield changed(forever=not answer.forever)
    none: list[str] = []
    bans = (_reworded(avoid), _without_one(avoid), [none], _renamed(avoid, likely, names))
    added = (_with_a_ban(avoid, forgotten, stages), _timed(avoid, stages))
    yield from (changed(avoid=each) for each in chain(*bans, *added))
    # The model often has the right events in the right order, and groups them wrongly.
    flat = [word for word in _words_in(stages) if word in names and word not in avoid]
    close = ([flat], _grouped(stages, "and"), _grouped(flat, "and"), _reworded(stages))
    forgetful = (_inserted(stages, forgotten), _renamed(stages, forgotten, names))
    rarer = (_reordered(stages), _grouped(stages, "while"), _grouped(stages, "or"))
    for each in chain(*close, _without_one(stages), *forgetful, *rarer):
        yield changed(stages=each)
    others = [name for name in usable if name not in forgotten]
    yield from (changed(avoid=[*avoid, name]) for name in others)
    far = (_renamed(stages, others, names), _inserted(stages, others), _joined(stages, usable))
    yield from (changed(stages=each) for each in chain(*far))


def _words_in(items: list[str]) -> list[str]:
    return re.findall(r"\w+", " ".join(items))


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
        if " while not " in text:
            yield _spliced(items, at, at + 1, text.replace(" while not ", " before "))
    yield from _words(items, lambda word: _SWAPS.get(word, ()))
    yield from _words(
        items, lambda w: [str(int(w) + by) for by in (1, -1)] if w.isdecimal() else ()
    )


def _renamed(items: list[str], new: Sequence[str], old: Sequence[str]) -> Iterator[list[str]]:
    return _words(items, lambda word: [each for each in new if each != word] if word in old else ())


def _grouped(stages: list[str], word: str) -> Iterator[list[str]]:
    """With a run of neighbours joined by `word`: as two sequences, or each on its own."""
    for size in range(2, len(stages) + 1):
        for start in range(len(stages) - size + 1):
            run = stages[start : start + size]
            splits = [[run[:cut], run[cut:]] for cut in range(size - 1, 0, -1) if size > 2]
            for parts in [*splits, [[stage] for stage in run]]:
                yield _spliced(
                    stages, start, start + size, f" {word} ".join(map(_bracketed, parts))
                )


def _reordered(stages: list[str]) -> Iterator[list[str]]:
    """With two stages swapped, or all reversed or done twice."""
    for first, second in combinations(range(len(stages)), 2):
        between = stages[first + 1 : second]
        yield _spliced(stages, first, second + 1, stages[second], *between, stages[first])
    yield stages[::-1]
    yield stages * 2


def _bracketed(stages: list[str]) -> str:
    text = " then ".join(stages)
    return f"({text})" if " " in text else text


def _inserted(stages: list[str], names: Sequence[str]) -> Iterator[list[str]]:
    for name in names:
        yield from (_spliced(stages, at, at, name) for at in range(len(stages), -1, -1))


def _joined(stages: list[str], names: Sequence[str]) -> Iterator[list[str]]:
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
