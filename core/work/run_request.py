"""What a training run is asked to do."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, Tag, model_validator

from kibitz.core.advice.options import LlmOptions
from kibitz.core.automata.formats.sources import reading
from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.errors import InputError
from kibitz.core.games.catalogue import resolve
from kibitz.core.games.common import BaseGame, Player, refuse_unknown
from kibitz.core.games.environments.environment import Environment
from kibitz.core.games.environments.installed import GameOrEnvironment, rules_of
from kibitz.core.schema import Schema
from kibitz.core.work.algorithms import METHODS, Algorithm
from kibitz.core.work.run_limits import check_size

_MOST_CHECKS = 10_000
_EXACT_STEPS = 1_000  # Each is a full evaluation of the policy.

Advice = Annotated[
    Annotated[Literal["llm", "none"], Tag("word")] | Annotated[dict[str, DFA], Tag("by player")],
    Discriminator(lambda advice: "by player" if isinstance(advice, dict) else "word"),
]


def _default_algorithm(fields: dict[str, Any]) -> Algorithm:
    if fields.get("machines") is not None:
        return "dbqrm"
    many = "game" in fields and len(rules_of(fields["game"]).players) > 2
    return "policy-gradient" if many else "stochq-plan"


def _default_episodes(fields: dict[str, Any]) -> int:
    exact = fields.get("gradient") == "exact"
    return _EXACT_STEPS if exact else METHODS[fields.get("algorithm", "stochq-plan")].episodes


def _default_advice(fields: dict[str, Any]) -> Literal["llm", "none"]:
    """A sweep may send one `llm` with every method and game, so it is used only where it can be."""
    if not all(map(fields.get, ("llm", "game", "algorithm"))):
        return "none"
    learns = METHODS[fields["algorithm"]].memory == "learned"
    described = any(player.task for player in _players_with_tasks(fields["game"]))
    return "llm" if learns and described else "none"


def _players_with_tasks(game: GameOrEnvironment) -> list[Player]:
    if isinstance(game, Environment):
        return list(game.game.players) if game.labeller else []
    return [player for player in resolve(game).players if player.machine]


class RunRequest(Schema):
    game: GameOrEnvironment
    machines: dict[str, RewardMachine] | None = Field(None, description="For dbqrm, by player.")
    algorithm: Algorithm = Field(default_factory=_default_algorithm)
    gradient: Literal["sampled", "exact"] = Field("sampled", description="For policy-gradient.")
    episodes: int = Field(default_factory=_default_episodes, ge=0, le=10**12)
    seed: int = Field(0, ge=0, lt=2**63)
    alpha: float | None = Field(None, gt=0, description="The learning rate, held constant.")
    epsilon: float | None = Field(None, ge=0, le=1, description="The chance of a random action.")
    stop_at_gap: float | None = Field(None, ge=0, description="Stop once the gap is this small.")
    stop_at_estimated_gap: float | None = Field(
        None, ge=0, description="The same for stochq-plan's own estimate, which needs no model."
    )
    check_every: int | None = Field(None, ge=1, description="Episodes between points of the curve.")
    llm: LlmOptions | None = None
    advice: Advice = Field(default_factory=_default_advice)

    @model_validator(mode="after")
    def _fits_the_game(self) -> Self:
        game = rules_of(self.game)
        self._check_method(game)
        for field, automata in (("advice", self.given_advice), ("machines", self.machines or {})):
            players = {player.name: player for player in game.players}
            refuse_unknown(field, "player", automata, players)
            for name, automaton in automata.items():
                game.check_automaton(f"{field}.{name}", players[name], automaton)
        for name in self.given_advice.keys() - {p.name for p in self.players_with_tasks}:
            raise InputError(
                f"advice.{name}: this player has no machine, so there is none to learn"
            )
        if self.advice == "llm" and not any(p.task for p in self.players_with_tasks):
            raise InputError("advice: no player has both a task in words and a machine to learn")
        if self.check_every and self.episodes > _MOST_CHECKS * self.check_every:
            raise InputError(f"check_every: a curve has at most {_MOST_CHECKS:,} points")
        if isinstance(self.game, Environment):
            self._check_method_needs_no_model(self.game)
        else:
            remembers = METHODS[self.algorithm].memory == "propositions"
            with reading("game"):
                check_size(resolve(self.game), list((self.machines or {}).values()), remembers)
        return self

    def _check_method_needs_no_model(self, environment: Environment) -> None:
        name, method = self.algorithm, METHODS[self.algorithm]
        if method.agent == "maddpg":
            raise InputError(
                f"algorithm: {name} compiles a game's table, which an environment lacks"
            )
        if self.gradient == "exact":
            raise InputError("gradient: an exact one needs a model, which an environment lacks")
        if name == "qrm-sg" and not any(player.machine for player in environment.game.players):
            raise InputError(
                "algorithm: qrm-sg needs the true machines; give Environment(machines=)"
            )
        if self.stop_at_gap is not None:
            raise InputError(
                "stop_at_gap: an environment has no exact gap; "
                "stochq-plan can stop on its own estimate, with stop_at_estimated_gap"
            )

    def _check_method(self, game: BaseGame) -> None:
        name, method = self.algorithm, METHODS[self.algorithm]
        if method.solves_stage_games and len(game.players) > 2:
            raise InputError(
                f"algorithm: {name} solves stage games of one or two players, and {game.name} has "
                f"{len(game.players)}; policy-gradient takes any number"
            )
        if self.advice not in ("none", {}) and method.memory != "learned":
            raise InputError(f"advice: {name} learns no machine; stochq-rm and stochq-plan do")
        if (self.machines is None) == (method.memory == "given"):
            raise InputError("machines: dbqrm needs them, by player name, and no other method does")
        if method.agent == "nash-q" and (self.alpha or 0) > 1:
            raise InputError(f"alpha: {name} takes a rate of at most 1")
        if self.stop_at_estimated_gap is not None and method.agent != "planner":
            raise InputError(f"stop_at_estimated_gap: {name} makes no estimate; stochq-plan does")
        if self.gradient == "exact" and method.agent != "policy-gradient":
            raise InputError(f"gradient: {name} follows no policy gradient")
        method.check_installed()

    @property
    def players_with_tasks(self) -> list[Player]:
        """Those that have a machine to learn."""
        return _players_with_tasks(self.game)

    @property
    def given_advice(self) -> dict[str, DFA]:
        return self.advice if isinstance(self.advice, dict) else {}

    @property
    def llm_options(self) -> LlmOptions | None:
        """How to ask the LLM, if this run may."""
        if self.advice == "llm":
            return self.llm or LlmOptions()
        learns = METHODS[self.algorithm].memory == "learned"
        return self.llm if learns and self.advice != "none" else None
