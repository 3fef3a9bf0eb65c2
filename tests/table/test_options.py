"""The options that shape a table, on the sample's pages."""

from pathlib import Path

import pytest

import gleanery

SAMPLE = Path(__file__).parents[2] / "sample"
EXAMPLES = SAMPLE / "examples.csv"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    corpus = gleanery.Corpus(tmp_path_factory.mktemp("options") / "corpus", workers=1)
    corpus.add(SAMPLE / "pages")
    return corpus


@pytest.mark.parametrize("job", ["table", "rows"])
def test_without_merging_each_record_is_a_row(corpus, tmp_path, job):
    merged = getattr(corpus, job)(EXAMPLES, save_patterns=tmp_path / "p.json")
    applied = corpus.apply(tmp_path / "p.json", merge=False)
    for apart in (applied, corpus.table(EXAMPLES, merge=False)) if job == "table" else (applied,):
        assert set(apart.columns) == set(merged.columns)
        assert [len(row.evidence) for row in apart] == [1] * sum(len(row.evidence) for row in merged)
        assert all(row.values["lighthouse"] for row in apart)


def test_min_fill_drops_the_sparse_columns():
    stock = [
        {"Item": f"Lamp {n}", "Shade": "green" if n < 3 else None, "Note": "old" if n < 2 else None} for n in range(10)
    ]
    assert gleanery.schema(stock, merge=True).columns == ["Item", "Shade", "Note"]
    found = gleanery.schema(stock, merge=True, min_fill=0.3)
    assert found.columns == ["Item", "Shade"] and len(found) == 10
    assert found.summary[-1] == "Columns dropped by --min-fill: 1 of 3."
    with pytest.raises(gleanery.UsageError, match="from 0 to 1"):
        gleanery.schema(stock, merge=True, min_fill=30)


def test_rows_and_records_take_columns_and_types(corpus):
    assert corpus.rows(EXAMPLES, columns="island", typed=True).to_polars().columns == ["island"]
    frame = corpus.records(["Location|Island", "Height", "Range"], columns="name,Height", typed=True).to_polars()
    assert frame.columns == ["name", "Height (m)"] and 31 in frame["Height (m)"]
