"""What a small command costs, beside the least that any such program could.

The commands take turns, and each figure is the least CPU time of its rounds.
"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 5
KIBITZ = str(Path(sys.executable).with_name("kibitz"))
FILES = {
    "empty.py": "import typer\n\ndef main():\n    pass\n\ntyper.run(main)\n",
    "kernel.py": "import numba\nimport numpy\n\n@numba.njit(cache=True)\ndef first(values):\n"
    "    return values[0]\n\nfirst(numpy.zeros(1))\n",
    "log.csv": "episode,label,reward\n1,door,0\n1,key,0\n1,door,1\n2,key,0\n2,,0\n2,door,1\n",
}
BASELINES = {
    "an empty typer program": [sys.executable, "empty.py", "--help"],
    "one cached numba kernel": [sys.executable, "kernel.py"],
}
COMMANDS = {
    "--help": "an empty typer program",
    "infer log.csv": "one cached numba kernel",
    "infer log.csv --json": "one cached numba kernel",
    "train office-coffee --episodes 100": "one cached numba kernel",
    "train factory --episodes 100": "one cached numba kernel",
}


def cpu_seconds(command: list[str], folder: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    programs = BASELINES | {line: [KIBITZ, *line.split()] for line in COMMANDS}
    least = dict.fromkeys(programs, float("inf"))
    with tempfile.TemporaryDirectory() as folder:
        for name, text in FILES.items():
            Path(folder, name).write_text(text)
        for _ in range(ROUNDS):
            for name, command in programs.items():
                least[name] = min(least[name], cpu_seconds(command, folder))
    print("| Command | Seconds | Beside | Seconds | Ratio |\n|---|---|---|---|---|")
    for line, baseline in COMMANDS.items():
        ours, theirs = least[line], least[baseline]
        print(f"| `kibitz {line}` | {ours:.2f} | {baseline} | {theirs:.2f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
