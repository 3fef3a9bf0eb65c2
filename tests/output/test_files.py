import csv
import json
import os
import subprocess
import sys
from datetime import date, datetime

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gleanery import GleaneryError, MissingExtraError, Result
from gleanery.output import excel, frames
from gleanery.output.destination import FORMATS
from gleanery.results import Findings
from gleanery.tabular import Table, read_table

TABLES = [extension for extension in FORMATS if extension != ".html"]
FORMULAS = ["=1+1", "@SUM(A1)", "+cmd|' /C calc'!A0", "-2+3*A1", "＝1", "'=1", "-A1"]
PLAIN = ["-5", "+224 1234", "+1 (555) 010-2030", "-1.5e-3", "-12,5%", "-", "'Tis", "1.320,00", "01", "9" * 20]
AWKWARD = ['say "hi", twice', "two\nlines", "a\tb", "霸王别姬", "<r>x&y</r>", "{=1}", "NA", "https://a.example"]
FILMS = [
    {"title": "Fargo", "by": ["Joel", "Ethan"], "length": "98 min", "out": "8 March 1996", "seen": "01/02/2020"},
    {"title": "Heat", "by": "Mann", "length": "2 h 50 min", "out": None, "seen": "03/04/2020"},
]


@pytest.mark.parametrize("sources", [False, True])
@pytest.mark.parametrize("extension", TABLES)
def test_values_read_back_as_they_were(result_of, tmp_path, extension, sources):
    items = [{"=url": text, "confidence": "x", "_sources": "y"} for text in FORMULAS + PLAIN + AWKWARD]
    result_of(items, sources=sources).write(tmp_path / f"t{extension}")
    assert read_table(tmp_path / f"t{extension}") == Table(["=url", "confidence", "_sources"], items)


_texts = st.text("ab ,;|\t\n\"'=+-1é`{[", min_size=1, max_size=6).map(str.strip).filter(bool)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.data(), st.sampled_from(["t.csv", "t.tsv"]))
def test_any_text_survives_a_flat_file(result_of, tmp_path_factory, data, name):
    columns = data.draw(st.lists(st.sampled_from(["a", "b c", "d, e", "f | g", "h; i"]), min_size=1, unique=True))
    cells = st.dictionaries(st.sampled_from(columns), _texts, min_size=1)
    items = data.draw(st.lists(cells, min_size=1, max_size=5))
    path = tmp_path_factory.getbasetemp() / name
    result_of(items).write(path)
    assert read_table(path).rows == items


@pytest.mark.parametrize("extension", TABLES)
def test_a_column_may_be_named_like_a_pattern(result_of, tmp_path, extension):
    items = [{"*": "1", "^a.*$": "2", "a": "3"}]
    result_of(items).write(tmp_path / f"t{extension}")
    assert read_table(tmp_path / f"t{extension}").rows == items


@pytest.mark.parametrize(
    ("extension", "by"),
    [(e, ["Joel", "Ethan"] if e in (".jsonl", ".parquet") else "Joel; Ethan") for e in TABLES],
)
def test_a_list_is_joined_where_the_format_has_none(result_of, tmp_path, extension, by):
    result_of(FILMS).write(tmp_path / f"t{extension}")
    assert [row["by"] for row in read_table(tmp_path / f"t{extension}").rows] == [by, "Mann"]


@pytest.mark.parametrize(("name", "separator"), [("t.csv", ","), ("t.tsv", "\t")])
def test_formulas_are_guarded_and_numbers_are_not(result_of, tmp_path, name, separator):
    result_of([{"=a": text, "b": "x"} for text in FORMULAS + PLAIN]).write(tmp_path / name)
    lines = csv.reader((tmp_path / name).read_text("utf-8").splitlines(), delimiter=separator)
    assert [line[0] for line in lines] == ["'=a", *(f"'{text}" for text in FORMULAS), *PLAIN]


