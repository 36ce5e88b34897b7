"""The estimated gap beside the exact one, for policies of every quality.

Each game is estimated both ways: as a game too large to certify would be, and as an environment
that comes with no model.
"""

import json

from kibitz.core.equilibria.certificate import measure_gap
from kibitz.core.games.catalogue import load_game
from kibitz.core.games.environments.environment import Environment
from kibitz.core.games.environments.game_env import GameEnv
from kibitz.core.games.policy import Policy
from kibitz.core.work.run import RunRequest, train
from kibitz.core.work.run_estimate import Estimator
from kibitz.core.work.run_result import Estimate
from kibitz.core.work.run_setup import build_learner

CASES = [
    ("factory", "stochq-rm", 300),
    ("factory", "stochq-rm", 3_000),
    ("factory", "nash-q", 3_000),
    ("pacman", "stochq-rm", 3_000),
    ("pacman", "nash-qas", 3_000),
]


def as_environment(name: str) -> Environment:
    """A bundled game, with its machines and its table hidden."""
    env = GameEnv(name)
    game, first = env.game, env.possible_agents[0]
    options = {"state": lambda _, infos: infos[first]["state"], "gamma": game.gamma}
    if not any(player.machine for player in game.players):
        return Environment(env, **options)
    return Environment(
        env,
        lambda _, infos: [name for info in infos.values() for name in info["label"]],
        game.meanings,
        sees={player.name: list(game.seen_by(player)) for player in game.players},
        task_reward=lambda reward, info: info["task_reward"],
        task_ended=lambda terminated, info: info["task_ended"],
        **options,
    )


def with_the_model(name: str, algorithm: str, episodes: int) -> tuple[float, Estimate]:
    """The exact gap of a run's policy, and the estimate."""
    model = load_game(name).compile()
    learner = build_learner(RunRequest(game=name, algorithm=algorithm), model, {})
    learner.train(episodes)
    policy = learner.policy()
    estimate = Estimator(model, learner, seed=0).for_the_result(policy, "")["estimate"]
    return measure_gap(model, policy).nash_gap, estimate


def with_no_model(name: str, algorithm: str, episodes: int) -> tuple[float, Estimate]:
    result = train(RunRequest(game=as_environment(name), algorithm=algorithm, episodes=episodes))
    model, policy = load_game(name).compile(), result.policy.document()
    rows = [row for row in policy["rows"] if row["state"] != "ended"]
    policy["rows"] = [row | {"state": json.loads(row["state"])} for row in rows]
    return measure_gap(model, Policy.model_validate(policy).table(model)).nash_gap, result.estimate


def main() -> None:
    print("| Game | Method | Episodes | Exact | With the model | Exact | With no model |")
    print("|---|---|---|---|---|---|---|")
    for name, algorithm, episodes in CASES:
        pairs = (each(name, algorithm, episodes) for each in (with_the_model, with_no_model))
        cells = [
            f"{gap:.3f} | {e.gap_lower_bound:.3f} ± {e.standard_error:.3f}" for gap, e in pairs
        ]
        print(f"| `{name}` | `{algorithm}` | {episodes:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
