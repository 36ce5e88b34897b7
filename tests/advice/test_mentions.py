import pytest

from kibitz.core.advice.mentions import handles_for, mentioned
from tests.advice.cases import advised, chain, labels, stages

OFFICE = {
    "a": "the agent is at location A",
    "b": "the agent is at location B",
    "f": "the agent gets coffee",
    "g": "the agent is at the office",
    "n": "the agent breaks a decoration",
}
SIDES = {
    f"{side}_{place}": f"{side} is at its {place}"
    for side in ("red", "blue")
    for place in ("key", "door")
}
COFFEE = {"task": "Bring a coffee to the office.", "propositions": OFFICE}


@pytest.mark.parametrize(
    ("task", "meanings", "expected"),
    [
        (COFFEE["task"], OFFICE, ["f", "g"]),
        ("Go to A, then to g.", OFFICE, ["a", "g"]),
        ("Open the chest.", {"door": "opens the door", "chest": "opens the chest"}, ["chest"]),
        ("Press a lever.", {"l": "left lever", "r": "right lever", "t": "tone"}, ["l", "r"]),
        ("You are blue. Get a key.", SIDES, ["blue_key"]),
        ("As blue, get a key before the opponent does.", SIDES, ["blue_key", "red_key"]),
        ("You are blue. Beat red to a key.", SIDES, ["blue_key", "red_key"]),
        ("Look for at least a key.", {"at_key": "key", "has_key": "key"}, ["at_key", "has_key"]),
        ("Visit a then b.", {"a": "", "b": "", "c": ""}, ["a", "b"]),
        ("Go up, then down.", {"u": "moves up", "d": "moves down", "w": "waits"}, ["u", "d"]),
        ("See every room.", {"x": "room 1", "y": "room 2", "z": "room 3", "e": "exit"}, [*"xyz"]),
        ("先拿 key 然后开门", {"key": "拿钥匙", "door": "开门"}, ["key", "door"]),
    ],
)
def test_which_propositions_a_task_mentions(task, meanings, expected):
    assert mentioned(task, meanings) == expected


@pytest.mark.parametrize(
    ("task", "meanings", "expected"),
    [
        (COFFEE["task"], OFFICE, ["A", "B", "coffee", "office", "breaks_decoration"]),
        ("First f, then a.", {"f": "gets coffee", "a": "at the desk"}, ["f", "a"]),
        ("Keep off lava.", {"p": "is not on lava", "q": "isn't home"}, ["p", "q"]),
        ("Turn it on.", {"p": "light is on", "q": "light is off"}, ["on", "off"]),
        ("Win.", {"p": "we reach the hill", "q": "they reach the hill"}, ["we", "they"]),
        (
            "Go.",
            {"p": "ego hill", "q": "foe hill", "r": "ego den", "s": "foe den"},
            ["ego_hill", "foe_hill", "ego_den", "foe_den"],
        ),
        ("Leave.", {"exit": "reaches the door"}, ["exit"]),
        ("Go.", {"p": "is home", "q": "is home", "r": "", "s": "家"}, ["p", "q", "r", "s"]),
        ("Go.", {"p": "is true", "q": "then", "r": "7", "s": "key", "key": ""}, [*"pqrs", "key"]),
    ],
)
def test_a_handle_is_a_word_that_cannot_be_mistaken(task, meanings, expected):
    assert list(handles_for(task, meanings).values()) == expected


@pytest.mark.parametrize(
    "reply",
    [stages("coffee", "office"), stages("f", "g"), chain("coffee", "office & !A"), chain("f", "g")],
)
def test_a_reply_may_use_handles_or_names_and_the_dfa_has_names(reply):
    dfa = advised(task=COFFEE, replies=[reply]).dfa
    assert list(dfa.propositions) == list(OFFICE)
    assert (dfa.accepts(labels("f g")), dfa.accepts(labels("g f"))) == (True, False)


def test_repairs_speak_in_handles_and_mended_stages_in_names():
    replies = [stages("tea"), chain("office", "coffee"), stages("A", "office")]
    first, second, third = advised("f g$", task=COFFEE, replies=replies).transcript
    assert "are A, B, coffee, office, breaks_decoration" in first.problem
    assert "- coffee (the agent gets coffee)" in second.problem
    assert second.problem.endswith("waiting for: coffee.")
    assert third.mended["stages"] == ["f", "g"]


def test_only_the_last_message_depends_on_the_task_so_a_server_can_cache_the_rest():
    once, again = (
        advised(task=COFFEE | {"task": text}, replies=[stages("f")]).transcript[0].prompt
        for text in ("Fetch coffee.", "Fetch coffee at A, over and over.")
    )
    assert once[:-1] == again[:-1]


@pytest.mark.parametrize("reply", [stages("tea"), chain("coffee & tea")])
def test_a_fault_is_told_in_the_words_that_the_model_wrote(reply):
    task = {"task": "Get coffee.", "propositions": {"e": "has coffee"}}
    problem = advised(task=task, replies=[reply, stages("e")]).transcript[0].problem
    assert "'tea'" in problem
    assert "coffee" in problem


def test_a_count_is_not_taken_for_a_name():
    example = {"task": "Coffee twice, then mail.", "propositions": {"1": "coffee", "2": "mail"}}
    example["answer"] = {"stages": ["1 2 times", "2"]}
    prompt = advised(replies=[stages("key")], examples=[example]).transcript[0].prompt
    assert prompt[2].content.startswith("Steps: coffee 2 times; mail\n")
