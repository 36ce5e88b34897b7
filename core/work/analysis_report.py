"""Put what an analysis found in the user's terms."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

import numpy as np

from kibitz.core.arrays import Floats
from kibitz.core.equilibria.action_values import joint_action_values, own_action_values
from kibitz.core.equilibria.certificate import Evaluation, side_by_side
from kibitz.core.equilibria.classes import Stage
from kibitz.core.equilibria.gradients import occupancy, start_distribution
from kibitz.core.equilibria.naming import Naming
from kibitz.core.equilibria.potentials import Cycle
from kibitz.core.equilibria.product import play_at
from kibitz.core.games.policy import Policy
from kibitz.core.work.analysis_result import CycleWitness, Deviation, StageWitness, StateReport

Item = TypeVar("Item")


def by_player(naming: Naming, items: Iterable[Item]) -> dict[str, Item]:
    return dict(zip((player.name for player in naming.model.game.players), items, strict=True))


def report_worst(naming: Naming, evaluation: Evaluation) -> dict[str, Any]:
    gaps, nodes = evaluation.worst_gaps()
    return {
        "worst_gap": max(gaps),
        "worst_gaps": by_player(naming, gaps),
        "worst_state": naming.place(nodes[gaps.index(max(gaps))]),
    }


def report_states(
    naming: Naming, evaluation: Evaluation, count: int, columns: Mapping[str, Floats]
) -> dict[str, Any]:
    """The most visited states. `columns` may hold a `gradient` or a `potential` for every one."""
    if not count:
        return {"states": [], "ended_occupancy": None}
    product, profile = evaluation.product, evaluation.profile
    shares = occupancy(product, profile, start_distribution(product))
    listed = np.argsort(-shares.ravel()[product.playable], kind="stable")[:count]
    nodes, values = product.playable[listed], side_by_side(evaluation.values)
    rows = {
        "play": play_at(product, profile, nodes),
        "q_values": own_action_values(product, profile, values, nodes),
    } | {name: column[listed] for name, column in columns.items()}
    potentials = rows.pop("potential", None)
    joint_values = joint_action_values(product, values, nodes)
    owners, best = [*map(product.actions_of, product.players)], evaluation.best_responses
    states = []
    for index, node in enumerate(nodes.tolist()):
        actions = [int(each.actions.flat[node]) for each in best]
        fields: dict[str, Any] = dict(naming.place(node)) | {
            name: by_player(naming, (row[index, own].tolist() for own in owners))
            for name, row in rows.items()
        }
        states.append(
            StateReport(
                **fields,
                occupancy=shares.flat[node],
                values=by_player(naming, (each.values.flat[node] for each in evaluation.values)),
                joint_q_values=by_player(naming, joint_values[index].tolist()),
                best_response_values=by_player(naming, (each.values.flat[node] for each in best)),
                best_response_actions=_name_actions(naming, actions),
                potential=None if potentials is None else potentials[index].tolist(),
            )
        )
    return {"states": states, "ended_occupancy": float(shares[product.ended].sum())}


def report_stage(naming: Naming, stage: Stage | None) -> StageWitness | None:
    if stage is None:
        return None
    return StageWitness(
        **dict(naming.place(stage.node)),
        actions=_name_actions(naming, stage.actions),
        rewards=by_player(naming, stage.rewards),
    )


def report_cycle(naming: Naming, cycle: Cycle) -> CycleWitness:
    steps = [
        Deviation(
            policy=Policy.model_validate(naming.policy(cycle.nodes, play).document()),
            player=naming.model.game.players[mover].name,
            gain=gain,
        )
        for play, mover, gain in zip(cycle.plays, cycle.movers, cycle.gains, strict=True)
    ]
    origin = None if cycle.origin is None else naming.place(cycle.origin)
    return CycleWitness(origin=origin, steps=steps, total=sum(cycle.gains))


def _name_actions(naming: Naming, actions: Iterable[int]) -> dict[str, str]:
    pairs = zip(naming.model.action_names, actions, strict=True)
    return by_player(naming, (names[action] for names, action in pairs))
