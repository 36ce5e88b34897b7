"""Answers by brute force, which share no code with the search."""

from itertools import product

from kibitz.core.automata.traces import Trace


def fits(machine, trace, tolerance=0.0):
    moves = machine.run(trace.labels)
    for move, reward in zip(moves, trace.rewards, strict=True):
        if reward is not None and abs(move.reward - reward) > tolerance:
            return False
    return _ends_as_told([move.to for move in moves] or [machine.initial], machine.terminal, trace)


def _ends_as_told(visited, terminal, trace):
    if trace.terminal is None:
        return True
    early = any(state in terminal for state in visited[:-1])
    return not early and (visited[-1] in terminal) == trace.terminal


def behaviours(traces, labels, states):
    """Each machine that fits, as its successors, terminal states and the rewards it must pay."""
    ended = any(trace.terminal for trace in traces)
    for terminal in [{state} for state in {0, states - 1}] if ended else [set()]:
        cells = [(state, label) for state in range(states) for label in labels]
        choices = [[state] if state in terminal else range(states) for state, _ in cells]
        for targets in product(*choices):
            successor = dict(zip(cells, targets, strict=True))
            paid = {cell: 0.0 for cell in cells if cell[0] in terminal}
            if all(_replays(trace, successor, terminal, paid) for trace in traces):
                yield successor, terminal, paid


def _replays(trace, successor, terminal, paid):
    state, visited = 0, []
    for label, reward in zip(trace.labels, trace.rewards, strict=True):
        if reward is not None and paid.setdefault((state, label), reward) != reward:
            return False
        state = successor[state, label]
        visited.append(state)
    return _ends_as_told(visited or [0], terminal, trace)


def obeys(dfa, labels, successor, terminal, paid):
    pairs = [(0, dfa.initial)]
    for state, advised in pairs:
        for label in () if state in terminal else labels:
            after = (successor[state, label], dfa.step(advised, set(label)).to)
            if (
                paid.get((state, label), dfa.baseline) > dfa.baseline
                and after[1] not in dfa.accepting
            ):
                return False
            if after not in pairs:
                pairs.append(after)
    return True


def fewest_states(traces, labels, most, dfa=None):
    """The size of the smallest machine over these labels, or None if it is above `most`."""
    for states in range(1, most + 1):
        if any(not dfa or obeys(dfa, labels, *each) for each in behaviours(traces, labels, states)):
            return states
    return None


def small_traces(rng, labels, rewards=(0.0, 0.0, 1.0), count=6):
    """Traces of a random machine of up to four states, with gaps in what was observed."""
    states = rng.randint(1, 4)
    terminal = states - 1 if states > 1 and rng.random() < 0.5 else None
    moves = {
        (state, label): (state, 0.0)
        if state == terminal
        else (rng.randrange(states), rng.choice(rewards))
        for state in range(states)
        for label in labels
    }
    traces = []
    for _ in range(rng.randint(1, count)):
        state, steps, paid, told = 0, [], [], rng.random() < 0.6
        for _ in range(rng.randint(0, 7)):
            if not (told and state == terminal):
                steps.append(rng.choice(labels))
                state, reward = moves[state, steps[-1]]
                paid.append(reward if rng.random() < 0.85 else None)
        traces.append(
            Trace(labels=steps, rewards=paid, terminal=state == terminal if told else None)
        )
    return traces
