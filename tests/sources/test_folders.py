import json
import os

import pytest
from archive_samples import html, records, tarred, url, zipped

from gleanery import InputError
from gleanery.sources.url_lists import listed_urls

PAGE = html(0).encode()
FILES = {
    "top.html": PAGE,
    "shop/b/deep.HTM": PAGE,
    "shop/a.html": PAGE,
    "shop/a_files/frame.html": PAGE,
    "html_files/item.php?id=3": PAGE,
    "notes.md": b"# Rivers",
    "notes.txt": b"One, two.\nThree.\nFour, five, six.",
    ".git/page.html": PAGE,
    "corpus/gleanery-corpus.json": b"{}",
    "corpus/page.html": PAGE,
    "examples.csv": b"title,director\n",
    "examples.txt": b'title\tdirector\nFargo\tCoen\n"Up"\tDocter\n',
    "examples.xlsx": zipped({"sheet.html": PAGE}),
    "result.jsonl": b'{"values": {"a": "b"}, "evidence": [{"url": "x"}]}\n' * 3,
    "report.html": b'<!doctype html><meta name="generator" content="gleanery"><p>Fargo',
}
PAGES = [
    ("item.php%3Fid%3D3", "html_files"),
    ("notes.md", "pages"),
    ("notes.txt", "pages"),
    ("a.html", "shop"),
    ("deep.HTM", "shop"),
    ("top.html", "pages"),
]


def lay_out(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def names_and_sites(reading):
    return [(page.url.rpartition("/")[2], page.folder) for page in reading.pages]


def test_a_folder_gives_its_pages_in_order_and_counts_the_rest(read, tmp_path):
    reading = read(lay_out(tmp_path / "pages", FILES))
    assert names_and_sites(reading) == PAGES
    assert {skip.name.rpartition("/")[2]: skip.reason for skip in reading.skips} == {
        ".git": "hidden",
        "corpus": "a corpus folder",
        "examples.csv": "not a page",
        "examples.txt": "a table, not a page",
        "examples.xlsx": "not a page",
        "report.html": "a gleanery report",
        "result.jsonl": "a table without url and html columns",
        "a_files": "a saved page's assets",
    }
    assert not reading.damage


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize(("name", "prefix"), [("pages.bin", ""), ("pages.bin", "./"), ("other.bin", "pages/")])
def test_an_archive_is_read_as_its_folder(read_file, pack, name, prefix):
    assert names_and_sites(read_file(name, pack({prefix + file: data for file, data in FILES.items()}))) == PAGES


def saved_from(address):
    return f"<!-- saved from url=(0020){address} -->"


@pytest.fixture(params=["folder", "zip", "file"])
def read_saved(request, read, tmp_path):
    """Reads the files as a folder, as a zip, or by the name of the first."""

    def read_saved(files):
        files = {name: data.encode() if isinstance(data, str) else data for name, data in files.items()}
        folder = lay_out(tmp_path / "site", files)
        (tmp_path / "site.zip").write_bytes(zipped(files))
        return read({"folder": folder, "zip": tmp_path / "site.zip", "file": folder / next(iter(files))}[request.param])

    return read_saved


@pytest.mark.parametrize("suffix", ["_files", "-Dateien", "_fichiers", ".files"])
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_saved_pages_frames_belong_to_its_site(read_saved, suffix, encoding):
    reading = read_saved(
        {
            "Café 1.html": f'<p>Outer<IFRAME data-src="x" src="./Café%201{suffix}/main.html#top">'.encode(encoding),
            f"Café 1{suffix}/main.html": "<p>Main<frame src=main_data/inner.htm><frame src='main.html'>",
            f"Café 1{suffix}/main_data/inner.htm": "<p>Inner<iframe src='../../../secret.html'>",
            f"Café 1{suffix}/unused.html": "<p>Unused",
        }
    )
    assert names_and_sites(reading) == [("Caf%C3%A9%201.html", "site"), ("main.html", "site"), ("inner.htm", "site")]


def test_frames_from_other_sites_are_counted(read_saved):
    frames = {"own": "https://data.shop.example/t", "bare": "", "ad": "https://ads.example/", "lost": None}
    page = saved_from("https://www.shop.example/") + "".join(
        f"<iframe src='a_files/{n}.html'></iframe>" for n in frames
    )
    files = {f"a_files/{n}.html": f"{saved_from(at)}<p>{n}" for n, at in frames.items() if at is not None}
    reading = read_saved({"a.html": page, **files})
    assert names_and_sites(reading)[1:] == [("own.html", "www.shop.example"), ("bare.html", "www.shop.example")]
    assert reading.reasons[:2] == ["a frame from another site or a script", "a frame whose file is missing"]


def test_a_har_takes_its_bodies_from_the_files_beside_it(read_saved, tmp_path):
    (tmp_path / "outside.html").write_bytes(PAGE)
    bodies = {"0a.html": "text/html", "1b.css": "text/css", "none.html": "text/html", "../outside.html": "text/html"}
    entries = [
        {"request": {"url": url(n)}, "response": {"status": 200, "content": {"mimeType": kind, "_file": file}}}
        for n, (file, kind) in enumerate(bodies.items())
    ]
    reading = read_saved({"har.har": json.dumps({"log": {"entries": entries}}), "0a.html": PAGE, "1b.css": "p {}"})
    assert [(page.url, page.body) for page in reading.pages] == [(url(0), PAGE)]
    assert reading.reasons == ["not HTML", *["its content's file is not beside the HAR"] * 2]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_list_of_urls_is_no_page(read, tmp_path, encoding):
    files = {
        "sitemap.txt": f"# Mine\r\n{url(0)}\r\n{url(1)}\r\n".encode(encoding),
        "notes.txt": f"See {url(0)}".encode(),
    }
    assert names_and_sites(read(lay_out(tmp_path / "site", files))) == [("notes.txt", "site")]
    assert [listed_urls(tmp_path / "site" / name) for name in files] == [[url(0), url(1)], []]


def test_a_folder_holds_any_mix(read, tmp_path):
    reading = read(lay_out(tmp_path, {"a.warc": records(1)[0], "b.zip": b"PK\x03\x04", "c.html": PAGE}))
    assert (reading.urls[0], len(reading.pages)) == (url(0), 2)
    assert reading.damage == ["a zip that is cut off or damaged"]


def test_links_pipes_and_odd_names(read, tmp_path):
    folder = lay_out(tmp_path / "pages", {"a.html": PAGE, os.fsdecode(b"caf\xe9/[x] #1.html"): PAGE})
    (tmp_path / "outside.html").write_bytes(PAGE)
    (folder / "loop").symlink_to(folder)
    (folder / "up").symlink_to(tmp_path)
    (folder / "gone.html").symlink_to(folder / "nothing")
    os.mkfifo(folder / "pipe.html")
    reading = read(folder)
    assert [page.folder for page in reading.pages] == ["pages", "caf\\udce9"]
    assert reading.reasons == ["cannot be read: No such file or directory", "cannot be read: not a regular file"]


def test_what_cannot_be_a_source(read, tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read(tmp_path / "nothing")
    with pytest.raises(InputError, match="is a corpus"):
        read(lay_out(tmp_path, FILES) / "corpus")
