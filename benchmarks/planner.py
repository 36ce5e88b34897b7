"""Episodes and time until `stochq-plan` is at equilibrium, beside `stochq-rm`.

    python -m benchmarks.planner [--seeds N] [--keep FILE] [--games GAME ...] [--arms ARM ...]

With `--keep`, runs that the file holds are not made again, and new ones are added to it.
"""

import argparse
import json
import resource
import time
from contextlib import suppress
from math import inf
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
LARGE_CHECKS = {"stochq-plan": 100, "stochq-rm": 10_000}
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
SELF_STOPPED = ["factory", "pacman", "pursuit", "random table, alone", "random table, opposed"]


class SettledError(Exception):
    """Ends a run from its progress report."""


def settled_at(curve):
    """The first point from which the gap stays small, or None."""
    settled = None
    for point in curve:
        settled = (settled or point) if is_small(point["nash_gap"]) else None
    return settled


def is_small(gap):
    """There is none while wrong machines make the product too large, or an estimate is withheld."""
    return gap is not None and gap <= GOAL


def stopped_at(curve):
    """The point at which `stop_at_estimated_gap` would end the run, or None."""
    return next((point for point in curve if is_small(point["estimated_gap"])), None)


def waits_for_its_estimate(name, algorithm, advice):
    return (algorithm, advice) == ARMS["none"] and name in SELF_STOPPED


def request_for(name, algorithm, advice, seed, episodes, check_every):
    return RunRequest(
        game=UNTUNED[name](seed) if name in UNTUNED else name,
        algorithm=algorithm,
        episodes=episodes,
        seed=seed,
        check_every=check_every,
        advice=advice if advice == "none" else load_advice(name)[advice],
    )


def run(name, algorithm, advice, seed):
    """Its curve."""
    every, curve = LARGE_CHECKS[algorithm] if "large" in name else None, []

    def report(progress):
        for point in progress["curve"][len(curve) :]:
            curve.append({key: point[key] for key in ("episodes", "nash_gap", "estimated_gap")})
        settled = settled_at(curve)
        if waits_for_its_estimate(name, algorithm, advice) and not stopped_at(curve):
            return
        if settled and curve[-1]["episodes"] >= STAYS * settled["episodes"]:
            raise SettledError

    with suppress(SettledError):
        request = request_for(name, algorithm, advice, seed, MOST[algorithm], every)
        train(request, Context(report=report))
    return curve


def seconds_for(cell, episodes):
    """The CPU time of one run of that length, with its certificate but no curve."""
    started = time.process_time()
    train(request_for(*cell, FIRST_SEED, episodes, episodes))
    return time.process_time() - started


def print_episodes(cells):
    print("| Game | Method | Advice | Episodes | CPU seconds | Runs |\n|---|---|---|--:|--:|--:|")
    for cell, curves in cells.items():
        counts = sorted((settled_at(curve) or {"episodes": inf})["episodes"] for curve in curves)
        middle, (name, algorithm, advice) = median(counts), cell
        episodes = f"{middle:,.0f} ({counts[0]:,.0f} to {counts[-1]:,.0f})".replace("inf", "never")
        seconds = "" if middle == inf else f"{seconds_for(cell, int(middle)):.1f}"
        print(f"| {name} | `{algorithm}` | {advice} | {episodes} | {seconds} | {len(curves)} |")


def print_stops(cells):
    print(
        "\n| Game | Stopped | Episodes | Exact gap at most 0.02 | Largest |\n|---|--:|--:|--:|--:|"
    )
    for cell, curves in cells.items():
        stops = list(filter(None, map(stopped_at, curves)))
        if waits_for_its_estimate(*cell) and stops:
            gaps = [point["nash_gap"] for point in stops]
            print(
                f"| {cell[0]} | {len(stops)} of {len(curves)} "
                f"| {median(point['episodes'] for point in stops):,.0f} "
                f"| {sum(map(is_small, gaps))} | {max(gaps):.3f} |"
            )


def print_trust(cells):
    print("\n| Estimate | Points | Exact gap at most the estimate | At most 0.02 | Largest |")
    print("|---|--:|--:|--:|--:|")
    points = [point for curves in cells.values() for curve in curves for point in curve]
    pairs = [(point["estimated_gap"], point["nash_gap"]) for point in points]
    pairs = [pair for pair in pairs if None not in pair]
    for low, high in ((-1, 0.01), (0.01, GOAL), (GOAL, 0.1), (0.1, inf)):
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
    print_stops(cells)
    print_trust(cells)
    print(f"\nPeak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:,.0f} MB")


if __name__ == "__main__":
    main()
