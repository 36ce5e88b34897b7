"""Cut a stage or a ban into its connectives, the words between them, and bracketed groups."""

import re
from typing import NamedTuple

from kibitz.core.errors import InputError

_NUMBERS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_COUNTS = {word: at for at, word in enumerate(_NUMBERS, 1)}
_COUNTS |= {"once": 1, "twice": 2, "thrice": 3, "second": 2, "third": 3}
_NUMBER = rf"(?:\d{{1,6}}|{'|'.join(_NUMBERS)})"
# The first that matches is taken.
_CONNECTIVES = {
    "rounds": rf"{_NUMBER} (?:(?:round|lap|cycle|trip)s? of\b|(?:times|rounds):)",
    "over": rf"more than (?:{_NUMBER} time(?:s| steps)?|once|twice)\b",
    "times": rf"(?:{_NUMBER} times?|twice|thrice|(?:a|the) (?:second|third) time)\b",
    "any_order": r"(?:(?:(?:in|or) )?(?:any|either|whichever|whatever) order|in parallel"
    r"|or vice versa|(?:whichever|either(?: one)?) first|interleaved)\b",
    "while": r"(?:at the same (?:time|step|moment) as|together with|while|when|with|if|during)\b",
    "together": r"(?:at the same (?:time|step|moment)|at once|together|simultaneously)\b",
    "any_time": r"(?:at any (?:time|point)|at some point|anytime)\b",
    "everything": r"any(?:thing else| other| \w+ other than)\b",
    "then": r"(?:(?:and )?then|followed by)\b",
    "before": r"(?:and |but )?(?:before|until|unless)\b",
    "after": r"(?:and |but )?after\b",
    "without": r"without\b",
    "not": r"not\b",
    "and": r"and\b",
    "or": r"or\b",
}
_TOKEN = re.compile(
    "|".join(rf"\b(?P<{kind}>{pattern})" for kind, pattern in _CONNECTIVES.items())
    + r"|(?P<comma>,)|(?P<open>\()|(?P<close>\))"
    + r"|`(?P<quoted>\w+)`|(?P<words>\w+)|(?P<sign>[!&|>→])",
    re.IGNORECASE,
)
_CROSS = re.compile(r"\u00d7 ?(\d+)")
_SIGNS = {"!": "not", "&": "while", "|": "or", ">": "then", "→": "then"}
_DEEPEST = 16  # brackets inside one another; reading each takes a dozen stack frames


class Token(NamedTuple):
    kind: str  # a key of _CONNECTIVES, "comma", "words" or "group"
    text: str = ""
    inside: tuple["Token", ...] = ()

    @property
    def number(self) -> int:
        found = re.findall(r"\w+", self.text.lower())
        word = next(each for each in found if each.isdecimal() or each in _COUNTS)
        return (_COUNTS.get(word) or int(word)) + (self.kind == "over")


def is_reserved(name: str) -> bool:
    """Whether a proposition's name could be taken for a connective, or for a part of one."""
    return (
        name.lower() in ("time", "times", "nothing", "none") or tokens_of(name)[0].kind != "words"
    )


def tokens_of(text: str) -> tuple[Token, ...]:
    # Each open level: its tokens, and the count that follows it if "3 rounds of" opened it.
    levels: list[tuple[list[Token], list[Token]]] = [([], [])]

    def close() -> None:
        inside, count = levels.pop()
        # Brackets around connectives alone group nothing: "red (3 times)".
        is_group = any(each.kind in ("words", "group") for each in inside)
        levels[-1][0].extend([Token("group", inside=tuple(inside))] if is_group else inside)
        levels[-1][0].extend(count)

    def close_rounds() -> None:
        while levels[-1][1]:
            close()

    for match in _TOKEN.finditer(_CROSS.sub(r" \1 times", " ".join(text.split()))):
        kind = str(match.lastgroup)
        if kind in ("open", "rounds"):
            levels.append(([], [Token("times", match[0])] if kind == "rounds" else []))
            if len(levels) > _DEEPEST:
                raise InputError(f"brackets are nested more than {_DEEPEST} deep")
        elif kind == "sign":
            levels[-1][0].append(Token(_SIGNS[match[0]]))
        elif kind == "close":
            close_rounds()
            if len(levels) == 1:
                raise InputError(f"a bracket is closed but not opened in {text[:200]!r}")
            close()
            if len(levels[-1][0]) == 1:  # In "3 rounds of (a then b) then c", the round ends here.
                close_rounds()
        else:
            levels[-1][0].append(Token("words" if kind == "quoted" else kind, match[kind]))
    close_rounds()
    if len(levels) > 1:
        raise InputError(f"a bracket is not closed in {text[:200]!r}")
    return tuple(levels[0][0])
