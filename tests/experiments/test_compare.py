import signal
import subprocess
import sys
import time

import psutil
import pytest

from kibitz.core.games.environments.environment import Environment
from kibitz.core.work.context import Context
from kibitz.core.work.experiment import ExperimentRequest, compare
from kibitz.core.work.run import RunRequest, train

ARMS = {"calm": {"episodes": 30, "epsilon": 0.1}, "wild": {"episodes": 20, "epsilon": 0.9}}
SCRIPT = """
import signal
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits "ignore".
from kibitz.core.work.context import Context
from kibitz.core.work.experiment import ExperimentRequest, compare
print("started", flush=True)
arms = {"short": {"episodes": 10}, "long": {"episodes": 10**11}, "last": {"episodes": 10}}
request = ExperimentRequest(game="big-match", arms=arms, seeds=[0])
context = Context(lambda progress: print(progress["done"], flush=True))
try:
    result = compare(request, context, workers=2)
    print([arm.runs[0].error for arm in result.arms.values()])
except KeyboardInterrupt:
    print("interrupted")
"""


@pytest.mark.parametrize("workers", [1, 2])
def test_each_run_is_the_one_that_train_gives(workers):
    request, reports = ExperimentRequest(game="big-match", arms=ARMS, seeds=[4, 9]), []
    result = compare(request, Context(reports.append), workers=workers)
    assert reports == [{"done": done, "total": 4} for done in range(5)]
    for name, arm in result.arms.items():
        alone = [train(RunRequest(game="big-match", seed=seed, **ARMS[name])) for seed in (4, 9)]
        assert [run.curve for run in arm.runs] == [run.curve for run in alone]
        assert arm.summary.nash_gap.median == pytest.approx(sum(r.nash_gap for r in alone) / 2)


def test_a_run_that_fails_costs_no_other():
    arms = {"no model": {"llm": {"replay": {}}}, "plain": {"algorithm": "qrm-sg", "episodes": 10}}
    result = compare(ExperimentRequest(game="factory", arms=arms, seeds=[0]), workers=1)
    assert "no reply" in result.arms["no model"].runs[0].error
    assert [arm.summary is None for arm in result.arms.values()] == [True, False]


@pytest.mark.slow
def test_an_environment_made_in_a_notebook_reaches_the_workers():
    gymnasium = pytest.importorskip("gymnasium")
    lake = gymnasium.make("FrozenLake-v1", is_slippery=False)
    game = Environment(lake, lambda cell, info: ["goal"] * (cell == 15), ["goal"])
    request = ExperimentRequest(game=game, arms={"a": {"episodes": 10}}, seeds=[0, 1])
    together, alone = (compare(request, workers=count).arms["a"] for count in (2, 1))
    assert [run.curve for run in together.runs] == [run.curve for run in alone.runs]
    assert (together.summary.runs, together.summary.nash_gap) == (2, None)


@pytest.fixture
def script(tmp_path):
    """A script with no `__main__` guard, once only its endless run is left, and its children."""
    (tmp_path / "script.py").write_text(SCRIPT)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    process = psutil.Popen([sys.executable, tmp_path / "script.py"], **pipes)
    assert [process.stdout.readline().strip() for _ in range(4)] == ["started", "0", "1", "2"]
    children = process.children(recursive=True)
    yield process, children
    for survivor in filter(is_alive, [process, *children]):
        survivor.kill()


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def end_soon(processes):
    deadline = time.monotonic() + 40
    while any(map(is_alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.1)
    return not any(map(is_alive, processes))


@pytest.mark.slow
def test_ctrl_c_ends_everything_quietly(script):
    process, children = script
    for each in (process, *children):  # as a terminal does
        each.send_signal(signal.SIGINT)
    assert process.communicate(timeout=40) == ("interrupted\n", "")
    assert end_soon(children)


@pytest.mark.slow
def test_workers_do_not_outlive_a_killed_parent(script):
    process, children = script
    process.kill()
    assert end_soon(children)


@pytest.mark.slow
def test_a_killed_worker_costs_only_its_run(script):
    process, children = script
    for child in children:
        if "LokyProcess" in " ".join(child.cmdline()):
            child.kill()
    printed, _ = process.communicate(timeout=40)
    assert printed.splitlines()[-1].startswith("[None, 'its process died")
    assert printed.endswith("None]\n")
