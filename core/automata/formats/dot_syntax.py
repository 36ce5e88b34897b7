"""The nodes and edges of a DOT graph.

Graphviz's own parser is no use here: it forgets the order of edges, which decides between
overlapping guards, and their line numbers.
"""

import html
import re
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, product
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput

from kibitz.core.errors import InputError
from kibitz.core.limits import DRAWN_EDGES

Attributes = dict[str, str]

_GRAMMAR = r"""
start: "strict"i? "digraph"i [ID] block
block: "{" (statement ";"?)* "}"
?statement: DEFAULTS attributes -> defaults
    | ID "=" ID -> setting
    | end ("->" end)* [attributes] -> chain
?end: ID (":" ID)* -> node | ("subgraph"i ID?)? block -> subgraph
attributes: ("[" (ID "=" ID (","|";")?)* "]")+
DEFAULTS.2: /(graph|node|edge)\b/i
ID: /-?(\d*\.\d+|\w+)/ | /"(\\.|[^"\\])*+"/s | /<([^<>]|<[^<>]*+>)*+>/
%ignore /\s+/ | /(\/\/|#)[^\n]*/ | /\/\*.*?\*\//s
"""


class Arrow(NamedTuple):
    source: str
    to: str
    attributes: Attributes
    line: int


@dataclass
class Graph:
    attributes: Attributes = field(default_factory=dict)
    nodes: dict[str, Attributes] = field(default_factory=dict)
    arrows: list[Arrow] = field(default_factory=list)


def parse_dot(text: str) -> Graph:
    try:
        tree = _parser().parse(text)
    except UnexpectedInput as error:
        found = text[error.pos_in_stream :][:20].partition("\n")[0]
        raise InputError(f"line {error.line}: this is not a DOT digraph, at {found!r}") from None
    graph = Graph()
    _read_block(tree.children[-1], graph, {"graph": graph.attributes, "node": {}, "edge": {}})
    return graph


def quote(text: str) -> str:
    """A DOT string that Graphviz shows as `text`."""
    escaped = text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n")
    return '"' + re.sub(r"&(?=#?\w+;)", "&amp;", escaped).replace("\r", "&#13;") + '"'


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", propagate_positions=True)


def _read_block(block: Any, graph: Graph, defaults: dict[str, Attributes]) -> list[str]:
    """Add a block's statements to the graph, and return the nodes that it names."""
    named = []
    for statement in block.children:
        match statement.data, statement.children:
            case "defaults", [kind, listed]:
                defaults[kind.lower()].update(_attributes(listed))
            case "setting", _:
                defaults["graph"].update(_attributes(statement))
            case _, [*ends, listed]:
                groups = [_read_end(end, graph, defaults) for end in ends]
                named += [node for group in groups for node in group]
                given = _attributes(listed)
                DRAWN_EDGES.check(max([0, *(len(a) * len(b) for a, b in pairwise(groups))]))
                for node in groups[0] if len(groups) == 1 else ():
                    graph.nodes[node].update(given)
                graph.arrows += [
                    Arrow(source, to, defaults["edge"] | given, statement.meta.line)
                    for sources, targets in pairwise(groups)
                    for source, to in product(sources, targets)
                ]
    return list(dict.fromkeys(named))


def _read_end(end: Any, graph: Graph, defaults: dict[str, Attributes]) -> list[str]:
    if end.data == "subgraph":
        inherited = {kind: dict(attributes) for kind, attributes in defaults.items()}
        return _read_block(end.children[-1], graph, inherited)
    node = _unquote(end.children[0])
    graph.nodes.setdefault(node, dict(defaults["node"]))
    return [node]


def _attributes(listed: Tree[Token] | None) -> Attributes:
    words = [_unquote(str(word)) for word in listed.children] if listed else []
    return dict(zip(words[::2], words[1::2], strict=True))


def _unquote(word: str) -> str:
    if word.startswith("<"):
        return html.unescape(re.sub("<[^<>]*>", "", word[1:-1]))
    if not word.startswith('"'):
        return str(word)
    escapes = {"\\": "\\", '"': '"', "n": "\n", "l": "\n", "r": "\n", "\n": "", "N": ""}
    text = re.sub(r"\\(.)", lambda found: escapes.get(found[1], found[0]), word[1:-1], flags=re.S)
    return re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
