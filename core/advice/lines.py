"""A reply in the `stages` form: notes on the task's phrases, and then three labelled lines."""

import re
from typing import Any

_LABEL = re.compile(
    r"[\s>*_#-]*(Steps|Forbidden|Repeat)(?: forever)?[*_ ]*:[*_]*(.*)", re.IGNORECASE
)
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+(.*)")
_BAN_IN_A_STEP = re.compile(r"\b(?:avoid(?:ing)?|never|don't|do not)\s", re.IGNORECASE)
_NOTHING = re.compile(r"nothing|none|n/a", re.IGNORECASE)
_YES = re.compile(r"\W*(yes|true|forever)\b(?!.*\b(but|times|twice)\b)", re.IGNORECASE)


def read_lines(text: str, cut_short: bool = False) -> dict[str, Any] | None:
    """The answer in a text that lists steps. A later line replaces an earlier one."""
    sections, notes, current = dict[str, list[str]](), list[str](), None
    for line in text.splitlines():
        if label := _LABEL.match(line):
            current = sections[label[1].lower()] = [label[2]]
        elif current is not None and (item := _LIST_ITEM.match(line)):
            current.append(item[1])
        elif line.strip():
            notes.append(line)
            current = None
    if "steps" not in sections or (cut_short and "repeat" not in sections):
        return None
    stages, avoid = list[str](), _items(sections.get("forbidden", []))
    for step in _items(sections["steps"]):
        stage, *bans = _BAN_IN_A_STEP.split(step)
        stages.append(stage)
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


def _items(lines: list[str]) -> list[str]:
    items = (each.strip(" .*\t") for line in lines for each in line.split(";"))
    return [each for each in items if each and not _NOTHING.fullmatch(each)]
