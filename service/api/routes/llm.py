"""The LLM backends, and what has been spent on them."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query

from kibitz.core import limits
from kibitz.core.schema import Schema
from kibitz.core.work.llm import BackendSummary, list_backends
from kibitz.service.api.guards import Caller
from kibitz.service.api.state import TheService
from kibitz.service.store import ledger
from kibitz.service.store.records import OPERATOR, LlmUsage

router = APIRouter(tags=["llm"])

_CAPS = (
    limits.DAILY_LLM_REQUESTS,
    limits.DAILY_LLM_TOKENS,
    limits.EXPERIMENT_LLM_REQUESTS,
    limits.LLM_CALLS_IN_FLIGHT,
)


class Backends(Schema):
    backends: list[BackendSummary]


class Ledger(Schema):
    usage: list[LlmUsage]
    caps: dict[str, int]


@router.get("/backends")
def get_backends() -> Backends:
    """The names that `llm.backend` may take."""
    return Backends(backends=list_backends())


@router.get("/ledger")
def get_ledger(
    service: TheService, caller: Caller, days: Annotated[int, Query(ge=1, le=36_500)] = 30
) -> Ledger:
    """LLM requests and tokens by day (UTC). The operator sees everyone's; others see their own."""
    since = ledger.today() - timedelta(days - 1)
    usage = ledger.usage(service.database, since, None if caller == OPERATOR else caller)
    return Ledger(usage=usage, caps={cap.setting: cap.value for cap in _CAPS})
