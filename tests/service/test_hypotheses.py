"""A stored hypothesis, fed by one client or by several."""

from concurrent.futures import ThreadPoolExecutor

from kibitz.core.automata.machines import RewardMachine
from tests.service.samples import TASK, TRACES

CONTRADICTION = [TRACES[0] | {"rewards": [0, 0, 5]}]


def send(service, hypothesis, traces):
    return service.post(f"hypotheses/{hypothesis['id']}/traces", {"traces": traces})


def test_batches_revise_it_and_old_versions_stay(service):
    made = service.post("hypotheses", {})
    result = service.result(send(service, made, TRACES[:2]))
    assert (result["counterexamples"], result["version"]) == ([0], made["version"] + 1)
    assert service.result(send(service, made, TRACES[:2]))["counterexamples"] == []
    path = f"hypotheses/{made['id']}"
    assert service.get(path)["machine"] == result["machine"]
    assert service.get(path, version=made["version"]) == made
    assert service.http.get(f"/v1/{path}", params={"version": 99}).status_code == 404
    assert service.http.delete(f"/v1/{path}").status_code == 204
    assert service.http.get(f"/v1/{path}").status_code == 404


def test_a_batch_that_fails_changes_nothing(service):
    made = service.post("hypotheses", {"traces": TRACES})
    assert service.ended(send(service, made, CONTRADICTION))["status"] == "failed"
    assert service.get(f"hypotheses/{made['id']}") == made


def test_one_that_cannot_be_made_stores_nothing(service):
    before = service.get("jobs", kind="hypothesis")
    answer = service.http.post("/v1/hypotheses", json={"traces": TRACES, "max_states": 1})
    assert answer.status_code == 422
    assert "max_states" in answer.json()["detail"]
    assert service.get("jobs", kind="hypothesis") == before


def test_concurrent_clients_lose_no_batch_and_share_one_budget(service):
    made = service.post("hypotheses", TASK | {"llm": {"budget": 3, "replies": ["nonsense"]}})
    batches = [[{"labels": [[f"p{n}"]], "rewards": [n]}] for n in range(1, 7)]
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda each: service.result(send(service, made, each)), batches))
    assert sorted(result["traces_seen"] for result in results) == [1, 2, 3, 4, 5, 6]
    latest = service.get(f"hypotheses/{made['id']}")
    assert (latest["queries_used"], latest["budget_left"]) == (3, 0)
    machine = RewardMachine.model_validate(latest["machine"])
    assert [machine.run(trace["labels"])[0].reward for (trace,) in batches] == [1, 2, 3, 4, 5, 6]
