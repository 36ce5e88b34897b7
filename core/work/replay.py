"""One episode of a run's policy, with the state of each of its automata at every step."""

from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, TypeAdapter

from kibitz.core.automata.machines import Automaton
from kibitz.core.errors import InputError
from kibitz.core.games.catalogue import GameChoice, resolve
from kibitz.core.games.environments.installed import is_environment
from kibitz.core.games.grid import GridGame
from kibitz.core.games.model import GameModel
from kibitz.core.games.policy import PolicyTable
from kibitz.core.schema import Schema
from kibitz.core.work.run_result import PlayerReport, RunResult

MOST_STEPS = 1_000

Role = Literal["advice", "machine", "true_machine"]


class Frame(Schema):
    """A state, and the step that led to it. In the first frame there is no such step."""

    state: str
    actions: dict[str, str] = {}
    label: list[str] = []
    rewards: dict[str, float] = {}


class Replay(Schema):
    seed: int
    grid: GridGame | None = Field(description="The game, if it is played on a grid.")
    frames: list[Frame]
    automata: dict[str, dict[Role, list[str]]] = Field(
        description="By player, the state in each frame of each automaton that the run reports."
    )
    finished: bool = Field(
        description=f"False if play was cut short: by episode_length, or at {MOST_STEPS:,} steps."
    )


class _Shown(NamedTuple):
    frame: Frame
    over: bool


def replay_stored(result: bytes, policy: bytes, seed: int) -> str:
    """The JSON of a replay, from a run's result and policy as the service keeps them."""
    run = RunResult.model_validate_json(result)
    return replay_run(run, PolicyTable.from_bytes(policy), seed).model_dump_json()


def replay_run(result: RunResult, policy: PolicyTable, seed: int = 0) -> Replay:
    if is_environment(result.request["game"]):
        raise InputError("a replay needs the game's model, and this run was on an environment")
    game = resolve(TypeAdapter(GameChoice).validate_python(result.request["game"]))
    play = _play(game.compile(), policy, np.random.default_rng(seed))
    moments = list(islice(play, 1 + min(game.episode_length, MOST_STEPS)))
    labels = [moment.frame.label for moment in moments[1:]]
    return Replay(
        seed=seed,
        grid=game if isinstance(game, GridGame) else None,
        frames=[moment.frame for moment in moments],
        automata={name: _paths(report, labels) for name, report in result.players.items()},
        finished=moments[-1].over,
    )


def _play(
    model: GameModel, policy: PolicyTable, generator: np.random.Generator
) -> Iterator[_Shown]:
    players = [player.name for player in model.game.players]
    moment, memory = model.begin(generator), policy.initial_memory
    frame = Frame(state=model.state_names[moment.state])
    while not moment.over:
        yield _Shown(frame, over=False)
        actions = policy.act(frame.state, memory, generator)
        joint = int(np.ravel_multi_index(actions, model.dynamics.actions))
        moment = model.step(moment, joint, generator)
        named = (names[action] for names, action in zip(model.action_names, actions, strict=True))
        frame = Frame(
            state=model.state_names[moment.state],
            actions=dict(zip(players, named, strict=True)),
            label=sorted(moment.label),
            rewards=dict(zip(players, moment.rewards.tolist(), strict=True)),
        )
        memory = policy.advance(memory, frame.label)
    yield _Shown(frame, over=True)


def _paths(report: PlayerReport, labels: list[list[str]]) -> dict[Role, list[str]]:
    automata: dict[Role, Automaton | None] = {
        "advice": report.advice,
        "machine": report.machine,
        "true_machine": report.true_machine,
    }
    return {
        role: [automaton.initial, *(move.to for move in automaton.run(labels))]
        for role, automaton in automata.items()
        if automaton
    }
