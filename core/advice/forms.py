"""The two forms of an answer: how each becomes a DFA, and the JSON schema of the `dfa` form."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from kibitz.core.advice.compilation import compile_plan
from kibitz.core.advice.linking import Linker
from kibitz.core.advice.notation import read_plan
from kibitz.core.advice.stages import Plan
from kibitz.core.automata.comparison import shortest_sequence
from kibitz.core.automata.machines import DFA
from kibitz.core.errors import InputError
from kibitz.core.schema import explain

Answer = dict[str, Any]
DFA_FIELDS = ("initial", "accepting", "transitions")


class Stages(BaseModel, defer_build=True):
    """An answer in the `stages` form. Whatever else the model wrote is ignored."""

    stages: list[str]
    avoid: list[str] | None = None
    forever: bool | None = None


def plan_of(answer: Answer, link: Linker) -> Plan:
    try:
        read = Stages.model_validate(answer)
    except ValidationError as error:
        raise InputError(explain(error.errors())) from None
    return read_plan(read.stages, read.avoid or (), bool(read.forever), link)


def is_in_stages(answer: Answer) -> bool:
    return "stages" in answer and not answer.get("transitions")


def build_dfa(answer: Answer, propositions: Sequence[str], baseline: float = 0.0) -> DFA:
    """The DFA of an answer in either form, whichever was asked for."""
    if is_in_stages(answer):
        return compile_plan(plan_of(answer, Linker(propositions)), propositions, baseline)
    fields = {field: answer[field] for field in DFA_FIELDS if field in answer}
    try:
        dfa = DFA.model_validate(fields | {"propositions": propositions, "baseline": baseline})
    except ValidationError as error:
        raise InputError(explain(error.errors())) from None
    if "accepting" not in answer:
        raise InputError("accepting: Field required")
    return dfa


def renamed(answer: Answer, names: Mapping[str, str]) -> Answer:
    """The answer, in either form, with these names for its propositions. It need not be valid."""

    def rename(text: Any) -> Any:
        return rename_words(text, names) if isinstance(text, str) else text

    def in_item(item: Any) -> Any:
        is_edge = isinstance(item, dict) and "when" in item
        return item | {"when": rename(item["when"])} if is_edge else rename(item)

    lists = [key for key in ("stages", "avoid", "transitions") if isinstance(answer.get(key), list)]
    return answer | {key: [in_item(item) for item in answer[key]] for key in lists}


def rename_words(text: str, names: Mapping[str, str]) -> str:
    """A count is no name, though a name may be a number."""
    return re.sub(r"\d+ (?:times?|rounds)\b|\w+", lambda word: names.get(word[0], word[0]), text)


def rejects_something(dfa: DFA) -> bool:
    return shortest_sequence([dfa], lambda move: move.to not in dfa.accepting) is not None


def answer_of(dfa: DFA) -> Answer:
    document = dfa.model_dump(mode="json")
    return {field: document[field] for field in DFA_FIELDS}


def dfa_schema(propositions: Sequence[str], reasoning: bool) -> dict[str, Any]:
    """A strict schema. Where a server enforces it, a reply can name no unknown proposition."""
    text = {"type": "string"}
    literal = rf"!?\(?!?({'|'.join(propositions)})\)?"
    guard = text | {"pattern": rf"^(true|{literal}( [&|] {literal})*)$"}
    edges = _list(_record({"from": text, "when": guard, "to": text}))
    fields = {"initial": text, "accepting": _list(text), "transitions": edges}
    return _record(({"reasoning": text} if reasoning else {}) | fields)


def _record(fields: dict[str, Any]) -> dict[str, Any]:
    closed = {"required": list(fields), "additionalProperties": False}
    return {"type": "object", "properties": fields} | closed


def _list(items: dict[str, Any]) -> dict[str, Any]:
    return {"type": "array", "items": items}
