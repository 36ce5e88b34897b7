"""Which proposition a model means by a few words, such as "pick up" for "picks up a parcel"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from kibitz.core.advice.mentions import mentioned, stems_of
from kibitz.core.advice.stages import COMPLETE, Event, Term, join, repeated
from kibitz.core.errors import InputError

_ASIDES = "do nothing none reward repeat done end finish start first last again once optional"


class Linker:
    """Takes a proposition's own name, and nothing else."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = {name: at for at, name in enumerate(names)}

    def __call__(self, words: Sequence[str]) -> Term:
        """What the words stand for: `COMPLETE` if that is no event."""
        if not words:
            return COMPLETE
        if (name := " ".join(words)) not in self.names:
            raise _unknown(name, self.names)
        return Event(name)


class LooseLinker(Linker):
    """Also takes a handle, or words from a meaning."""

    def __init__(self, task: str, meanings: Mapping[str, str], handles: Mapping[str, str]) -> None:
        super().__init__(dict.fromkeys([*mentioned(task, meanings), *meanings]))
        self._handles = handles
        self._exact = {name: name for name in meanings} | {v: k for k, v in handles.items()}
        self._users: dict[str, list[str]] = {}
        for name in self.names:
            for stem in stems_of(f"{handles[name]} {meanings[name]}"):
                self._users.setdefault(stem, []).append(name)
        # A model also lists deeds that the task names and no proposition does: "get paid".
        self._no_event = stems_of(f"{task} {_ASIDES}") - self._users.keys()

    def __call__(self, words: Sequence[str]) -> Term:
        if len(words) < 2:
            return self._event(words)
        if re.fullmatch("[0-9]{1,6}", words[0]) and not self.candidates(words[:1]):  # "3 coins"
            return repeated(self._event(words[1:]), int(words[0]))
        if words[-1] == "off" and not self.candidates(words[-1:]):  # "lamp off"
            return term if (term := self._event(words[:-1])) == COMPLETE else join("not", [term])
        if "to" in words[1:]:  # "mail to office"
            at = words.index("to", 1)
            what, where = self._exact.get(words[at - 1]), self.candidates(words[at + 1 :])
            if what and len(where) == 1 and [what] != where:
                return join("then", [Event(what), Event(where[0])])
        return self._event(words)

    def candidates(self, words: Sequence[str]) -> list[str]:
        """The propositions with the most telling of the words; first those that the task has."""
        if (text := " ".join(words)) in self._exact:
            return [self._exact[text]]
        scores = defaultdict[str, float](float)
        for word in self._exact.keys() & set(words) - {"a"}:  # Here "a" is only the article.
            scores[self._exact[word]] = 1
        for stem in sorted(stems_of(re.sub(r"(?<=[a-z]{3})(?=\d)", " ", text))):
            for name in (users := self._users.get(stem, [])):
                scores[name] += 1 / len(users)
        best = max(scores.values(), default=0)
        return sorted((name for name in scores if scores[name] == best), key=self.names.__getitem__)

    def _event(self, words: Sequence[str]) -> Term:
        found, text = self.candidates(words), " ".join(words)
        # Of `ego_key` and `rival_key`, "key" is that of the task's own player, which comes first.
        if len({name.partition("_")[2] or name for name in found}) == 1:
            return Event(found[0])
        if not (said := stems_of(text)) or said & self._no_event:
            return COMPLETE
        raise _unknown(text, self._handles.values())


def _unknown(text: str, known: Iterable[str]) -> InputError:
    listed = ", ".join(known)
    return InputError(f"unknown proposition {text[:200]!r}; the propositions are {listed}")
