"""A service that a lab shares: tokens, owners, limits and the ledger."""

import subprocess
from itertools import count

import pytest

from kibitz.service.store import tokens
from kibitz.service.store.database import Database
from tests.service.model_server import COMPLETION_TOKENS, KEY, PROMPT_TOKENS, ModelServer
from tests.service.samples import DFA_REQUEST, ENDLESS_RUN, REPLY, SHORT_RUN, TASK
from tests.service.servers import KIBITZ, PATIENCE, Service, eventually

TOKEN = "operator-token-93c1e7"
LIMITS = {
    "max_body_bytes": 100_000,
    "max_queued_jobs": 6,
    "max_daily_llm_requests": 8,
    "max_experiment_llm_requests": 3,
    "max_llm_calls_in_flight": 2,
}
ASKING = TASK | {"llm": {"form": "dfa"}}
_people = count()


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    settings = {"token": TOKEN, "slots": 1, "log_level": "debug"} | LIMITS
    folder = tmp_path_factory.mktemp("lab")
    with ModelServer() as model, Service(folder, **settings, **model.settings) as service:
        service.model = model
        yield service


@pytest.fixture
def model(lab):
    lab.model.reset()
    yield lab.model
    lab.model.release.set()


@pytest.fixture
def person(lab):
    """Makes a new owner, and gives their client."""
    database, clients = Database(lab.environment["KIBITZ_DATABASE_URL"]), []

    def make():
        clients.append(lab.client(tokens.issue(database, f"person-{next(_people)}")))
        return clients[-1]

    yield make
    for client in clients:
        client.close()


def ended(client, path, request):
    return client.post(f"/v1/{path}", json=request, params={"wait": PATIENCE}).json()


@pytest.mark.parametrize("header", [None, "Bearer wrong", f"Basic {TOKEN}", "Bearer é".encode()])
def test_every_route_but_health_and_the_pages_needs_a_token(lab, header):
    paths = lab.http.get("/openapi.json").json()["paths"]
    with lab.client() as stranger:
        assert stranger.get("/health").status_code == stranger.get("/").status_code == 200
        headers = {"Authorization": header} if header else {}
        for path in paths.keys() - {"/health"}:
            for method in paths[path]:
                assert stranger.request(method, path, headers=headers).status_code == 401, path


def test_with_a_token_any_host_name_is_served(lab):
    assert lab.http.get("/v1/jobs", headers={"Host": "lab.example"}).status_code == 200


def test_only_an_owner_or_the_operator_changes_a_job(lab, person):
    owner, other = person(), person()
    path = f"/v1/jobs/{owner.post('/v1/runs', json=ENDLESS_RUN).json()['id']}"
    assert other.get(path).json()["owner"].startswith("person-")
    assert other.post(f"{path}/cancel").status_code == 403
    assert other.patch(path, json={"name": "mine"}).status_code == 403
    assert owner.post(f"{path}/cancel").json()["status"] == "cancelled"
    assert other.delete(path).status_code == 403
    assert lab.http.delete(path).status_code == 204


def test_owners_do_not_share_idempotency_keys(person):
    headers = {"Idempotency-Key": "1"}
    jobs = [person().post("/v1/dfas", json=DFA_REQUEST, headers=headers).json() for _ in range(2)]
    assert jobs[0]["id"] != jobs[1]["id"]


def test_a_sweep_fills_only_its_owners_queue_and_starves_nobody(lab, person):
    busy, other = person(), person()
    blocker = busy.post("/v1/runs", json=ENDLESS_RUN).json()
    lab.await_progress(blocker)
    sweep = [busy.post("/v1/runs", json=SHORT_RUN).json() for _ in range(6)]
    refused = busy.post("/v1/runs", json=SHORT_RUN)
    assert refused.status_code == 429
    assert "KIBITZ_MAX_QUEUED_JOBS" in refused.json()["detail"]
    late = [other.post("/v1/runs", json=SHORT_RUN).json() for _ in range(2)]
    busy.post(f"/v1/jobs/{blocker['id']}/cancel")
    order = sorted(sweep + late, key=lambda job: lab.ended(job)["started_at"])
    assert order == [late[0], sweep[0], late[1], *sweep[1:]]


def test_an_experiment_needs_room_for_all_its_runs(person):
    request = {"game": "factory", "arms": {"a": {}}, "seeds": [*range(7)]}
    assert person().post("/v1/experiments", json=request).status_code == 429


