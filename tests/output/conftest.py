import shutil

import pytest

from gleanery import Result
from gleanery.results import Evidence, Findings, Row

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or pytest.skip("chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def tab(browser, tmp_path):
    """Opens a tab of one browser. Any error, dialog or request for another file than `report.html` fails the test."""
    context, report, faults = browser.new_context(offline=True), (tmp_path / "report.html").as_uri(), []

    def open_tab():
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url == report or faults.append(request.url))
        return page

    yield open_tab
    context.close()
    assert faults == []


@pytest.fixture(scope="session")
def result_of():
    """Makes a result of dicts, each stated by a page of its own."""

    def make(items, **options):
        columns = list(dict.fromkeys(column for item in items for column in item))
        rows = [
            Row(item, 0.9, [Evidence(f"https://a.example/{n}", item, "a.example", date="2026-01-02")])
            for n, item in enumerate(items)
        ]
        return Result(Findings(columns, rows), **options)

    return make
