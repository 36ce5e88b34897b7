"""How far the traces support a hypothesis, and what its user should be warned of."""

from collections.abc import Iterator, Sequence

import numpy as np

from kibitz.core.advice.forms import rejects_something
from kibitz.core.automata.machines import RewardMachine
from kibitz.core.automata.traces import TraceSet
from kibitz.core.hypotheses.hypothesis import Hypothesis
from kibitz.core.inference.sample import steps_taken
from kibitz.core.schema import Notice

_WEAK = 3  # An edge that fewer steps take is weakly supported.
_NEARLY_EQUAL = 1e-6
_MOST_LISTED = 5


def edge_support(machine: RewardMachine, traces: TraceSet) -> list[int]:
    """[edge]: how many steps take each of the machine's transitions."""
    # Let each edge pay its own number, and the table says which edge takes each label.
    edges = enumerate(machine.transitions, 1)
    numbered = tuple(edge.model_copy(update={"reward": number}) for number, edge in edges)
    table = machine.model_copy(update={"transitions": numbered}).table(traces.alphabet)
    counts = np.zeros(len(numbered) + 1, np.int64)
    np.add.at(counts, table.reward.astype(np.int64), steps_taken(table.successor, traces))
    return list(counts[1:].tolist())


def notices(hypothesis: Hypothesis, support: Sequence[int], wrong: Sequence[int]) -> list[Notice]:
    found = (
        *_of_rewards(hypothesis),
        *_of_machine(hypothesis, support, wrong),
        *_of_advice(hypothesis),
    )
    return [Notice(code=code, message=message) for code, message in found]


def _of_rewards(hypothesis: Hypothesis) -> Iterator[tuple[str, str]]:
    rewards = hypothesis.sample.rewards
    if not (np.abs(rewards) > hypothesis.options.tolerance).any():
        yield "no_reward_seen", "No reward was ever seen, so the traces do not show what pays."
    paid = np.unique([edge.reward for edge in hypothesis.machine.transitions])
    close = np.flatnonzero(np.isclose(paid[:-1], paid[1:], rtol=_NEARLY_EQUAL, atol=0))
    if len(close):
        yield (
            "rewards_nearly_equal",
            f"The machine tells a reward of {paid[close[0]]} from one of {paid[close[0] + 1]}. "
            "If the difference is noise, give a tolerance.",
        )


def _of_machine(
    hypothesis: Hypothesis, support: Sequence[int], wrong: Sequence[int]
) -> Iterator[tuple[str, str]]:
    machine, bound = hypothesis.machine, hypothesis.finding.advised_bound
    if len(machine.states) > bound:
        yield (
            "not_proven_minimal",
            f"A machine of fewer than {len(machine.states)} states was not ruled out. "
            f"At least {bound} are needed.",
        )
    edges = zip(machine.transitions, support, strict=True)
    if weak := [f"{edge.source} on {edge.when}" for edge, steps in edges if steps < _WEAK]:
        yield (
            "weak_support",
            f"Fewer than {_WEAK} steps support {len(weak)} of the {len(support)} edges "
            f"({_listed(weak)}), so more traces may change the machine.",
        )
    if wrong:
        yield "traces_set_aside", f"The machine does not fit these traces: {_listed(wrong)}."


def _of_advice(hypothesis: Hypothesis) -> Iterator[tuple[str, str]]:
    if hypothesis.refuted:
        dropped = _listed(hypothesis.refuted)
        yield "advice_refuted", f"The traces refute advice {dropped}, which was dropped."
    if not all(map(rejects_something, hypothesis.advice)):
        yield (
            "advice_rules_nothing_out",
            "The advice accepts every sequence, so it rules nothing out.",
        )
    named = {name for dfa in hypothesis.advice for name in dfa.named_propositions}
    unseen = sorted(named.union(hypothesis.propositions) - set(hypothesis.sample.propositions))
    if unseen and len(hypothesis.sample.letters):
        yield "proposition_never_holds", f"No step of any trace has {_listed(unseen)}."


def _listed(items: Sequence[object]) -> str:
    more = f" and {len(items) - _MOST_LISTED} more" if len(items) > _MOST_LISTED else ""
    return ", ".join(map(str, items[:_MOST_LISTED])) + more
