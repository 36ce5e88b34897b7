"""A bad request gets a 4xx that names the place and the cause, and nothing is stored."""

import json

import pytest

from tests.service.samples import ADVICE, DFA_REQUEST, SHORT_RUN, TRACES

UNKNOWN_NAME = ADVICE | {"propositions": ["key"]}
DEEP_GUARD = UNKNOWN_NAME | {
    "transitions": [{"from": "a", "when": "!(key & " * 500 + "key" + ")" * 500, "to": "b"}]
}
BODIES = {
    "unknown field": ("runs", SHORT_RUN | {"episdoes": 5}, "episdoes: unknown field"),
    "unknown game": ("runs", {"game": "../../etc/passwd"}, "unknown game"),
    "an address": ("dfas", DFA_REQUEST | {"llm": {"base_url": "x"}}, "llm.base_url: unknown"),
    "unknown backend": ("dfas", DFA_REQUEST | {"llm": {"backend": "x"}}, "unknown backend 'x'"),
    "guard": ("inferences", {"traces": TRACES, "advice": [UNKNOWN_NAME]}, "proposition 'door'"),
    "deep guard": ("inferences", {"traces": [], "advice": [DEEP_GUARD]}, "KIBITZ_MAX_GUARD_DEPTH"),
    "lengths": ("inferences", {"traces": [{"labels": [[]], "rewards": []}]}, "traces[0]: there"),
    "arm": ("experiments", {"game": "factory", "arms": {"a": {"x": 1}}, "seeds": [0]}, "arms.a.x"),
    "NaN": ("equilibria", b'{"payoffs": [[[NaN]], [[0]]]}', "payoffs[0][0][0]"),
    "NUL": ("runs", b'{"game": "factory", "a\\u0000b": 1}', "a\\0b: unknown field"),
    "surrogate": ("dfas", b'{"task": "\\ud800"}', "not JSON"),
    "nesting": ("runs", b"[" * 100_000, "not JSON: recursion limit"),
    "not UTF-8": ("dfas", b'{"task": "\xe9"}', "line 1 column"),
    "empty": ("runs", b"", "not JSON"),
    "a list": ("inferences", TRACES, "should be a JSON object"),
    "huge name": ("runs", SHORT_RUN | {"x" * 10**6: 1}, "x: unknown field"),
}


def newest(service):
    return [job["id"] for job in service.get("jobs", limit=1)["jobs"]]


@pytest.mark.parametrize(("path", "body", "expected"), BODIES.values(), ids=BODIES)
def test_a_bad_body(service, path, body, expected):
    before = newest(service)
    content = body if isinstance(body, bytes) else json.dumps(body)
    answer = service.http.post(f"/v1/{path}", content=content)
    assert answer.status_code == 422
    assert expected in answer.json()["detail"]
    assert len(answer.content) < 3_000
    assert newest(service) == before


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ({"files": {"file": ("log.csv", b"episode,label,reward\n1,a,lots\n")}}, "log.csv"),
        ({"files": {"log": ("log.csv", b"")}}, "log: a form has one `file`"),
        ({"files": {"file": ("a.json", b"[]")}, "data": {"options": "{"}}, "options is not JSON"),
    ],
)
def test_a_bad_upload(service, form, expected):
    answer = service.http.post("/v1/inferences", **form)
    assert answer.status_code == 422
    assert expected in answer.json()["detail"]


@pytest.mark.parametrize(
    ("path", "status", "expected"),
    [
        ("jobs/0123456789abcdef", 404, "no job 0123456789abcdef"),
        ("jobs/a%00b/events", 404, "no job"),
        ("jobs/0123456789abcdef?wait=nan", 422, "query.wait"),
        ("jobs?name=a%00", 422, "query.name"),
        ("jobs?stauts=failed", 422, "stauts: unknown field"),
        (f"jobs?before={10**30}", 422, "query.before"),
        ("games/chess", 404, "the games are"),
        ("hypotheses/0123456789abcdef", 404, "no hypothesis"),
    ],
)
def test_a_bad_address(service, path, status, expected):
    answer = service.http.get(f"/v1/{path}")
    assert answer.status_code == status
    assert expected in answer.json()["detail"]


@pytest.mark.parametrize(
    "header",
    [
        {"Host": "lab.example"},
        {"Host": "127.0.0.1.lab.example"},
        {"Host": "[::1"},
        {"Origin": "https://lab.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_with_no_token_foreign_headers_are_refused(service, header):
    answer = service.http.post("/v1/dfas", json=DFA_REQUEST, headers=header)
    assert answer.status_code == 403
    assert answer.json()["detail"].startswith(*header)


def test_the_services_own_page_is_let_in(service):
    port = service.url.rpartition(":")[2]
    headers = {"Host": f"localhost:{port}", "Origin": f"http://localhost:{port}"}
    assert service.http.get("/v1/jobs", headers=headers).status_code == 200
