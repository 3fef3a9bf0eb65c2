"""The examples in the README and the manual run, on the sample. Those that need a network must at least parse."""

import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest
import typer

import gleanery
from gleanery.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ELSEWHERE = re.compile(
    r"--search|search=|--common-crawl|--cluster|urls\.txt|s3://|add[ (][^[\n]*https://|benchmarks/|yardstick"
)


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A folder with the files that the examples name."""
    desk = tmp_path_factory.mktemp("desk")
    shutil.copytree(ROOT / "sample", desk / "sample")
    shutil.copytree(ROOT / "sample/pages/faros.example", desk / "saved-pages")
    corpus = gleanery.Corpus(desk / "corpus")
    corpus.add(desk / "sample/pages")
    corpus.records(["Location", "Height", "Range"]).write(desk / "records.jsonl")
    page = {"url": "https://a.example/", "html": "<p>A page"}
    pl.DataFrame([page]).write_parquet(desk / "export.parquet")
    (desk / "pages.jsonl.gz").write_bytes(gzip.compress(json.dumps(page).encode()))
    head = "WARC/1.0\r\nWARC-Type: resource\r\nWARC-Target-URI: https://b.example/\r\nContent-Type: text/html\r\n"
    (desk / "crawl.warc.gz").write_bytes(gzip.compress(f"{head}Content-Length: 5\r\n\r\n<p>Hi\r\n\r\n".encode()))
    shop = pl.DataFrame({"Model": ["AX-100", "BX-200"], "Weight": ["1 kg", "2 kg"]})
    shop.write_csv(desk / "shop-a.csv")
    shop.write_excel(desk / "shop-b.xlsx")
    shop.write_parquet(desk / "shop-c.parquet")
    return desk


def assert_printed(shown, printed):
    """Each line that the page shows was printed. A table is aligned in a terminal, and CSV in a pipe."""
    lines = [re.sub(r"\W", "", line) for line in printed.splitlines()]
    for line in shown.splitlines():
        pieces = [re.sub(r"\W", "", piece) for piece in line.split("…")]
        assert any(re.fullmatch(".*".join(pieces), other) for other in lines), f"{line}\n{printed}"


def parse(line):
    _, name, *words = shlex.split(line, comments=True)
    typer.main.get_command(app).commands[name].make_context(name, words)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, desk, tmp_path):
    here = shutil.copytree(desk, tmp_path / "desk")
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    blocks = re.findall(r"^```(sh|python)\n(.*?)^```(?:\n\n```text\n(.*?)^```)?", page.read_text("utf-8"), re.M | re.S)
    for language, code, shown in blocks:
        for example in [code] if language == "python" else code.replace("uv run gleanery", "gleanery").splitlines():
            if not ELSEWHERE.search(example):
                command = [sys.executable, "-c", example] if language == "python" else ["bash", "-c", example]
                done = subprocess.run(
                    command, cwd=here, env=os.environ | {"PATH": path}, capture_output=True, text=True
                )
                assert done.returncode == 0, f"{example}\n{done.stderr}"
                assert "Nothing found" not in done.stderr, example
                if example == code.replace("uv run gleanery", "gleanery").splitlines()[-1]:
                    assert_printed(shown, done.stdout + done.stderr)
            elif language == "python":
                compile(example, page.name, "exec")
            elif example.startswith("gleanery"):
                parse(example)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings], anchor


def test_every_option_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    options = [p for c in typer.main.get_command(app).commands.values() for p in c.params if p.opts[0].startswith("-")]
    assert [p.opts for p in options if not any(name in manual for name in (*p.opts, *p.secondary_opts))] == []
