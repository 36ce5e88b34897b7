import csv
import json
import subprocess
import sys
from pathlib import Path

import pytest

from kibitz import load_machine, save_machine
from kibitz.core.games.catalogue import load_advice
from kibitz.core.work import calls
from kibitz.service.cli import running
from tests.automata.strategies import dfa, machine

TASK = machine(("u", "key", "v", 0), ("v", "door", "end", 0.5), terminal=["end"])
CORRIDOR = """
name: corridor
gamma: 0.5
episode_length: 12
map: K s D
propositions:
  key: {player: robot, at: K}
  door: {player: robot, at: D}
players:
  - name: robot
    start: s
    machine:
      propositions: [key, door]
      initial: u
      terminal: [end]
      transitions:
        - {from: u, when: key, to: v}
        - {from: v, when: door, to: end, reward: 1}
"""


def result(outcome):
    assert outcome.status == 0, outcome.err
    return json.loads(outcome.out)


def test_infer_prints_a_summary_or_json_and_saves_the_machine(kibitz):
    found = result(kibitz("infer log.csv --json --save learned.dot"))
    assert (found["states"], found["minimal"]) == (3, True)
    learned = load_machine("learned.dot")
    assert [paid for _, paid in learned.run([["door"], ["key"], ["door"]])] == [0, 0, 0.5]
    summary = kibitz("infer log.csv").out
    assert summary.startswith("3 states, proven minimal")
    assert "pays 0.5" in summary


def test_infer_takes_advice_in_any_format(kibitz):
    save_machine(TASK, "right.txt")
    save_machine(dfa(("h", "key & door", "g"), accepting=["g"]), "wrong.dot")
    found = result(kibitz("infer log.csv --advice right.txt --advice wrong.dot --json"))
    assert found["refuted_advice"] == [1]


def test_train_on_a_drawn_game_then_analyse_the_saved_policy(kibitz):
    Path("corridor.yaml").write_text(CORRIDOR)
    save_machine(dfa(("h", "door", "g"), accepting=["g"]), "advice.dot")
    outcome = kibitz("train corridor.yaml --episodes 500 --advice advice.dot --save-policy p.npz")
    assert "Advice for robot" in outcome.out
    assert "Machine of robot, equivalent to the true one" in outcome.out
    assert "Nash gap: 0.000000" in outcome.out
    assert "Training: 500/500" in outcome.err
    # Left, right, right: the reward comes at the third step.
    for line in ("--policy p.npz --save-policy p.json", "--policy p.json"):
        found = result(kibitz(f"analyse corridor.yaml --json {line}"))
        assert found["values"]["robot"] == pytest.approx(0.25)
    save_machine(TASK, "task.txt")
    found = result(kibitz("train corridor.yaml --episodes 1 --machine robot=task.txt --json"))
    assert found["algorithm"] == "dbqrm"


def test_train_passes_its_options_on(kibitz):
    line = "train office-coffee --episodes 3 --seed 4 --alpha 0.5 --budget 2 --set llm.form=dfa"
    request = result(kibitz(line, "--json"))["request"]
    assert [request[name] for name in ("episodes", "seed", "alpha", "advice")] == [3, 4, 0.5, "llm"]
    assert (request["llm"]["budget"], request["llm"]["form"]) == (2, "dfa")


def test_a_file_of_several_sets_of_advice_needs_one_chosen(kibitz):
    sets = load_advice("office-coffee")
    Path("sets.json").write_text(json.dumps(sets, default=lambda each: each.model_dump()))
    refused = kibitz("train office-coffee --advice sets.json")
    assert "(partial, full, wrong); choose one, as in sets.json:partial" in refused.err
    for advice in ("sets.json:full", "full", "robot=sets.json:full:robot"):
        found = result(kibitz(f"train office-coffee --episodes 0 --json --advice {advice}"))
        assert found["request"]["advice"] == {
            "robot": sets["full"]["robot"].model_dump(mode="json")
        }


def test_advise_shows_each_repair_and_fails_when_no_reply_stands(kibitz):
    advice = dfa(("h", "key", "g"), accepting=["g"])
    reply = advice.model_dump_json(include={"initial", "accepting", "transitions"})
    line = "advise Fetch -p key=held --set llm.form=dfa --save advice.json --set"
    outcome = kibitz(line, "llm.replies=" + json.dumps(["\x1b[2J", reply]))
    assert outcome.out.startswith("2 LLM calls to mock\n  reply 1: ")
    assert calls.diff("advice.json", advice).equivalent
    assert kibitz(line, 'llm.replies=["no"]', "--budget", "1").status == 2


def test_analyse_sums_up_each_method(kibitz):
    assert "Nash gap: 4.090909" in kibitz("analyse big-match").out
    assert "Zero-sum: yes" in kibitz("analyse big-match --method classify").out
    assert "Stationarity gap: " in kibitz("analyse big-match --method gradient").out
    assert "Converged after" in kibitz("analyse big-match --method shapley").out


