"""Machines and DFAs in DOT, by the conventions of AALpy and LearnLib."""

import re
from itertools import count
from typing import Any

from kibitz.core.automata.formats.cells import read_number
from kibitz.core.automata.formats.dot_syntax import Arrow, Graph, parse_dot, quote
from kibitz.core.automata.formats.sources import reading
from kibitz.core.automata.guards import names_in, parse_guard
from kibitz.core.automata.machines import DFA, Automaton, RewardEdge, RewardMachine
from kibitz.core.errors import InputError

_BARE_SHAPES = ("none", "plain", "plaintext", "point")


def write_dot(automaton: Automaton) -> str:
    start = next(name for name in map("__start{}".format, count()) if name not in automaton.states)
    lines = [
        "digraph {",
        f"kind={'dfa' if isinstance(automaton, DFA) else 'machine'};",
        f"propositions={quote(' '.join(automaton.propositions))};",
        "rankdir=LR;",
    ]
    if isinstance(automaton, DFA) and automaton.baseline:
        lines.append(f'baseline="{automaton.baseline}";')
    for state in automaton.states:
        shape = "doublecircle" if state in automaton.marked else "circle"
        lines.append(f"{quote(state)} [label={quote(state)}, shape={shape}];")
    for edge in automaton.transitions:
        paid = f"/{edge.reward}".removesuffix(".0") if isinstance(edge, RewardEdge) else ""
        lines.append(f"{quote(edge.source)} -> {quote(edge.to)} [label={quote(edge.when + paid)}];")
    lines.append(f'{start} [label="", shape=none];')
    lines.append(f'{start} -> {quote(automaton.initial)} [label=""];')
    return "\n".join(lines) + "\n}\n"


def read_dot(text: str) -> RewardMachine | DFA:
    """Edges labelled "guard/reward" make a reward machine, and bare guards a DFA."""
    graph = parse_dot(text)
    start = _start_arrow(graph)
    del graph.nodes[start.source]
    name = _state_names(graph)
    arrows = [arrow for arrow in graph.arrows if arrow is not start]
    pays = graph.attributes.get("kind") == "machine" or any(
        "/" in arrow.attributes.get("label", "") for arrow in arrows
    )
    edges = []
    for arrow in arrows:
        source, to = name[arrow.source], name[arrow.to]
        with reading(f"line {arrow.line}, edge {source} -> {to}"):
            label = arrow.attributes.get("label", "")
            edges += [{"from": source, "to": to} | fields for fields in _read_label(label, pays)]
    named = sorted({each for edge in edges for each in names_in(parse_guard(edge["when"]))})
    declared = graph.attributes.get("propositions", "").split()
    marked = [
        name[node]
        for node, attributes in graph.nodes.items()
        if attributes.get("shape") == "doublecircle" or attributes.get("peripheries") == "2"
    ]
    document = {
        "propositions": list(dict.fromkeys(declared + named)),
        "initial": name[start.to],
        "transitions": edges,
    }
    if pays:
        return RewardMachine.model_validate(document | {"terminal": marked})
    baseline = graph.attributes.get("baseline", 0)
    return DFA.model_validate(document | {"accepting": marked, "baseline": baseline})


def _start_arrow(graph: Graph) -> Arrow:
    """The one unlabelled arrow from a node that is not drawn as a state."""
    entered = {arrow.to for arrow in graph.arrows}

    def is_marker(node: str) -> bool:
        attributes = graph.nodes[node]
        shape = attributes.get("shape", "none" if node.startswith("__start") else "ellipse")
        hidden = shape in _BARE_SHAPES or "invis" in attributes.get("style", "")
        return hidden and node not in entered

    starts = [arrow for arrow in graph.arrows if is_marker(arrow.source)]
    if len(starts) != 1:
        raise InputError(
            f"{len(starts)} arrows mark the initial state; there must be one, as in __start0 -> s0"
        )
    return starts[0]


def _state_names(graph: Graph) -> dict[str, str]:
    """Nodes go by their labels, unless two share one."""
    labels = {node: attributes.get("label") or node for node, attributes in graph.nodes.items()}
    for node, attributes in graph.nodes.items():
        if "record" in attributes.get("shape", "") and "|" in labels[node]:
            raise InputError(f"node {node} has an output; put rewards on edges, as guard/reward")
    distinct = len(set(labels.values())) == len(labels)
    return labels if distinct else {node: node for node in labels}


def _read_label(label: str, pays: bool) -> list[dict[str, Any]]:
    """The guard and reward of each edge that one arrow stands for."""
    if not label.strip():
        raise InputError("it has no label; give it a guard")
    edges = []
    for line in re.split(r"\n(?=.*/)", label) if label.count("/") > 1 else [label]:
        guard, slash, reward = line.partition("/")
        when = guard.strip().replace("~", "!").replace(",", " |")
        parse_guard(when)
        edges.append({"when": when} | ({"reward": read_number(reward)} if pays and slash else {}))
    return edges
