"""Each kind of work over HTTP gives what the library gives."""

import csv
import io
import json

import pytest

from kibitz.core.automata.machines import RewardMachine
from kibitz.core.games.policy import PolicyTable
from kibitz.core.work.run import RunRequest, train
from tests.service.samples import (
    ADVICE,
    DFA_REQUEST,
    ENDLESS_RUN,
    SHORT_RUN,
    TRACES,
    without_timings,
)
from tests.service.servers import eventually

MATCHING_PENNIES = [[[1, -1], [-1, 1]], [[-1, 1], [1, -1]]]
EXPERIMENT = {
    "game": "office-coffee",
    "arms": {
        "ours": {"algorithm": "stochq-rm", "episodes": 100},
        "=1+1\0": {"algorithm": "nash-q", "episodes": 20},
    },
    "seeds": [1, 2],
}


def test_a_dfa_is_repaired_and_the_result_records_its_request(service):
    llm = {"form": "dfa", "replies": ["nonsense", *DFA_REQUEST["llm"]["replies"]]}
    result = service.result(service.post("dfas", DFA_REQUEST | {"llm": llm}))
    assert (result["backend"], result["queries_used"]) == ("mock", 2)
    assert result["dfa"]["transitions"] == ADVICE["transitions"]
    assert result["request"]["llm"]["budget"] == 20
    assert "kibitz" in result["versions"]


def test_an_inference_fits_its_traces(service):
    result = service.result(service.post("inferences", {"traces": TRACES}))
    machine = RewardMachine.model_validate(result["machine"])
    for trace in TRACES:
        assert [move.reward for move in machine.run(trace["labels"])] == trace["rewards"]
    assert result["states"] == 3


def test_an_uploaded_table_is_the_same_request_as_its_json(service):
    rows = [
        f"{number};{' '.join(label)};{reward};{int(trace['terminal'] and reward)}\r\n"
        for number, trace in enumerate(TRACES)
        for label, reward in zip(trace["labels"], trace["rewards"], strict=True)
    ]
    table = "".join(["Episode;Label;Reward;Terminated\r\n", *rows]).encode("utf-8-sig")
    form = {"files": {"file": ("log.csv", table)}, "data": {"options": '{"max_states": 5}'}}
    job = service.http.post("/v1/inferences", **form).json()
    assert service.get(f"jobs/{job['id']}/request") == {"traces": TRACES, "max_states": 5}
    assert service.result(job)["states"] == 3


def test_a_job_that_cannot_be_done_fails_with_the_cause(service):
    job = service.ended(service.post("inferences", {"traces": TRACES, "max_states": 1}))
    assert (job["status"], job["result"]) == ("failed", None)
    assert "max_states" in job["error"]


def test_a_run_and_its_policy_are_those_of_the_library(service):
    request = SHORT_RUN | {"episodes": 5_000}
    job, expected = service.post("runs", request), train(RunRequest(**request))
    assert without_timings(service.result(job)) == without_timings(expected.model_dump(mode="json"))
    assert service.job(job)["progress"] == {"done": 5_000, "total": 5_000}
    document = json.loads(json.dumps(expected.policy.document()))
    assert document["rows"]
    assert service.get(f"jobs/{job['id']}/policy") == document
    compact = service.http.get(f"/v1/jobs/{job['id']}/policy", params={"format": "npz"})
    assert PolicyTable.from_bytes(compact.content).document() == expected.policy.document()


def test_a_run_trained_further_equals_one_that_never_stopped(service):
    first = service.ended(service.post("runs", SHORT_RUN))
    further = service.post(f"jobs/{first['id']}/continue", {"episodes": 5_000})
    straight = service.post("runs", SHORT_RUN | {"episodes": 5_000})
    assert further["progress"]["done"] >= 100
    assert without_timings(service.result(further)) == without_timings(service.result(straight))
    refusal = service.http.post(f"/v1/jobs/{first['id']}/continue", json={"episodes": 100})
    assert refusal.status_code == 422
    assert "100 already played" in refusal.json()["detail"]


