"""Time and peak memory of reading trace files, beside the loops that a user would write.

Each reading runs in a process of its own. Pass the numbers of steps to change them.
"""

import csv
import json
import multiprocessing
import resource
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from kibitz.core.automata.formats.trace_files import load_traces
from kibitz.core.automata.traces import Trace, TraceSet

NAMES = ("key", "door", "coin", "lava", "goal")
EPISODE = 500
_Episode = list[tuple[list[str], float]]


def episodes(steps: int) -> Iterator[_Episode]:
    """Nine labels in ten are empty, and one step in fifty is paid."""
    generator = np.random.default_rng(0)
    labels = [[name] for name in NAMES] + [[]] * 45
    for _ in range(steps // EPISODE):
        drawn = generator.integers(len(labels), size=EPISODE).tolist()
        yield [(labels[at], float(at == 0)) for at in drawn]


def label_table(steps: int) -> Iterator[str]:
    yield "episode,step,label,reward,terminated\n"
    for number, episode in enumerate(episodes(steps)):
        for step, (label, reward) in enumerate(episode):
            yield f"{number},{step},{' '.join(label)},{reward},False\n"


def column_table(steps: int) -> Iterator[str]:
    yield f"episode,{','.join(NAMES)},reward\n"
    flags = {on: ",".join(str(int(name == on)) for name in NAMES) for on in ("", *NAMES)}
    for number, episode in enumerate(episodes(steps)):
        for label, reward in episode:
            yield f"{number},{flags[''.join(label)]},{reward}\n"


def json_list(steps: int) -> Iterator[str]:
    for number, episode in enumerate(episodes(steps)):
        labels, rewards = zip(*episode, strict=True)
        yield ("," if number else "[") + json.dumps({"labels": labels, "rewards": rewards})
    yield "]"


def read_with_dict_reader(path: Path) -> TraceSet:
    traces: dict[str, dict[str, list[object]]] = {}
    with path.open() as file:
        for row in csv.DictReader(file):
            trace = traces.setdefault(row["episode"], {"labels": [], "rewards": []})
            named = row["label"].split() if "label" in row else [n for n in NAMES if row[n] == "1"]
            trace["labels"].append(named)
            trace["rewards"].append(float(row["reward"]))
    return TraceSet.of(map(Trace.model_validate, traces.values()))


def read_with_json_loads(path: Path) -> TraceSet:
    return TraceSet.of(map(Trace.model_validate, json.loads(path.read_bytes())))


def measure(read: Callable[[Path], TraceSet], path: Path) -> tuple[float, float]:
    """CPU seconds, and the process's peak memory in MB."""
    start = time.process_time()
    read(path)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    sizes = [int(argument) for argument in sys.argv[1:]] or [1_000_000, 10_000_000]
    forms = {
        "table, `label` column": (label_table, read_with_dict_reader),
        "table, 0/1 columns": (column_table, read_with_dict_reader),
        "JSON list": (json_list, read_with_json_loads),
    }
    print("| File | Steps | Size (MB) | Seconds | Peak (MB) | Plain Python (s) | Its peak (MB) |")
    print("|---|---|---|---|---|---|---|")
    with (
        tempfile.TemporaryDirectory() as folder,
        multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool,
    ):
        path = Path(folder, "log")
        for form, (write, plain) in forms.items():
            for steps in sizes:
                with path.open("w") as file:
                    file.writelines(write(steps))
                readers = [load_traces, plain] if steps == min(sizes) else [load_traces]
                cells = ["{:.2f} | {:.0f}".format(*pool.apply(measure, (r, path))) for r in readers]
                figures = " | ".join([*cells, " | "][:2])
                print(f"| {form} | {steps:,} | {path.stat().st_size / 1e6:.0f} | {figures} |")


if __name__ == "__main__":
    main()
