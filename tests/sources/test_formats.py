import gzip
import io
import json
import lzma
import sys

import fsspec
import pytest
import zstandard
from archive_samples import every_format, har, html, mhtml, saved_pages, tarred, url, zipped

from gleanery import InputError, MissingExtraError
from gleanery.corpus.document import decode

FORMATS = every_format()
PACKERS = {"": bytes, ".gz": gzip.compress, ".xz": lzma.compress, ".zst": zstandard.compress}


def assert_whole(reading):
    assert not reading.skips
    assert len(reading.pages) == 3
    assert all(html(n) in decode(page) for n, page in enumerate(reading.pages))


@pytest.mark.parametrize("suffix", PACKERS)
@pytest.mark.parametrize("name", FORMATS)
def test_every_format_under_every_compression(read_file, name, suffix):
    assert_whole(read_file(name + suffix, PACKERS[suffix](FORMATS[name])))


@pytest.mark.parametrize("name", FORMATS)
def test_standard_input_is_known_by_its_content(read, monkeypatch, name):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FORMATS[name])))
    assert_whole(read("-"))


def test_two_piped_pages_are_two_pages(read, monkeypatch):
    urls = set()
    for n in range(2):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(html(n).encode())))
        urls.update(read("-").urls)
    assert len(urls) == 2


@pytest.mark.parametrize("name", FORMATS)
def test_a_file_that_is_cut_off_is_reported(read_file, name):
    data = FORMATS[name]
    assert read_file(name, data[: 2700 if name == "a.tar" else len(data) - 60]).damage


def test_a_wacz_of_wacz_files(read_file):
    package = {"datapackage.json": b"{}", "one.wacz": FORMATS["a.wacz"], "pages/pages.jsonl": b"{}"}
    assert_whole(read_file("all.wacz", zipped(package)))


def test_a_name_that_lies_about_compression(read_file):
    assert_whole(read_file("a.warc.gz", FORMATS["a.warc"]))
    assert_whole(read_file("b.warc", FORMATS["records.warc.gz"]))


def test_fsspec_files_and_folders(read):
    memory = fsspec.filesystem("memory")
    memory.pipe({"/bucket/a.zip": FORMATS["a.zip"], "/bucket/shop/x.html": html(7).encode()})
    assert_whole(read("memory://bucket/a.zip"))
    assert [page.folder for page in read("memory://bucket").pages] == ["a", "a", "a", "shop"]
    with pytest.raises(InputError, match="does not exist"):
        read("memory://bucket/nothing")
    with pytest.raises(InputError, match="cannot open") as error:
        read("nosuchscheme://user:secret@bucket/a")
    assert "secret" not in str(error.value)


def test_pairs_from_python(read):
    text = '<meta charset="gbk"><p>Café 电影'
    reading = read(iter([(url(0), text), (url(1), '<meta charset="gbk"><p>电影'.encode("gbk")), (url(2), None)]))
    assert [decode(page) for page in reading.pages] == [text, '<meta charset="gbk"><p>电影']
    assert reading.reasons == ["no HTML"]
    assert read({url(0): text}).urls == [url(0)]


@pytest.mark.parametrize("wrong", [["ab"], [(url(0),)], [(url(0), 5)], 5, b"<p>"])
def test_what_is_no_pair_is_refused(read, wrong):
    with pytest.raises(InputError, match="pair"):
        read(wrong)


def test_a_bad_json_line_costs_only_itself(read_file):
    first, *rest = FORMATS["a.jsonl"].splitlines()
    reading = read_file("a.jsonl", b"\xef\xbb\xbf" + b"\r\n".join([first, b"{oops", b"", b'{"url": "x"}', *rest]))
    assert reading.urls == [url(0), url(1), url(2)]
    assert [skip.name[-6:] for skip in reading.skips] == ["line 2", "line 4"]


def test_a_bad_har_entry_costs_only_itself(read_file):
    log = json.loads(har())
    log["log"]["entries"][1]["response"] = None
    reading = read_file("a.har", json.dumps(log).encode())
    assert (reading.urls, reading.damage) == ([url(0), url(2)], ["damaged"])


def test_mhtml_with_a_line_break_in_its_title(read_file):
    (page,) = read_file("a.mhtml", b"From: <x>\nSubject: two\nlines\n" + mhtml(1)).pages
    assert page.saved_from == url(0)


def test_a_damaged_member_costs_only_itself(read_file):
    tar = bytearray(tarred(saved_pages()))
    tar[1024 + 148 : 1024 + 156] = b"xxxxxxxx"
    archive = bytearray(zipped(saved_pages()))
    archive[archive.index(b"1.html") + 20] ^= 0xFF
    for reading in (read_file("a.tar", tar), read_file("a.zip", archive)):
        assert ([page[-6:] for page in reading.urls], reading.damage) == (["0.html", "2.html"], ["damaged"])


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_members_are_not_written_by_their_names(read_file, tmp_path, pack):
    reading = read_file("a", gzip.compress(pack({"../out.html": b"<p>a", f"{tmp_path}/abs.html": b"<p>b"})))
    assert len(reading.pages) == 2
    assert [file.name for file in tmp_path.iterdir()] == ["a"]
    assert not (tmp_path.parent / "out.html").exists()


def test_zim(read, tmp_path, monkeypatch):
    writer = pytest.importorskip("libzim.writer")

    class Article(writer.Item):
        def get_path(self):
            return "Rivers"

        get_title = get_path

        def get_mimetype(self):
            return "text/html"

        def get_contentprovider(self):
            return writer.StringProvider(html(0))

        def get_hints(self):
            return {}

    with writer.Creator(tmp_path / "wiki.zim") as creator:
        creator.add_item(Article())
    assert [(page.folder, decode(page)) for page in read(tmp_path / "wiki.zim").pages] == [("wiki", html(0))]
    monkeypatch.setitem(sys.modules, "libzim.reader", None)
    with pytest.raises(MissingExtraError, match=r"\[zim\]"):
        read(tmp_path / "wiki.zim")
    assert "[zim]" in read(tmp_path).damage[0]
