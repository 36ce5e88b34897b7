import json
from collections import Counter

import pytest

from kibitz.core.advice.examples import bundled_examples
from kibitz.core.advice.forms import answer_of, build_dfa
from kibitz.core.advice.options import LlmOptions
from kibitz.core.advice.suite import load_suite
from kibitz.core.automata.comparison import distinguish
from kibitz.core.work.scoring import score_task
from kibitz.service.cli.main import main
from tests.advice.cases import chain, stages
from tests.advice.conftest import completion

SUITE = {task.name: task for task in load_suite()}
COFFEE = stages("f", "g", avoid=["n"])
_RACE = ["(rival_charges then rival_dominates) before (ego_charges then ego_dominates)"]


def test_the_suite_is_split_evenly_and_shares_nothing_with_the_examples():
    assert len(SUITE) >= 40
    assert set(Counter((task.family, task.split) for task in SUITE.values()).values()) == {8}
    examples = {example.task for example in bundled_examples()}
    assert not examples & {each.task for each in SUITE.values()}


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        ("pacman", stages("ego_charges", "ego_dominates", "ego_conquers", avoid=_RACE)),
        ("office-both", stages("e and f in any order", "g", avoid=["n"])),
        ("craft-bed", stages("a", "b", "d at any time", "c")),
        ("dragon-armed", stages("chest", avoid=["dragon before sword"])),
        ("clean-hands", stages("p3", "p2", avoid=["p5 after p3"])),
        ("three-colours", stages("a and c and e in any order")),
        ("two-ways-out", stages("(key then door) or (sword then dragon)")),
        ("never-together", stages("wheel", "feeder", avoid=["left while right"])),
        ("endless-rounds", stages("p1", "p2", "p3", avoid=["p5"], forever=True)),
    ],
)
def test_compiled_stages_equal_references_written_as_edges(name, reply):
    task = SUITE[name]
    assert (
        distinguish(task.reference, build_dfa(json.loads(reply), list(task.propositions))) is None
    )


def test_each_reference_scores_as_right():
    for task in SUITE.values():
        options = LlmOptions(replies=[json.dumps(answer_of(task.reference))])
        score = score_task(task, options)
        assert (score.first_reply, score.transcript[0].verdict) == (True, "stands"), task.name


@pytest.mark.parametrize(
    ("name", "replies", "expected"),
    [
        ("office-coffee", ["no", chain("f", "g"), COFFEE], (True, False, 3)),
        ("office-coffee", [stages("f", "g")], (True, True, 1)),
        ("office-coffee", [chain("g", "f")], (False, False, 5)),
        ("shuttle", [stages("s", "k")], (True, True, 1)),
    ],
)
def test_wrong_answers_meet_counterexamples(name, replies, expected):
    score = score_task(SUITE[name], LlmOptions(replies=replies, budget=5))
    assert not score.first_reply
    assert (score.within_budget, score.mended, score.queries_used) == expected


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as ended:
        main(["llm", *arguments])
    printed = capsys.readouterr()
    return ended.value.code, printed.err if ended.value.code else printed.out


def test_the_commands_list_check_and_score(server, capsys):
    server.script = [completion(COFFEE)]
    assert run(capsys, "list") == (0, "default  stand-in  (default)\nmock     mock\n")
    assert "simple task is right" in run(capsys, "check")[1]
    tasks = ["--task", "office-coffee", "--task", "lava"]
    assert "2 tasks: 50% on the first reply" in run(capsys, "score", *tasks)[1]
    assert json.loads(run(capsys, "score", *tasks, "--json")[1])["within_budget"] == 0.5


def test_check_says_what_is_wrong(server, capsys):
    server.script = [{"status": 401}, completion("Hello!")]
    assert "refused the API key" in run(capsys, "check")[1]
    assert "no well-formed answer" in run(capsys, "check")[1]
    assert "unknown backend" in run(capsys, "check", "other")[1]
