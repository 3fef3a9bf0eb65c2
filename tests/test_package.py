"""The package as others get it: its layers, its wheel, and the files that earlier versions wrote."""

import ast
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import gleanery

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src/gleanery"
LAYERS = [
    "errors",
    "files results parallel sampling scores spool",
    "text",
    "corpus",
    "page",
    "templates",
    "matching",
    "layout link sources",
    "miners",
    "table",
    "tabular",
    "corrections",
    "output",
    "api",
    "cli",
]


def test_imports_point_down_and_no_miner_imports_another():
    level = {name: n for n, names in enumerate(LAYERS) for name in names.split()}
    upward = []
    for file in SOURCE.rglob("*.py"):
        own = file.relative_to(SOURCE).with_suffix("").parts
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if own[0] in level and isinstance(node, ast.ImportFrom) and node.module.startswith("gleanery."):
                other = node.module.split(".")[1:]
                width = 2 if own[0] == "miners" else 1
                if list(own[:width]) != other[:width] and level[other[0]] >= level[own[0]]:
                    upward.append(f"{'/'.join(own)} imports {node.module}")
    assert upward == []


def test_help_loads_no_heavy_library():
    code = "import sys, gleanery.cli; print(*{'polars', 'numpy', 'httpx', 'sklearn'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.strip() == ""


@pytest.mark.skipif(not shutil.which("uv"), reason="builds with uv")
def test_the_wheel_runs_the_main_job_outside_the_checkout(tmp_path):
    subprocess.run(["uv", "build", "-q", "--wheel", "-o", tmp_path, ROOT], check=True)
    [wheel] = tmp_path.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(tmp_path / "site")
    assert (tmp_path / "site/gleanery/py.typed").exists()
    words = ["table", ROOT / "sample/pages", "--examples", ROOT / "sample/examples.csv", "-o", "report.html"]
    subprocess.run([sys.executable, "-m", "gleanery", *words], cwd=tmp_path / "site", check=True)
    assert "Gannet Head" in (tmp_path / "site/report.html").read_text("utf-8")
    assert "\nrivers\tNNS\n" in next(tmp_path.glob("site/*.dist-info/extra_metadata/*.tsv")).read_text("utf-8")


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(gleanery.MissingExtraError, match=r"pip install '\.\[cluster\]'"):
        gleanery.Corpus(ROOT / "tests/released/corpus-1", cluster="tcp://127.0.0.1:1").names("lighthouses")


@pytest.mark.parametrize("corpus", sorted(ROOT.glob("tests/released/corpus-*")), ids=lambda path: path.name)
@pytest.mark.parametrize(
    "patterns", [None, *sorted(ROOT.glob("tests/released/patterns-*"))], ids=lambda p: p and p.name
)
def test_files_of_every_format_version_open_whole(corpus, patterns, tmp_path):
    corpus = gleanery.Corpus(shutil.copytree(corpus, tmp_path / "corpus"))
    assert corpus.info().pages == 27
    table = corpus.apply(patterns) if patterns else corpus.table(ROOT / "sample/examples.csv")
    rows = {row.values["lighthouse"]: row for row in table}
    assert len(rows) == 13
    assert {"Norra", "14 March 1854", "31 m", "18 nmi", "White"} < set(rows["Gannet Head"].values.values())
    assert len(rows["Fulmar Cliff"].evidence) == 4


def test_the_benchmarks_import_only_what_the_package_has():
    files = (ROOT / "benchmarks").glob("*.py")
    nodes = [node for file in files for node in ast.walk(ast.parse(file.read_text("utf-8")))]
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("gleanery")]
    assert imports
    for node in imports:
        exec(ast.unparse(node), {})
