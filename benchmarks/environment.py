"""What learning adds to each step of a user's environment, in CPU time.

A run's calls to the environment are recorded, then replayed on the bare environment. All the rest
counts as added: the labeller, inference of machines, and for the whole run, the estimates.
"""

import time
from collections.abc import Callable
from typing import Any

import gymnasium

from benchmarks.gap_estimate import as_environment
from examples.own_pettingzoo_env import Depot, labeller
from kibitz.core.games.environments.environment import Environment
from kibitz.core.work.run import RunRequest, train
from kibitz.core.work.run_setup import build_learner

Call = tuple[str, Any]


def depot() -> Environment:
    return Environment(Depot(), labeller, ["switch", "store", "dock"])


def frozen_lake() -> Environment:
    def at_goal(observation: int, info: Any) -> list[str]:
        return ["goal"] if observation == 15 else []

    return Environment(gymnasium.make("FrozenLake-v1"), at_goal, ["goal"])


CASES = {
    "depot (PettingZoo, arrays)": (depot, 3_000),
    "factory (PettingZoo, strings)": (lambda: as_environment("factory"), 1_000),
    "FrozenLake (Gymnasium)": (frozen_lake, 5_000),
}


def learn(request: RunRequest) -> None:
    build_learner(request, request.game, {}).train(request.episodes)


def recorded(environment: Environment) -> list[Call]:
    """The list that its calls will be added to."""
    env, calls = environment.env, []
    reset, step = env.reset, env.step
    env.reset = lambda seed: (calls.append(("reset", seed)), reset(seed=seed))[1]
    env.step = lambda actions: (calls.append(("step", actions)), step(actions))[1]
    return calls


def replay(env: Any, calls: list[Call]) -> None:
    for name, argument in calls:
        if name == "step":
            env.step(argument)
        else:
            env.reset(seed=argument)


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def measure(
    work: Callable[[RunRequest], object], make: Callable[[], Environment], **options: Any
) -> tuple[int, float, float]:
    """Steps, then microseconds a step: the environment's own, and those added."""
    calls = recorded(watched := make())
    work(RunRequest(game=watched, **options))  # This also loads the kernels.
    steps = sum(name == "step" for name, _ in calls)
    own = seconds(replay, make().env, calls)
    calls.clear()
    whole = seconds(work, RunRequest(game=make(), **options))
    return steps, 1e6 * own / steps, 1e6 * (whole - own) / steps


def main() -> None:
    print("| Environment | Method | Steps | Its own (µs) | Added by learning | By the whole run |")
    print("|---|---|---|---|---|---|")
    for name, (make, episodes) in CASES.items():
        for algorithm in ("stochq-rm", "stochq-plan", "nash-q"):
            steps, own, added = measure(learn, make, algorithm=algorithm, episodes=episodes)
            in_all = measure(train, make, algorithm=algorithm, episodes=episodes)[2]
            figures = f"{steps:,} | {own:.1f} | {added:.1f} | {in_all:.1f}"
            print(f"| {name} | `{algorithm}` | {figures} |", flush=True)


if __name__ == "__main__":
    main()
