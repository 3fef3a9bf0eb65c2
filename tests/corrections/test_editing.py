"""Wrong rows and right values, on findings that are written out here."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gleanery import InputError
from gleanery.corrections import correct, read, taught
from gleanery.corrections.selectors import Names
from gleanery.results import Evidence, Findings, Row
from gleanery.tabular import Table


def row(name, year=None, *groups):
    values = {"name": name, "year": year}
    return Row(values, 0.9, [Evidence(f"https://a.example/{name}/{year}", values, group=g) for g in groups or [""]])


def corrected(rows, tables=(), examples=(), **sections):
    return correct(Findings(["name", "year"], rows), read(sections), tables, examples)


def names(found):
    return [row.values["name"] for row in found.rows]


def wrong(*names):
    return [{"row": {"name": name}} for name in names]


def test_signs_and_accents_tell_a_wrong_row_from_its_lookalikes():
    rows = [row(name) for name in ("K", "K++", "K#", "A+", "A-", "Peña", "Pena")]
    found = corrected(rows, wrong=wrong("k++", "A-", "PENA", "Q"))
    assert names(found) == ["K", "K#", "A+", "Peña"]
    assert found.summary == [
        "3 rows left out as marked wrong.",
        "A correction matches nothing: the wrong row with name 'Q'.",
    ]


@pytest.mark.parametrize(
    ("selector", "left"),
    [
        ({"name": "Heat"}, []),
        ({"Name": "Heat", "year": 1995}, ["1986", None]),
        ({"name": "Heat", "year": ""}, ["1995", "1986"]),
        ({"_page": "https://a.example/Heat/1986"}, ["1995", None]),
        ({"name": "Heat", "yaer": "1995"}, ["1995", "1986", None]),
    ],
)
def test_a_row_is_named_by_cells_or_by_page(selector, left):
    found = corrected([row("Heat", "1995"), row("Heat", "1986"), row("Heat")], wrong=[{"row": selector}])
    assert [row.values["year"] for row in found.rows] == left


CELLS = st.sampled_from([None, "K", "k", "K++", "Peña", "Pena", ["K", "Pena"], "★"])


@settings(deadline=None, derandomize=True, database=None)
@given(st.lists(st.tuples(CELLS, CELLS, st.booleans()), max_size=12))
def test_the_report_s_name_for_a_row_takes_no_lookalike(marks):
    rows = [
        Row(values := {"name": name, "year": year}, 0.9, [Evidence(f"https://a.example/{n}", values)])
        for n, (name, year, _) in enumerate(marks)
    ]
    named = Names(Findings(["name", "year"], rows))
    found = corrected(rows, wrong=[{"row": named.row(n)} for n, mark in enumerate(marks) if mark[2]])
    assert found.rows == [row for row, mark in zip(rows, marks, strict=True) if not mark[2]]


def test_a_table_of_wrong_rows_may_have_other_columns():
    rows = [row(["Ann", "Bo"], "1990"), row("Cy", "1990")]
    assert names(corrected(rows, [Table(["note", "name"], [{"note": "no", "name": "Ann; Bo"}])])) == ["Cy"]
    assert len(corrected(rows, [Table(["title", "year"], [{"title": "Cy", "year": "1990"}])]).rows) == 2
    with pytest.raises(InputError, match="none of the result's columns: 'name', 'year'"):
        corrected(rows, [Table(["title"], [{"title": "Cy"}])])


def test_a_right_value_replaces_one_cell_and_keeps_what_was_read():
    rows = [row("Heat - Films", "1996"), row("Heat", "1986")]
    cells = {"name": "Heat", "year": ""}
    right = [{"row": {"name": "Heat - Films"}, "column": column, "value": value} for column, value in cells.items()]
    [only] = corrected(rows, right=right, wrong=wrong("Heat")).rows
    assert only.values == {"name": "Heat", "year": None}
    assert only.corrected == rows[0].values and only.evidence == rows[0].evidence


def test_a_right_value_says_when_it_fits_several_rows_or_none():
    right = [{"row": {"name": "Heat"}, "column": column, "value": "1"} for column in ("year", "age")]
    summary = "\n".join(corrected([row("Heat", "1995"), row("Heat", "1986")], right=right).summary)
    assert "A correction changed 2 rows: the value of 'year' for name 'Heat'" in summary
    assert "matches nothing: the value of 'age' for name 'Heat' (there is no such column)" in summary


def test_a_name_that_is_now_read_rightly_still_takes_its_corrections():
    cells = {"name": "Heat", "year": "1995"}
    right = [{"row": {"name": "Heat - Films"}, "column": column, "value": value} for column, value in cells.items()]
    assert corrected([row("Heat", "1996")], right=right).rows[0].values == cells


LISTS = [
    *(row(name, None, "main") for name in ("A", "B", "C", "D")),
    *(row(name, None, "ads") for name in ("X", "Y", "Z")),
    *(row(name, None, "ads", "") for name in ("P", "Q")),
]


@pytest.mark.parametrize(
    ("marked", "examples", "left"),
    [
        ("XY", "A", "ABCDPQ"),
        ("X", "A", "ABCDYZPQ"),
        ("BC", "A", "ADXYZPQ"),
        ("XY", "AP", "ABCDZPQ"),
        ("PQ", "A", "ABCDXYZ"),
        ("XY", "", "ABCDZPQ"),
        ("XY", "N", "ABCDZPQ"),
    ],
)
def test_more_rows_go_only_from_a_list_that_has_no_example(marked, examples, left):
    found = corrected(LISTS, examples=[{"name": name} for name in examples], wrong=wrong(*marked))
    assert "".join(names(found)) == left
    assert any("1 more row left out" in line and "'Z'" in line for line in found.summary) == (left == "ABCDPQ")


def test_a_right_value_becomes_an_example():
    examples = Table(["name", "year", "by"], [{"name": "Heat", "year": "1996"}])
    cells = [
        ("heat", "year", "1995"),
        ("heat", "by", "MM"),
        ("Ran", "year", "1985"),
        ("Ran", "by", "AK"),
        ("Up", "by", ""),
        ("Up", "x", "1"),
    ]
    right = [{"row": {"name": name, "year": "0"}, "column": column, "value": value} for name, column, value in cells]
    assert taught(examples, (), read({"right": right})).rows == [
        {"name": "Heat", "year": "1996", "by": "MM"},
        {"name": "Ran", "year": "1985", "by": "AK"},
    ]
    assert examples.rows == [{"name": "Heat", "year": "1996"}]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("name\nOld Beacon\n", "not valid TOML.*line 1"),
        ("[[wrnog]]\nrow = {a = 1}", r"unknown key `wrnog`. Each correction starts with one of \[\[wrong\]\]"),
        ("[wrong]\nrow = {a = 1}", r"starts with one of \[\[wrong\]\]"),
        ("[[right]]\nrow = {a = 1}\ncolumn = 'a'", r"\[\[right\]\] number 1: it needs the key `value`"),
        ("[[wrong]]\nrow = {a = 1}\n[[wrong]]\nrow = {a = ''}", r"\[\[wrong\]\] number 2 names a row by no value"),
        ("[[same]]\nrows = [{a = 1}]", r"\[\[same\]\] number 1, `rows`: .*length >= 2"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "c.toml").write_text(text)
    with pytest.raises(InputError, match=f"c.toml.*{cause}"):
        read(tmp_path / "c.toml")


def test_a_number_without_quotes_stays_as_typed(tmp_path):
    (tmp_path / "c.toml").write_text("[[wrong]]\nrow = { version = 1.10, out = 1996-03-08 }")
    assert read(tmp_path / "c.toml").wrong[0].row == {"version": "1.10", "out": "1996-03-08"}
