"""The resources that have only a POST."""

from fastapi import APIRouter

from kibitz.core.work.equilibrium import solve_stage_game
from kibitz.service.api.routes.factories import add_answer_route, add_job_route

router = APIRouter(tags=["work"])

add_job_route(router, "/dfas", "Have an LLM write a task as a DFA", "dfa")
add_job_route(router, "/inferences", "Learn the smallest reward machine that fits", "inference")
add_job_route(router, "/runs", "Train agents on a game, and certify their policy", "run")
add_job_route(router, "/analyses", "Evaluate a policy, or solve or classify a game", "analysis")
add_answer_route(router, "/equilibria", "Solve a two-player matrix game", solve_stage_game)
