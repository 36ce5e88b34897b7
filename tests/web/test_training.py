"""Runs and experiments: started, watched, cancelled, replayed and downloaded."""

import json

import pytest
from playwright.sync_api import expect

from kibitz.core.games.policy import PolicyTable
from tests.service.samples import SHORT_RUN
from tests.service.servers import Service, eventually
from tests.web.steps import (
    MARKUP,
    assert_markup_stayed_text,
    await_status,
    card,
    curl_line,
    download,
    plotted,
    press,
    states_in,
    tile,
)

pytestmark = pytest.mark.slow

ENDLESS = str(10**11)


def test_one_click_runs_the_factory_and_shows_what_was_learned(visit, service):
    page = visit(service)
    assert page.title() == "kibitz"
    press(page, "Run the factory game")
    job_id = await_status(page, "succeeded")
    result = service.result({"id": job_id})
    assert '"game":"factory"' in curl_line(page)

    shown = float(tile(page, "Nash gap").inner_text())
    assert shown == pytest.approx(result["nash_gap"], rel=0.05)
    gaps = [point["nash_gap"] for point in result["curve"]]
    eventually(lambda: plotted(card(page, "Nash gap"))["exact gap"]["y"] == gaps)
    assert {"ego", "rival"} <= plotted(card(page, "Return")).keys()
    found = [each for player in result["players"].values() for each in player["counterexamples"]]
    episodes = page.locator(".counterexample strong")
    for more in card(page, "Counterexamples").locator("summary").all():
        more.click()
    expect(episodes).to_have_text([f"Episode {each['episode']:,}" for each in found])

    ego = card(page, "Machines").locator(".player").first
    expect(ego.locator("figcaption")).to_have_text(["Advice", "Learned machine", "True machine"])
    expect(ego.locator(".state.lit")).to_have_count(3)
    assert len({each.bounding_box()["y"] for each in ego.locator("figure").all()}) == 1
    board, truth = page.locator(".board"), ego.locator("figure").last
    expect(board).to_have_attribute("aria-label", "ego at 0,0; rival at 5,0")
    assert states_in(truth, ".state.lit") == ["v0"]
    frames = service.get(f"jobs/{job_id}/replay")["frames"]
    for _ in range(next(at for at, frame in enumerate(frames) if "ego_tool" in frame["label"])):
        page.get_by_label("Step").press("ArrowRight")
    assert board.get_attribute("aria-label").startswith("ego at 4,1;")
    assert states_in(truth, ".state.lit") == ["v1"]
    press(page, "Play")
    expect(card(page, "Replay")).to_contain_text("finished")
    assert states_in(truth, ".state.lit") == ["done"]
    press(page, "New episode")
    expect(card(page, "Replay")).to_contain_text("Step 0 of")
    assert "replay?seed=1" in curl_line(page)

    assert PolicyTable.load(download(page, "Policy", "Compact (.npz)")).actions == (4, 4)
    assert json.loads(download(page, "Job", "Result").read_text())["result"] == result


def test_a_run_is_watched_and_cancelled_and_keeps_its_curve(visit, service):
    page = visit(service, "/train?game=office-coffee")
    page.get_by_label("Method").select_option("stochq-rm")
    page.get_by_label("Advice").select_option("wrong")
    page.get_by_label("Episodes").fill(ENDLESS)
    press(page, "Start the run")
    job_id = await_status(page, "running")

    def points():
        return plotted(card(page, "Nash gap"))["exact gap"]["x"]

    before = len(points())
    eventually(lambda: len(points()) > before)
    press(page, "Cancel")
    await_status(page, "cancelled")
    assert curl_line(page).endswith("/cancel' -X POST")
    assert service.get(f"jobs/{job_id}/request")["advice"].keys() == {"robot"}

    page.reload()
    events = service.events({"id": job_id})
    curve = [point["episodes"] for _, event in events for point in event.get("curve", [])]
    eventually(lambda: points() == curve)
    expect(card(page, "Replay")).to_contain_text("no policy")


