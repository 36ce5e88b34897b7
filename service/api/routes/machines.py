"""Machines and DFAs: converted, compared and drawn at once."""

from fastapi import APIRouter

from kibitz.core.work import conversion
from kibitz.service.api.routes.factories import add_answer_route

router = APIRouter(prefix="/machines", tags=["machines"])

add_answer_route(
    router,
    "/convert",
    "Write a machine or a DFA in another format",
    conversion.convert,
)
add_answer_route(
    router,
    "/compare",
    "Test two for equivalence, or a DFA and a machine for compatibility",
    conversion.compare,
)
add_answer_route(router, "/draw", "Draw a machine or a DFA as SVG", conversion.draw)
