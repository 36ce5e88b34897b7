"""Training steps a second, beside Algorithm 2 as a Python loop and OpenSpiel's Nash-Q.

Everybody plays `factory`. Times are CPU time, with compilation left out.
"""

import time
import warnings
from collections.abc import Callable, Iterator
from itertools import count

import nashpy
import numpy as np
from open_spiel.python import rl_environment, rl_tools
from open_spiel.python.algorithms import tabular_multiagent_qlearner as open_spiel_q
from quantecon import game_theory

from kibitz.core.games.catalogue import load_game
from kibitz.core.work.run import RunRequest, train

GAME = load_game("factory")
MODEL = GAME.compile()
ACTIONS, ALPHA, EPSILON = 4, 0.8, 0.25
EPISODES = 300_000
PEER_SECONDS = 5

Solver = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def execute(
    state: int, memory: int, actions: list[int], generator: np.random.Generator
) -> tuple[int, int, np.ndarray]:
    """The next state, the true machines' next state and the rewards, by table look-ups."""
    dynamics, joint = MODEL.dynamics, actions[0] * ACTIONS + actions[1]
    outcome, left = dynamics.first_outcome[state, joint], generator.random()
    while (left := left - dynamics.probability[outcome]) > 1e-12:
        outcome += 1
    letter = dynamics.letter[outcome]
    tasks = MODEL.tasks
    return (
        dynamics.successor[outcome],
        tasks.successor[memory, letter],
        tasks.reward[memory, letter],
    )


def algorithm_2(solve: Solver) -> Iterator[None]:
    """The paper's loop, yielding at each step: each agent keeps both tables, so four solves."""
    generator = np.random.default_rng(0)
    shape = (len(MODEL.state_names), len(MODEL.tasks.over), 2, ACTIONS, ACTIONS)
    initial = generator.random(shape)  # nashpy's pivoting can cycle on tables of zeros.
    q = [initial, initial.copy()]
    while True:
        state, memory = MODEL.dynamics.start_states[0], 0
        for _ in range(GAME.episode_length):
            actions = []
            for agent in range(2):
                play = solve(*q[agent][state, memory])[agent]
                explores = generator.random() < EPSILON
                draw = generator.random()
                chosen = int(draw * ACTIONS) if explores else play.cumsum().searchsorted(draw)
                actions.append(min(chosen, ACTIONS - 1))
            reached, remembered, rewards = execute(state, memory, actions, generator)
            over = MODEL.tasks.over[remembered]
            for table in q:
                first, second = solve(*table[reached, remembered])
                values = 0 if over else first @ table[reached, remembered] @ second
                entry = table[state, memory, :, actions[0], actions[1]]
                entry += ALPHA * (rewards + GAME.gamma * values - entry)
            state, memory = reached, remembered
            yield
            if over:
                break


def on_nashpy(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # On near-ties it can return vectors of the wrong length; another label then serves.
    answers = nashpy.Game(first, second).lemke_howson_enumeration()
    return next(answer for answer in answers if len(answer[0]) == len(answer[1]) == ACTIONS)


def on_quantecon(first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    players = [game_theory.Player(first), game_theory.Player(second.T)]
    return game_theory.lemke_howson(game_theory.NormalFormGame(players))


def open_spiel_nash_q() -> Iterator[None]:
    generator = np.random.default_rng(0)
    agents = [
        open_spiel_q.MultiagentQLearner(
            player,
            2,
            [ACTIONS] * 2,
            open_spiel_q.TwoPlayerNashSolver(),
            step_size=ALPHA,
            epsilon_schedule=rl_tools.ConstantSchedule(EPSILON),
            discount_factor=GAME.gamma,
        )
        for player in range(2)
    ]
    while True:
        state, memory, rewards, actions = MODEL.dynamics.start_states[0], 0, np.zeros(2), [0, 0]
        for step in count():
            last = step == GAME.episode_length or MODEL.tasks.over[memory]
            seen = {"info_state": [[state]] * 2, "legal_actions": [list(range(ACTIONS))] * 2}
            kind = rl_environment.StepType.LAST if last else rl_environment.StepType.MID
            moment = rl_environment.TimeStep(seen, rewards, [GAME.gamma] * 2, kind)
            outputs = [agent.step(moment, actions) for agent in agents]
            if last:
                break
            actions = [output.action for output in outputs]
            state, memory, rewards = execute(state, memory, actions, generator)
            yield


def peer_rate(steps: Iterator[None]) -> float:
    next(steps)
    started = time.process_time()
    for done, _ in enumerate(steps, 1):
        if (spent := time.process_time() - started) > PEER_SECONDS:
            return done / spent
    raise AssertionError("a peer's loop never ends")


def own_rates(algorithm: str) -> tuple[float, float]:
    """Steps a second of training alone, and of the whole run with its curve and certificate."""
    train(RunRequest(game="factory", algorithm=algorithm, episodes=1000))
    started = time.process_time()
    result = train(RunRequest(game="factory", algorithm=algorithm, episodes=EPISODES, seed=1))
    whole = time.process_time() - started
    return result.steps / (whole * result.training_seconds / result.seconds), result.steps / whole


def main() -> None:
    warnings.simplefilter("ignore")
    paper_peers = {
        "Algorithm 2 on nashpy": peer_rate(algorithm_2(on_nashpy)),
        "Algorithm 2 on QuantEcon": peer_rate(algorithm_2(on_quantecon)),
    }
    contests = {
        "qrm-sg": paper_peers,
        "stochq-rm": paper_peers,
        "nash-q": {"OpenSpiel's Nash-Q": peer_rate(open_spiel_nash_q())},
    }
    print("| Method | Steps/s | Whole run | Peer | Its steps/s | Ratio | Whole run |")
    print("|---|--:|--:|---|--:|--:|--:|")
    for algorithm, peers in contests.items():
        alone, whole = own_rates(algorithm)
        for peer, rate in peers.items():
            print(
                f"| `{algorithm}` | {alone:,.0f} | {whole:,.0f} | {peer} | {rate:,.0f} "
                f"| {alone / rate:,.0f}x | {whole / rate:,.0f}x |"
            )


if __name__ == "__main__":
    main()
