"""The `openai` client against a local stand-in, for each way that real servers answer."""

import asyncio
import json
import logging
import time
from email.utils import formatdate

import pytest

from kibitz.core.advice.backend import BackendError
from tests.advice.cases import RIGHT, WRONG, advised, codes, labels, verdicts
from tests.advice.conftest import KEY, completion

LINES = "Steps: key; door\nForbidden: nothing\nRepeat: no"
DRAFT = LINES.replace("key; door", "door; key")
THERE = {
    "lines": completion(LINES),
    "lines in a code fence": completion(f"```text\n{LINES}\n```"),
    "lines after a draft": completion(f"{DRAFT}\nWait, that is backwards.\n{LINES}"),
    "lines after a thinking block": completion(f"<think>{DRAFT}</think>{LINES}"),
    "lines in reasoning_content": completion(None, reasoning_content=LINES),
    "lines before endless blanks": completion(LINES + " " * 5000, "length"),
    "lines in Markdown": completion("**Steps:**\n\n1. `key`\n2. `door`\n\n**Forbidden:** None."),
    "plain": completion(RIGHT),
    "in a code fence": completion(f"Here it is:\n```json\n{RIGHT}\n```\nAnything else?"),
    "after a draft in a thinking block": completion(f"<think>Maybe {WRONG}? No {{</think>{RIGHT}"),
    "after a thinking block with no opening tag": completion(f"{WRONG}</think>\n{RIGHT}"),
    "after a draft": completion(f"Not {WRONG} but {RIGHT}"),
    "in reasoning_content": completion(None, reasoning_content=f"So: {RIGHT}"),
    "in reasoning": completion("", reasoning=RIGHT),
    "beside a draft in reasoning": completion(RIGHT, reasoning_content=WRONG),
    "in parts": completion([{"type": "text", "text": RIGHT}]),
    "in a wrapper": completion(f'{{"dfa": {RIGHT}}}'),
    "before endless blanks": completion(RIGHT + " " * 5000, "length"),
    "with a raw line break": completion(RIGHT.replace("In order", "In\norder")),
    "beside text no database stores": completion("\0\ud800" + RIGHT),
    "with no usage": {"body": {"choices": [{"message": {"content": RIGHT}}]}},
}
UNUSABLE = {
    "null content": (completion(None), "empty"),
    "a refusal": (completion(None, refusal="I cannot help."), "refused: I cannot help"),
    "a content filter": (completion(None, "content_filter"), "content filter"),
    "endless blanks": (completion('{"reasoning": "' + " " * 5000, "length"), "cut off"),
    "lines that stop before the bans": (completion("Steps: key; door\nForb", "length"), "cut off"),
    "prose": (completion("First the key, then the door."), "no well-formed answer"),
    "an unknown proposition": (completion(RIGHT.replace("door", "gate")), "'gate'"),
    "a broken guard": (completion(RIGHT.replace('"door"', '"door &"')), "transitions[1].when"),
}
MISSING = {
    "429": ({"status": 429, "body": {"error": {"message": "slow down"}}}, "429: slow down"),
    "500": ({"status": 500, "body": {"error": "out of memory"}}, "500: out of memory"),
    "502 as a page": ({"status": 502, "body": "<html>Bad gateway</html>"}, "502.*not JSON"),
    "null choices": ({"body": {"choices": None, "error": {"message": "upstream"}}}, "upstream"),
    "no choices": ({"body": {"choices": []}}, "no choices"),
    "an error as a choice": (completion("", "error"), "HTTP 200"),
    "a page": ({"body": "<html>Sign in</html>"}, "not JSON"),
    "a list": ({"body": [1]}, "no choices"),
    "a dropped connection": ({"hang_up": True}, "connection"),
}


@pytest.mark.parametrize("shape", THERE)
def test_an_answer_that_is_there_is_taken(server, shape):
    server.script = [THERE[shape]]
    result = advised()
    assert result.dfa.accepts(labels("key door"))
    assert not result.dfa.accepts(labels("door key"))
    assert (result.queries_used, len(server.requests), result.backend) == (1, 1, "default")
    assert json.loads(result.model_dump_json())


@pytest.mark.parametrize("shape", UNUSABLE)
def test_an_unusable_reply_is_charged_and_sent_back(server, shape):
    response, cause = UNUSABLE[shape]
    server.script = [response, completion(RIGHT)]
    assert verdicts(advised()) == ["invalid", "stands"]
    assert cause in server.requests[1].body["messages"][-1]["content"]


