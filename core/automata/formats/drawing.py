"""Automata as SVG pictures, laid out by Graphviz."""

import html
import textwrap
import threading
from collections import defaultdict
from itertools import combinations, starmap
from xml.etree import ElementTree

from kibitz.core.automata.guards import And, Guard, Not, assume, write_guard
from kibitz.core.automata.machines import DFA, Automaton, Move
from kibitz.core.errors import KibitzError
from kibitz.core.limits import DRAWN_EDGES

_SVG = "http://www.w3.org/2000/svg"
_FONT = "Helvetica,Arial,sans-serif"
_INK, _FAINT, _GAIN, _LOSS = "#1e293b", "#64748b", "#047857", "#b91c1c"
_STATE = 'color="#4f46e5", fillcolor="#eef2ff"'
_TERMINAL = 'color="#334155", fillcolor="#e2e8f0", peripheries=2'
_ACCEPTING = f'color="{_GAIN}", fillcolor="#d1fae5", peripheries=2'
_LINE_WIDTH, _MOST_LINES = 32, 8
# Past this many arrows, ranking the states takes seconds and the ranks no longer help the eye.
_MOST_RANKED_ARROWS = 200
_MOST_COMPARED = 40  # edges of one state; more are numbered with no test of each pair
_GRAPHVIZ = threading.Lock()  # It keeps global state.

_Arrows = dict[tuple[str, str], list[tuple[str, float]]]


def draw(automaton: Automaton) -> str:
    """An `<svg>` element with no ids, scripts or links, so that a page can hold several.

    Each state is a `<g class="state" data-state="NAME">`, and each arrow a
    `<g class="transition" data-from="NAME" data-to="NAME">`.
    """
    DRAWN_EDGES.check(max(len(automaton.transitions), len(automaton.states)))
    try:
        from pygraphviz import AGraph
    except ImportError as error:
        raise KibitzError(f"drawing needs a system library that is missing: {error}") from None

    arrows = _arrows(automaton)
    layout = "dot" if len(arrows) <= _MOST_RANKED_ARROWS else "neato"
    with _GRAPHVIZ, AGraph(string=_source(automaton, arrows, layout)) as graph:
        picture = graph.draw(format="svg", prog=layout)
    return _annotate(picture, automaton, arrows)


def _arrows(automaton: Automaton) -> _Arrows:
    """The captions and rewards between each two states. Captions are numbered if order matters."""
    arrows: _Arrows = defaultdict(list)
    for state, choices in automaton.choices.items():
        edges = choices[:-1]
        numbered = len(edges) > _MOST_COMPARED or any(starmap(_may_compete, combinations(edges, 2)))
        for rank, (guard, move) in enumerate(edges, 1):
            caption = "else" if guard is True and rank > 1 else write_guard(guard)
            number = f'<font color="{_FAINT}" point-size="10">{rank}. </font>'
            prefix = number if numbered and guard is not True else ""
            arrows[state, move.to].append((prefix + _lines(caption), move.reward))
    return arrows


def _may_compete(one: tuple[Guard, Move], other: tuple[Guard, Move]) -> bool:
    if one[1] == other[1] or other[0] is True:
        return False
    return all(assume(a, _required(b)) for a, b in ((one[0], other[0]), (other[0], one[0])))


def _required(guard: Guard) -> dict[str, bool]:
    """The truths that a guard plainly needs."""
    match guard:
        case str(name):
            return {name: True}
        case Not(str(name)):
            return {name: False}
        case And(parts):
            return {name: truth for part in parts for name, truth in _required(part).items()}
    return {}


def _source(automaton: Automaton, arrows: _Arrows, layout: str) -> str:
    """DOT in which users' text appears only inside escaped labels."""
    number = {state: index for index, state in enumerate(automaton.states)}
    spread = "" if layout == "dot" else ", overlap=scale, maxiter=200"
    lines = [
        f"graph [rankdir=LR, bgcolor=white, pad=0.15, nodesep=0.4, ranksep=0.35{spread}]",
        f'node [fontname="{_FONT}", fontsize=14, fontcolor="{_INK}", style=filled, penwidth=1.6]',
        f'edge [fontname="{_FONT}", fontsize=12, fontcolor="{_INK}", color="{_FAINT}"]',
        "edge [penwidth=1.3, arrowsize=0.8, arrowhead=vee]",
        "start [shape=point, width=0.01, style=invis]; start -> 0 [len=0.3]",
    ]
    marked = _ACCEPTING if isinstance(automaton, DFA) else _TERMINAL
    for state, index in number.items():
        colours = marked if state in automaton.marked else _STATE
        shape = "shape=circle, margin=0.03" if len(state) <= 5 else "shape=ellipse, margin=0.06"
        label = f"label=<{_lines(state)}>, width=0.6, height=0.6"
        lines.append(f'{index} [id="state {index}", {label}, {shape}, {colours}]')
    for index, ((source, to), edges) in enumerate(arrows.items()):
        text = "<br/>".join(caption + _payment(reward) for caption, reward in edges)
        label = f'<table border="0" cellpadding="2"><tr><td>{text}</td></tr></table>'
        best = max((reward for _, reward in edges), key=abs)
        style = f', color="{_GAIN if best > 0 else _LOSS}", penwidth=2' if best else ""
        ends = f"{number[source]} -> {number[to]}"
        lines.append(f'{ends} [id="transition {index}", label=<{label}>{style}]')
    return "digraph {\n" + "\n".join(lines) + "\n}"


def _payment(reward: float) -> str:
    colour = _GAIN if reward > 0 else _LOSS
    return f'<font color="{colour}"><b> / {reward:+.6g}</b></font>' if reward else ""


def _lines(text: str) -> str:
    """Text for an HTML-like label, in which Graphviz still expands backslashes."""
    shown = "".join(each if each.isprintable() else " " for each in text)
    lines = textwrap.wrap(shown, _LINE_WIDTH, max_lines=_MOST_LINES, placeholder=" …") or [" "]
    escaped = (html.escape(line).replace("\\", "\\\\").replace("]", "&#93;") for line in lines)
    return "<br/>".join(escaped)


def _annotate(picture: bytes, automaton: Automaton, arrows: _Arrows) -> str:
    """Swap Graphviz's ids and titles for classes and the names of states."""
    root = ElementTree.fromstring(picture)
    pairs = list(arrows)
    for element in list(root.iter()):
        element.tag = element.tag.removeprefix(f"{{{_SVG}}}")
        element[:] = [child for child in element if child.tag != f"{{{_SVG}}}title"]
        match element.attrib.pop("id", "").split():
            case ["state", index]:
                name = _xml_safe(automaton.states[int(index)])
                element.attrib |= {"class": "state", "data-state": name}
            case ["transition", index]:
                source, to = map(_xml_safe, pairs[int(index)])
                element.attrib |= {"class": "transition", "data-from": source, "data-to": to}
    kind = "DFA" if isinstance(automaton, DFA) else "Reward machine"
    summary = f"{kind} with {len(automaton.states)} states"
    root.attrib |= {"xmlns": _SVG, "role": "img", "aria-label": summary}
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _xml_safe(name: str) -> str:
    forbidden = [*range(9), 11, 12, *range(14, 32), 0xFFFE, 0xFFFF]
    return name.translate(dict.fromkeys(forbidden, "\N{REPLACEMENT CHARACTER}"))