@pytest.mark.parametrize("content", [b" " * 100_001, [b" " * 60_000] * 2], ids=["whole", "chunks"])
def test_a_body_past_the_limit(lab, content):
    answer = lab.http.post("/v1/inferences", content=content)
    assert answer.status_code == 413
    assert "KIBITZ_MAX_BODY_BYTES" in answer.json()["detail"]


def test_the_ledger_counts_by_owner_and_holds_the_daily_cap(lab, person, model):
    spender, other = person(), person()
    job = ended(spender, "dfas", ASKING)
    assert job["result"]["queries_used"] == len(model.requests) == 8
    assert "KIBITZ_MAX_DAILY_LLM_REQUESTS" in str(job["result"]["warnings"])
    spender.delete(f"/v1/jobs/{job['id']}")
    assert "KIBITZ_MAX_DAILY_LLM_REQUESTS" in ended(spender, "dfas", ASKING)["error"]
    (row,) = spender.get("/v1/ledger").json()["usage"]
    spent = (row["requests"], row["prompt_tokens"], row["completion_tokens"])
    assert spent == (8, 8 * PROMPT_TOKENS, 8 * COMPLETION_TOKENS)
    assert row in lab.get("ledger")["usage"]
    assert other.get("/v1/ledger").json()["usage"] == []
    model.replies = [REPLY]
    assert ended(other, "dfas", ASKING)["result"]["dfa"]


def test_an_experiments_runs_share_one_cap(person, model):
    arm = {"algorithm": "stochq-rm", "episodes": 10, "llm": {"budget": 2}}
    request = {"game": "office-coffee", "arms": {"advised": arm}, "seeds": [0, 1, 2]}
    runs = ended(person(), "experiments", request)["result"]["arms"]["advised"]["runs"]
    assert len(model.requests) == 3
    assert "KIBITZ_MAX_EXPERIMENT_LLM_REQUESTS" in runs[2]["error"]


def test_calls_in_flight_are_limited_and_a_cancel_frees_one(lab, person, model):
    client, model.replies, model.hold_from = person(), [REPLY], 0
    jobs = [client.post("/v1/dfas", json=ASKING).json() for _ in range(2)]
    eventually(lambda: len(model.requests) == 2)
    third = client.post("/v1/dfas", json=ASKING, params={"wait": 1.5}).json()
    assert len(model.requests) == 2
    client.post(f"/v1/jobs/{jobs[0]['id']}/cancel")
    eventually(lambda: len(model.requests) == 3)
    model.release.set()
    assert lab.result(third)["dfa"]


def test_a_cancelled_batch_still_counts_against_a_hypothesis_budget(lab, person, model):
    owner, model.replies, model.hold_from = person(), [REPLY, "nonsense"], 2
    made = owner.post("/v1/hypotheses", json=TASK | {"llm": {"form": "dfa", "budget": 4}}).json()
    path, refuting = f"hypotheses/{made['id']}", {"traces": [{"labels": [[]], "rewards": [1]}]}
    assert made["budget_left"] == 3
    assert person().post(f"/v1/{path}/traces", json=refuting).status_code == 403
    batch = owner.post(f"/v1/{path}/traces", json=refuting).json()
    eventually(lambda: len(model.requests) == 3)
    lab.post(f"jobs/{batch['id']}/cancel")
    lab.await_log(f"{batch['id']}.*job was cancelled")
    assert lab.get(path)["budget_left"] == 2
    model.release.set()
    assert ended(owner, f"{path}/traces", refuting)["result"]["budget_left"] == 0
    assert len(model.requests) == 4 + 1, "the budget, and the call that the cancel cut off"


def test_no_secret_reaches_the_log_or_the_database(lab, person, model):
    client, model.replies = person(), [REPLY]
    seen = str(ended(client, "dfas", ASKING)) + client.get("/v1/backends").text
    written = seen.encode() + b"".join(p.read_bytes() for p in lab.log_file.parent.iterdir())
    assert b"stand-in" in written
    for secret in (TOKEN, KEY, client.headers["Authorization"].removeprefix("Bearer ")):
        assert secret.encode() not in written


@pytest.mark.slow
def test_the_commands_issue_list_and_revoke_tokens(lab):
    def run(*arguments):
        command = [KIBITZ, "token", *arguments]
        return subprocess.check_output(command, env=lab.environment, text=True).split()

    with lab.client(*run("issue", "ada")) as ada:
        assert ada.post("/v1/dfas", json=DFA_REQUEST).json()["owner"] == "ada"
        assert "ada" in run("list")
        run("revoke", "ada")
        assert ada.get("/v1/jobs").status_code == 401
