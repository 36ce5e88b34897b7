"""The certificate that every run and every analysis ends with."""

from collections.abc import Iterable, Iterator
from typing import Self

from pydantic import PrivateAttr

from kibitz.core.equilibria.attainable import impossible_propositions
from kibitz.core.equilibria.certificate import Evaluation, Gap
from kibitz.core.equilibria.following import CHANCE_TOLERANCE
from kibitz.core.equilibria.product import join
from kibitz.core.equilibria.solver import TOLERANCE
from kibitz.core.games.model import GameModel
from kibitz.core.games.policy import PolicyTable
from kibitz.core.schema import Notice
from kibitz.core.work.context import Result

_RARELY = 0.01
_PRECISION = 1e-8
_USUAL_PRECISION = 1e-9  # what a certificate works for


class Certified(Result):
    """What a policy earns from the start, under the true rewards. Mappings are by player name."""

    values: dict[str, float]
    nash_gap: float
    best_response_values: dict[str, float]
    gaps: dict[str, float]
    # The gap over the size of the best response's value. None if that is 0 and the gap is not.
    relative_gaps: dict[str, float | None]
    # Undiscounted, with no limit on time. None for a player whose task has no end.
    finish_probabilities: dict[str, float | None]
    # That play ever reaches a state where the policy has no row, and so is uniform.
    no_row_probability: float
    # On the error in any value or gap above.
    error_bound: float


class CertifiedPolicy(Certified):
    """A certificate with the policy that it is about."""

    _policy: PolicyTable | None = PrivateAttr(None)

    @property
    def policy(self) -> PolicyTable | None:
        """None in a result that was read back from JSON."""
        return self._policy

    def with_policy(self, policy: PolicyTable | None) -> Self:
        self._policy = policy
        return self

    def attachments(self) -> dict[str, bytes]:
        return {"policy": self._policy.to_bytes()} if self._policy else {}


def certify(model: GameModel, policy: PolicyTable) -> Certified:
    """Extend it as `Subclass(**dict(certified) | more_fields)`."""
    evaluation = Evaluation(*join(model, policy), leeway=_USUAL_PRECISION - TOLERANCE)
    return certificate_of(model, evaluation)


def certificate_of(model: GameModel, evaluation: Evaluation) -> Certified:
    players, gap = model.game.players, evaluation.gap
    names = [player.name for player in players]
    finishing = [
        evaluation.finish_chance(index) if player.machine and player.machine.terminal else None
        for index, player in enumerate(players)
    ]
    no_row = evaluation.no_row_chance()
    at_most = [each + evaluation.chance_error for each in finishing if each is not None]
    return Certified(
        values=dict(zip(names, gap.values, strict=True)),
        nash_gap=gap.nash_gap,
        best_response_values=dict(zip(names, gap.best_response_values, strict=True)),
        gaps=dict(zip(names, gap.gaps, strict=True)),
        relative_gaps=dict(zip(names, _relative_gaps(gap), strict=True)),
        finish_probabilities=dict(zip(names, finishing, strict=True)),
        no_row_probability=no_row,
        error_bound=gap.error,
        warnings=[
            *_about_the_game(model),
            *about_play(at_most, no_row if len(evaluation.profile.play) else 0.0),
            *_about_precision(gap),
            *_about_chances(evaluation),
        ],
    )


def _relative_gaps(gap: Gap) -> Iterator[float | None]:
    for gain, best in zip(gap.gaps, gap.best_response_values, strict=True):
        if gain <= gap.error:
            yield 0.0
        else:
            yield gain / abs(best) if abs(best) > gap.error else None


def _about_the_game(model: GameModel) -> Iterator[Notice]:
    for name in impossible_propositions(model):
        message = f"The proposition {name!r} can never hold: no play of the game makes it true."
        yield Notice(code="proposition_never_holds", message=message)


def about_play(finishing: Iterable[float | None], no_row: float) -> Iterator[Notice]:
    chances = [chance for chance in finishing if chance is not None]
    if chances and max(chances) < _RARELY:
        message = (
            f"Nobody finishes: no player's chance of ending its task is above {max(chances):.2g}, "
            "so a small gap says little."
        )
        yield Notice(code="nobody_finishes", message=message)
    if no_row >= _RARELY:
        message = (
            f"With probability {no_row:.3g}, play reaches a state for which the policy has no "
            "row. Play there is uniform."
        )
        yield Notice(code="policy_incomplete", message=message)


def _about_precision(gap: Gap) -> Iterator[Notice]:
    if gap.error > _PRECISION * max(1.0, *map(abs, gap.values + gap.best_response_values)):
        message = (
            f"Values and gaps are proven only to within {gap.error:.2g}: gamma is very near 1, "
            "or the rewards differ greatly in size."
        )
        yield Notice(code="low_precision", message=message)


def _about_chances(evaluation: Evaluation) -> Iterator[Notice]:
    if evaluation.chance_error > CHANCE_TOLERANCE:
        message = (
            "Play lingers in loops that it hardly ever leaves, so the chances of finishing and of "
            f"meeting no row may be up to {evaluation.chance_error:.2g} too low. Values and gaps "
            "are exact."
        )
        yield Notice(code="chances_are_lower_bounds", message=message)
