"""Inference on generated instances, beside AALpy and the textbook encoding.

python -m benchmarks.inference [PART ...] [--seed N] [--abbadingo FOLDER]
"""

import argparse
import resource
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks import inference_textbook as textbook
from benchmarks.inference_instances import (
    SPARSE_TASKS,
    chain,
    dense_logs,
    random_machine,
    random_play,
    same_on,
    sparse_logs,
)
from kibitz.core.automata.formats.trace_files import load_traces
from kibitz.core.automata.machines import DFA
from kibitz.core.automata.replay import NOWHERE, mistaken_steps
from kibitz.core.games.catalogue import load_advice
from kibitz.core.work.context import Context
from kibitz.core.work.inference import InferenceRequest, infer

CUT_OFF = 250  # times our own CPU time, for the textbook encoding
UNPROVEN = {"patience": 500}  # stops soon after the last better machine


def timed(function, *arguments, **keywords):
    started = time.process_time()
    return function(*arguments, **keywords), time.process_time() - started


def learn(traces, **options):
    """The result, its CPU seconds, and those until a machine of its size was first reported."""
    started, first_reported = time.process_time(), {}

    def note(progress):
        first_reported.setdefault(progress["states"], time.process_time() - started)

    result = infer(InferenceRequest(traces=traces, **options), Context(report=note))
    return result, time.process_time() - started, first_reported.get(result.states, 0.0)


def heading(*columns):
    print()
    row(*columns)
    print("|" + "---|" * len(columns))


def row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def peers(rng):
    from aalpy.learning_algs import run_GSM

    heading("States", "Traces", "kibitz", "AALpy", "Ratio", "Textbook", "Ratio")
    for states, count in [(8, 300), (8, 1000), (10, 300), (10, 1000), (12, 300), (12, 1000)]:
        documents = dense_logs(rng, random_machine(rng, states), count).documents()
        runs = [timed(lambda d=documents: infer(InferenceRequest(traces=d))) for _ in range(3)]
        result, ours = runs[0][0], median(seconds for _, seconds in runs)
        episodes = textbook.episodes_of(documents)
        options = {"output_behavior": "mealy", "data_format": "io_traces"}
        merging = median(timed(run_GSM, episodes, **options)[1] for _ in range(3))
        size, slow = timed(textbook.fewest_states, episodes, CUT_OFF * ours)
        assert result.minimal
        assert size in (None, result.states)
        over = "" if size else "over "
        aalpy = (f"{merging * 1e3:.0f} ms", f"{merging / ours:.1f}")
        sat = (f"{over}{slow:.1f} s", f"{over}{slow / ours:.0f}")
        row(result.states, count, f"{ours * 1e3:.0f} ms", *aalpy, *sat)


def large(rng):
    heading("States", "Traces", "Found", "True", "Found after", "Lower bound", "CPU in all")
    for states, count in [(40, 6000)] * 3 + [(100, 6000), (200, 6000), (200, 60_000)]:
        truth = random_machine(rng, states)
        traces = dense_logs(rng, truth, count)
        result, seconds, found = learn(traces)
        true = "yes" if same_on(traces.alphabet, truth, result.machine) else "no"
        times = (f"{found:.2f} s", result.lower_bound, f"{seconds:.2f} s")
        row(states, f"{count:,}", result.states, true, *times)


def _sparse_instances(rng):
    for name, truth in SPARSE_TASKS.items():
        yield name, lambda truth=truth: (truth, sparse_logs(rng, truth))
    for count in (1000, 300):
        yield f"pacman, {count:,} episodes", lambda count=count: random_play(rng, "pacman", count)


def sparse(rng, repeats=5):
    heading("Task", "States", "True size", "True machine", "Found after (median, worst)")
    for name, draw in _sparse_instances(rng):
        sized, true, times = 0, 0, []
        for _ in range(repeats):
            truth, traces = draw()
            result, _, found = learn(traces, **UNPROVEN)
            sized += result.states == len(truth.states)
            true += same_on(traces.alphabet, truth, result.machine)
            times.append(found)
        counts = (f"{count} of {repeats}" for count in (sized, true))
        row(name, len(truth.states), *counts, f"{median(times):.2f} s, {max(times):.2f} s")


