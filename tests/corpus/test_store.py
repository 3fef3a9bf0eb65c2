import json
from pathlib import Path

import polars as pl
import pytest
from archive_samples import http, record
from typer.testing import CliRunner

from gleanery import Corpus, CorpusError, InputError
from gleanery.api.tallies import describe
from gleanery.cli import app
from gleanery.corpus.ingest import ALREADY_THERE, ingest
from gleanery.corpus.page import MAX_PAGE_BYTES, Gone, RawPage, Skip, Source
from gleanery.corpus.repair import LOST
from gleanery.corpus.store import MANIFEST, Store, writing
from gleanery.parallel import Executor
from gleanery.sources.local import open_source

A, B = "https://a.example/1", "https://b.example/1"


@pytest.fixture(scope="module")
def pool():
    with Executor(workers=1) as executor:
        yield executor


@pytest.fixture
def corpus(tmp_path):
    return tmp_path / "corpus"


@pytest.fixture
def add(corpus, pool):
    def add(*items, source="test"):
        with writing(corpus) as store:
            (tally,) = ingest(store, [Source(source, items) if items else open_source(source)], pool).values()
        return tally

    return add


def page(url, text, day=None):
    return RawPage(url, f"<p>{text}".encode(), date=day and f"2024-05-0{day}T00:00:00Z")


def texts(corpus):
    return [text for shard in Store(corpus).shards() for text in shard.nodes("text")["text"]]


def test_read_is_kept_plus_skipped(add):
    huge = RawPage(B, bytes(MAX_PAGE_BYTES + 1))
    tally = add(page(A, "a"), page(A, "a"), page(B, ""), RawPage(B, bytes(99)), huge, Skip("x", "redirect"))
    assert (tally.read, tally.kept, len(tally.skipped)) == (6, 1, 5)


def test_adding_again_adds_only_what_is_new(add, corpus):
    add(page(A, "a"))
    tally = add(page(A, "a"), page(B, "b"))
    assert (tally.kept, tally.skipped[ALREADY_THERE].count, texts(corpus)) == (1, 1, ["a", "b"])


@pytest.mark.parametrize(
    ("fetches", "used"),
    [
        ([("old", 1), ("new", 2)], "new"),
        ([("new", 2), ("old", 1)], "new"),
        ([("a", 1), ("b", 2), ("a", 3)], "a"),
        ([("a", 1), ("b", 2), ("a", 1)], "b"),
        ([("a", None), ("b", None), ("a", None)], "a"),
        ([("dated", 2), ("undated", None)], "undated"),
        ([("undated", None), ("dated", 1)], "dated"),
        ([("a", 2), ("b", None), ("older", 1)], "b"),
    ],
)
def test_the_newest_fetch_is_used(add, corpus, fetches, used):
    for text, day in fetches:
        add(page(A, text, day))
    assert texts(corpus) == [used]


def fetch(text, day):
    """A page, or with no text a 404."""
    return page(A, text, day) if text else Gone(A, page(A, "", day).date)


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize(
    ("fetches", "used"),
    [
        ([("a", 1), ("b", 2), (None, 3)], []),
        ([(None, 2), ("a", 1)], []),
        ([("a", 1), (None, 1)], []),
        ([("a", None), (None, None)], []),
        ([("a", 2), (None, None)], []),
        ([("a", 2), (None, 1)], ["a"]),
        ([("a", 1), ("a", 3), (None, 2)], ["a"]),
        ([("a", 1), ("a", 3), ("b", 2)], ["a"]),
        ([("a", 1), (None, 2), ("a", 3)], ["a"]),
        ([("a", 1), (None, 1), ("a", 1)], ["a"]),
        ([("a", 1), (None, 1), ("b", 1)], ["b"]),
        ([("a", 1), (None, 2), ("a", None)], ["a"]),
    ],
)
def test_the_latest_fetch_decides_though_it_brings_no_new_page(add, corpus, fetches, used, at_once):
    items = [fetch(*one) for one in fetches]
    for _ in range(2):
        for some in [items] if at_once else zip(items):
            add(*some)
        assert texts(corpus) == used


def test_add_says_how_many_pages_went_out_of_use(add, corpus, tmp_path):
    add(page(A, "a", 1), page(B, "b", 1), page(B + "0", "c", 1))
    answers = {A: http(b"", "410 Gone"), B: http(b"<p>new"), B + "0": http(b"<p>"), B + "1": http(b"", "404 No")}
    warc = tmp_path / "again.warc"
    warc.write_bytes(b"".join(record(url, answer, date="2024-06-01T00:00:00Z") for url, answer in answers.items()))
    assert describe("again", add(source=warc))[-2:] == [
        "  1 page superseded by a later version",
        "  1 page retired: no longer at the address",
    ]
    assert texts(corpus) == ["c", "new"]
    again = add(source=warc)
    assert (again.superseded, again.retired) == (0, 0)
    Corpus(corpus).remove(warc)
    assert texts(corpus) == ["a", "b", "c"]


def test_saved_files(add, corpus, tmp_path):
    for name, text in (("1", "first"), ("2", "second"), ("copy", "first")):
        (tmp_path / f"{name}.html").write_text(f"<link rel=canonical href={A}><p>{text}")
    add(source=tmp_path)
    assert texts(corpus) == ["first", "second"]
    (tmp_path / "2.html").write_text("<p>edited")
    assert add(source=tmp_path).skipped["a corpus folder"].count == 1
    assert texts(corpus) == ["first", "edited"]


