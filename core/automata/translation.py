"""Between the two kinds of automaton: a machine pays where its DFA accepts."""

from kibitz.core.automata.guards import write_guard
from kibitz.core.automata.machines import DFA, RewardMachine


def as_machine(automaton: RewardMachine | DFA) -> RewardMachine:
    """The machine that pays 1 for each step after which a DFA accepts."""
    if isinstance(automaton, RewardMachine):
        return automaton
    accepting = set(automaton.accepting)
    edges = [
        {"from": state, "when": write_guard(guard), "to": to, "reward": float(to in accepting)}
        for state, choices in automaton.choices.items()
        for guard, (to, _) in (choices if state in accepting else choices[:-1])
    ]
    return RewardMachine.model_validate(
        {"propositions": automaton.propositions, "initial": automaton.initial, "transitions": edges}
    )


def as_advice(automaton: RewardMachine | DFA) -> DFA:
    """The DFA that accepts after just those steps for which a machine pays more than 0."""
    if isinstance(automaton, DFA):
        return automaton
    mark = "+"
    while any(state.endswith(mark) for state in automaton.states):
        mark += "+"
    # A state of the DFA is a state of the machine, and whether the step into it was paid.
    reached = {automaton.initial: automaton.initial}
    queue, edges = [automaton.initial], []
    for source in queue:
        state = reached[source]
        choices = automaton.choices[state]
        for guard, move in choices if source != state else choices[:-1]:
            to = move.to + mark if move.reward > 0 else move.to
            edges.append({"from": source, "when": write_guard(guard), "to": to})
            if to not in reached:
                reached[to] = move.to
                queue.append(to)
    accepting = [name for name, state in reached.items() if name != state]
    return DFA.model_validate(
        {"propositions": automaton.propositions, "initial": automaton.initial}
        | {"transitions": edges, "accepting": accepting}
    )