@pytest.mark.parametrize("shape", MISSING)
def test_a_missing_completion_is_tried_twice_more_at_no_charge(server, shape):
    response, cause = MISSING[shape]
    server.script = [response] * 5 + [completion(RIGHT)]
    with pytest.raises(BackendError, match=cause):
        advised(budget=1)
    assert len(server.requests) == 3
    assert advised(budget=1).queries_used == 1


def test_a_trickle_of_bytes_meets_the_deadline(server, monkeypatch):
    monkeypatch.setenv("KIBITZ_LLM_TIMEOUT", "0.2")
    server.script = [{"trickle": True}]
    with pytest.raises(BackendError, match=r"timed out after 0\.2 s \(tried 3 times"):
        advised()


def test_a_response_past_the_limit_is_refused(server, monkeypatch):
    monkeypatch.setenv("KIBITZ_MAX_REPLY_LENGTH", "100")
    server.script = [completion("x" * 5000)]
    with pytest.raises(BackendError, match="KIBITZ_MAX_REPLY_LENGTH"):
        advised()


def test_retry_after_is_honoured_as_seconds_and_as_a_date(server):
    waits = ["7", formatdate(time.time() + 100, usegmt=True)]
    server.script = [{"status": 429, "headers": {"Retry-After": wait}} for wait in waits]
    server.script.append(completion(RIGHT))
    assert advised().dfa
    assert server.pauses[0] == 7
    assert 40 < server.pauses[1] <= 100


def test_a_wait_of_hours_is_an_error(server):
    server.script = [{"status": 429, "headers": {"Retry-After": "7200"}}]
    with pytest.raises(BackendError, match="7200 s"):
        advised()
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("status", "cause"), [(400, "bad"), (401, "API key"), (404, "/v1"), (307, "redirect")]
)
def test_a_refused_request_is_not_sent_again(server, status, cause):
    elsewhere = {"Location": f"{server.url}/elsewhere"}
    server.script = [{"status": status, "headers": elsewhere, "body": {"error": "bad"}}]
    with pytest.raises(BackendError, match=cause):
        advised()
    assert len(server.requests) == 1


def test_parameters_that_a_server_refuses_are_left_out_from_then_on(server):
    refusals = ["Use 'max_completion_tokens' instead.", "response_format is not supported"]
    server.script = [{"status": 400, "body": {"error": {"message": text}}} for text in refusals]
    server.script += [completion("no"), completion(RIGHT)]
    assert advised(form="dfa").queries_used == 2
    assert server.requests[0].body.keys() == {"model", "messages", "max_tokens", "response_format"}
    assert server.requests[3].body.keys() == {"model", "messages", "max_completion_tokens"}


def test_sampling_settings_are_sent_when_set(server, monkeypatch):
    monkeypatch.setenv("KIBITZ_LLM_TEMPERATURE", "0.7")
    server.script = [completion(RIGHT)]
    advised()
    advised(temperature=0, top_p=0.9, seed=3)
    first, second = (request.body for request in server.requests)
    assert first["temperature"] == 0.7
    assert (second["temperature"], second["top_p"], second["seed"]) == (0, 0.9, 3)


def test_a_later_outage_is_reported_and_replayed(server):
    server.script = [completion(WRONG), {"status": 503}]
    result = advised("key door$")
    assert (result.dfa, result.queries_used, codes(result)) == (None, 1, ["llm_unavailable"])
    first = result.transcript[0]
    assert (first.model, first.prompt_tokens, first.completion_tokens) == ("stand-in", 11, 7)
    assert first.seconds > 0
    assert advised("key door$", replay=json.loads(result.model_dump_json())["transcript"]) == result
    assert len(server.requests) == 4


def test_an_echoed_key_reaches_no_result_or_log(server, caplog):
    caplog.set_level(logging.DEBUG)
    server.script = [completion(f"You sent {KEY}"), {"status": 500, "body": {"error": KEY}}]
    result = advised()
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"
    assert verdicts(result) == ["invalid", "failed"]
    assert KEY not in result.model_dump_json() + caplog.text


def test_openai_variables_reach_no_other_server(server, monkeypatch):
    monkeypatch.delenv("KIBITZ_LLM_API_KEY")
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "private")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: private")
    server.script = [completion(RIGHT)]
    advised()
    assert "private" not in str(server.requests[0].headers)
    assert "authorization" not in server.requests[0].headers


def test_it_works_inside_a_running_event_loop(server):
    async def notebook_cell():
        return advised()

    server.script = [completion(RIGHT)]
    assert asyncio.run(notebook_cell()).dfa
