from xml.etree import ElementTree

import pytest
from pydantic import ValidationError

from kibitz.core.automata.formats.drawing import draw
from kibitz.core.errors import LimitError
from kibitz.core.work.conversion import ComparisonRequest, ConversionRequest, compare, convert
from tests.automata.strategies import dfa, machine

SVG = "{http://www.w3.org/2000/svg}"
TASK = machine(("u", "key", "v", 0), ("v", "door", "done", 1), terminal=["done"])


def texts(automaton, kind):
    """What the picture shows of each state or transition, by the names that a page finds."""
    groups = ElementTree.fromstring(draw(automaton)).findall(f".//{SVG}g[@class='{kind}']")
    return {
        group.get("data-state") or (group.get("data-from"), group.get("data-to")): "".join(
            text.text for text in group.iter(f"{SVG}text")
        )
        for group in groups
    }


def test_a_drawing_shows_each_state_and_edge():
    assert texts(TASK, "state") == {"u": "u", "v": "v", "done": "done"}
    assert texts(TASK, "transition") == {("u", "v"): "key", ("v", "done"): "door / +1"}
    assert TASK._repr_svg_() == draw(TASK)


def test_edges_are_numbered_only_where_their_order_matters():
    overlapping = dfa(("u", "a", "v"), ("u", "b", "w"), ("u", "true", "x"))
    assert list(texts(overlapping, "transition").values()) == ["1. a", "2. b", "else"]
    disjoint = dfa(("u", "a", "v"), ("u", "b & !a", "w"))
    assert list(texts(disjoint, "transition").values()) == ["a", "b & !a"]


def test_names_stay_text():
    names = ["<script>x()</script>", '" onload="x', "\\N \\", "&amp; ]]>", "<IMG SRC='f'/>", "é☃"]
    advice = dfa(*((name, "a", names[0]) for name in names))
    assert texts(advice, "state") == {name: name for name in names}
    elements = list(ElementTree.fromstring(draw(advice)).iter())
    tags = {element.tag.removeprefix(SVG) for element in elements}
    assert tags <= {"svg", "g", "polygon", "ellipse", "path", "text"}
    assert not any("id" in element.attrib for element in elements)
    assert len(texts(dfa(("\x00", "a", "x" * 50_000)), "state")) == 2


def test_large_machines_are_drawn_up_to_a_limit():
    def ring(size):
        return dfa(*((f"s{at}", "a", f"s{(at + 1) % size}") for at in range(size)))

    assert len(texts(ring(210), "state")) == 210
    with pytest.raises(LimitError, match="KIBITZ_MAX_DRAWN_EDGES"):
        draw(ring(2001))


def test_a_request_takes_a_document_or_the_text_of_a_file():
    text = convert(ConversionRequest(machine=TASK.model_dump(), to="dot")).text
    assert ConversionRequest(machine=text, to="json").machine == TASK
    with pytest.raises(ValidationError, match="line 2: expected an edge"):
        ConversionRequest(machine="0\nnonsense", to="json")


def test_what_txt_cannot_say_is_a_warning():
    def codes(automaton):
        return [w.code for w in convert(ConversionRequest(machine=automaton, to="txt")).warnings]

    assert codes(TASK) == []
    assert codes(dfa(("u", "a", "v"), accepting=["v"])) == ["dfa_written_as_machine"]
    two_endings = machine(("u", "a", "end", 1), ("u", "b", "end", -1), terminal=["end"])
    assert codes(two_endings) == ["endings_overwritten"]


def test_comparison_tests_equivalence_or_compatibility():
    assert compare(ComparisonRequest(first=TASK, second=TASK)).equivalent is True
    hasty = machine(("u", "door", "done", 1), terminal=["done"])
    result = compare(ComparisonRequest(first=TASK, second=hasty))
    assert (result.equivalent, result.compatible, result.witness) == (False, None, [["door"]])
    assert [(each.reward, each.terminal) for each in result.outcomes] == [(0, False), (1, True)]
    advice = dfa(("h", "key", "g"), accepting=["g"])
    assert compare(ComparisonRequest(first=advice, second=TASK)).compatible is True
    result = compare(ComparisonRequest(first=hasty, second=advice))
    assert (result.equivalent, result.compatible, result.witness) == (None, False, [["door"]])
