"""From a task to a DFA, and from a log to a machine."""

import json

import pytest
from playwright.sync_api import expect

from tests.service.samples import ADVICE, hard_inference
from tests.web.steps import (
    MARKUP,
    assert_markup_stayed_text,
    await_status,
    card,
    download,
    press,
    run_curl_line,
    states_in,
    tile,
)


def test_a_task_with_markup_is_repaired_drawn_and_stays_text(visit, service):
    page = visit(service, "/advise")
    press(page, "A scripted repair")
    page.get_by_label("Task").fill(f"Take the key, then the door. {MARKUP}")
    page.get_by_label("Meaning").first.fill(MARKUP)
    reply = json.dumps(ADVICE).replace('"b"', '"<b>it</b>"')
    page.get_by_label("Reply", exact=True).last.fill(reply)
    press(page, "Write the DFA")
    job_id = await_status(page, "succeeded")

    assert sorted(states_in(card(page, "Advice"))) == ["<b>it</b>", "a", "c"]
    expect(card(page, "Task").locator("blockquote")).to_contain_text(MARKUP)
    expect(card(page, "Task").get_by_role("cell", name=MARKUP)).to_be_visible()
    query, repair = card(page, "Exchange").get_by_role("listitem").all()
    expect(query.locator(".badge")).to_have_text("invalid")
    expect(query.locator(".notice")).to_contain_text("gold_key")
    expect(repair.locator(".line")).to_contain_text("Repairstands")
    repair.get_by_text("Prompt").click()
    expect(repair.locator(".message").last).to_contain_text("gold_key")
    assert_markup_stayed_text(page)

    again = run_curl_line(page)
    assert service.get(f"jobs/{again['id']}/request") == service.get(f"jobs/{job_id}/request")


@pytest.mark.slow
def test_a_refused_task_keeps_the_form_and_gives_the_cause(visit, service):
    page = visit(service, "/advise")
    page.get_by_label("Task").fill("Open the door.")
    for name in page.get_by_label("Name", exact=True).all():
        name.fill("the door")
    press(page, "Write the DFA")
    expect(page.get_by_role("alert")).to_have_text('Propositions: "the door" is listed twice')
    page.get_by_role("button", name="Remove this proposition").last.click()
    press(page, "Write the DFA")
    expect(page.get_by_role("alert")).to_contain_text("propositions.the door")
    page.get_by_label("Name", exact=True).fill("door")
    press(page, "Write the DFA")
    await_status(page, "failed")
    expect(page.get_by_role("alert")).to_contain_text("no LLM is configured")


@pytest.mark.slow
def test_a_log_becomes_a_machine(visit, service, tmp_path):
    page = visit(service, "/infer")
    log = tmp_path / """it's a "log"; 1,2.csv"""
    log.write_text(page.locator("aside pre").inner_text())
    page.get_by_label("Log").set_input_files(log)
    press(page, "Learn the machine")
    job_id = await_status(page, "succeeded")

    expect(tile(page, "States")).to_have_text("3")
    expect(page.get_by_text("proved minimal", exact=True)).to_be_visible()
    assert len(states_in(card(page, "Reward machine"))) == 3
    machine = service.result({"id": job_id})["machine"]
    assert service.result(run_curl_line(page, tmp_path))["machine"] == machine
    saved = download(page, "Machine", "JSON").read_text()
    assert service.post("machines/compare", {"first": saved, "second": machine})["equivalent"]
    assert download(page, "Machine", "SVG").read_text().startswith("<svg")


@pytest.mark.slow
def test_a_bad_log_is_refused_and_the_example_is_not(visit, service):
    page = visit(service, "/infer")
    rows = b"episode,label,reward\n1,key,much\n"
    page.get_by_label("Log").set_input_files({"name": "a.csv", "mimeType": "", "buffer": rows})
    press(page, "Learn the machine")
    expect(page.get_by_role("alert")).to_contain_text("much")
    press(page, "Use this example")
    press(page, "Learn the machine")
    await_status(page, "succeeded")
    expect(tile(page, "Traces")).to_have_text("4")


@pytest.mark.slow
def test_a_long_search_shows_its_best_so_far(visit, service):
    page = visit(service, f"/jobs/{service.post('inferences', hard_inference())['id']}")
    expect(card(page, "The best machine so far")).to_contain_text("are needed")
    press(page, "Cancel")
    await_status(page, "cancelled")