def test_a_game_from_a_file_keeps_markup_as_text(visit, service, tmp_path):
    game = service.get("games/office-coffee")
    game = json.loads(json.dumps(game).replace('"robot"', json.dumps(MARKUP)))
    game["propositions"]["coffee"]["meaning"] = MARKUP
    (tmp_path / "game.json").write_text(json.dumps(game))
    page = visit(service, "/train")
    page.get_by_label("Game").first.select_option("file")
    page.get_by_label("Game file").set_input_files(tmp_path / "game.json")
    page.get_by_label("Episodes").fill("100")
    press(page, "Start the run")
    await_status(page, "succeeded")

    expect(card(page, "Return").locator(".legendtext")).to_have_text([MARKUP])
    expect(page.locator(".place title").first).to_have_text(f"coffee: {MARKUP}")
    expect(card(page, "Machines").get_by_role("heading", level=3)).to_have_text(MARKUP)
    assert_markup_stayed_text(page)


def test_a_table_game_replays_by_the_names_of_its_states(visit, service):
    job = service.post("runs", {"game": "big-match", "algorithm": "nash-q", "episodes": 20})
    page = visit(service, f"/jobs/{job['id']}")
    await_status(page, "succeeded")
    start = service.get(f"jobs/{job['id']}/replay")["frames"][0]["state"]
    expect(page.locator(".stage .figure")).to_have_text(start)
    press(page, "Run again")
    page.wait_for_url(lambda url: job["id"] not in url)
    await_status(page, "succeeded")


def test_an_estimated_gap_is_marked_as_one(visit, tmp_path):
    # Room for the game with its true machine, but not with the policy's memory as well.
    with Service(tmp_path, max_product_states=3_000) as small:
        job = small.post("runs", SHORT_RUN | {"algorithm": "nash-qas", "episodes": 20})
        assert small.result(job)["nash_gap"] is None
        page = visit(small, f"/jobs/{job['id']}")
        expect(tile(page, "Nash gap (estimate)")).to_contain_text("≥")
        assert plotted(card(page, "Nash gap")).keys() == {"estimated lower bound"}


def start_experiment(visit, service, episodes):
    page = visit(service, "/compare?game=office-coffee")
    page.get_by_label("Arm name").first.fill(MARKUP)
    page.get_by_label("Seeds").fill("2")
    page.get_by_label("Episodes").fill(episodes)
    page.get_by_label("Stop at a gap of").fill("")
    press(page, "Start the experiment")
    return page


def test_an_experiment_gives_medians_tables_and_plots(visit, service):
    page = start_experiment(visit, service, "100")
    await_status(page, "succeeded")
    rows = card(page, "Arms").locator("tbody tr")
    expect(rows.locator(".keyed")).to_have_text([MARKUP, "no advice"])
    expect(card(page, "Nash gap").locator(".js-fill")).to_have_count(2)
    expect(card(page, "Nash gap").locator(".legendtext")).to_have_text([MARKUP, "no advice"])
    assert_markup_stayed_text(page)
    assert len(download(page, "Tables", "runs.csv").read_text().splitlines()) == 1 + 4
    assert download(page, "Plot of the gap", "PDF").read_bytes().startswith(b"%PDF")
    card(page, "Runs").get_by_role("link", name="no advice, seed 1").click()
    expect(tile(page, "Episodes")).to_have_text("100")


def test_an_experiment_is_watched_and_cancelled(visit, service):
    page = start_experiment(visit, service, ENDLESS)
    expect(card(page, "Nash gap").locator(".legendtext").first).to_have_text(MARKUP)
    assert plotted(card(page, "Return"))
    press(page, "Cancel")
    await_status(page, "cancelled")
    expect(card(page, "Runs").locator(".badge")).to_have_text(["cancelled"] * 4)
