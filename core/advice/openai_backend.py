"""A backend on the `openai` client, for any server that speaks its chat API."""

import re
import time
from typing import Any
from urllib.parse import urlsplit

import anyio
import httpx2
import openai
from anyio.from_thread import start_blocking_portal

from kibitz.core.advice.backend import BackendError, Completion, Query
from kibitz.core.advice.responses import NoCompletionError, read_response
from kibitz.core.advice.settings import BackendSettings
from kibitz.core.errors import InputError
from kibitz.core.limits import REPLY_LENGTH, RETRY_WAIT

_PAUSES = (0.5, 2.0)  # seconds before each retry, where the server names no wait
_HEADERS_SENT = {"accept", "accept-encoding", "content-length", "content-type", "host"}
_HEADERS_SENT |= {"user-agent", "x-stainless-raw-response"}  # The client reads the last one back.
_MOST_BYTES_A_CHARACTER = 12  # a surrogate pair, escaped for JSON


class OpenAIBackend:
    def __init__(self, name: str, settings: BackendSettings) -> None:
        self.name, self.model, self._settings = name, settings.model, settings
        self._address = urlsplit(settings.base_url)
        # Servers differ on these two, and say so only by refusing a request.
        self._token_field = "max_tokens"
        self.sends_schema = settings.json_schema

    def complete(self, query: Query) -> Completion:
        started, pauses = time.perf_counter(), list(_PAUSES)
        while True:
            try:
                # An event loop of its own gives the whole call a deadline, in a notebook too.
                with start_blocking_portal() as portal:
                    completion = portal.call(self._request, query)
            except NoCompletionError as failure:
                if not self._adapt_to(failure):
                    time.sleep(self._pause_after(failure, pauses))
            except InputError as error:
                raise self._error(str(error)) from None
            else:
                seconds = time.perf_counter() - started
                return completion.model_copy(update={"seconds": seconds})

    def _adapt_to(self, failure: NoCompletionError) -> bool:
        """Stop sending a parameter that the server refused and the user did not ask for."""
        if failure.status not in (400, 422):
            return False
        if self._token_field == "max_tokens" and "max_completion_tokens" in str(failure):
            self._token_field = "max_completion_tokens"
            return True
        if self.sends_schema and re.search("response.format|schema|grammar", str(failure), re.I):
            self.sends_schema = False
            return True
        return False

    def _pause_after(self, failure: NoCompletionError, pauses: list[float]) -> float:
        if not failure.may_pass:
            raise self._error(str(failure)) from None
        if not pauses:
            raise self._error(f"{failure} (tried {len(_PAUSES) + 1} times)") from None
        pause = pauses.pop(0)
        if failure.retry_after is None:
            return pause
        if failure.retry_after > RETRY_WAIT.value:
            raise self._error(
                f"{failure}; it asks for a wait of {failure.retry_after:.0f} s, "
                f"past the limit of {RETRY_WAIT.value} ({RETRY_WAIT.setting})"
            ) from None
        return failure.retry_after

    def _error(self, cause: str) -> BackendError:
        return BackendError(f"the LLM backend {self.name!r} (model {self.model}) failed: {cause}")

    async def _request(self, query: Query) -> Completion:
        key, timeout = self._settings.key(), self._settings.timeout
        try:
            with anyio.fail_after(timeout):
                async with self._client(key) as client:
                    status, headers, body = await self._send(client, query)
        except TimeoutError:
            raise NoCompletionError(f"timed out after {timeout:g} s") from None
        except (openai.APIConnectionError, httpx2.HTTPError) as error:
            kind = type(error.__cause__ or error).__name__
            cause = f"the connection to {self._address.netloc} failed ({kind}); is it running?"
            raise NoCompletionError(cause) from None
        return read_response(status, headers, body, key)

    async def _send(self, client: openai.AsyncOpenAI, query: Query) -> tuple[int, Any, bytes]:
        create = client.chat.completions.with_streaming_response.create
        try:
            async with create(**self._parameters(query)) as response:
                body = bytearray()
                async for chunk in response.iter_bytes():
                    body += chunk
                    REPLY_LENGTH.check(len(body) // _MOST_BYTES_A_CHARACTER)
                return response.status_code, response.headers, bytes(body)
        except openai.APIStatusError as error:
            return error.status_code, error.response.headers, error.response.content

    def _client(self, key: str) -> openai.AsyncOpenAI:
        async def own_headers_only(request: httpx2.Request) -> None:
            # The client adds keys and headers from OPENAI_* variables, whatever the server is.
            for header in set(request.headers) - _HEADERS_SENT:
                del request.headers[header]
            if key:
                request.headers["authorization"] = f"Bearer {key}"

        # A proxy would see the key, and could not reach this machine's own servers anyway.
        local = self._address.hostname in ("localhost", "127.0.0.1", "::1")
        http = httpx2.AsyncClient(event_hooks={"request": [own_headers_only]}, trust_env=not local)
        url = self._settings.base_url
        return openai.AsyncOpenAI(
            base_url=url, api_key="unused", max_retries=0, timeout=None, http_client=http
        )

    def _parameters(self, query: Query) -> dict[str, Any]:
        settings = self._settings
        schema = {"name": "answer", "strict": True, "schema": query.answer_schema}
        constrained = self.sends_schema and query.answer_schema is not None
        parameters = {
            "model": self.model,
            "messages": [message.model_dump() for message in query.messages],
            self._token_field: settings.max_tokens,
            "response_format": {"type": "json_schema", "json_schema": schema}
            if constrained
            else None,
            "temperature": settings.temperature if query.temperature is None else query.temperature,
            "top_p": query.top_p,
            "seed": query.seed,
            "extra_body": settings.extra_body,
        }
        return {name: value for name, value in parameters.items() if value is not None}
