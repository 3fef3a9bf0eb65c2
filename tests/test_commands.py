"""The commands as a user runs them, on the sample."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import polars as pl
import pytest

import gleanery
from gleanery.cli import app

SAMPLE = Path(__file__).parents[1] / "sample"
EXAMPLES = SAMPLE / "examples.csv"
LABELS = ["Location|Island", "Height|Tower height", "Range"]
COMMANDS = [command.callback.__name__ for command in app.registered_commands]


def run(*words, code=0, **environment):
    command = [sys.executable, "-m", "gleanery", *map(str, words)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment)
    assert done.returncode == code, done.stderr
    assert "Traceback" not in done.stderr
    return done


def table_of(text):
    return {next(iter(row.values())): row for row in csv.DictReader(io.StringIO(text))}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    corpus = gleanery.Corpus(tmp_path_factory.mktemp("sample") / "corpus")
    corpus.add(SAMPLE / "pages")
    return corpus


def test_table_on_a_folder_of_pages():
    done = run("table", SAMPLE / "pages", "--examples", EXAMPLES)
    found = table_of(done.stdout)
    assert len(found) == 17
    assert list(found["Gannet Head"].values()) == [
        "Gannet Head",
        "Norra",
        "14 March 1854",
        "31 m",
        "18 nmi",
        "White",
        "",
    ]
    assert done.stderr.startswith("17 rows from 5 sites. Filled: lighthouse 100%")


def test_the_same_bytes_whatever_the_hash_seed_and_the_workers(corpus, tmp_path):
    for n in (1, 2):
        saved, out = tmp_path / f"{n}.json", tmp_path / f"{n}.jsonl"
        run(
            "table",
            corpus.path,
            "--examples",
            EXAMPLES,
            "--workers",
            n,
            "--save-patterns",
            saved,
            "-o",
            out,
            PYTHONHASHSEED=str(n),
        )
    assert (tmp_path / "1.jsonl").read_bytes() == (tmp_path / "2.jsonl").read_bytes()
    assert (tmp_path / "1.json").read_bytes() == (tmp_path / "2.json").read_bytes()


def test_rows_with_its_options(corpus, tmp_path):
    (tmp_path / "wrong.csv").write_text("lighthouse\nTern Spit\n")
    options = [
        "--key",
        "lighthouse",
        "--value-pattern",
        "island=[A-Z].*",
        "--wrong",
        tmp_path / "wrong.csv",
        "--sources",
    ]
    found = table_of(run("rows", corpus.path, EXAMPLES, *options).stdout)
    assert "Tern Spit" not in found
    assert found["Old Beacon"]["_sources"] == "https://walkers.example/best-walks"


@pytest.mark.parametrize("text", ["name\nOld Beacon\n", "Old Beacon\n"], ids=["header", "bare list"])
def test_wrong_names(corpus, tmp_path, text):
    (tmp_path / "wrong.csv").write_text(text)
    names = {row.values["name"] for row in corpus.names("lighthouses", wrong=tmp_path / "wrong.csv")}
    assert "Gannet Head" in names and "Old Beacon" not in names


def test_a_row_of_the_result_marks_itself_wrong(corpus, tmp_path):
    corpus.table(EXAMPLES).write(tmp_path / "all.csv")
    header, *lines = (tmp_path / "all.csv").read_text("utf-8-sig").splitlines()
    (tmp_path / "wrong.csv").write_text(
        "\n".join([header, *(line for line in lines if "Long Skerry" in line)]), "utf-8"
    )
    names = [row.values["lighthouse"] for row in corpus.table(EXAMPLES, wrong=tmp_path / "wrong.csv")]
    assert len(names) == 16 and "Long Skerry" not in names


def test_columns_and_types(corpus):
    frame = corpus.table(EXAMPLES, columns="lighthouse, tower height,In service since", typed=True).to_polars()
    assert frame.columns == ["lighthouse", "Tower height (m)", "In service since"]
    assert frame.filter(pl.col("lighthouse") == "Tern Spit").row(0) == ("Tern Spit", 11, date(1931, 12, 9))
    with pytest.raises(gleanery.UsageError, match="no column 'Rang'; it has 'Range'"):
        corpus.table(EXAMPLES, columns="Rang")


@pytest.mark.parametrize(
    ("job", "given"),
    [("rows", {"examples": EXAMPLES}), ("records", {"labels": LABELS}), ("table", {"examples": EXAMPLES})],
)
def test_saved_patterns_give_the_same_table_again(corpus, tmp_path, job, given):
    learned = getattr(corpus, job)(**given, save_patterns=tmp_path / "patterns.json")
    again = corpus.apply(tmp_path / "patterns.json")
    assert again.columns == learned.columns
    assert sorted(str(row.values) for row in again) == sorted(str(row.values) for row in learned)
    assert not any("Collapsed" in line for line in again.summary)


def test_apply_reads_new_pages_and_names_a_redesigned_site(corpus, tmp_path):
    corpus.table(EXAMPLES, save_patterns=tmp_path / "patterns.json")
    pages = shutil.copytree(SAMPLE / "pages", tmp_path / "pages")
    for file in (pages / "faros.example").iterdir():
        file.write_text(file.read_text("utf-8").replace("h1>", "div>").replace("<b>", "<b>La "), "utf-8")
    old = (pages / "lights.example" / "gannet-head.html").read_text("utf-8")
    new = (
        old.replace("Gannet Head", "Puffin Isle")
        .replace("gannet-head", "puffin")
        .replace("31 m", "9 m")
        .replace("1854", "1999")
    )
    (pages / "lights.example" / "new.html").write_text(new, "utf-8")
    done = run("apply", tmp_path / "patterns.json", pages, code=3)
    assert table_of(done.stdout)["Puffin Isle"]["Tower height"] == "9 m"
    assert {line.split()[1] for line in done.stderr.splitlines() if line.startswith("Warning")} == {"faros.example"}


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda saved: saved | {"gleanery_patterns": 3}, "pattern format 3.*upgrade gleanery"),
        (lambda saved: saved["patterns"], "not a file that --save-patterns wrote"),
        (lambda saved: saved | {"patterns": [saved["patterns"][0] | {"rule": {}}]}, "not valid"),
        (lambda saved: json.loads(json.dumps(saved).replace('"selector": "h1"', '"selector": "h1 >> ["')), "not valid"),
        (lambda saved: json.loads(json.dumps(saved).replace('"key": [0]', '"key": [7]')), "not valid"),
    ],
)
def test_a_pattern_file_that_cannot_be_used_is_refused(corpus, tmp_path, edit, message):
    file = tmp_path / "patterns.json"
    corpus.rows(EXAMPLES, save_patterns=file)
    file.write_text(json.dumps(edit(json.loads(file.read_text("utf-8")))))
    with pytest.raises(gleanery.InputError, match=message):
        corpus.apply(file)


def test_merging_a_users_own_tables(tmp_path):
    (tmp_path / "a.csv").write_text(
        "Model,Weight,Colour\nAX-100,1.2 kg,red\nBX-200,800 g,blue\nCX-300,2 kg,green\nDX-400,3 kg,red\n"
    )
    (tmp_path / "b.csv").write_text(
        "Product;Mass;Stock\nbx 200;0.8 kg;007\nCX-300;2000 g;12\nEX-500;5 kg;3\nAX-100;1.2 kg;40\n"
    )
    run("schema", tmp_path / "a.csv", tmp_path / "b.csv", "--merge", "-o", tmp_path / "all.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "all.jsonl").read_text().splitlines()]
    assert len(rows) == 5
    [row] = [row for row in rows if "blue" in row["values"].values()]
    assert len(row["values"]) == 4 and row["values"]["Stock"] == "007"
    assert [item["url"] for item in row["evidence"]] == ["a#2", "b#1"]


def test_an_output_never_replaces_an_input(corpus, tmp_path):
    examples = shutil.copy(EXAMPLES, tmp_path)
    assert "would replace the input" in run("rows", corpus.path, examples, "-o", examples, code=2).stderr
    with pytest.raises(gleanery.UsageError, match="would replace"):
        corpus.rows(examples).write(examples)
    with pytest.raises(gleanery.UsageError, match="would replace"):
        corpus.rows(examples, save_patterns=corpus.path / "gleanery-corpus.json")


def test_exit_codes(corpus, tmp_path):
    (tmp_path / "other.csv").write_text("fruit,colour\nquince,ochre\n")
    assert "Nothing found" in run("rows", corpus.path, tmp_path / "other.csv").stderr
    assert "does not exist" in run("rows", tmp_path / "nowhere", EXAMPLES, code=1).stderr
    assert "--examples, --type or --label" in run("table", corpus.path, code=2).stderr


def test_version_and_completion():
    assert run("--version").stdout.startswith("gleanery 0.")
    assert "--install-completion" in run("--help").stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_has_an_example_in_its_help(command):
    assert f"gleanery {command} " in run(command, "--help").stdout.partition("Example")[2]
