"""The loop that a user goes round: correct in the report, save the file, run the command that is shown."""

import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

expect = pytest.importorskip("playwright.sync_api").expect

SAMPLE = Path(__file__).parents[2] / "sample"


@pytest.fixture
def run(tmp_path):
    """Runs a line in a shell, beside the sample. The pages' folder has a name that must be quoted."""
    shutil.copytree(SAMPLE / "pages", tmp_path / "-it's $HOME")
    shutil.copy(SAMPLE / "examples.csv", tmp_path)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run_line(line):
        done = subprocess.run(
            line, shell=True, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0 and "matches nothing" not in done.stderr, done.stderr

    return run_line


def line(page, name):
    return page.locator("#body .line").filter(has=page.locator(".first", has_text=name))


def cell(page, name, column):
    at = page.get_by_role("columnheader", name=column, exact=True).get_attribute("data-column")
    return line(page, name).locator(f"[data-column='{at}']")


def source(page, site, button):
    return page.locator(".source", has_text=site).get_by_role("button", name=button)


def test_twice_round_the_loop(tab, run, tmp_path):
    def rerun():
        page.click("#corrections")
        with page.expect_download() as download:
            page.click("#save")
        download.value.save_as(tmp_path / download.value.suggested_filename)
        run(page.inner_text("#command"))
        page.reload()

    (tmp_path / "wrong.csv").write_text("lighthouse\nKelp Sound\n")
    pages = shlex.quote("-it's $HOME")
    run(f"gleanery table --examples examples.csv --wrong wrong.csv --workers 1 -o report.html -- {pages}")
    page = tab()
    page.set_viewport_size({"width": 1900, "height": 900})
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator("#count")).to_have_text("16 rows")

    line(page, "Old Beacon").locator(".box").click()
    cell(page, "Tooth", "Tower height").click()
    source(page, "coastguide", "Use this value").click()
    source(page, "faros", "Another column").click()
    cell(page, "Fulmar Cliff", "Range").click()
    source(page, "faros", "Another thing").click()
    page.get_by_role("button", name="Correct", exact=True).click()
    page.fill("#value", "99 nmi")
    page.keyboard.press("Enter")
    rerun()
    expect(page.locator("#count")).to_have_text("16 rows")
    expect(cell(page, "Tooth", "Tower height")).to_have_text("47 metres✓")
    expect(cell(page, "Tern Spit", "Altura")).to_have_text("11 m")
    expect(cell(page, "Fulmar Cliff", "Range")).to_have_text(["99 nmi✓", "24 nmi"])

    line(page, "Fulmar Cliff").last.locator(".box").click()
    cell(page, "Gannet Head", "Tower height").click()
    page.get_by_role("button", name="Join column with").click()
    page.get_by_role("columnheader", name="Altura").click()
    cell(page, "Gannet Head", "island").click()
    page.get_by_role("button", name="Same as").click()
    cell(page, "Tern Spit", "island").click()
    expect(page.locator("#corrections")).to_have_text("Corrections (9)")
    page.click("#corrections")
    page.locator(".corrections li", has_text="Kelp Sound").get_by_role("button", name="Remove").click()
    page.keyboard.press("Escape")
    rerun()
    expect(page.locator("#count")).to_have_text("15 rows")
    expect(line(page, "Old Beacon").or_(page.get_by_role("columnheader", name="Altura"))).to_have_count(0)
    expect(line(page, "Gannet Head").or_(line(page, "Tern Spit")).locator(".first .dot")).to_have_count(1)
    expect(line(page, "Kelp Sound")).to_have_count(1)
    expect(cell(page, "Tooth", "Tower height")).to_have_text("47 metres✓")
    expect(cell(page, "Fulmar Cliff", "Range")).to_have_text(["99 nmi✓"])
    file = tomllib.loads((tmp_path / "corrections.toml").read_text("utf-8"))
    assert list(map(len, file.values())) == [2, 2, 1, 1, 1, 1]