def test_info(add, corpus):
    add(page(A, "a", 1), page(A, "b", 2), page(B, "c"), Skip("x\x1b[2J.warc", "cut off", damage=True))
    info = Corpus(corpus).info()
    assert (info.pages, info.superseded, info.sites) == (2, 1, {"a.example": 1, "b.example": 1})
    shown = CliRunner().invoke(app, ["info", str(corpus)]).stdout
    assert "skipped 1: cut off (pages may be lost)" in shown
    assert "x\ufffd[2J.warc" in shown


def test_remove_a_site_then_a_source(add, corpus, tmp_path, monkeypatch):
    add(page(A, "old", 1), page(A, "a", 2), page(B, "b"), source=str(tmp_path / "gone.warc"))
    add(page(B + "0", "c"))
    assert Corpus(corpus).remove("https://A.example/") == 1
    assert texts(corpus) == ["b", "c"]
    assert pl.read_parquet(corpus / "shards/*/html.parquet").height == 2
    monkeypatch.chdir(tmp_path)
    assert CliRunner().invoke(app, ["remove", "corpus", "gone.warc"]).stderr == "Removed 1 page\n"
    assert Corpus(corpus).remove("test") == 1
    assert (Corpus(corpus).info().pages, Corpus(corpus).info().sources) == (0, {})
    assert add(page(A, "a", 2)).kept == 1


def test_remove_refuses_what_it_does_not_know(add, corpus, tmp_path):
    add(page(A, "a"))
    for name in ("a.exampel", A, ""):
        with pytest.raises(InputError, match="Nothing was removed"):
            Corpus(corpus).remove("a.example", name)
    assert texts(corpus) == ["a"]
    with pytest.raises(CorpusError, match="does not exist"):
        Corpus(tmp_path / "typo").remove("a.example")
    assert not (tmp_path / "typo").exists()


def test_a_folder_of_the_users_is_refused(add, corpus):
    corpus.mkdir()
    (corpus / "notes.txt").write_text("mine")
    with pytest.raises(CorpusError, match="not a corpus"):
        add(page(A, "a"))
    assert [file.name for file in corpus.iterdir()] == ["notes.txt"]


@pytest.mark.parametrize(("manifest", "message"), [(json.dumps({"format": 99}), "upgrade"), ("{", "cannot read")])
def test_a_manifest_that_cannot_be_understood_is_left_alone(add, corpus, manifest, message):
    add(page(A, "a"))
    (corpus / MANIFEST).write_text(manifest)
    for use in (lambda: add(page(B, "b")), Corpus(corpus).info):
        with pytest.raises(CorpusError, match=message):
            use()
    assert ((corpus / MANIFEST).read_text(), len(list(corpus.glob("shards/*")))) == (manifest, 1)


def test_a_damaged_shard_is_named(add, corpus):
    add(page(A, "a"))
    next(corpus.glob("shards/*/nodes.parquet")).write_bytes(b"PAR1")
    with pytest.raises(CorpusError, match="damaged"):
        texts(corpus)


def flip_a_byte(file):
    data = bytearray(file.read_bytes())
    data[20] ^= 0xFF
    file.write_bytes(data)


def cut(file):
    file.write_bytes(file.read_bytes()[:-9])


@pytest.mark.parametrize(
    ("table", "damage"),
    [("nodes", cut), ("pages", cut), ("html", flip_a_byte), ("paths", Path.unlink), ("pages", Path.unlink)],
)
def test_adding_a_source_again_mends_its_damaged_shard(corpus, caplog, table, damage):
    Corpus(corpus, workers=1).add({A: "<p>a"})
    damage(next(corpus.glob(f"shards/*/{table}.parquet")))
    assert Corpus(corpus, workers=1).add({A: "<p>a"})["python"].kept == 1
    assert (texts(corpus), Corpus(corpus).info().sources["python"].skipped) == (["a"], {})
    assert "was damaged" in caplog.text


@pytest.mark.parametrize("has_checksum", [True, False])
@pytest.mark.parametrize("name", ["a.example", "first"])
def test_remove_passes_a_damaged_shard_and_says_what_else_it_held(add, corpus, pool, name, has_checksum):
    with writing(corpus) as store:
        ingest(store, [Source("first", [page(A, "a")]), Source("second", [page(B, "b")])], pool)
        store.manifest.summaries = store.manifest.summaries if has_checksum else {}
    cut(next(corpus.glob("shards/*/nodes.parquet")))
    add(page(B + "0", "c"))
    assert Corpus(corpus).remove(name) == 1
    assert texts(corpus) == ["c"]
    assert Corpus(corpus).info().sources["second"].skipped[LOST].count == 1
    assert pl.read_parquet(corpus / "damaged/*/html.parquet")["html"].to_list() == ["<p>a", "<p>b"]


def test_a_damaged_fetch_log_is_mended_too(add, corpus):
    add(page(A, "a"), Gone(B))
    cut(next(corpus.glob("fetches-*")))
    Corpus(corpus, workers=1).add({B: "<p>b"})
    assert texts(corpus) == ["a", "b"]


def test_the_same_shards_at_any_number_of_workers(tmp_path, pool, monkeypatch):
    monkeypatch.setattr("gleanery.corpus.ingest.SHARD_PAGES", 7)
    pages = [page(f"{A}{n % 40}", f"<b class=c{n % 3}>É {n}") for n in range(50)]
    with Executor(workers=3) as three:
        for name, executor in (("one", pool), ("three", three)):
            with writing(tmp_path / name) as store:
                ingest(store, [Source("test", pages)], executor)
    one, three = (
        [[file.read_bytes() for file in sorted(shard.folder.iterdir())] for shard in Store(tmp_path / name).shards()]
        for name in ("one", "three")
    )
    assert len(one) == 7
    assert one == three
