"""How a task's words relate to its propositions: which it speaks of, and by what word.

A small model reaches for the others unless told not to, and takes the wrong letter where it must
write `f` for "gets coffee".
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from kibitz.core.advice.tokens import is_reserved

_FILLERS = {"a", "an", "the", "and", "or", "for", "of", "to", "at", "on", "in", "by", "up", "into"}
_FILLERS |= {"it", "its", "s", "is", "are", "has", "been", "was", "not", "with", "from", "that"}
_PARTICLES = {"up", "on", "in"}  # They are no fillers at the end of a clause: "moves up".
_QUANTIFIER = re.compile(r"\b(every|each|all|any)\b(?! (order|time|point)\b)", re.IGNORECASE)
_NEGATION = re.compile(r"\b(not|no|never|without|cannot)\b|n['\u2019]t\b", re.IGNORECASE)
_PLAYER = re.compile(
    r"(?i:\b(?:you are|you're|you play|you control|as|task (?:for|of)) (?:the )?)(?=(\w+))"
)
_OPPONENT = re.compile(r"\b(opponent|other|enemy|adversary|first|race|lose|before)", re.IGNORECASE)
_STEM = 4
_MOST_WORDS_IN_A_HANDLE = 3


def mentioned(task: str, meanings: Mapping[str, str]) -> list[str]:
    """The propositions with a telling word in the task, or one that none of those accounts for."""
    said, named = _said(task), _named(task)
    stems = {name: stems_of(text) for name, text in meanings.items()}
    stems |= {name: stems[name] | stems_of(name) for name in meanings if _is_a_word(name)}
    users = Counter(stem for own in stems.values() for stem in own)
    rarest = {name: min((users[stem] for stem in own), default=0) for name, own in stems.items()}
    told = {
        name
        for name, own in stems.items()
        if name in named
        or _is_unspaced(meanings[name])
        or any(users[stem] == rarest[name] for stem in own & said)
    }
    explained = {stem for name in told for stem in stems[name]}
    # A word that many meanings share says little, short of "every room".
    many_will_do = bool(_QUANTIFIER.search(task))
    unexplained = {stem for stem in said if users[stem] == 2 or many_will_do} - explained
    found = [name for name, own in stems.items() if name in told or own & unexplained]
    if not (sides := _sides(task, meanings)):
        return found
    # The players' propositions have the same words, so none is telling.
    ours, theirs = sides
    they_are_named = any(name.partition("_")[0] in named for name in theirs)
    shown = ours + theirs if they_are_named or _OPPONENT.search(task) else ours
    players = stems_of(" ".join(name.partition("_")[0] for name in ours + theirs))
    spoken = [name for name in shown if name in named or (stems[name] - players) & said]
    return spoken + [name for name in found if name not in ours + theirs]


def _sides(task: str, names: Iterable[str]) -> tuple[list[str], list[str]] | None:
    """With names like `ego_tool` and `rival_tool`: those of the task's player, and the others'."""
    parts = [name.partition("_") for name in names if "_" in name]
    shared = Counter(event for _, _, event in parts)
    players = {player for player, _, event in parts if shared[event] > 1}
    own = next((each for each in _PLAYER.findall(task) if each in players), None)
    if own is None:
        return None
    ours = ["".join(each) for each in parts if each[0] == own]
    return ours, ["".join(each) for each in parts if each[0] in players - {own}]


def handles_for(task: str, meanings: Mapping[str, str]) -> dict[str, str]:
    """What a model is to call each proposition: its name, if that is a word or the task uses it."""
    words = {name: _words(text) if text.isascii() else [] for name, text in meanings.items()}
    users = Counter(stem for own in words.values() for stem in set(map(_stem, own)))
    said, named, made = _said(task), _named(task), {}
    for name, own in words.items():
        if own and not (_is_a_word(name) or name in named or _NEGATION.search(meanings[name])):
            rarest = min(users[_stem(word)] for word in own)
            telling = [word for word in own if users[_stem(word)] == rarest]
            used = [word for word in telling if _stem(word) in said]
            made[name] = "_".join((used or telling)[-_MOST_WORDS_IN_A_HANDLE:])
    twins = Counter(made.values())
    for name in [name for name, each in made.items() if twins[each] > 1]:
        # As with two players at one place: the rarest of the other words tells them apart.
        rest = [word for word in words[name] if word not in made[name].split("_")]
        made[name] = "_".join([*sorted(rest, key=lambda word: users[_stem(word)])[:1], made[name]])
    made |= {name: f"{name}_" for name in meanings if is_reserved(name)}
    taken = Counter([*made.values(), *meanings, "true", "false"])
    fits = {
        name: each
        for name, each in made.items()
        if taken[each] == 1 and each.isidentifier() and not is_reserved(each)
    }
    return {name: fits.get(name, name) for name in meanings}


def _is_a_word(name: str) -> bool:
    return bool(re.search("[A-Za-z]{3}", name))


def _is_unspaced(meaning: str) -> bool:
    """Words cannot be told apart in a script such as Chinese."""
    return not meaning.isascii() and " " not in meaning


def _named(task: str) -> set[str]:
    """The words that may be names. Before a noun, "a" is only the article."""
    return set(re.findall(r"(?<![\w'])(?!a (?!(?:and|then|or|before|after)\b)\w)\w+", task))


def _said(task: str) -> set[str]:
    clause_ends = re.findall(r"\b(\w+)(?=[.,;:!]| (?:then|and)\b)", task)
    return stems_of(task) | _PARTICLES.intersection(clause_ends)


def _words(text: str) -> list[str]:
    """Without fillers. A capital is kept, as in "room A", unless it opens the text."""
    found = re.findall(r"[^\W_]+", text)
    return [
        word
        for at, word in enumerate(found)
        if word.lower() not in _FILLERS
        or (word == "A" and (at or len(found) == 1))
        or (word in _PARTICLES and at == len(found) - 1)
    ]


def _stem(word: str) -> str:
    return word if len(word) < 3 else word.lower().removesuffix("s")[:_STEM]


def stems_of(text: str) -> set[str]:
    return set(map(_stem, _words(text)))
