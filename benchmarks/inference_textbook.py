"""The textbook encoding, as in JIRP: a baseline, and a second opinion on minimality.

Each round adds an episode up to the step that the last machine got wrong, and gives a new solver
every such prefix. (Whole episodes would be slower.) Nothing breaks symmetry. It reads rewards only,
and all must be observed.
"""

import math
import time
from itertools import combinations, product

from pysat.solvers import Glucose42


def fewest_states(episodes, seconds=math.inf):
    """`episodes` are lists of (label, reward). None if `seconds` of CPU time are not enough."""
    deadline = time.process_time() + seconds
    labels = sorted({label for episode in episodes for label, _ in episode})
    rewards = sorted({reward for episode in episodes for _, reward in episode})
    states, sample = 1, []
    while time.process_time() < deadline:
        machine = _solve(sample, states, labels, rewards, deadline)
        if machine is None:
            states += 1
            continue
        counterexample = next(filter(None, (_mistaken(machine, each) for each in episodes)), None)
        if counterexample is None:
            return states
        sample.append(counterexample)
    return None


def _mistaken(machine, episode):
    """The episode as far as the machine's first mistake, if it makes one."""
    state = 0
    for step, (label, reward) in enumerate(episode):
        state, paid = machine[state, label]
        if paid != reward:
            return episode[: step + 1]
    return None


def _solve(sample, size, labels, rewards, deadline):
    numbers = iter(range(1, 2**31))
    states = range(size)
    cells = list(product(states, labels))
    goes = {cell: [next(numbers) for _ in states] for cell in cells}
    pays = {cell: {reward: next(numbers) for reward in rewards} for cell in cells}
    with Glucose42() as solver:
        for options in (*goes.values(), *(list(each.values()) for each in pays.values())):
            solver.add_clause(options)
            solver.append_formula([-one, -other] for one, other in combinations(options, 2))
        root = ([next(numbers) for _ in states], {})
        solver.add_clause([root[0][0]])
        for episode in sample:
            at, children = root
            for label, reward in episode:
                if label not in children:
                    children[label] = ([next(numbers) for _ in states], {})
                    for state in states:
                        solver.add_clause([-at[state], pays[state, label][reward]])
                        for edge, then in zip(goes[state, label], children[label][0], strict=True):
                            solver.add_clause([-at[state], -edge, then])
                at, children = children[label]
        satisfiable = None
        while satisfiable is None and time.process_time() < deadline:
            solver.conf_budget(5_000)
            satisfiable = solver.solve_limited()
        if not satisfiable:
            return None
        holds = set(solver.get_model())
    return {
        cell: (
            next(state for state in states if goes[cell][state] in holds),
            next(reward for reward in rewards if pays[cell][reward] in holds),
        )
        for cell in cells
    }


def episodes_of(documents):
    return [list(zip(each["labels"], each["rewards"], strict=True)) for each in documents]
