import shutil
import signal

import pytest

from support.review_page import RunningReview

QUIET_CHROMIUM = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@pytest.fixture
def review():
    started = []

    def start(app, *arguments):
        started.append(RunningReview(app, arguments))
        return started[-1]

    yield start
    for running in started:
        running.stop(signal.SIGKILL)


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET_CHROMIUM)


@pytest.fixture
def tab(browser):
    """A page on which no script may fail, no dialog open, and no request leave the server."""
    page, faults, origins = browser.new_page(), [], set()
    page.on("pageerror", faults.append)
    page.on("dialog", faults.append)
    page.on("console", lambda line: "Content Security" in line.text and faults.append(line.text))
    page.on("request", lambda request: origins.add(request.url.split("/")[2]))

    def submit(key):
        with page.expect_navigation():
            page.keyboard.press(key)

    def type_across(*texts):
        for number, text in enumerate(texts):
            if number:
                page.keyboard.press("Tab")
            page.keyboard.type(text)

    def fits_a_phone():
        page.set_viewport_size({"width": 360, "height": 740})
        return page.evaluate("document.documentElement.scrollWidth") <= 360

    page.submit, page.type_across, page.fits_a_phone = submit, type_across, fits_a_phone
    yield page
    page.close()
    assert (faults, len(origins)) == ([], 1)
