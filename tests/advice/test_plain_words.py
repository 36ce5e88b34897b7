"""Replies as small models word them, against the same answers written with care."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kibitz.core.advice.backend import Completion
from kibitz.core.advice.examples import bundled_examples
from kibitz.core.advice.forms import build_dfa, plan_of
from kibitz.core.advice.lines import write_lines
from kibitz.core.advice.linking import Linker
from kibitz.core.advice.notation import write_plan
from kibitz.core.advice.options import Task
from kibitz.core.advice.stages import COMPLETE, Event, Plan, Rule, join
from kibitz.core.automata.comparison import distinguish
from kibitz.core.errors import InputError
from tests.advice.cases import advised, stages

POST = Task(
    task="Fetch the parcel, weigh it and bring it to the van, to get paid.",
    propositions={
        "p": "picks up a parcel",
        "w": "weighs the parcel",
        "v": "is at the van",
        "r": "it is raining",
        "g1": "passes gate 1",
        "g2": "passes gate 2",
    },
)


def read(reply, task=POST):
    return task.read(Completion(reply=reply))


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("pick up the parcel; weigh; go to the van", ["p", "w", "v"]),
        ("do p first, then w, and then v last", ["p", "w", "v"]),
        ("gate 2; gate1", ["g2", "g1"]),
        ("p to van; get paid", ["p", "v"]),
        ("pass to van", ["v"]),
        ("p (picks up a parcel) -> w", ["p", "w"]),
        ("v after w after p", ["p", "w", "v"]),
        ("p before w; w; v after w", ["p", "w", "v"]),
        ("p, w, or v", ["p or w or v"]),
        ("p or w then v", ["p or w", "v"]),
        ("p then w or g1 then g2", ["(p then w) or (g1 then g2)"]),
        ("p and w", ["p and w in any order"]),
        ("p then w or w then p", ["p and w in any order"]),
        ("p then w or vice versa", ["p and w in any order"]),
        ("p, w and v (in either order)", ["p and w and v in any order"]),
        ("p or w in any order", ["p and w in any order"]),
        ("p then w and g1 in any order then v", ["p", "w and g1 in any order", "v"]),
        ("p then w and g1 then g2 in parallel", ["(p then w) and (g1 then g2) in any order"]),
        ("p; w at any time before v; g1; v", ["(p then g1) and w in any order", "v"]),
        ("3 weighs; van twice", ["w 3 times", "v 2 times"]),
        ("p then w twice", ["p", "w 2 times"]),
        ("p (3 times); w \u00d7 2", ["p 3 times", "w 2 times"]),
        ("w and v (at the same time)", ["v while w"]),
        ("2 rounds of (p then w) then v", ["p", "w", "p", "w", "v"]),
        ("v then (p then w) twice", ["v", "p", "w", "p", "w"]),
        ("p twice then w twice", ["p 2 times", "w 2 times"]),
        ("g1 then two laps of p then w; v", ["g1", "p", "w", "p", "w", "v"]),
        ("w and v simultaneously", ["v while w"]),
        ("w when at the van and not raining", ["v while w while not r"]),
        ("w with rain off", ["w while not r"]),
        ("w 2 times while v", ["(v while w) 2 times"]),
    ],
)
def test_steps(said, meant):
    assert read(f"Steps: {said}")["stages"] == meant


@pytest.mark.parametrize(
    ("said", "meant"),
    [
        ("None.", []),
        ("nothing (rain is harmless)", []),
        ("r, g1 before p", ["r", "g1 before p"]),
        ("g1 before p, r", ["g1 before p", "r"]),
        ("r, g1 or g2 before p", ["r or g1 or g2 before p"]),
        ("r after p and before w", ["r after p before w"]),
        ("r a second time", ["r 2 times"]),
        ("anything else after p", ["g1 or g2 or p or r or v or w after p"]),
        ("not getting paid", []),
        ("rain at any time", ["r"]),
        ("r, g1 and g2", ["r or g1 or g2"]),
        ("r and g1 together", ["g1 while r"]),
        ("g1 until g2", ["g1 before g2"]),
        ("g1 without p", ["g1 before p"]),
        ("g1 or g2 before p and w", ["g1 or g2 before p and w in any order"]),
        ("g1 before p or g2 after w", ["g1 before p", "g2 after w"]),
        ("r more than 2 times", ["r 3 times"]),
        ("r more than once", ["r 2 times"]),
        ("any event other than the next", ["g1 or g2 or p or r or v or w"]),
    ],
)
def test_bans(said, meant):
    assert read(f"Steps: v\nForbidden: {said}")["avoid"] == meant


def test_a_count_at_the_end_is_of_rounds_where_the_task_has_them():
    laps = POST.model_copy(update={"task": "Drive two laps through the gates."})
    assert read("Steps: g1 then g2 twice", laps)["stages"] == ["g1", "g2", "g1", "g2"]


@pytest.mark.parametrize(
    "reply",
    [
        "**Steps:**\np;\n  v\n\n**Forbidden:**\n`r`\n**Repeat:**\nYes",
        "1. Steps: p; v\n2. Forbidden events: r\n3. Repeat forever\uff1ayes",
        "### Forbidden\n- r\n### Steps\n- p\n- v\n### Repeat\nyes",
        "`Steps: p; v`\n`Forbidden: r`\n`Repeat: yes`",
        "Steps: p; v\nForbidden: r\nRepeat: yes\nWhy:\n- Forbidden: nothing else.\n- Steps: both.",
        '"Fetch the parcel" -> something to do\n"No rain with the parcel" -> Forbidden\n'
        "Steps: p; v\nForbidden: r\nRepeat: yes",
    ],
)
def test_the_layout_makes_no_difference(reply):
    assert read(reply) == json.loads(stages("p", "v", avoid=["r"], forever=True))


def test_a_ban_among_the_steps_is_a_ban():
    assert read("Steps: p; v while avoiding rain") == json.loads(stages("p", "v", avoid=["r"]))


@pytest.mark.parametrize("words", ["bicycle", "gate", "weighs van"])
def test_words_that_could_be_anything_are_sent_back(words):
    with pytest.raises(InputError, match=f"unknown proposition '{words}'"):
        read(f"Steps: p; {words}")


def test_a_bare_event_is_the_tasks_own_players():
    meanings = {
        f"{side}_{it}": f"{side} takes a {it}" for side in ("red", "blue") for it in ("key", "gem")
    }
    task = Task(task="You are blue. Take a key before the opponent does.", propositions=meanings)
    assert read("Steps: key", task)["stages"] == ["blue_key"]


@pytest.mark.parametrize(
    ("notes", "lines", "meant"),
    [
        ('"Rain is fine" -> harmless', "Steps: p; r; v", stages("p", "v")),
        ('"..." -> forbidden: g1 before g2', "Steps: p; g2; v", stages("p", "v")),
        ('"..." -> forbidden: g1 before p', "Steps: p; v", stages("p", "v")),
        (
            '"gates 1 and 2, in either order" -> do g1 then g2',
            "Steps: p; g1; g2; v",
            stages("p", "g1 and g2 in any order", "v"),
        ),
        (
            '"gate 1 then 2, in either order with the rest" -> do g1 then g2',
            "Steps: p; g1; g2; v",
            stages("p", "g1", "g2", "v"),
        ),
        ("", "Steps: p; v\nForbidden: r; g1 after r", stages("p", "v", avoid=["g1 after r"])),
        ("", "Steps: p; w; v", stages("p", "w", "v")),
        ("", "Steps: p; v\nForbidden: v; r", stages("p", "v", avoid=["r"])),
    ],
)
def test_an_answer_is_held_to_its_notes(notes, lines, meant):
    assert read(f'"..." -> do p then v\n{notes}\n{lines}') == json.loads(meant)


@pytest.mark.parametrize(
    ("task", "note", "forever"),
    [
        ("Fill the van, which stays forever.", '"which stays forever" -> do v', False),
        ("Endlessly, take parcels to the van.", "", True),
        (
            "Take a parcel to the van. It rains endlessly.",
            '"It rains endlessly" -> harmless',
            False,
        ),
    ],
)
def test_words_for_ever_count_unless_the_notes_set_them_aside(task, note, forever):
    reply = f'"..." -> do p then v\n{note}\nSteps: p; v\nRepeat: no'
    assert read(reply, POST.model_copy(update={"task": task}))["forever"] is forever


def test_an_answer_with_no_notes_is_taken_as_it_stands():
    meant = stages("p", "v", avoid=["v"], forever=True)
    assert read("Steps: p; v\nForbidden: v\nRepeat: Yes.") == json.loads(meant)


def test_the_transcript_shows_how_a_reply_was_read():
    (exchange,) = advised(replies=["Steps: get the key then open it"]).transcript
    assert exchange.read_as == json.loads(stages("key", "door"))


@pytest.mark.parametrize("example", bundled_examples(), ids=lambda each: each.task[:20])
def test_each_example_is_read_back_as_its_answer(example):
    names, reply = list(example.propositions), write_lines(example.answer)
    dfas = (build_dfa(each, names) for each in (example.answer, read(reply, example)))
    assert distinguish(*dfas) is None


_NAMES = ["a", "b", "c", "or", "2"]
_events = st.sampled_from(_NAMES).map(Event)
_events |= st.builds(lambda x, y: join("together", [x, join("not", [y])]), _events, _events)
_terms = st.recursive(
    _events,
    lambda inner: st.builds(
        join,
        st.sampled_from(["then", "any_order", "one_of"]),
        st.lists(inner, min_size=2, max_size=3),
    ),
    max_leaves=5,
)


@given(_terms, st.builds(Rule, _terms, st.just(COMPLETE) | _terms, st.none() | _terms))
def test_a_written_plan_is_read_back_unchanged(goal, rule):
    plan = Plan(goal, (rule,))
    assert plan_of(write_plan(plan), Linker(_NAMES)) == plan