def test_excel_holds_only_text_and_has_the_sources(result_of, tmp_path):
    texts = FORMULAS + PLAIN + AWKWARD
    result_of([{"url": text} for text in texts]).write(tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert [(c.value, c.data_type, c.hyperlink) for [c] in book["table"]] == [(t, "s", None) for t in ["url", *texts]]
    assert list(book["sources"].values)[:2] == [
        ("_row", "_confidence", "_url", "_fetched", "url"),
        (2, 0.9, "https://a.example/0", "2026-01-02", "=1+1"),
    ]


def test_a_text_too_long_for_excel_is_kept_in_pieces(result_of, tmp_path):
    text = "😀" * 17_000
    with pytest.warns(UserWarning, match="too long for an Excel cell"):
        result_of([{"a": text}]).write(tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    assert "long texts" in book["table"]["A2"].value
    assert "".join(piece for *place, piece in book["long texts"].values if place == ["table", "A2"]) == text


def test_excel_limits_lose_nothing(result_of, tmp_path, monkeypatch):
    monkeypatch.setattr(excel, "MAX_ROWS", 2)
    result = result_of(FILMS)
    result.rows[0].evidence.extend(result.rows[0].evidence * 3)
    result.write(tmp_path / "t.xlsx")
    heights = {sheet.title: sheet.max_row - 1 for sheet in openpyxl.load_workbook(tmp_path / "t.xlsx")}
    assert heights == {"table": 2, "sources": 2, "sources 2": 2, "sources 3": 1}
    with pytest.raises(GleaneryError, match="4 rows do not fit"):
        result_of(FILMS * 2).write(tmp_path / "long.xlsx")
    with pytest.raises(GleaneryError, match="17,000 columns do not fit"):
        result_of([dict.fromkeys(map(str, range(17_000)), "x")]).write(tmp_path / "wide.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["t.xlsx"]


def test_parquet_in_batches_is_the_whole_frame(result_of, tmp_path, monkeypatch):
    monkeypatch.setattr(frames, "BATCH_CELLS", 20)
    result = result_of([{"name": str(n), f"label {n % 4}": ["a", "b"] if n == 22 else "c"} for n in range(23)])
    result.write(tmp_path / "t.parquet")
    assert pl.read_parquet(tmp_path / "t.parquet").equals(result.to_polars())
    assert result.to_polars()["label 2"].to_list()[-5:] == ["c", None, None, None, "a; b"]


@pytest.mark.parametrize(
    ("lists", "typed", "last"), [(1, False, "1; 2"), (1, True, "1; 2"), (2, False, ["1", "2"]), (2, True, [1, 2])]
)
def test_a_column_holds_lists_only_if_many_of_its_cells_do(result_of, tmp_path, lists, typed, last):
    result = result_of([{"a": "7"}] * 4 + [{"a": ["1", "2"]}] * lists, typed=typed)
    result.write(tmp_path / "t.parquet")
    assert result.to_polars()["a"].to_list()[-1] == last
    assert pl.read_parquet(tmp_path / "t.parquet").equals(result.to_polars())


def test_nothing_is_typed_unasked(result_of):
    assert set(result_of(FILMS).to_polars().dtypes) == {pl.String(), pl.List(pl.String)}


def test_typed_in_every_format(result_of, tmp_path):
    result = result_of(FILMS, typed=True)
    for extension in TABLES:
        result.write(tmp_path / f"t{extension}")
    first = {
        "title": "Fargo",
        "by": ["Joel", "Ethan"],
        "length (min)": 98,
        "out": date(1996, 3, 8),
        "seen": "01/02/2020",
    }
    assert result.to_polars().row(0, named=True) == pl.read_parquet(tmp_path / "t.parquet").row(0, named=True) == first
    assert result.to_pandas()["length (min)"].tolist() == [98, 170]
    assert (tmp_path / "t.csv").read_text().splitlines()[1] == 'Fargo,"Joel; Ethan",98,1996-03-08,01/02/2020'
    line = json.loads((tmp_path / "t.jsonl").read_text().splitlines()[0])
    assert line["values"] == first | {"out": "1996-03-08"}
    assert line["evidence"][0]["values"]["length (min)"] == "98 min"
    cells = list(openpyxl.load_workbook(tmp_path / "t.xlsx")["table"].values)[1]
    assert cells[2:] == (98, datetime(1996, 3, 8), "01/02/2020")


def test_typed_edges(result_of, tmp_path):
    items = [{"a": "5 kg", "a (kg)": "x", "born": "4 July 1776", "days": ["2020-01-02", "2020-01-03"]}, {"a (kg)": "y"}]
    result = result_of(items, typed=True)
    assert result.to_polars().row(0) == (5, "x", date(1776, 7, 4), [date(2020, 1, 2), date(2020, 1, 3)])
    assert str(result.to_pandas().dtypes.iloc[0]) == "Int64"
    result.write(tmp_path / "t.xlsx")
    assert read_table(tmp_path / "t.xlsx").rows[0]["born"] == "1776-07-04"


def test_sources_on_request(result_of):
    frame = result_of([{"confidence": "high"}]).with_sources().to_polars()
    assert frame.to_dicts() == [{"confidence": "high", "_confidence": 0.9, "_sources": ["https://a.example/0"]}]


def test_a_result_is_a_sequence_of_rows(result_of):
    result = result_of(FILMS)
    assert (len(result), [row.values for row in result], result[-1].confidence) == (2, FILMS, 0.9)
    assert read_table(result).rows[0] == FILMS[0]


def test_pandas_names_its_extra(result_of, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(MissingExtraError, match=r"\[pandas\]"):
        result_of(FILMS).to_pandas()


@pytest.mark.parametrize("columns", [[], ["a", "b"]])
def test_an_empty_result_is_a_file_in_every_format(tmp_path, columns):
    for extension in FORMATS:
        Result(Findings(columns, [])).write(tmp_path / f"t{extension}")
    assert pl.read_parquet(tmp_path / "t.parquet").columns == columns
    assert (tmp_path / "t.csv").read_text().strip() == ",".join(columns)


WRITE_ALL = """
import sys
from gleanery import GleaneryError, Result
from gleanery.results import *
values = [{"name": f"n{n * n}", f"c{n % 7}": [f"{n} kg", "1 kg"]} for n in range(2000)]
rows = [Row(v, 0.9, [Evidence(f"https://s{k}.example", v, f"s{k}") for k in range(3)]) for v in values]
result = Result(Findings(["name", *(f"c{n}" for n in range(7))], rows), typed=True)
if sys.argv[1] == "full":
    import resource
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))
for extension in sys.argv[2:]:
    try:
        result.write("t" + extension)
    except GleaneryError as error:
        print(error)
"""


def write_all(folder, disk, **environment):
    folder.mkdir(exist_ok=True)
    command = [sys.executable, "-B", "-c", WRITE_ALL, disk, *FORMATS]
    run = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
    assert run.stderr == ""
    return run.stdout.splitlines(), {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_same_bytes_every_time(tmp_path):
    _, first = write_all(tmp_path / "a", "free", PYTHONHASHSEED="1", POLARS_MAX_THREADS="1", TZ="UTC")
    _, second = write_all(tmp_path / "b", "free", PYTHONHASHSEED="2", POLARS_MAX_THREADS="4", TZ="Asia/Tokyo")
    assert len(first) == len(FORMATS)
    assert [name for name in first if first[name] != second[name]] == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
def test_a_full_disk_leaves_the_old_file(tmp_path):
    old = {f"t{extension}": b"old" for extension in FORMATS}
    for name, content in old.items():
        (tmp_path / name).write_bytes(content)
    messages, files = write_all(tmp_path, "full")
    assert files == old
    assert [message.partition(":")[0] for message in messages] == [f"cannot write {name}" for name in old]
