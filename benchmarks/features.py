"""Every feature through every interface, from small inputs to ten times the usual size.

Wall-clock seconds, so run it on a quiet machine. Each figure is the better of two tries, or the one
try of a slow case. Pass words to run only the cases whose names hold one.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from playwright.sync_api import Page, sync_playwright

import kibitz
from benchmarks.inference_instances import SPARSE_TASKS, random_machine, sparse_logs
from kibitz.core.games.catalogue import load_game
from kibitz.core.work.equilibrium import EquilibriumRequest, solve_stage_game
from kibitz.service.warm_up import warm_up
from tests.service.servers import KIBITZ, Service

SEED = 20_270_102
SLOW_SECONDS = 2


class Case(NamedTuple):
    name: str
    python: Callable[[], object]
    command: list[str] | None
    path: str
    body: dict[str, Any] | Path  # a file is uploaded


def job(name: str, verb: str, path: str, subject: str, **fields: Any) -> Case:
    """A job whose first field is the command's argument."""
    settings = [f"--set={field}={json.dumps(value)}" for field, value in fields.items()]
    body = {"task" if verb == "advise" else "game": subject} | fields
    call = partial(getattr(kibitz, verb), subject, **fields)
    return Case(name, call, [verb, subject, *settings, "--json"], path, body)


def inferences(folder: Path, rng: np.random.Generator) -> Iterator[Case]:
    for episodes in (100, 1_000, 10_000):
        traces = sparse_logs(rng, SPARSE_TASKS["craft_t6"], episodes)
        log = folder / f"{episodes}.csv"
        with log.open("w") as file:
            file.write("episode,label,reward,terminated\n")
            for number, trace in enumerate(traces):
                ended = len(trace.labels) if trace.terminal else 0
                for step, (label, paid) in enumerate(zip(trace.labels, trace.rewards, strict=True)):
                    file.write(f"{number},{' '.join(label)},{paid:g},{int(step + 1 == ended)}\n")
        name = f"Infer 7 states from a CSV of {len(traces.letters):,} steps"
        command = ["infer", str(log), "--json"]
        yield Case(name, partial(kibitz.infer, log), command, "inferences", log)


def machines(folder: Path, rng: np.random.Generator) -> Iterator[Case]:
    for states in (10, 100):
        machine, file = random_machine(rng, states), folder / f"{states}.json"
        kibitz.save_machine(machine, file)
        document = machine.model_dump(mode="json")
        yield Case(
            f"Compare two machines of {states} states",
            partial(kibitz.diff, file, file),
            ["diff", str(file), str(file)],
            "machines/compare",
            {"first": document, "second": document},
        )
        yield Case(
            f"Draw a machine of {states} states",
            partial(kibitz.save_machine, machine, folder / "drawn.svg"),
            ["convert", str(file), "--to", "svg"],
            "machines/draw",
            {"machine": document},
        )


def stage_games(rng: np.random.Generator) -> Iterator[Case]:
    for size in (4, 100):
        first = rng.random((size, size))
        body = {"payoffs": [first.tolist(), (-first).tolist()]}

        def solve(body: dict[str, Any] = body) -> object:
            return solve_stage_game(EquilibriumRequest(**body))

        yield Case(f"A {size}x{size} zero-sum stage game", solve, None, "equilibria", body)


def jobs() -> Iterator[Case]:
    factory = load_game("factory")
    ego = factory.players[0]
    asked = {"propositions": factory.seen_by(ego), "llm": {"backend": "mock"}}
    yield job("Advice from the mock", "advise", "dfas", str(ego.task), **asked)
    for game, algorithm, episodes in [
        ("factory", "stochq-plan", 300),
        ("factory", "stochq-plan", 5_000),
        ("factory-large", "stochq-plan", 2_000),
        ("factory", "stochq-rm", 100_000),
        ("factory", "stochq-rm", 1_000_000),
        ("factory-large", "stochq-rm", 100_000),
    ]:
        name = f"Train `{algorithm}` on `{game}`, {episodes:,} episodes"
        yield job(name, "train", "runs", game, algorithm=algorithm, episodes=episodes, seed=SEED)
    for game, method in [
        ("factory", "evaluate"),
        ("factory-large", "evaluate"),
        ("soccer", "shapley"),
        ("factory-large", "nash-value-iteration"),
        ("congestion", "classify"),
    ]:
        yield job(f"Analyse `{game}`: `{method}`", "analyse", "analyses", game, method=method)
    arms = {name: {"algorithm": name, "episodes": 10_000} for name in ("stochq-rm", "qrm-sg")}
    yield Case(
        "An experiment of 2 arms and 5 seeds on `factory`",
        partial(kibitz.compare, "factory", arms=arms, seeds=list(range(5))),
        ["compare", "factory", "--seeds=5", "--episodes=10000", *(f"--arm={a}" for a in arms)],
        "experiments",
        {"game": "factory", "arms": arms, "seeds": list(range(5))},
    )


def timed(action: Callable[[], Any]) -> tuple[float, Any]:
    best = float("inf")
    for _ in range(2):
        started = time.perf_counter()
        answer = action()
        best = min(best, time.perf_counter() - started)
        if best > SLOW_SECONDS:
            break
    return best, answer


def over_http(service: Service, case: Case) -> dict[str, Any]:
    if isinstance(case.body, Path):
        sent = {"files": {"file": (case.body.name, case.body.read_bytes())}}
    else:
        sent = {"json": case.body}
    answer = service.http.post(f"/v1/{case.path}?wait=600", **sent).raise_for_status().json()
    assert answer.get("status", "succeeded") == "succeeded", answer
    return answer


def show(page: Page, url: str, answer: dict[str, Any]) -> None:
    page.goto("about:blank")
    page.goto(f"{url}/#/jobs/{answer['id']}")
    page.locator("main section.card").first.wait_for()
    if answer["kind"] in ("run", "experiment"):
        page.locator(".scatterlayer .trace").first.wait_for(state="attached")
    if answer["kind"] in ("run", "inference", "dfa"):
        page.locator("g.state").first.wait_for()


def row(case: Case, service: Service, page: Page, folder: Path) -> str:
    python, _ = timed(case.python)
    run = partial(subprocess.run, cwd=folder, check=True, capture_output=True)
    command = case.command and timed(partial(run, [KIBITZ, *case.command]))[0]
    http, answer = timed(partial(over_http, service, case))
    shown = timed(partial(show, page, service.url, answer))[0] if "id" in answer else None
    cells = [f"{seconds:.3g}" if seconds else "" for seconds in (python, command, http, shown)]
    return f"| {case.name} | {' | '.join(cells)} |"


def main(*words: str) -> None:
    warm_up()
    rng = np.random.default_rng(SEED)
    with (
        tempfile.TemporaryDirectory() as scratch,
        Service(folder := Path(scratch)) as service,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page()
        print("| Work | Python | Command | HTTP | Page |\n|---|--:|--:|--:|--:|")
        cases = [*inferences(folder, rng), *machines(folder, rng), *stage_games(rng), *jobs()]
        for case in cases:
            if not words or any(word in case.name for word in words):
                print(row(case, service, page, folder), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
