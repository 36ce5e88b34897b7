"""Shapley sweeps beside OpenSpiel's value iteration, both on OpenSpiel's own Markov soccer."""

import sys
import time
from collections.abc import Iterator
from itertools import product
from typing import Any
from unittest import mock

import pyspiel
from open_spiel.python.algorithms import lp_solver, value_iteration

from kibitz.core.equilibria.nash_sweeps import NashSweeps
from kibitz.core.equilibria.product import true_product
from kibitz.core.games.table import TableGame
from kibitz.core.work.analysis import AnalysisRequest, analyse


def as_table(game: pyspiel.Game) -> TableGame:
    """The same states and moves. OpenSpiel has no discount, and kibitz needs one."""
    root, actions = game.new_initial_state(), [str(each) for each in range(5)]
    start = {str(root.child(outcome)): chance for outcome, chance in root.chance_outcomes()}
    queue, seen, rows = [root.child(each) for each, _ in root.chance_outcomes()], set(start), []
    for state in queue:
        for row, reached in moves_from(state):
            rows.append(row)
            if not reached.is_terminal() and str(reached) not in seen:
                seen.add(str(reached))
                queue.append(reached)
    return TableGame.model_validate(
        {"name": "markov_soccer", "gamma": 0.9, "episode_length": 100, "start": start}
        | {"players": [{"name": name, "actions": actions} for name in "ab"]}
        | {"terminal": ["goal"], "transitions": rows}
    )


def moves_from(state: pyspiel.State) -> Iterator[tuple[dict[str, Any], pyspiel.State]]:
    for joint in product(range(5), repeat=2):
        pending = state.clone()
        pending.apply_actions(list(joint))
        for outcome, chance in pending.chance_outcomes():
            reached = pending.child(outcome)
            row = {"state": str(state), "actions": [*map(str, joint)], "probability": chance}
            there = "goal" if reached.is_terminal() else str(reached)
            yield row | {"next": there, "rewards": reached.returns()}, reached


def open_spiel_sweep(game: pyspiel.Game) -> tuple[int, float]:
    """The states and seconds of one sweep, counted from its first stage game."""
    solve, times = lp_solver.solve_zero_sum_matrix_game, []

    def timed(stage: pyspiel.MatrixGame) -> Any:
        times.append(time.process_time())
        return solve(stage)

    with mock.patch.object(lp_solver, "solve_zero_sum_matrix_game", timed):
        # No value moves by as much as this threshold, so it stops after one sweep.
        value_iteration.value_iteration(game, -1, threshold=3, cyclic_game=True)
    return len(times), time.process_time() - times[0]


def kibitz_sweeps(game: TableGame) -> tuple[int, float]:
    """The states solved and the seconds, in all the sweeps from zero to convergence."""
    sweeps = NashSweeps(true_product(game.compile()))
    started = time.process_time()
    effort = sweeps.run(100_000, 1e-11)
    return effort.stage_games, time.process_time() - started


def main() -> None:
    sys.setrecursionlimit(100_000)  # OpenSpiel lists the states by recursion.
    game = pyspiel.load_game("markov_soccer", {"horizon": 100_000})
    table = as_table(game)
    request = AnalysisRequest(game=table, method="shapley")
    analyse(request)
    theirs, ours = open_spiel_sweep(game), kibitz_sweeps(table)
    print(
        "| Solver | States solved | CPU seconds | States a second | Ratio |\n|---|---|---|---|---|"
    )
    for name, (states, seconds) in {"OpenSpiel": theirs, "kibitz": ours}.items():
        rate = states / seconds
        ratio = rate * theirs[1] / theirs[0]
        print(f"| {name} | {states:,} | {seconds:.3g} | {rate:,.0f} | {ratio:,.0f} |")
    started = time.process_time()
    result = analyse(request)
    print(
        f"\nThe whole analysis of {result.product_states:,} states took "
        f"{time.process_time() - started:.2g} s, to a duality gap of {result.duality_gap:.0e}."
    )


if __name__ == "__main__":
    main()
