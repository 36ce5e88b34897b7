"""A log line and a measurement for each request, and Prometheus metrics of the store."""

import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import structlog
from prometheus_client import CollectorRegistry, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kibitz.service.store import jobs, ledger, workers
from kibitz.service.store.database import Database

_log = structlog.get_logger(__name__)


def create_registry(database: Database) -> CollectorRegistry:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_StoreCollector(database))
    return registry


@dataclass(eq=False)
class _StoreCollector(Collector):
    """Read from the database, so that one scrape covers every worker."""

    database: Database

    def collect(self) -> Iterator[Metric]:
        by_status = GaugeMetricFamily("kibitz_jobs", "Stored jobs", labels=["kind", "status"])
        for kind, status, count in jobs.counts(self.database):
            by_status.add_metric([kind, status], count)
        yield by_status
        yield GaugeMetricFamily("kibitz_workers", "Workers", len(workers.beats(self.database)))
        usage = ledger.usage(self.database)
        for unit in ("requests", "prompt_tokens", "completion_tokens"):
            totals = Counter[tuple[str, str]]()
            for row in usage:
                totals[row.owner, row.backend] += getattr(row, unit)
            meaning = f"LLM {unit.replace('_', ' ')}"
            family = CounterMetricFamily(f"kibitz_llm_{unit}", meaning, labels=["owner", "backend"])
            for labels, total in totals.items():
                family.add_metric(labels, total)
            yield family


class Monitor:
    """Names a request by its route alone: a path or a query could hold anything."""

    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self.app = app
        self._seconds = Histogram(
            "kibitz_request_seconds",
            "Time to the start of the answer",
            ["route", "status"],
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        start = time.perf_counter()

        async def measure(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = getattr(scope.get("route"), "name", None) or "other"
                status, seconds = message["status"], time.perf_counter() - start
                self._seconds.labels(route, status).observe(seconds)
                write = _log.debug if scope["method"] == "GET" and status < 400 else _log.info
                write("request", route=route, status=status, seconds=round(seconds, 4))
            await send(message)

        await self.app(scope, receive, measure)
