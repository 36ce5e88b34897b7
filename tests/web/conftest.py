import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service.servers import PATIENCE


@pytest.fixture(scope="module")
def browser():
    """One for each module: while Playwright is up, its event loop is in other tests' way."""
    if not (program := shutil.which("chromium")):
        pytest.skip("there is no browser: install Debian's chromium")
    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as it:
        yield it


@pytest.fixture
def visit(browser):
    """Open a page of a service. A script's error, or a request to another host, fails the test."""
    faults = []

    def open_page(server, place=""):
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        own = (server.url, f"blob:{server.url}")
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(f"{server.url}/#{place}")
        return page

    with browser.new_context(
        viewport={"width": 1440, "height": 900}, reduced_motion="reduce"
    ) as context:
        context.set_default_timeout(PATIENCE * 1000)
        yield open_page
    assert not faults
