"""The same pages in every format that `add` reads, so that the formats' speeds can be compared."""

import gzip
import io
import json
import lzma
import tarfile
import zipfile
from collections.abc import Callable
from pathlib import Path

import polars as pl
import zstandard

type Pages = dict[str, str]

_TYPE = "text/html; charset=utf-8"


def _response(html: str) -> bytes:
    return f"HTTP/1.1 200 OK\r\nContent-Type: {_TYPE}\r\n\r\n{html}".encode()


def _records(pages: Pages) -> list[bytes]:
    head = (
        "WARC/1.0\r\nWARC-Type: response\r\nWARC-Target-URI: {}\r\nWARC-Date: 2020-01-01T00:00:00Z\r\n"
        "Content-Type: application/http; msgtype=response\r\nContent-Length: {}\r\n\r\n"
    )
    blocks = {url: _response(html) for url, html in pages.items()}
    return [head.format(url, len(block)).encode() + block + b"\r\n\r\n" for url, block in blocks.items()]


def gzipped_warc(pages: Pages) -> bytes:
    """A member for each record, as crawlers write it."""
    return b"".join(gzip.compress(record, 6) for record in _records(pages))


def _arc(pages: Pages) -> bytes:
    blocks = {"filedesc://pages.arc": b"1 0 gleanery\nURL IP-address Archive-date Content-type Archive-length\n"}
    blocks |= {url: _response(html) for url, html in pages.items()}
    line = "{} 0.0.0.0 20200101000000 text/html {}\n"
    return b"".join(line.format(url, len(block)).encode() + block + b"\n" for url, block in blocks.items())


def _saved(pages: Pages) -> dict[str, bytes]:
    return {
        f"{n}.html": f"<!-- saved from url=({len(url):04}){url} --><meta charset=utf-8>{html}".encode()
        for n, (url, html) in enumerate(pages.items())
    }


def _mhtml(pages: Pages) -> dict[str, bytes]:
    form = (
        'MIME-Version: 1.0\r\nContent-Type: multipart/related; boundary="=_part"\r\n\r\n--=_part\r\n'
        f"Content-Type: {_TYPE}\r\n" + "Content-Transfer-Encoding: 8bit\r\nContent-Location: {}\r\n\r\n{}\r\n--=_part--"
    )
    return {f"{n}.mhtml": form.format(url, html).encode() for n, (url, html) in enumerate(pages.items())}


def _har(pages: Pages) -> bytes:
    entries = [
        {"request": {"url": url}, "response": {"status": 200, "content": {"mimeType": _TYPE, "text": html}}}
        for url, html in pages.items()
    ]
    return json.dumps({"log": {"entries": entries}}).encode()


def _folder(path: Path, files: dict[str, bytes]) -> None:
    path.mkdir()
    for name, data in files.items():
        (path / name).write_bytes(data)


def _zip(path: Path, files: dict[str, bytes], compression: int = zipfile.ZIP_DEFLATED) -> None:
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in files.items():
            archive.writestr(name, data)


def _tar(path: Path, pages: Pages) -> None:
    with tarfile.open(path, "w:gz", compresslevel=6) as archive:
        for name, data in _saved(pages).items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))


def _zim(path: Path, pages: Pages) -> None:
    from libzim.writer import Creator, Hint, Item, StringProvider

    class Article(Item):
        def __init__(self, url: str, html: str) -> None:
            super().__init__()
            self.get_path = self.get_title = lambda: url.partition("//")[2]
            self.get_mimetype = lambda: "text/html"
            self.get_contentprovider = lambda: StringProvider(html)
            self.get_hints = lambda: {Hint.FRONT_ARTICLE: True}

    with Creator(path).config_verbose(False) as creator:
        for url, html in pages.items():
            creator.add_item(Article(url, html))


def _frame(pages: Pages) -> pl.DataFrame:
    return pl.DataFrame({"url": list(pages), "html": list(pages.values())})


WRITERS: dict[str, Callable[[Path, Pages], object]] = {
    "warc": lambda path, pages: path.write_bytes(b"".join(_records(pages))),
    "warc.gz": lambda path, pages: path.write_bytes(gzipped_warc(pages)),
    "warc.zst": lambda path, pages: path.write_bytes(b"".join(map(zstandard.compress, _records(pages)))),
    "warc.xz": lambda path, pages: path.write_bytes(lzma.compress(b"".join(_records(pages)), preset=1)),
    "arc": lambda path, pages: path.write_bytes(_arc(pages)),
    "wacz": lambda path, pages: _zip(path, {"archive/data.warc.gz": gzipped_warc(pages)}, zipfile.ZIP_STORED),
    "folder": lambda path, pages: _folder(path, _saved(pages)),
    "zip": lambda path, pages: _zip(path, _saved(pages)),
    "tar.gz": _tar,
    "mhtml": lambda path, pages: _folder(path, _mhtml(pages)),
    "har": lambda path, pages: path.write_bytes(_har(pages)),
    "jsonl": lambda path, pages: _frame(pages).write_ndjson(path),
    "parquet": lambda path, pages: _frame(pages).write_parquet(path),
    "zim": _zim,
}
