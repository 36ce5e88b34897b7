"""YAML, read so that text stays text.

YAML's own typing turns a proposition `on`, a player `no` or a state `1:30` into something else.
Here every scalar but null is a string, and each field's schema makes of it what it needs.
"""

from collections.abc import Iterator
from typing import Any

import yaml

from kibitz.core.errors import InputError
from kibitz.core.limits import ALIASED_VALUES

_NULLS = ("", "~", "null")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def parse_yaml(text: str) -> Any:
    try:
        events = yaml.parse(text, _LOADER)
        builder = _Builder(events)
        documents = [
            builder.build(next(events))
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"line {line}: this is not valid YAML ({error.problem}); "
            "indent with spaces, and put quotes round text that starts with ! or holds a colon"
        ) from None
    except yaml.YAMLError as error:
        raise InputError(f"this is not valid YAML: {error}") from None
    documents = [document for document in documents if document is not None]
    if len(documents) != 1:
        raise InputError(f"expected one YAML document, but found {len(documents)}")
    return documents[0]


class _Builder:
    """Builds values from the parser's events, counting what aliases would expand to."""

    def __init__(self, events: Iterator[Any]) -> None:
        self._events = events
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._written = self._repeated = 0

    def build(self, event: Any) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._follow(event)
        if event.tag is not None:
            raise _fault(event, f"YAML reads {event.tag} as a tag; put quotes round the value")
        before = self._written + self._repeated
        self._written += 1
        if isinstance(event, yaml.ScalarEvent):
            value: Any = None if not event.style and event.value in _NULLS else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self.build(child) for child in self._children()]
        else:
            value = self._mapping()
        if event.anchor:
            self._anchors[event.anchor] = (value, self._written + self._repeated - before)
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for event in self._children():
            key = self.build(event)
            if not isinstance(key, str):
                raise _fault(event, "a key must be text")
            if key in fields:
                raise _fault(event, f"{key!r} is given twice")
            fields[key] = self.build(next(self._events))
        inherited = fields.pop("<<", [])
        for parent in inherited if isinstance(inherited, list) else [inherited]:
            if not isinstance(parent, dict):
                raise InputError("<< can only merge mappings")
            fields = parent | fields
        return fields

    def _follow(self, alias: Any) -> Any:
        if alias.anchor not in self._anchors:
            raise _fault(alias, f"*{alias.anchor} names no finished value above it")
        value, size = self._anchors[alias.anchor]
        self._repeated += size
        ALIASED_VALUES.check(self._repeated)
        return value


def _fault(event: Any, cause: str) -> InputError:
    return InputError(f"line {event.start_mark.line + 1}: {cause}")