@pytest.mark.slow
def test_compare_writes_tables_and_plots_and_overwrites_nothing(kibitz):
    Path("corridor.yaml").write_text(CORRIDOR)
    line = "compare corridor.yaml --arm qrm-sg --arm slow:alpha=0.1,episodes=20 --episodes 300"
    outcome = kibitz(line, "--seeds", "3,5-6", "--workers", "1")
    assert outcome.status == 0, outcome.err
    assert "3 of 3" in next(row for row in outcome.out.splitlines() if row.startswith("qrm-sg"))
    with Path("comparison-1/runs.csv").open() as table:
        runs = [(row["arm"], row["seed"], row["episodes"]) for row in csv.DictReader(table)]
    assert runs == [(arm, s, n) for arm, n in (("qrm-sg", "300"), ("slow", "20")) for s in "356"]
    assert Path("comparison-1/nash_gap.pdf").read_bytes().startswith(b"%PDF")
    assert "holds results already" in kibitz(line, "--out", "comparison-1").err


def test_convert_and_diff(kibitz):
    save_machine(TASK, "task.json")
    for form in ("txt", "dot"):
        Path(f"task.{form}").write_text(kibitz(f"convert task.json --to {form}").out)
        assert kibitz(f"diff task.json task.{form}")[:2] == (0, "They are equivalent.\n")
    assert kibitz("convert task.txt --to svg").out.startswith("<svg")
    save_machine(dfa(("h", "door", "no"), accepting=["h"]), "advice.json")
    assert kibitz("diff advice.json task.json")[:2] == (
        1,
        "They are not compatible. On {key} {door}\n"
        "  the first rejects, in state no\n"
        "  the second pays 0.5 and ends, in state end\n",
    )


def test_games_lists_and_prints(kibitz):
    assert "factory-large" in kibitz("games").out
    Path("copy.json").write_text(kibitz("games factory").out)
    assert kibitz("games copy.json").out == kibitz("games factory").out


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("infer gone.csv", "gone.csv: No such file"),
        ("infer .", ".: Is a directory"),
        ("infer log.csv --max-states 1", "max_states"),
        ("infer log.csv --time-limit 0", "time_limit: Input should be greater than 0"),
        ("infer log.csv --set speed=9", "speed: unknown field"),
        ("infer log.csv --set speed", "expected FIELD=VALUE"),
        ("infer log.csv --save m.png", "must end in .json, .txt, .dot or .svg"),
        ("infer log.csv --advice log.csv", "log.csv: this is not a machine"),
        ("train factroy", "no such file or bundled game"),
        ("train factory --algorithm ppo", "algorithm: Input should be 'stochq-plan'"),
        ("train factory --advice parital", "nor one of llm, none, partial"),
        ("train factory --save-policy nowhere/p.npz", "a folder that exists"),
        ("train factory --server http://127.0.0.1:port", "not a URL"),
        ("analyse big-match --policy log.csv", "log.csv: line 1, column 1: this is not valid JSON"),
        ("advise Fetch -p key=held", "no LLM is configured"),
        ("compare factory --arm mine", "give an algorithm"),
        ("compare factory --arm nash-q --arm nash-q", "a name of its own"),
        ("compare factory --arm nash-q --seeds 9-1", "leaves a range empty"),
        ("compare factory --arm nash-q --seeds 99999999999", "past the limit"),
        ("convert log.csv --to png", "'png' is not one of"),
    ],
)
def test_a_failure_is_a_message_and_no_output(kibitz, line, message):
    status, out, err = kibitz(line)
    assert (status, out) == (2, "")
    assert message in err


def test_even_a_bug_shows_a_traceback_only_on_request(kibitz, monkeypatch):
    monkeypatch.setattr(calls, "diff", lambda first, second: 1 / 0)
    assert kibitz("diff a b").err.startswith("kibitz: ZeroDivisionError")
    monkeypatch.setenv("KIBITZ_TRACEBACK", "1")
    with pytest.raises(ZeroDivisionError):
        kibitz("diff a b")


def test_a_terminal_gets_a_bar_and_names_cannot_drive_it(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    with running.progress_bar("Training") as report:
        report({"done": 500, "total": 1000, "curve": [{"nash_gap": 0.25}]})
    out, err = capsys.readouterr()
    assert not out
    assert "━" in err
    assert "500/1,000, Nash gap 0.25" in err
    assert running.printable("é\x1b[2J") == "é\\x1b[2J"


def test_help_imports_nothing_heavy():
    script = (
        "import atexit, sys; from kibitz.service.cli.main import main;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main(['--help'])"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "train" in done.stdout
    assert not {"numpy", "pydantic", "rich", "httpx"} & set(done.stderr.split())
