"""A client for the HTTP API."""

import json
import math
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import quote

import httpx
from pydantic_core import PydanticSerializationError, to_json

from kibitz.core.automata.traces import TraceSet
from kibitz.core.errors import InputError, KibitzError
from kibitz.core.schema import Schema
from kibitz.core.work.calls import Calls, Kind, Report, work_of
from kibitz.core.work.context import Progress, Result
from kibitz.core.work.inputs import with_files_read
from kibitz.service.store.records import ENDED, Job, JobPage, Status

if TYPE_CHECKING:
    from kibitz.core.games.policy import PolicyTable

_PATHS: dict[Kind, str] = {
    "run": "runs",
    "inference": "inferences",
    "dfa": "dfas",
    "analysis": "analyses",
    "experiment": "experiments",
}
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_OUTAGES = (None, 502, 503, 504)
_PAUSE = 0.5  # seconds between tries in an outage
_LONGEST_WAIT = 30.0  # seconds in one request, which proxies cut off at about a minute


class ServiceError(KibitzError):
    """The service refused, with this HTTP `status`, or could not be reached (None)."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Event(Schema, extra="ignore"):
    id: int
    status: Status
    progress: Progress
    error: str | None = None
    curve: tuple[dict[str, Any], ...] = ()  # a run's points since the event before


class Client(Calls):
    """`train`, `infer`, `advise`, `analyse` and `compare` on a service, and its jobs.

    The token is KIBITZ_TOKEN unless given. While following a job, the client sits out a restart
    of the service for `patience` seconds.
    """

    def __init__(self, url: str, token: str | None = None, *, patience: float = 60) -> None:
        token = (os.environ.get("KIBITZ_TOKEN", "") if token is None else token).strip()
        if not (token.isascii() and token.isprintable()):
            raise InputError("the token has characters that no token has")
        try:
            address = httpx.URL(url if "://" in url else f"http://{url}")
        except httpx.InvalidURL as error:
            raise InputError(f"the service's address is not a URL: {error}") from None
        self.url, self._patience = str(address.copy_with(userinfo=b"")), patience
        self._http = httpx.Client(
            base_url=address.copy_with(path=address.path.rstrip("/").removesuffix("/v1") + "/v1"),
            headers={"Authorization": f"Bearer {token}"} if token else None,
            timeout=httpx.Timeout(300, connect=10),
            trust_env=address.host not in _LOOPBACK,  # No proxy need see a local token.
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def submit(self, kind: Kind, **fields: Any) -> Job:
        """Start a job and return at once. The fields are those of its request."""
        return Job.model_validate(self.post(_PATHS[kind], **fields))

    def job(self, job: Job | str) -> Job:
        return Job.model_validate(self.get(_path(job)))

    def jobs(self, **filters: str | int) -> JobPage:
        """The newest jobs, by `status`, `kind`, `owner` or `name`, from `before` up to `limit`."""
        return JobPage.model_validate(self.get("jobs", **filters))

    def wait(self, job: Job | str, seconds: float = math.inf) -> Job:
        """The job once it has ended, or as it stands after `seconds`."""
        deadline, gives_up = time.monotonic() + seconds, math.inf
        while True:
            left = max(0.0, deadline - time.monotonic())
            try:
                found = Job.model_validate(self.get(_path(job), wait=min(left, _LONGEST_WAIT)))
            except ServiceError as error:
                gives_up = min(gives_up, time.monotonic() + self._patience)
                if error.status not in _OUTAGES or time.monotonic() >= gives_up:
                    raise
                time.sleep(_PAUSE)
                continue
            if found.status in ENDED or time.monotonic() >= deadline:
                return found
            gives_up = math.inf

    def events(self, job: Job | str, after: int = 0) -> Iterator[Event]:
        """Each change of a job that follows the event `after`, until the job has ended."""
        had_ended = False
        while True:
            try:
                headers = {"Last-Event-ID": str(after)}
                with self._open("GET", f"{_path(job)}/events", headers=headers) as response:
                    for event in _events_in(response):
                        after = event.id
                        yield event
                        if event.status in ENDED:
                            return
                if had_ended:
                    return
            except ServiceError as error:
                if error.status not in _OUTAGES or had_ended:
                    raise
                time.sleep(_PAUSE)
            had_ended = self.wait(job, 0).status in ENDED

    def result(self, job: Job | str) -> Result:
        """Wait for a job's result, as its own type and with its policy. Raise if there is none."""
        ended = self.wait(job)
        if ended.status != "succeeded":
            raise KibitzError(ended.error or f"job {ended.id} was {ended.status}")
        kind = next((kind for kind in _PATHS if kind == ended.kind), None)
        if kind is None:
            raise InputError(f"a {ended.kind} has no typed result; read wait(job).result")
        result = work_of(kind).result.model_validate(ended.result, extra="ignore")
        if hasattr(result, "with_policy"):
            result.with_policy(self.policy(ended))
        return result

    def do(self, kind: Kind, fields: Mapping[str, Any], progress: Report | None = None) -> Result:
        return self.result(self.attend(self.submit(kind, **fields), progress))

    def attend(self, job: Job, progress: Report | None = None) -> Job:
        """Report a job's progress until it ends. Ctrl-C cancels it, as it would a local one."""
        try:
            if progress:
                curve: list[dict[str, Any]] = []
                for event in self.events(job):
                    curve = [*curve, *event.curve]
                    progress(event.progress | ({"curve": curve} if curve else {}))
            return self.wait(job)
        except KeyboardInterrupt:
            self.cancel(job)
            raise

    def cancel(self, job: Job | str) -> Job:
        return Job.model_validate(self.post(f"{_path(job)}/cancel"))

    def policy(self, job: Job | str) -> "PolicyTable":
        """The policy of a run or an analysis."""
        from kibitz.core.games.policy import PolicyTable

        with self._open("GET", f"{_path(job)}/policy", params={"format": "npz"}) as response:
            return PolicyTable.from_bytes(response.read())

    def get(self, path: str, /, **query: str | float) -> Any:
        """The JSON at any path under /v1."""
        return self._json("GET", path, params=query)

    def post(self, path: str, /, **fields: Any) -> Any:
        """Send fields, which may name files as in `train` and `infer`, to any path under /v1."""
        read = with_files_read(fields)
        if isinstance(read.get("traces"), TraceSet):
            read["traces"] = read["traces"].documents()
        if hasattr(read.get("policy"), "document"):
            read["policy"] = read["policy"].document()
        try:
            body = to_json(read, by_alias=True, fallback=_plain)
        except PydanticSerializationError as error:
            raise InputError(f"the request cannot be written as JSON: {error}") from None
        return self._json("POST", path, content=body, headers={"Content-Type": "application/json"})

    def _json(self, method: str, path: str, **options: Any) -> Any:
        with self._open(method, path, **options) as response:
            try:
                return json.loads(response.read())
            except ValueError:
                message = f"{self.url} does not answer as a kibitz service"
                raise ServiceError(message, response.status_code) from None

    @contextmanager
    def _open(self, method: str, path: str, **options: Any) -> Iterator[httpx.Response]:
        try:
            with self._http.stream(method, path, **options) as response:
                if not response.is_success:
                    raise _refusal(response)
                yield response
        except httpx.RequestError as error:
            raise ServiceError(f"cannot reach {self.url}: {error}") from None


