"""What a user does on the page, and what they then see."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

MARKUP = """<img src=x onerror="document.title='ran'"><b>it's</b> &amp; $(echo no)"""


def press(within, name):
    within.get_by_role("button", name=name, exact=True).click()


def card(page, title):
    return page.locator("section.card", has=page.get_by_role("heading", name=title, exact=True))


def tile(page, name):
    return page.locator(".tile", has=page.get_by_text(name, exact=True)).locator(".figure")


def await_status(page, status):
    """Give the id of the job that the page shows."""
    badge = page.locator("header.job .badge")
    expect(badge.filter(has_text=status).or_(badge.filter(has_text="failed"))).to_be_visible()
    assert badge.inner_text() == status, page.locator("main").inner_text()
    return page.url.rpartition("/")[2]


def states_in(element, which=".state"):
    expect(element.locator(which).first).to_be_visible()
    return element.locator(which).evaluate_all("all => all.map(each => each.dataset.state)")


def plotted(chart_card):
    """The series that plotly was given, by name."""
    expect(chart_card.locator(".scatterlayer .trace").first).to_be_attached()
    series = chart_card.locator(".plot").evaluate("plot => plot.data")
    return {each["name"]: each for each in series if "name" in each}


def download(page, group, label):
    with page.expect_download() as saved:
        press(page.get_by_role("group", name=group, exact=True), label)
    return Path(saved.value.path())


def curl_line(page):
    return page.locator("#curl code").text_content()


def run_curl_line(page, folder=None, **variables):
    if not shutil.which("curl"):
        pytest.skip("there is no curl")
    environment = os.environ | {"no_proxy": "127.0.0.1"} | variables
    command = ["sh", "-c", curl_line(page)]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return json.loads(done.stdout)


def assert_markup_stayed_text(page):
    assert page.locator("main img, main b:text('it')").count() == 0
    assert page.title().startswith("kibitz")