def proofs(rng):
    heading("Task", "States", "Lower bound", "CPU", "With `empty_label_stays`", "CPU")
    for name, draw in list(_sparse_instances(rng))[:-1]:
        _, traces = draw()
        plain, stated = learn(traces), learn(traces, empty_label_stays=True)
        cells = [(result.lower_bound, f"{seconds:.1f} s") for result, seconds, _ in (plain, stated)]
        row(name, plain[0].states, *cells[0], *cells[1])


def _whole_task(machine):
    edges = [edge.model_dump(exclude={"reward"}) for edge in machine.transitions]
    fields = {"propositions": machine.propositions, "initial": machine.initial}
    return DFA(**fields, accepting=machine.terminal, transitions=edges)


def advice(rng, repeats=3):
    craft, pacman = SPARSE_TASKS["craft_t10"], load_advice("pacman")
    tasks = {
        "craft_t10": (lambda n: sparse_logs(rng, craft, n), chain("a", "c"), _whole_task(craft)),
        "pacman": (
            lambda n: random_play(rng, "pacman", n)[1],
            *(pacman[kind]["ego"] for kind in ("partial", "full")),
        ),
    }
    heading("Task", "Advice", "Episodes needed (median, range)", "Found after, from 600 (median)")
    for name, (draw, partial, full) in tasks.items():
        fresh, logs = draw(2000), [draw(600) for _ in range(repeats)]
        for kind, dfas in {"none": [], "partial": [partial], "full": [full]}.items():
            needed = [_episodes_needed(each, fresh, dfas) for each in logs]
            found = median(learn(each, advice=dfas, **UNPROVEN)[2] for each in logs)
            row(name, kind, f"{median(needed)} ({min(needed)} to {max(needed)})", f"{found:.2f} s")


def _episodes_needed(traces, fresh, dfas):
    """The first of these counts from which the machine gets 99% of fresh episodes right."""
    for count in (5, 10, 20, 40, 80, 160, 320, 600):
        result, _, _ = learn(traces.select(range(count)), advice=dfas, **UNPROVEN)
        if (mistaken_steps(result.machine, fresh) == NOWHERE).mean() >= 0.99:
            return count
    return float("inf")


def scale(rng):
    heading("Logs", "Steps", "States", "Lower bound", "CPU", "Peak memory of the process")
    truth, craft = random_machine(rng, 12), SPARSE_TASKS["craft_t10"]
    for millions in (1, 3, 10):
        for name, traces, options in (
            ("random machine", dense_logs(rng, truth, 18_200 * millions), {}),
            ("craft_t10", sparse_logs(rng, craft, 3_350 * millions), UNPROVEN),
        ):
            result, seconds, _ = learn(traces, **options)
            peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
            sizes = (f"{len(traces.letters):,}", result.states, result.lower_bound)
            row(name, *sizes, f"{seconds:.2f} s", f"{peak:.2f} GB")


def abbadingo(folder):
    heading("File", "States", "Lower bound", "CPU")
    for path in sorted(folder.glob("res*")):
        result, seconds, _ = learn(load_traces(path))
        row(path.name, result.states, result.lower_bound, f"{seconds:.2f} s")


def main():
    parts = {part.__name__: part for part in (scale, peers, large, sparse, proofs, advice)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts), metavar="|".join(parts))
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--abbadingo", type=Path, help="a folder of DFAMiner's res*.txt files")
    arguments = parser.parse_args()
    learn(sparse_logs(np.random.default_rng(0), SPARSE_TASKS["craft_t6"], 20), **UNPROVEN)
    for name in arguments.parts:
        parts[name](np.random.default_rng([arguments.seed, *name.encode()]))
    if arguments.abbadingo:
        abbadingo(arguments.abbadingo)


if __name__ == "__main__":
    main()
