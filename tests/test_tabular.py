import json
from datetime import date, datetime, time

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import gleanery
from gleanery import InputError
from gleanery.tabular import Table, read_table

CLEAN = 'title,price\nAmélie,"1.320,00"\n"Good, Bad",01\nFargo; Heat,12345678901234567890\n'
TABLE = Table(
    ["title", "price"],
    [
        {"title": "Amélie", "price": "1.320,00"},
        {"title": "Good, Bad", "price": "01"},
        {"title": "Fargo; Heat", "price": "12345678901234567890"},
    ],
)
SEMICOLONS = 'title;price\nAmélie;1.320,00\nGood, Bad;01\n"Fargo; Heat";12345678901234567890\n'
TABS = "title\tprice\nAmélie\t1.320,00\nGood, Bad\t01\nFargo; Heat\t12345678901234567890\n"
SAVED = {
    "clean": CLEAN,
    "semicolons": SEMICOLONS,
    "tabs": TABS,
    "declared separator": "sep=;\r\n" + SEMICOLONS,
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": TABS.encode("utf-16"),
    "windows-1252": SEMICOLONS.encode("cp1252"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "title": "My films\n" + CLEAN,
    "title with a comma": "Films, as of May\n\n" + SEMICOLONS,
    "title with the separator": "Films, as of May\n\n" + CLEAN,
    "padded title and notes": "My films;\nBy price;\n;\n" + SEMICOLONS,
    "empty rows": "\n" + CLEAN.replace("01\n", "01\n\n,\n") + "\n\n",
    "empty columns": "".join(f";{line};;\n" for line in SEMICOLONS.splitlines()),
    "rows end in a comma": CLEAN.replace("\n", ",\n").replace("price,", "price"),
    "stray spaces": ' title , price\nAmélie , "1.320,00" \n "Good, Bad" ,01\u00a0\nFargo; Heat,12345678901234567890',
    "row numbers": "".join(f"{n or ''},{line}\n" for n, line in enumerate(CLEAN.splitlines())),
    "repeated header": CLEAN.replace("01\n", "01\ntitle,price\n"),
    "units under the header": CLEAN.replace("price\n", "price\n,(€)\n"),
    "labelled units": CLEAN.replace("price\n", "price\nUnit,EUR\n"),
    "padded with a NUL": CLEAN.replace("Amélie", "Amélie\0"),
    "fenced": f"```csv\n{CLEAN}```\n",
    "markdown": "".join(f"| {line} |\n" for line in TABS.replace("\t", " | ").splitlines()).replace(
        "\n", "\n|---|---|\n", 1
    ),
}


@pytest.fixture
def read(tmp_path):
    def from_content(content, name="t.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(tmp_path / name)

    return from_content


@pytest.mark.parametrize("way", SAVED)
def test_files_as_people_save_them(read, way):
    assert read(SAVED[way]) == TABLE


@pytest.mark.parametrize(
    ("content", "names"),
    [
        ("name\nNile\nRhine\n", ["Nile", "Rhine"]),
        ("name\nParis, Texas\nLyon\nRome\n", ["Paris, Texas", "Lyon", "Rome"]),
        ("name\nParis, Texas\n", ["Paris, Texas"]),
        ('name\n"Coen, Joel"\n"Mann, Michael"\n', ["Coen, Joel", "Mann, Michael"]),
        ("Long rivers\n\nname\nNile\nRhine\n", ["Nile", "Rhine"]),
        ("name\n\nNile\nRhine\n", ["Nile", "Rhine"]),
        ("name\nNA\nnull\n'Tis\n'=1+1\n", ["NA", "null", "'Tis", "=1+1"]),
        ("name\n", []),
    ],
)
def test_one_column(read, content, names):
    assert read(content) == Table(["name"], [{"name": name} for name in names])


def test_a_row_holds_only_its_filled_cells(read):
    assert read("a,b,c\n1,,3\n,2\n").rows == [{"a": "1", "c": "3"}, {"b": "2"}]


def test_a_note_above_the_header_may_have_two_cells(read):
    assert read("Exported,May\n\na,b,c\n1,2,3\n") == Table(["a", "b", "c"], [{"a": "1", "b": "2", "c": "3"}])


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "title,by\nFargo,Coen\nGood, Bad,Leone\n", r"t\.csv, line 3 has 3 cells.*line 1 has 2.*comma"),
        ("t.csv", "title,by\nGood, Bad, Ugly, Again,Leone\n", "line 2 has 5 cells"),
        ("t.csv", "title,by\nA, B,Leone\nC, D,Mann\n", "line 2 has 3 cells"),
        ("t.csv", "title,by,year\nFargo,Coen,1996\nGood, Bad,Leone,\n", "line 3 has 4 cells"),
        ("t.csv", 'a,b\n"two\nlines",1\nx,y,z\n', "line 4 has 3 cells"),
        ("t.csv", "title,,by\nFargo,1996,Coen\n", "line 2: '1996' stands in column 2, which has no name"),
        ("t.csv", "title,,,\nFargo,1996,Coen,98\nHeat,1995,Mann,170\n", "line 2: '1996' stands in column 2"),
        ("t.csv", "title,,\nFargo,Coen,crime\nHeat,Mann,crime\n", "line 2: 'Coen' stands in column 2"),
        ("t.csv", "title,by,by\nFargo,a,b\n", "line 1: columns 2 and 3 are both named 'by'"),
        ("t.csv", 'title,by\n"Fargo,Coen\nHeat,Mann\n', "line 2: a cell opens with a quote"),
        ("t.csv", "name\nCoen, Joel\nMann, Michael\n", "line 1: 'name' may be a title or the only column's name"),
        ("t.csv", "title\nFargo,1996\nHeat,1995\n", "line 1: 'title' may be a title or the only column's name"),
        ("t.csv", "\n\n", "is empty"),
        ("t.csv", "<!DOCTYPE html><p>a,b", "is not a table"),
        ("t.csv", CLEAN.encode("utf-16-le"), "is not a table"),
        ("t.xlsx", b"PK\x03\x04 cut off", "cannot be read as a workbook"),
        ("t.parquet", b"PAR1\x15 cut off", "cannot be read as Parquet"),
        ("t.jsonl", '{"a": 1}\n{"a": \n', "line 3 is not JSON"),
        ("t.jsonl", '{"a": 1}\n\n[1]\n', "line 3: a row must name its columns"),
        ("t.jsonl", '{"a": "\\ud83d"}', "line 1 holds half"),
        ("t.json", '[{"a": [{"b": 1}]}]', "item 1: 'a' holds a list of lists or objects"),
        ("t.json", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_an_error_names_the_place_and_the_cause(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


def test_what_is_no_table(tmp_path):
    for source, message in [(tmp_path / "no.csv", "does not exist"), (tmp_path, "cannot be read"), ({"a": 1}, "dict")]:
        with pytest.raises(InputError, match=message):
            read_table(source)


@pytest.mark.parametrize("form", ["{0}\n{0}\n", "[{0},\n{0}]", '{{"count": 2, "items": [{0}, {0}]}}'])
def test_json_numbers_stay_as_written(read, form):
    item = '{"price": 12.50, "id": 12345678901234567890, "by": ["A", 1e3], "no": null, "size": {"w": true}}'
    row = {"price": "12.50", "id": "12345678901234567890", "by": ["A", "1e3"], "size | w": "true"}
    assert read(form.format(item), "t.json") == Table(["price", "id", "by", "no", "size | w"], [row, row])


def test_a_column_named_values_is_not_a_result(read):
    assert read(json.dumps({"values": "a", "evidence": "b"}), "t.jsonl").rows == [{"values": "a", "evidence": "b"}]


def test_excel_cells_read_as_a_person_sees_them(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet("cover").write(0, 0, "Prices")
        hidden, sheet = book.add_worksheet("old"), book.add_worksheet("new")
        hidden.write_column(0, 0, ["stale", "1"])
        hidden.hide()
        sheet.write(0, 1, "A title")
        sheet.write_row(2, 1, ["id", "value"])
        sheet.write_column(3, 1, list("abcdefghi"))
        sheet.write_column(3, 2, [1996, "01", "1.50", 0.1 + 0.2, 1.23456789012e-7, "2020-01-01 00:00:00"])
        moments = [date(1996, 3, 8), datetime(1996, 3, 8, 4, 5), time(1, 30)]
        sheet.write_column(9, 2, moments, book.add_format({"num_format": "yyyy-mm-dd hh:mm"}))
    assert [row["value"] for row in read_table(tmp_path / "t.xlsx").rows] == [
        *["1996", "01", "1.50", "0.3", "0.000000123456789012", "2020-01-01 00:00:00"],
        *["1996-03-08", "1996-03-08 04:05", "01:30"],
    ]


@pytest.mark.parametrize("make", [list, iter, pl.DataFrame, pl.LazyFrame, pd.DataFrame])
def test_tables_from_python(make):
    items = [
        {"title": " Fargo", "year": 1996, "by": ["Joel", "Ethan"], "seen": datetime(2020, 1, 2), "no": None},
        {"title": "Heat", "year": None, "by": ["Mann"], "seen": None, "no": None},
    ]
    assert read_table(make(items)) == Table(
        ["title", "year", "by", "seen", "no"],
        [
            {"title": "Fargo", "year": "1996", "by": ["Joel", "Ethan"], "seen": "2020-01-02"},
            {"title": "Heat", "by": "Mann"},
        ],
    )


def test_a_named_pandas_index_is_a_column():
    assert read_table(pd.DataFrame({"a": ["x"], "b": ["y"]}).set_index("a")).rows == [{"a": "x", "b": "y"}]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.binary(max_size=40) | st.text("ab1,;\t|\"' \r\n{}[]:`-", max_size=40).map(str.encode))
def test_any_bytes_give_a_table_or_an_input_error(tmp_path_factory, content):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    path.write_bytes(content)
    try:
        table = read_table(path)
    except InputError as error:
        assert "any.csv" in str(error)
    else:
        assert all(row and set(row) <= set(table.columns) for row in table.rows)


@pytest.mark.parametrize("title", ["", "My shop\n", "Prices, in euros\n"])
@pytest.mark.parametrize("prices", [["4,20"], ["4,20", "1.300,00", "7"]])
def test_decimal_commas_are_not_separators(read, title, prices):
    rows = [{"Tool": f"Saw {n}", "Cost": price} for n, price in enumerate(prices)]
    assert read(title + "Tool;Cost\n" + "".join(f"{row['Tool']};{row['Cost']}\n" for row in rows)).rows == rows
    assert read("\n".join(["Cost", *prices])).rows == [{"Cost": price} for price in prices]


def test_years_under_a_title_are_a_header(read):
    table = read("Harvest\nfarm,2019,2020\nNorth,40,41\nSouth,7,9\n")
    assert table.columns == ["farm", "2019", "2020"]
    assert "line 2 was taken for the header" in table.notes[0]


def test_a_missing_header_is_noted(read):
    assert "looks like a row" in read("Fargo,1996\nHeat,1995\n").notes[0]
    assert read(CLEAN).notes == ()


@pytest.mark.parametrize(
    "body",
    [
        "Saw;4\nAxe;5\nAwl;6\nTotal;15",
        "Saw;4\nAxe;5\nAwl;6\n;15",
        "Saw;4\nAxe;5\nAwl;6\n\n合计：;15\n",
        "Saw;0,33 €\nAxe;0,33 €\nAwl;1.000,33 €\nSumme;1.001,00 €",
        "Saw;4\nAxe;5\nBlades total;9\nAwl;6\nSubtotal;6\nGrand Total;15",
    ],
)
def test_totals_are_left_out(read, body):
    table = read("tool;cost\n" + body)
    assert [row["tool"] for row in table.rows] == ["Saw", "Axe", "Awl"]
    assert "left out the totals on line" in table.notes[0]


@pytest.mark.parametrize("body", ["Shell,380\nBP,240\nTotal,218", "Ghost,1990\nTotal Recall,1990", "a,1\nb,2\nc,3"])
def test_a_thing_is_not_taken_for_a_total(read, body):
    assert len(read("name,number\n" + body).rows) == len(body.splitlines())


def test_keys_that_differ_by_spaces(read):
    table = read('{"by ": "x", "by": "Coen", "in ": "1996"}\n{"by ": "y", "in": "1995"}', "t.jsonl")
    assert table.rows == [{"by": "Coen", "by (2)": "x", "in": "1996"}, {"by (2)": "y", "in": "1995"}]
    assert len(table.notes) == 1 and "'by (2)'" in table.notes[0]


@pytest.mark.parametrize(
    ("value", "encoding"), [("£10", "cp1252"), ("5 µm", "cp1252"), ("Москва", "cp1251"), ("£10", "utf-16")]
)
def test_a_guessed_encoding_is_named(read, value, encoding):
    table = read(f"tool,note\nSaw,{value}\n".encode(encoding))
    assert table.rows == [{"tool": "Saw", "note": value}]
    assert [encoding in note for note in table.notes] == ([] if encoding == "utf-16" else [True])


TOOLS = [["tool", "cost"], ["Saw", "4"], ["Axe", "5"]]
PAINTS = [["paint", "colour", "litres"], ["Gloss", "red", "1"], ["Matt", "blue", "2"]]


def workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return path


@pytest.mark.parametrize(
    ("title", "cover"),
    [
        ("Sheet1", [["Our stock"], ["Spring"], ["Ask Ann before you edit"]]),
        ("Sheet1", [["Author", "Ann"], ["Prepared on", "3 May"], ["Shop", "North"]]),
        ("Sheet1", [["Shop:", "North"], ["Till:", "4"]]),
        ("Read me", [["sheet", "holds"], ["Tools", "what we sell"]]),
    ],
)
def test_a_cover_sheet_is_passed_over(tmp_path, title, cover):
    table = read_table(workbook(tmp_path / "t.xlsx", {title: cover, "Tools": TOOLS}))
    assert table.rows == [{"tool": "Saw", "cost": "4"}, {"tool": "Axe", "cost": "5"}]
    assert f"read the sheet 'Tools', and not {title!r}" in table.notes[0]


def test_a_path_may_name_a_sheet(tmp_path):
    book = workbook(tmp_path / "no#1.xlsx", {"Tools": TOOLS, "Paint #2": PAINTS})
    assert read_table(book).columns == TOOLS[0]
    assert read_table(f"{book}#paint #2").columns == PAINTS[0]
    with pytest.raises(InputError, match=r"no sheet 'Nails'\. It has 'Tools', 'Paint #2'"):
        read_table(f"{book}#Nails")
    with pytest.raises(gleanery.UsageError, match="would replace the input"):
        gleanery.schema(f"{book}#Tools").write(book)


def test_schema_reads_every_sheet_of_data(tmp_path):
    book = workbook(tmp_path / "t.xlsx", {"Tools": TOOLS, "Paints": PAINTS, "Sums": [["a", "a"], ["b", "c"]]})
    found = gleanery.schema(book)
    assert found.schema.sources == {"t": 2, "t#Paints": 3}
    assert "read the sheets 'Tools', 'Paints', and not 'Sums'" in found.summary[0]
    assert "both named 'a'" in found.summary[1]
    gleanery.schema(book, merge=True).write(tmp_path / "merged.xlsx")
    assert list(gleanery.schema(tmp_path / "merged.xlsx").schema.sources) == ["merged"]


def test_notes_reach_a_question_s_summary(tmp_path):
    (tmp_path / "shop.html").write_text("<table><tr><td>Saw<td>4<tr><td>Axe<td>5<tr><td>Awl<td>6</table>")
    book = workbook(tmp_path / "t.xlsx", {"Paints": PAINTS, "Tools": [*TOOLS, ["Total", "9"]]})
    (tmp_path / "wrong.csv").write_bytes("tool\nCafé\n".encode("cp1252"))
    result = gleanery.Corpus(tmp_path / "shop.html", workers=1).rows(f"{book}#Tools", wrong=tmp_path / "wrong.csv")
    assert "left out the totals on row 4" in result.summary[1] and "cp1252" in result.summary[2]
