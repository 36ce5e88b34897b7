"""Random automata, and a plain interpreter to check the real one against."""

import re
from functools import cache
from itertools import combinations

from hypothesis import strategies as st

from kibitz.core.automata.machines import DFA, RewardMachine
from kibitz.core.automata.traces import Trace

NAMES = ("a", "b", "c")
LABELS = [frozenset(names) for size in range(4) for names in combinations(NAMES, size)]

guards = st.recursive(
    st.sampled_from([*NAMES, *NAMES, "true", "false"]),
    lambda parts: st.one_of(
        st.builds("!{}".format, parts),
        st.builds("({})".format, parts),
        st.builds("{} & {}".format, parts, parts),
        st.builds("{}|{}".format, parts, parts),
    ),
    max_leaves=6,
)
_EDGE_GUARDS = [
    *NAMES,
    "!a",
    "!c",
    "a & b",
    "b & !c",
    "a | c",
    "!(a | b) & c",
    "!(b & c) | a",
    "true",
]


@st.composite
def _documents(draw, marks, rewards):
    # One draw for the whole automaton: drawing each field is ten times slower.
    random = draw(st.randoms(use_true_random=True))
    states = [f"s{index}" for index in range(random.randint(1, 4))]
    edges = [
        {"from": state, "when": random.choice(_EDGE_GUARDS), "to": random.choice(states)}
        | ({"reward": random.choice(rewards)} if rewards else {})
        for state in states
        for _ in range(random.randint(0, 3))
    ]
    random.shuffle(edges)
    marked = [state for state in states if random.random() < 0.25]
    return {"propositions": NAMES, "initial": "s0", "transitions": edges, marks: marked}


def machines(rewards=(0, 0, 0, 1, -0.5)):
    return _documents("terminal", rewards).map(RewardMachine.model_validate)


def dfas():
    return _documents("accepting", ()).map(DFA.model_validate)


automata = machines() | dfas()
words = st.lists(st.sampled_from(LABELS), min_size=4, max_size=12)


@cache
def evaluate(text, label):
    """A guard's truth by Python's own operators, which bind in the same order."""
    source = re.sub(r"\w+", lambda name: str(name[0] in label or name[0] == "true"), text)
    return eval(source.replace("!", " not ").replace("&", " and ").replace("|", " or ").strip())


def step(automaton, state, label):
    """The next state, the reward, and whether that state is terminal or accepting."""
    edges = () if state in getattr(automaton, "terminal", ()) else automaton.transitions
    for edge in edges:
        if edge.source == state and evaluate(edge.when, frozenset(label)):
            return edge.to, getattr(edge, "reward", 0), edge.to in automaton.marked
    return state, 0, state in automaton.marked


def outputs(automaton, word):
    state, seen = automaton.initial, [(0, automaton.initial in automaton.marked)]
    for label in word:
        state, *output = step(automaton, state, label)
        seen.append(tuple(output))
    return seen


def steps_to_differ(first, second, start=None):
    """The length of a shortest word that tells two states apart, by trying every label."""
    one, other = start or (first.initial, second.initial)
    if (one in first.marked) != (other in second.marked):
        return 0
    layer, seen, length = {(one, other)}, set(), 0
    while layer:
        seen |= layer
        length += 1
        moves = [(step(first, u, x), step(second, v, x)) for u, v in layer for x in LABELS]
        if any(mine[1:] != theirs[1:] for mine, theirs in moves):
            return length
        layer = {(mine[0], theirs[0]) for mine, theirs in moves} - seen
    return None


def machine(*edges, terminal=(), initial=None):
    """A machine from (from, when, to, reward) tuples."""
    return RewardMachine.model_validate(_written(edges, initial) | {"terminal": terminal})


def dfa(*edges, accepting=(), baseline=0):
    return DFA.model_validate(_written(edges) | {"accepting": accepting, "baseline": baseline})


def _written(edges, initial=None):
    names = {name for edge in edges for name in re.findall(r"\w+", edge[1])} - {"true", "false"}
    return {
        "propositions": sorted(names),
        "initial": initial or edges[0][0],
        "transitions": [
            dict(zip(("from", "when", "to", "reward"), edge, strict=False)) for edge in edges
        ],
    }


@st.composite
def _trace_lists(draw):
    random = draw(st.randoms(use_true_random=True))
    return [
        Trace(
            labels=[sorted(random.choice(LABELS)) for _ in range(length)],
            rewards=[random.choice([0, 0, 0, None, None, 1, -0.5]) for _ in range(length)],
            terminal=random.choice([None, False, True]),
        )
        for length in random.choices(range(6), k=random.randint(0, 5))
    ]


trace_lists = _trace_lists()
