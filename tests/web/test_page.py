"""The frame of the page: addresses, the token, the keyboard, and empty and failed states."""

import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

from kibitz.core.work.algorithms import METHODS
from kibitz.core.work.run_request import RunRequest
from tests.service.samples import DFA_REQUEST, SHORT_RUN, TRACES
from tests.service.servers import Service
from tests.web.steps import await_status, card, curl_line, press, run_curl_line, states_in, tile

WEB = Path(__file__).parents[2] / "service" / "web"


def test_no_script_writes_markup():
    sources = {path.name: path.read_text() for path in WEB.rglob("*.js")}
    writers = r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|DOMParser"
    assert [name for name, text in sources.items() if re.search(writers, text)] == ["drawings.js"]


def test_the_form_offers_every_method_that_needs_no_given_machines():
    offered = re.findall(r'^  \["([\w-]+)", ', (WEB / "parts/training.js").read_text(), re.M)
    assert set(offered) == {name for name, each in METHODS.items() if each.memory != "given"}
    assert offered[0] == RunRequest(game="factory").algorithm


@pytest.mark.slow
def test_a_token_is_asked_for_once_and_never_shown(visit, tmp_path):
    token = "a-token-of-the-tests-0123456789"
    with Service(tmp_path, token=token) as guarded:
        page = visit(guarded, "/jobs")
        dialog = page.get_by_role("dialog")
        dialog.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(dialog.get_by_role("alert")).to_have_text("That token is not known.")
        dialog.get_by_label("Token").fill(token)
        page.keyboard.press("Enter")
        expect(page.get_by_text("No jobs yet.")).to_be_visible()

        job = guarded.post("dfas", DFA_REQUEST)
        page.goto(f"{guarded.url}/#/jobs/{job['id']}")
        page.reload()
        assert len(states_in(card(page, "Advice"))) == 3
        assert token not in page.content()
        assert run_curl_line(page, KIBITZ_TOKEN=token)["id"] == job["id"]

        press(page, "Forget token")
        expect(dialog).to_be_visible()
        page.keyboard.press("Escape")
        expect(page.get_by_role("alert")).to_contain_text("This service needs a token.")


@pytest.mark.slow
def test_a_queued_job_waits_and_a_lost_service_is_reported(visit, tmp_path):
    with Service(tmp_path, "--no-worker") as idle:
        page = visit(idle, f"/jobs/{idle.post('runs', SHORT_RUN)['id']}")
        await_status(page, "queued")
        expect(card(page, "Nash gap")).to_contain_text("Waiting for the first point")
    expect(page.get_by_text("The connection is lost")).to_be_visible()
    page.get_by_role("link", name="Train").click()
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")


@pytest.mark.slow
def test_a_wrong_address_says_so(visit, service):
    page = visit(service, "/jobs/0123456789abcdef")
    expect(page.get_by_role("alert")).to_contain_text("there is no job")
    page.goto(f"{service.url}/#/nowhere")
    expect(page.get_by_role("heading", level=1)).to_have_text("There is no such page")


@pytest.mark.slow
def test_jobs_are_filtered_and_paged_by_the_address(visit, service):
    first, second = (service.post("dfas", DFA_REQUEST, name="paged", wait=60) for _ in range(2))
    page = visit(service, "/jobs?name=paged&limit=1")
    link = page.get_by_role("link", name="paged")
    expect(link).to_have_attribute("href", f"#/jobs/{second['id']}")
    page.get_by_role("link", name="Older jobs").click()
    expect(link).to_have_attribute("href", f"#/jobs/{first['id']}")
    page.get_by_role("link", name="Cancelled").click()
    expect(page.get_by_text("No job matches.")).to_be_visible()
    assert "status=cancelled" in curl_line(page)
    page.go_back()
    expect(link).to_be_visible()


@pytest.mark.slow
def test_the_keyboard_alone_gets_a_dfa(visit, service):
    page = visit(service)

    def activate(target):
        expect(target).to_be_visible()
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return page.keyboard.press("Enter")
        return pytest.fail(f"Tab never reaches {target}")

    activate(page.get_by_role("navigation").get_by_role("link", name="Advise"))
    activate(page.get_by_role("button", name="The factory task"))
    expect(page.get_by_label("Meaning")).to_have_count(4)
    activate(page.get_by_role("button", name="Write the DFA"))
    await_status(page, "succeeded")
    expect(card(page, "Advice").locator("svg")).to_contain_text("ego_assembly")


@pytest.mark.slow
def test_jobs_that_only_the_api_starts_have_pages_too(visit, service):
    analysis = service.post("analyses", {"game": "big-match", "method": "evaluate"})
    page = visit(service, f"/jobs/{analysis['id']}")
    shown = float(tile(page, "Nash gap").inner_text())
    assert shown == pytest.approx(service.result(analysis)["nash_gap"], rel=0.01)
    page.goto(f"{service.url}/#/jobs/{service.post('hypotheses', {'traces': TRACES})['id']}")
    assert len(states_in(card(page, "Reward machine"))) == 3
