"""The long-running processes: the API with or without a worker, and a worker alone."""

import signal
import socket
import time
from contextlib import nullcontext
from types import FrameType

import structlog
import uvicorn

from kibitz.core.errors import InputError, KibitzError
from kibitz.core.work.llm import list_backends
from kibitz.service.api.app import create_app
from kibitz.service.api.guards import is_loopback
from kibitz.service.api.state import Service
from kibitz.service.api.watching import Watcher
from kibitz.service.jobs.children import Children
from kibitz.service.jobs.worker import working
from kibitz.service.logs import configure_logs
from kibitz.service.settings import Settings
from kibitz.service.store.database import Database
from kibitz.service.store.migration import open_database

_log = structlog.get_logger(__name__)


def serve(settings: Settings, host: str, port: int, with_worker: bool) -> None:
    token = settings.operator_token()
    if token is None and not is_loopback(host):
        raise InputError(f"set KIBITZ_TOKEN to serve on {host}; with none, only loopback is served")
    with _listen(host, port) as listener:
        database, children = _start(settings)
        service = Service(database, children, Watcher(database), token)
        with working(database, settings, children) if with_worker else nullcontext():
            server = _Server(service)
            address = f"[{host}]" if ":" in host else host
            _log.info("serving", url=f"http://{address}:{listener.getsockname()[1]}")
            server.run([listener])
    _log.info("stopped")


def work(settings: Settings) -> None:
    database, children = _start(settings)
    received: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, frame: received.append(number))
    with working(database, settings, children):
        # A signal that reaches another thread would not wake this one from a wait with no end.
        while not received:
            time.sleep(0.1)
    _log.info("stopped")


def _start(settings: Settings) -> tuple[Database, Children]:
    configure_logs(settings.log_level)
    list_backends()  # wrong LLM settings are refused now, not by each job
    database, children = open_database(settings.database_url.get_secret_value()), Children()
    children.call(int)  # waits for the fork server
    return database, children


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise KibitzError(f"cannot serve on {host}, port {port}: {error.strerror}") from None
    # asyncio sets this only on sockets of its own making. Without it, answers wait 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


class _Server(uvicorn.Server):
    def __init__(self, service: Service) -> None:
        config = uvicorn.Config(
            create_app(service),
            log_config=None,
            access_log=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=3,
        )
        super().__init__(config)
        self._watcher = service.watcher

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """Let go of the clients that wait for a job, which uvicorn would wait for."""
        self._watcher.close()
        self.should_exit = True
