"""Which propositions a task speaks of. Small models reach for the others unless told not to."""

import re
from collections import Counter
from collections.abc import Mapping

_FILLERS = {"the", "and", "for", "its", "has", "are", "not", "with", "into", "from", "that", "one"}
_STEM = 4


def mentioned(task: str, meanings: Mapping[str, str]) -> list[str]:
    """The propositions with a word in the task that few of the others have."""
    said = _stems(task)
    words = {name: _stems(f"{name.replace('_', ' ')} {text}") for name, text in meanings.items()}
    users = Counter(word for own in words.values() for word in own)
    rarest = {name: min((users[word] for word in own), default=0) for name, own in words.items()}
    names = set(re.findall(r"\w+", task)) - {"a"}
    return [
        name
        for name, own in words.items()
        if name in names or any(users[word] <= max(rarest[name], 2) for word in own & said)
    ]


def _stems(text: str) -> set[str]:
    """Short words count only as capitals or digits, as in "room B" and "gate 2"."""
    words = re.findall(r"[^\W_]+", text)
    marks = {word for word in words if len(word) < 3 and (word.isupper() or word.isdigit())}
    long = {word.lower() for word in words if len(word) >= 3} - _FILLERS
    return marks | {word.removesuffix("s")[:_STEM] for word in long}
