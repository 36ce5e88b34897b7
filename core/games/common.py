"""What table games and grid games have in common."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from kibitz.core.automata.guards import Proposition
from kibitz.core.automata.machines import Automaton, RewardMachine
from kibitz.core.errors import InputError
from kibitz.core.games.model import GameModel
from kibitz.core.limits import EPISODE_LENGTH
from kibitz.core.schema import Schema, derived

Name = Annotated[str, StringConstraints(min_length=1)]
Probability = Annotated[float, Field(ge=0, le=1)]


class Meaning(Schema):
    meaning: str = ""


class Player(Schema):
    name: Name
    task: str | None = None
    machine: RewardMachine | None = None
    sees: tuple[Proposition, ...] | None = None


class BaseGame(Schema):
    name: Name
    gamma: float = Field(ge=0, lt=1)
    episode_length: int = Field(ge=1)
    players: tuple[Player, ...] = Field(min_length=1)
    propositions: Mapping[Proposition, Meaning] = {}

    @model_validator(mode="after")
    def _players_fit_the_game(self) -> Self:
        EPISODE_LENGTH.check(self.episode_length)
        refuse_repeats("players", (player.name for player in self.players))
        for index, player in enumerate(self.players):
            refuse_unknown(
                f"players[{index}].sees", "proposition", player.sees or (), self.meanings
            )
            if player.machine is not None:
                self.check_automaton(f"players[{index}].machine", player, player.machine)
        return self

    @derived
    def meanings(self) -> dict[str, str]:
        """Each proposition of the game, with its meaning."""
        return {name: each.meaning for name, each in self.propositions.items()}

    def seen_by(self, player: Player) -> dict[str, str]:
        """The propositions in a player's labels, with their meanings."""
        names = self.meanings if player.sees is None else player.sees
        return {name: self.meanings[name] for name in names}

    def check_automaton(self, place: str, player: Player, automaton: Automaton) -> None:
        """Refuse a machine or advice whose guards name what the player cannot see."""
        seen = self.seen_by(player)
        for name in sorted(automaton.named_propositions - seen.keys()):
            raise InputError(
                f"{place}: {name!r} is not a proposition that {player.name} sees; "
                f"those are {', '.join(seen) or 'none'}"
            )

    def compile(self) -> GameModel:
        raise NotImplementedError


def refuse_repeats(place: str, names: Iterable[object]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{place}: {name!r} is listed {count} times")


def refuse_unknown(place: str, kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    for name in names:
        if name not in known:
            listed = ", ".join(list(known)[:30]) or "none"
            raise InputError(f"{place}: unknown {kind} {name!r}; the known ones are {listed}")


def check_total(place: str, probabilities: Iterable[float]) -> float:
    """Their sum, which may miss 1 only by the rounding of six decimals."""
    listed = list(probabilities)
    total = sum(listed)
    if abs(total - 1) > 1e-6 * min(len(listed), 10):
        raise InputError(f"{place}: the probabilities sum to {total:.9g}, not 1")
    return total
