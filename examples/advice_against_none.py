"""Does advice help? Train with partial, wrong and no advice, and count episodes to a small gap.

Give it a bundled game and a number of seeds. It draws nash_gap.svg.
"""

import sys
from pathlib import Path

import kibitz
from kibitz.core.work.experiment_plots import plot


def main(game: str = "factory", seeds: str = "6") -> None:
    arms = {
        advice: {"advice": advice, "stop_at_gap": 0.02} for advice in ("partial", "wrong", "none")
    }
    result = kibitz.compare(game, arms, range(int(seeds)))
    for advice, arm in result.arms.items():
        episodes = [run.episodes_to(result.target_gap) or "never" for run in arm.runs]
        print(f"{advice} advice, episodes until the gap was {result.target_gap}:", *episodes)
    Path("nash_gap.svg").write_bytes(plot(result))


# The runs go to other processes, which import this file.
if __name__ == "__main__":
    main(*sys.argv[1:])
