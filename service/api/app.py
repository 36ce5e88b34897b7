"""Put the application together."""

from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi_offline import FastAPIOffline

from kibitz.service.api.errors import Problem, answer_errors
from kibitz.service.api.guards import LocalOnly, identify
from kibitz.service.api.monitoring import Monitor, create_registry
from kibitz.service.api.openapi import add_schemas
from kibitz.service.api.pages import add_pages
from kibitz.service.api.routes import (
    experiments,
    games,
    hypotheses,
    jobs,
    llm,
    machines,
    replays,
    status,
    work,
)
from kibitz.service.api.state import Service


def create_app(service: Service) -> FastAPI:
    app = FastAPIOffline(
        title="kibitz",
        version=version("kibitz"),
        summary="Reward machines learned with an LLM's advice, and certified equilibria.",
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.service = service
    app.state.registry = create_registry(service.database)
    for resource in (work, hypotheses, experiments, jobs, replays, machines, games, llm):
        app.include_router(
            resource.router,
            prefix="/v1",
            dependencies=[Depends(identify)],
            responses={"4XX": {"model": Problem, "description": "The place and the cause"}},
        )
    app.include_router(status.router)
    add_pages(app)
    add_schemas(app)
    answer_errors(app)
    if service.token is None:
        app.add_middleware(LocalOnly)
    app.add_middleware(Monitor, registry=app.state.registry)
    return app