def _path(job: Job | str) -> str:
    return f"jobs/{quote(job.id if isinstance(job, Job) else job, safe='')}"


def _plain(value: Any) -> object:
    """What JSON can hold of a NumPy value or a range."""
    if not isinstance(value, Iterable) and not hasattr(value, "tolist"):
        raise InputError(f"{value!r:.80} exists only in this process")
    return value.tolist() if hasattr(value, "tolist") else list(value)


def _refusal(response: httpx.Response) -> KibitzError:
    status = response.status_code
    try:
        detail = str(json.loads(response.read())["detail"])
    except (ValueError, KeyError, TypeError):
        detail = response.reason_phrase
    if status in (400, 413, 422):
        return InputError(detail)
    hint = "; set KIBITZ_TOKEN" if status == 401 else ""
    return ServiceError(f"the service answered {status}: {detail}{hint}", status)


def _events_in(response: httpx.Response) -> Iterator[Event]:
    fields: dict[str, str] = {}
    # Not iter_lines, which also breaks at the Unicode separators that a message may hold.
    rest = b""
    for chunk in response.iter_bytes():
        *lines, rest = (rest + chunk).split(b"\n")
        for line in map(bytes.decode, lines):
            name, _, value = line.partition(":")
            fields[name] = value.strip()
            if not line.strip() and "data" in fields:
                yield Event(id=int(fields["id"]), **json.loads(fields.pop("data")))