def test_an_analysis_takes_the_policy_of_another(service):
    solved = service.post("analyses", {"game": "loaded-scissors", "method": "shapley"})
    values = service.result(solved)["values"]
    policy = service.get(f"jobs/{solved['id']}/policy")
    result = service.result(service.post("analyses", {"game": "loaded-scissors", "policy": policy}))
    assert result["values"] == pytest.approx(values, abs=1e-6)
    assert result["nash_gap"] < 1e-6


def test_an_equilibrium_is_answered_at_once(service):
    result = service.post("equilibria", {"payoffs": MATCHING_PENNIES})
    assert result["play"] == [pytest.approx([0.5, 0.5])] * 2


def test_machines_are_converted_compared_and_drawn(service):
    dfa = ADVICE | {"propositions": ["key", "door"]}
    text = service.post("machines/convert", {"machine": dfa, "to": "dot"})["text"]
    assert service.post("machines/compare", {"first": dfa, "second": text})["equivalent"]
    assert "<svg" in service.post("machines/draw", {"machine": dfa})["svg"]


def test_a_bundled_game_and_its_advice_can_be_sent_back(service):
    assert "factory" in [game["name"] for game in service.get("games")["games"]]
    game, advice = service.get("games/office-coffee"), service.get("games/office-coffee/advice")
    advice = advice["partial"]
    inline = service.result(service.post("runs", SHORT_RUN | {"game": game, "advice": advice}))
    named = service.result(service.post("runs", SHORT_RUN | {"advice": advice}))
    assert inline["curve"] == named["curve"]


def test_an_experiment_is_its_runs_summed_up(service):
    job = service.post("experiments", EXPERIMENT)
    result = service.result(job)
    assert service.job(job)["progress"] == {"done": 4, "total": 4}
    first = result["arms"]["ours"]["runs"][0]
    assert first["curve"] == service.result(service.post("runs", SHORT_RUN))["curve"]
    assert service.get(f"jobs/{first['job']}")["name"] == "ours, seed 1"

    table = service.http.get(f"/v1/experiments/{job['id']}/table.csv", params={"table": "runs"})
    rows = list(csv.DictReader(io.StringIO(table.text.replace("\0", ""))))
    assert len(rows) == 4
    assert not any(row["arm"].startswith("=") for row in rows)

    assert service.http.delete(f"/v1/jobs/{job['id']}").status_code == 204
    assert service.http.get(f"/v1/jobs/{first['job']}").status_code == 404


def test_an_experiment_goes_on_when_one_run_is_cancelled(service):
    arms = {"short": {"episodes": 10}, "endless": {"episodes": ENDLESS_RUN["episodes"]}}
    arms = {name: options | {"algorithm": "nash-q"} for name, options in arms.items()}
    job = service.post("experiments", {"game": "big-match", "arms": arms, "seeds": [0]})
    wanted = {"experiment": job["id"], "name": "endless, seed 0"}
    (endless,) = eventually(lambda: service.get("jobs", **wanted)["jobs"])
    service.post(f"jobs/{endless['id']}/cancel")
    runs = {name: arm["runs"][0]["status"] for name, arm in service.result(job)["arms"].items()}
    assert runs == {"short": "succeeded", "endless": "cancelled"}
    assert service.http.get(f"/v1/experiments/{job['id']}/plot.png").content.startswith(b"\x89PNG")


def test_cancelling_an_experiment_cancels_its_runs(service):
    arms = {"endless": {"algorithm": "nash-q", "episodes": ENDLESS_RUN["episodes"]}}
    job = service.post("experiments", {"game": "big-match", "arms": arms, "seeds": [*range(5)]})
    eventually(lambda: service.get("jobs", experiment=job["id"], status="running")["jobs"])
    assert service.post(f"jobs/{job['id']}/cancel")["status"] == "cancelled"
    runs = service.get("jobs", experiment=job["id"])["jobs"]
    assert [run["status"] for run in runs] == ["cancelled"] * 5
    assert service.events(runs[0])[-1][1]["status"] == "cancelled"
    assert service.result(service.post("runs", SHORT_RUN))["episodes"] == 100
