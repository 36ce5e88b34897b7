"""The anytime search for the smallest machine that fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.automata.replay import NOWHERE
from kibitz.core.errors import KibitzError
from kibitz.core.inference.budget import Budget
from kibitz.core.inference.contradictions import finished_machine
from kibitz.core.inference.covering import cover
from kibitz.core.inference.drafts import Alphabet, Draft
from kibitz.core.inference.merging import merge_states
from kibitz.core.inference.options import SearchOptions
from kibitz.core.inference.sample import Sample
from kibitz.core.inference.tree import PrefixTree
from kibitz.core.limits import MACHINE_STATES


@dataclass(frozen=True)
class Finding:
    machine: RewardMachine
    lower_bound: int = 1
    advised_bound: int = 1


def find_machine(
    sample: Sample,
    tree: PrefixTree,
    propositions: tuple[str, ...],
    advice: Sequence[DFA],
    options: SearchOptions,
    report: Callable[[Finding], None] | None = None,
) -> Finding:
    alphabet = Alphabet(propositions, sample.traces.alphabet)
    finished = finished_machine(len(alphabet.labels))
    if sample.has_terminal and (sample.mistakes(finished) == NOWHERE).all():
        return Finding(Draft(()).machine(alphabet))
    views = [(sample, tree)]
    if (busy := sample.without_idle_steps()) and (busy_tree := PrefixTree.of(busy)).consistent:
        views.insert(0, (busy, busy_tree))
    with Budget(options.time_limit, options.conflict_limit) as budget:
        merged = [merge_states(*view, MACHINE_STATES.value, budget.alarm) for view in views]
    drafts = [cover(*each, alphabet) for each in merged if each]
    if not drafts:
        raise KibitzError("no machine was found")
    best = min(drafts, key=lambda draft: draft.rank)
    assert (sample.mistakes(best.table(alphabet)) == NOWHERE).all()
    return Finding(best.machine(alphabet))
