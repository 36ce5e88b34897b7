"""Policy gradient and MADDPG on games that they should solve: python -m benchmarks.baselines"""

from kibitz.core.work.experiment import ExperimentRequest, compare

CASES = (
    ("congestion", "policy-gradient, exact", {"gradient": "exact", "episodes": 400}, 1),
    ("congestion", "policy-gradient, sampled", {"episodes": 100_000}, 10),
    ("congestion", "maddpg-sg", {"algorithm": "maddpg-sg"}, 3),
)


def main() -> None:
    print("| Game | Method | Episodes | Seeds | Median gap | Largest gap |")
    print("|---|---|--:|--:|--:|--:|")
    for game, name, options, seeds in CASES:
        arms = {name: options | {"check_every": 100_000}}
        request = ExperimentRequest(game=game, arms=arms, seeds=list(range(seeds)))
        arm = compare(request, workers=1).arms[name]
        gaps = arm.summary.nash_gap.median, max(run.nash_gap for run in arm.runs)
        cells = [game, name, f"{arm.options['episodes']:,}", seeds, *(f"{gap:.2g}" for gap in gaps)]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    main()
