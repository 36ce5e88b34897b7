import re
import runpy
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from kibitz import RewardMachine

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The lines that an example prints, run in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run


def rewards(line, events):
    machine = RewardMachine.model_validate_json(line)
    return [move.reward for move in machine.run([event] for event in events.split())]


def test_a_log_becomes_the_machine_that_wrote_it(run):
    lines = run("log_to_machine.py")
    assert lines[0] == "3 states; the log needs at least 3"
    assert rewards(lines[-1], "office coffee mail office") == [0, 0, 0, 1]
    assert rewards(lines[-1], "coffee plant office") == [0, 0, 0]
    assert Path("machine.svg").read_text().startswith("<svg")


@pytest.mark.slow
def test_each_kind_of_advice_reaches_the_gap(tmp_path):
    command = [sys.executable, EXAMPLES / "advice_against_none.py", "office-coffee", "2"]
    printed = subprocess.check_output(command, cwd=tmp_path, text=True)
    assert re.findall(r"^(\w+) advice, .*: \d+ \d+$", printed, re.M) == ["partial", "wrong", "none"]
    assert "<svg" in (tmp_path / "nash_gap.svg").read_text()


@pytest.mark.slow
def test_the_demo_uses_the_mock_and_its_own_database_and_stops_its_service(run, monkeypatch):
    monkeypatch.setenv("KIBITZ_LLM_MODEL", "costly")
    monkeypatch.setenv("KIBITZ_LLM_BASE_URL", "not a URL")
    monkeypatch.setenv("KIBITZ_TOKEN", "another service's")
    monkeypatch.setenv("KIBITZ_DATABASE_URL", "sqlite:///precious.db")
    text = "\n".join(run("demo.py"))
    assert re.findall(r"^(\S+), advised by mock", text, re.M) == ["stochq-rm", "stochq-plan"]
    assert text.count("Advice for ") == text.count("equivalent to the true one") == 4
    assert [float(gap) <= 0.02 for gap in re.findall(r"Nash gap: (\S+)", text)] == [True, True]
    assert not list(Path().iterdir())
    with pytest.raises(httpx.ConnectError):
        httpx.get(re.search(r"http://[\d.:]+\d", text)[0], trust_env=False)
