"""A reply in the `stages` form: notes on the task's phrases, and then three labelled lines."""

import re
from typing import Any

from kibitz.core.advice.cues import has_cue

_LABEL = re.compile(
    r"[\s\d.)>*_#`•-]*(Steps|Forbidden|Repeat)(?: forever| events)?[*_ ]*(?:[:\uff1a][*_]*|$)(.*)",
    re.IGNORECASE,
)
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+(.*)")
_BAN_IN_A_STEP = re.compile(r"\b(?:avoid(?:ing)?|never|don't|do not)\s", re.IGNORECASE)
_COUNT = re.compile(r" (\w+ times|twice)\b")
_NOTHING = re.compile(r"\W*(?:nothing|none|n/a)\b", re.IGNORECASE)
_YES = re.compile(r"\W*(yes|true|forever)\b(?!.*\b(but|times|twice)\b)", re.IGNORECASE)


def read_lines(text: str, task: str, cut_short: bool = False) -> dict[str, Any] | None:
    """The answer in a text that lists steps: the last of those that have the most lines."""
    drafts, notes = _drafts_in(text)
    sections = max(reversed(drafts), key=len)
    if "steps" not in sections or (cut_short and "repeat" not in sections):
        return None
    stages, avoid = list[str](), _items(sections.get("forbidden", []))
    has_rounds = has_cue("whole_rounds", task)
    for step in _items(sections["steps"]):
        stage, *bans = _BAN_IN_A_STEP.split(step)
        stages.append(_as_rounds(stage) if has_rounds else stage)
        avoid += bans
    forever = bool(_YES.match(" ".join(sections.get("repeat", []))))
    return {"reasoning": "\n".join(notes), "stages": stages, "avoid": avoid, "forever": forever}


def write_lines(answer: dict[str, Any]) -> str:
    lines = [
        str(answer.get("reasoning", "")).strip(),
        f"Steps: {'; '.join(answer['stages'])}",
        f"Forbidden: {'; '.join(answer.get('avoid') or ['nothing'])}",
        f"Repeat: {'yes' if answer.get('forever') else 'no'}",
    ]
    return "\n".join(filter(None, lines))


def _drafts_in(text: str) -> tuple[list[dict[str, list[str]]], list[str]]:
    """Each attempt at the three lines, by label; and the other lines, which are the notes."""
    drafts, notes, current = [dict[str, list[str]]()], list[str](), None
    for line in filter(str.strip, text.splitlines()):
        if label := _LABEL.match(line):
            if label[1].lower() in drafts[-1]:
                drafts.append({})
            current = drafts[-1][label[1].lower()] = [label[2].strip()]
        elif current and (item := _LIST_ITEM.match(line)):
            current.append(item[1])
        elif current and (current == [""] or current[-1].endswith(";")):
            current.append(line.strip())
        else:
            notes.append(line)
            current = None
    return drafts, notes


def _as_rounds(stage: str) -> str:
    """Where a task speaks of rounds, a model's "a then b twice" counts the whole sequence."""
    sequence, *count = _COUNT.split(stage, maxsplit=1)
    is_round = count[1:] == [""] and " then " in sequence and not sequence.endswith(")")
    return f"({sequence}) {count[0]}" if is_round else stage


def _items(lines: list[str]) -> list[str]:
    items = (each.strip(" .*\t") for line in lines for each in line.split(";"))
    return [each for each in items if each and not _NOTHING.match(each)]
