"""What an OpenAI-compatible server's response amounts to: a completion, or a reason for none."""

import json
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from http import HTTPStatus
from typing import Any

from kibitz.core.advice.backend import Completion

_REMEDIES = {
    401: "the server refused the API key, or needs one",
    403: "the API key may not use this model",
    404: "check the model's name, and that the base URL ends as it should (usually in /v1)",
}
_SHORTEST_SECRET = 8  # Shorter keys are placeholders such as "EMPTY", and occur in honest text.


class NoCompletionError(Exception):
    """One request brought nothing. With `status` 0 there was no response at all."""

    def __init__(self, cause: str, status: int = 0, retry_after: float | None = None) -> None:
        super().__init__(cause)
        self.status, self.retry_after = status, retry_after

    @property
    def may_pass(self) -> bool:
        """Whether the same request might succeed later."""
        return not 300 <= self.status < 500 or self.status in (408, 409, 429)


def read_response(status: int, headers: Mapping[str, str], body: bytes, key: str) -> Completion:
    """The completion in a response, with `key` blanked out wherever the server echoes it."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        document = None
    choice = _at(document, "choices", 0)
    message = _at(choice, "message")
    ending = _at(choice, "finish_reason")
    if status != HTTPStatus.OK or not isinstance(message, dict) or ending == "error":
        cause = _cause(status, choice if _at(choice, "error") else document, key)
        raise NoCompletionError(f"HTTP {status}: {cause}", status, _retry_after(headers))
    filtered = "the server's content filter stopped it" if ending == "content_filter" else ""
    counts = {name: _at(document, "usage", name) for name in ("prompt_tokens", "completion_tokens")}
    return Completion(
        reply=_text(message.get("content"), key),
        thinking=_text(message.get("reasoning_content") or message.get("reasoning"), key),
        refusal=_text(message.get("refusal"), key) or filtered,
        cut_short=ending == "length",
        **{name: count for name, count in counts.items() if type(count) is int and count >= 0},
    )


def _at(document: Any, *path: str | int) -> Any:
    try:
        for step in path:
            document = document[step]
    except (LookupError, TypeError):
        return None
    return document


def _text(content: Any, key: str) -> str:
    """A field as text that any database will store."""
    if isinstance(content, list):
        parts = (_at(part, "text") for part in content)
        content = "".join(part for part in parts if isinstance(part, str))
    text = content if isinstance(content, str) else json.dumps(content) if content else ""
    text = text.replace("\0", "").encode(errors="replace").decode()
    return text.replace(key, "[key]") if len(key) >= _SHORTEST_SECRET else text


def _cause(status: int, document: Any, key: str) -> str:
    if status in (401, 403):  # What servers say here often quotes part of the key.
        return _REMEDIES[status]
    if 300 <= status < 400:
        return "a redirect, which is not followed; set the base URL to where it leads"
    if document is None:
        said = "the response is not JSON (a proxy's or a web server's page?)"
    else:
        error = _at(document, "error", "message") or _at(document, "error")
        error = error or _at(document, "message") or _at(document, "detail")
        said = " ".join(_text(error, key).split())[:400] or "the response has no choices"
    return f"{said}; {_REMEDIES[status]}" if status in _REMEDIES else said


def _retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds to wait, from a number or a date."""
    text = headers.get("retry-after", "")
    try:
        return max(0.0, float(text))
    except ValueError:
        date = parsedate_tz(text)
        return max(0.0, mktime_tz(date) - time.time()) if date else None
