"""From a log of events and rewards to the reward machine behind it.

Give it a trace file, or none to have it write a log of its own. It draws machine.svg.
"""

import csv
import random
import sys
from pathlib import Path

import kibitz


def write_log(path: Path) -> None:
    """A robot wanders. It is paid for bringing coffee to the office, and ruined by a plant."""
    generator = random.Random(0)
    with path.open("w", newline="") as file:
        log = csv.writer(file)
        log.writerow(["episode", "label", "reward", "terminated"])
        for episode in range(200):
            has_coffee = False
            for _ in range(50):
                (event,) = generator.choices(
                    ["", "coffee", "office", "mail", "plant"], [20, 2, 2, 2, 1]
                )
                delivered = has_coffee and event == "office"
                has_coffee |= event == "coffee"
                ended = delivered or event == "plant"
                log.writerow([episode, event, int(delivered), ended])
                if ended:
                    break


def main() -> None:
    log = Path(sys.argv[1] if len(sys.argv) > 1 else "example-log.csv")
    if len(sys.argv) == 1:
        write_log(log)
    result = kibitz.infer(log)
    print(f"{result.states} states; the log needs at least {result.lower_bound}")
    for edge in result.machine.transitions:
        print(f"  {edge.source} -> {edge.to} on {edge.when}, paying {edge.reward:g}")
    for warning in result.warnings:
        print("warning:", warning.message)
    kibitz.save_machine(result.machine, "machine.svg")
    print(result.machine.model_dump_json())


if __name__ == "__main__":
    main()
