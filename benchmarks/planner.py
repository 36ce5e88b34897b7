"""Episodes and time until `stochq-plan` is at equilibrium, beside `stochq-rm`.

    python -m benchmarks.planner [--seeds N] [--keep FILE] [--games GAME ...] [--arms ARM ...]

With `--keep`, runs that the file holds are not made again, and new ones are added to it.
"""

import argparse
import json
import resource
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

from benchmarks.planner_games import other_layout, random_table, with_slip
from kibitz.core.games.catalogue import load_advice
from kibitz.core.work.context import Context
from kibitz.core.work.run import RunRequest, train

GOAL, FIRST_SEED = 0.02, 1000
STAYS = 1.5  # A run goes on to this many times the episodes from which its gap has been small.
MOST = {"stochq-plan": 20_000, "stochq-rm": 300_000}
# A point of the curve costs seconds on the large grid, so it has fewer than ten a decade.
LARGE_CHECKS = {"stochq-plan": 200, "stochq-rm": 10_000}
ARMS = {
    "none": ("stochq-plan", "none"),
    "partial": ("stochq-plan", "partial"),
    "wrong": ("stochq-plan", "wrong"),
    "paper": ("stochq-rm", "none"),
}
BUNDLED = ["factory", "pacman", "pursuit", "factory-large"]
UNTUNED = {
    **{f"{name}, moved": lambda seed, name=name: other_layout(name, seed) for name in BUNDLED},
    **{f"{name}, slip 0.2": lambda seed, name=name: with_slip(name, 0.2) for name in BUNDLED},
    **{
        f"random table, {interests}": lambda seed, each=interests: random_table(seed, each, 10, 2)
        for interests in ("alone", "opposed", "mixed")
    },
}


class SettledError(Exception):
    """Ends a run from its progress report."""


def settled_at(curve):
    """The first point from which the gap stays small, or None."""
    settled = None
    for point in curve:
        settled = (settled or point) if point["nash_gap"] <= GOAL else None
    return settled


def run(name, algorithm, advice, seed):
    """Its curve. Each point has the CPU seconds so far, which include measuring the curve."""
    request = RunRequest(
        game=UNTUNED[name](seed) if name in UNTUNED else name,
        algorithm=algorithm,
        episodes=MOST[algorithm],
        seed=seed,
        check_every=LARGE_CHECKS[algorithm] if "large" in name else None,
        advice=advice if advice == "none" else load_advice(name)[advice],
    )
    curve, started = [], time.process_time()

    def report(progress):
        for point in progress["curve"][len(curve) :]:
            kept = {field: point[field] for field in ("episodes", "nash_gap", "estimated_gap")}
            curve.append(kept | {"seconds": time.process_time() - started})
        settled = settled_at(curve)
        if settled and curve[-1]["episodes"] >= STAYS * settled["episodes"]:
            raise SettledError

    with suppress(SettledError):
        train(request, Context(report=report))
    return curve


def summary(curves):
    """The median episodes with their range, the median seconds, and the number of runs."""
    unsettled = {"episodes": float("inf"), "seconds": float("inf")}
    points = [settled_at(curve) or unsettled for curve in curves]
    episodes = sorted(point["episodes"] for point in points)
    text = f"{median(episodes):,.0f} ({episodes[0]:,.0f} to {episodes[-1]:,.0f})"
    seconds = median(point["seconds"] for point in points)
    return f"{text} | {seconds:.1f} | {len(curves)}".replace("inf", "never")


def print_episodes(cells):
    print("| Game | Method | Advice | Episodes | CPU seconds | Runs |\n|---|---|---|--:|--:|--:|")
    for (name, algorithm, advice), curves in cells.items():
        print(f"| {name} | `{algorithm}` | {advice} | {summary(curves)} |")


def print_trust(cells):
    print("\n| Estimate | Points | Exact gap at most the estimate | At most 0.02 | Largest |")
    print("|---|--:|--:|--:|--:|")
    points = [point for curves in cells.values() for curve in curves for point in curve]
    pairs = [(p["estimated_gap"], p["nash_gap"]) for p in points if p["estimated_gap"] is not None]
    for low, high in ((-1, 0.01), (0.01, GOAL), (GOAL, 0.1), (0.1, float("inf"))):
        if within := [pair for pair in pairs if low < pair[0] <= high]:
            covered = sum(exact <= estimate + 1e-6 for estimate, exact in within) / len(within)
            small = sum(exact <= GOAL for _, exact in within) / len(within)
            print(
                f"| {max(low, 0)} to {high} | {len(within)} | {covered:.0%} | {small:.0%} "
                f"| {max(exact for _, exact in within):.3f} |"
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", nargs="+", default=[*BUNDLED, *UNTUNED])
    parser.add_argument("--arms", nargs="+", default=[*ARMS], choices=ARMS)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--keep", type=Path)
    options = parser.parse_args()
    lines = options.keep.read_text().splitlines() if options.keep and options.keep.exists() else []
    kept, cells = {tuple(key): curve for key, curve in map(json.loads, lines)}, {}
    for algorithm in MOST:  # Compile first.
        train(RunRequest(game="factory", algorithm=algorithm, episodes=200))
    for seed in range(FIRST_SEED, FIRST_SEED + options.seeds):
        for name in options.games:
            for arm in ["none"] if name in UNTUNED else options.arms:
                key = (name, *ARMS[arm], seed)
                curve = kept.get(key) or run(*key)
                if options.keep and key not in kept:
                    with options.keep.open("a") as file:
                        print(json.dumps([key, curve]), file=file)
                cells.setdefault(key[:3], []).append(curve)
    print_episodes(cells)
    print_trust(cells)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main()
