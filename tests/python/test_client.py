import json
import runpy

import httpx
import numpy as np
import pytest

import kibitz
from kibitz.service import client as client_module
from kibitz.service.cli.main import main
from kibitz.service.client import ServiceError
from tests.examples.test_examples import EXAMPLES, rewards

TIMINGS = {"seconds", "training_seconds"}
TRACES = [
    {"labels": [["door"], ["key"], ["door"]], "rewards": np.array([0, 0, 1.0]), "terminal": True}
]


@pytest.fixture
def client(service):
    with kibitz.Client(service.url) as connected:
        yield connected


def test_a_run_on_the_service_is_the_run_here_with_its_progress_and_policy(client):
    options, reports = {"episodes": 60, "seed": 3, "advice": "partial"}, []
    game = kibitz.load_game("office-coffee")
    there = client.train("office-coffee", progress=reports.append, **options)
    here = kibitz.train("office-coffee", **options)
    assert there.model_dump(exclude=TIMINGS) == here.model_dump(exclude=TIMINGS)
    assert there.policy.document() == here.policy.document()
    assert [point["steps"] for point in reports[-1]["curve"]] == [p.steps for p in here.curve]
    assert client.analyse(game, policy=there.policy).values == pytest.approx(here.values)


def test_a_job_can_be_submitted_streamed_resumed_and_found_again(client):
    job = client.submit("inference", traces=TRACES)
    events = list(client.events(job))
    assert events[-1].status == "succeeded"
    assert list(client.events(job, after=events[0].id)) == events[1:]
    assert list(client.events(job, after=events[-1].id)) == []
    assert client.result(job.id).machine == kibitz.infer(TRACES).machine
    assert client.jobs(kind="inference", limit=1).jobs[0].id == client.job(job).id == job.id


def test_an_interrupted_call_cancels_its_job(client):
    def interrupt(progress):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        client.train("big-match", algorithm="nash-q", episodes=10**11, progress=interrupt)
    (job,) = client.jobs(kind="run", limit=1).jobs
    with pytest.raises(kibitz.KibitzError, match="cancelled"):
        client.result(job)


def test_refusals_and_failures_keep_their_messages(client):
    with pytest.raises(kibitz.InputError, match="speed: unknown field"):
        client.train("factory", speed=9)
    with pytest.raises(kibitz.InputError, match="exists only in this process"):
        client.train("factory", seed=object())
    with pytest.raises(kibitz.KibitzError, match="no LLM is configured"):
        client.advise("Fetch the key.", {"key": "it is held"})
    with pytest.raises(ServiceError, match="404") as caught:
        client.wait("0123456789abcdef")
    assert caught.value.status == 404


def test_commands_send_their_files_to_a_server(service, tmp_path, capsys):
    (tmp_path / "log.csv").write_text("episode,label,reward\n1,key,0\n1,key,1\n")

    def printed(*options):
        with pytest.raises(SystemExit, match="0"):
            main(["infer", str(tmp_path / "log.csv"), "--json", *options])
        return json.loads(capsys.readouterr().out)

    there = printed("--server", service.url + "/")
    assert there == service.result(service.get("jobs", limit=1)["jobs"][0])
    assert there["states"] == 2
    assert there | {"seconds": 0} == printed() | {"seconds": 0}


def test_the_example_of_an_own_training_loop_finds_the_shortest_way(service, capsys):
    runpy.run_path(str(EXAMPLES / "own_training_loop.py"))["main"](service.url)
    *_, summary, machine = capsys.readouterr().out.splitlines()
    assert summary == "The greedy policy earns 1 in 9 steps."
    assert rewards(machine, "door key key door") == [0, 0, 0, 1]


@pytest.fixture
def scripted(monkeypatch):
    """A client whose requests get these answers in turn, and the requests that it made."""
    monkeypatch.setattr(client_module, "_PAUSE", 0)

    def connect(*answers, **options):
        requests = []

        def answer(transport, request):
            requests.append(request)
            if isinstance(given := answers[len(requests) - 1], Exception):
                raise given
            return given

        monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
        return kibitz.Client("http://127.0.0.1/under/v1", **options), requests

    return connect


def stream(number, status):
    data = json.dumps({"status": status, "progress": {}, "error": "a\u2028b"}, ensure_ascii=False)
    return httpx.Response(200, text=f": ping\n\ndata: {data}\nid: {number}\n\n")


def test_a_stream_carries_on_after_a_restart_of_the_service(scripted, monkeypatch):
    monkeypatch.setenv("KIBITZ_TOKEN", "letmein")
    blank = dict.fromkeys(client_module.Job.model_fields)
    job = {"id": "j", "kind": "run", "owner": "o", "status": "running", "progress": {}}
    running = httpx.Response(200, json=blank | job | {"created_at": "2000-01-01T00:00:00Z"})
    outage = [httpx.ConnectError("refused"), httpx.Response(503)]
    client, requests = scripted(stream(1, "running"), *outage, running, stream(2, "failed"))
    assert [(event.id, event.error) for event in client.events("j")] == [
        (1, "a\u2028b"),
        (2, "a\u2028b"),
    ]
    assert requests[-1].url.path == "/under/v1/jobs/j/events"
    assert requests[-1].headers["Last-Event-ID"] == "1"
    assert requests[-1].headers["Authorization"] == "Bearer letmein"


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (httpx.ConnectError("refused"), "cannot reach http://127.0.0.1/under"),
        (httpx.Response(401, json={"detail": "no token"}), "401: no token; set KIBITZ_TOKEN"),
        (httpx.Response(200, text="<html>"), "does not answer as a kibitz service"),
        (httpx.Response(307, headers={"Location": "/elsewhere"}), "307"),
    ],
)
def test_anything_else_at_the_address_is_an_error_that_says_so(scripted, answer, message):
    client, _ = scripted(answer, patience=0)
    with pytest.raises(ServiceError, match=message):
        client.wait("j")
