"""Put together the learner that a run asks for, giving it only what its method may know."""

from collections.abc import Mapping, Sequence
from typing import Any

from kibitz.core.advice.advisor import Advisor
from kibitz.core.advice.transcript import Exchange
from kibitz.core.games.catalogue import resolve
from kibitz.core.games.common import BaseGame, Player
from kibitz.core.games.environments.environment import Environment
from kibitz.core.games.model import GameModel
from kibitz.core.hypotheses.hypothesis import Hypothesis
from kibitz.core.inference.options import IN_TRAINING
from kibitz.core.learners.environment_world import EnvironmentWorld
from kibitz.core.learners.fixed_machines import FixedMachines, has_held
from kibitz.core.learners.interfaces import Agent, Beliefs, Learner, World
from kibitz.core.learners.q_agent import QAgent
from kibitz.core.learners.simulation import SimulatedWorld
from kibitz.core.learners.stochq_rm import StochQRM, Student
from kibitz.core.work.algorithms import METHODS
from kibitz.core.work.context import Context
from kibitz.core.work.llm import open_advisor
from kibitz.core.work.run_request import RunRequest

Arena = GameModel | Environment

# Advice narrows the search while counterexamples are few. Later it adds little, and makes it easy
# for a search with a fixed budget to miss the small machine.
_ADVISED_COUNTEREXAMPLES = 15


def arena_of(request: RunRequest) -> Arena:
    game = request.game
    return game if isinstance(game, Environment) else resolve(game).compile()


def open_advisors(
    request: RunRequest,
    game: BaseGame,
    context: Context,
    transcripts: Mapping[str, Sequence[Exchange]],
) -> dict[str, Advisor]:
    """An advisor for each player whose task the LLM may be asked about."""
    options = request.llm_options
    return {
        player.name: open_advisor(
            player.task,
            game.seen_by(player),
            options,
            context,
            transcripts.get(player.name, ()),
            player.name,
        )
        for player in request.players_with_tasks
        if options and player.task
    }


def build_learner(
    request: RunRequest,
    arena: Arena,
    advisors: dict[str, Advisor],
    saved: dict[str, Any] | None = None,
) -> Learner:
    """With `saved`, a learner's snapshot, it carries on from there."""
    if isinstance(arena, Environment):
        world = EnvironmentWorld(arena, request.seed)
        if saved:  # An agent's tables are laid out for the states and labels met so far.
            world.restore(saved["world"])
        learner = _learner_in(world, request, arena.game, advisors)
    else:
        learner = _learner_on(arena, request, advisors)
    if saved:
        learner.restore(saved)
    return learner


def _learner_on(model: GameModel, request: RunRequest, advisors: dict[str, Advisor]) -> Learner:
    method, game = METHODS[request.algorithm], model.game
    if request.gradient == "exact":
        from kibitz.core.learners.policy_gradient.exact import ExactPolicyGradient

        return ExactPolicyGradient(model, request.alpha)
    if method.agent == "maddpg":
        from kibitz.core.learners.maddpg.learner import Maddpg

        memory = fixed_beliefs(request, game).beside
        return Maddpg(model, memory, request.seed, request.alpha, request.epsilon)
    return _learner_in(SimulatedWorld(model, request.seed), request, game, advisors)


def _learner_in(
    world: World, request: RunRequest, game: BaseGame, advisors: dict[str, Advisor]
) -> Learner:
    agent = _agent(request, world)
    if METHODS[request.algorithm].memory == "learned":
        students = [_student(request, game, player, advisors) for player in game.players]
        return StochQRM(world, agent, students)
    return FixedMachines(world, agent, fixed_beliefs(request, game))


def _agent(request: RunRequest, world: World) -> Agent:
    match METHODS[request.algorithm].agent:
        case "planner":
            from kibitz.core.learners.planner.agent import PlanningAgent

            return PlanningAgent(world)
        case "policy-gradient":
            from kibitz.core.learners.policy_gradient.sampled import PolicyGradientAgent

            return PolicyGradientAgent(world, request.alpha, request.epsilon)
        case _:
            return QAgent(world, request.alpha, request.epsilon)


def _student(
    request: RunRequest, game: BaseGame, player: Player, advisors: dict[str, Advisor]
) -> Student | None:
    if player not in request.players_with_tasks:
        return None
    seen, given = game.seen_by(player), request.given_advice.get(player.name)
    advice, advisor = [given] if given else [], advisors.get(player.name)
    hypothesis = Hypothesis(seen, advice, advisor, IN_TRAINING, _ADVISED_COUNTEREXAMPLES)
    return Student(hypothesis, frozenset(seen))


def fixed_beliefs(request: RunRequest, game: BaseGame) -> Beliefs:
    """The memory of a method that learns no machine."""
    memory, nothing = METHODS[request.algorithm].memory, (None,) * len(game.players)
    if memory == "true":
        return Beliefs(tuple(player.machine for player in game.players), nothing)
    given = tuple((request.machines or {}).get(player.name) for player in game.players)
    return Beliefs(given, nothing, has_held(game.meanings) if memory == "propositions" else ())
