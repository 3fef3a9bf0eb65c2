"""Sources that are not on the web: files, folders, standard input, fsspec URLs and a program's own pages."""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import IO, Any, Final, Protocol
from urllib.parse import quote

from gleanery.corpus.page import MAX_PAGE_BYTES, Item, Skip, Source
from gleanery.corpus.store import is_corpus
from gleanery.errors import InputError
from gleanery.sources.compression import Budget
from gleanery.sources.entry import Entry
from gleanery.sources.folders import legible, unreadable, walk
from gleanery.sources.formats import read_entry
from gleanery.sources.neighbours import Neighbours, Parts
from gleanery.sources.pairs import read_pairs
from gleanery.sources.saved_pages import STANDARD_INPUT
from gleanery.sources.segments import Segments
from gleanery.sources.stream import Stream, UnreadableError, chunks

type Pages = Iterable[tuple[str, str | bytes]] | Mapping[str, str | bytes]
"""(url, html) pairs. Bytes are decoded as a browser would; a `str` is taken as it is."""

_URL: Final = re.compile(r"[A-Za-z][\w+.-]+(?:::|://)")


def open_source(source: str | os.PathLike[str] | Pages, segments: Segments | None = None) -> Source:
    """Check that a source exists; it is read later. Sources that share `segments` may split WARC records among them."""
    if not isinstance(source, str | os.PathLike):
        if isinstance(source, bytes) or not isinstance(source, Iterable):
            raise InputError(f"a source is a path, a URL, or (url, html) pairs, not {type(source).__name__}")
        return Source("python", read_pairs(source))
    name = os.fspath(source)
    segments = segments or Segments()
    if name == "-":
        items = _read_standard_input(segments)
    else:
        tree = _Remote(name) if _URL.match(name) and not Path(name).exists() else _Disk(name)
        name, items = legible(tree.name), _read_tree(tree, segments)
    segments.unread_sources += 1
    return Source(name, chain(items, segments.finish_source()))


class _Tree(Protocol):
    """A file, or a folder and all below it."""

    name: str
    is_folder: bool

    def listing(self, parts: Parts) -> Mapping[str, bool]: ...
    def open(self, parts: Parts) -> IO[bytes]: ...
    def open_neighbour(self, parts: Parts) -> IO[bytes]: ...
    def url(self, parts: Parts) -> str: ...
    def path(self, parts: Parts) -> Path | None: ...


class _Disk:
    def __init__(self, name: str) -> None:
        # Links are not resolved: /dev/fd/63 must stay readable, and a site keeps the name that the user sees.
        self._root = Path(os.path.abspath(Path(name).expanduser()))  # noqa: PTH100
        self._seen: set[Path] = set()
        self.name = str(self._root)
        if not name or not os.path.exists(self._root):  # noqa: PTH110
            raise InputError(f"{name or 'a file with an empty name'} does not exist")
        if not os.access(self._root, os.R_OK):
            raise InputError(f"{name} cannot be read: permission denied")
        if is_corpus(self._root):
            raise InputError(f"{name} is a corpus, not a source; the corpus comes first: gleanery add CORPUS SOURCE")
        self.is_folder = self._root.is_dir()

    def listing(self, parts: Parts) -> Mapping[str, bool]:
        folder = self._root.joinpath(*parts).resolve()
        # A link may lead to a folder that has been read, or to one above the source.
        if folder in self._seen or folder in self._root.resolve().parents:
            return {}
        self._seen.add(folder)
        with os.scandir(folder) as children:
            return {child.name: os.path.isdir(child) for child in children}  # noqa: PTH112

    def open(self, parts: Parts) -> IO[bytes]:
        # A pipe that the user names is read. One that lies in a folder might never end.
        return self.open_neighbour(parts) if parts else self._root.open("rb")

    def open_neighbour(self, parts: Parts) -> IO[bytes]:
        file = (self._root if self.is_folder else self._root.parent).joinpath(*parts)
        if file.exists() and not file.is_file():
            raise OSError(0, "not a regular file")
        return file.open("rb")

    def url(self, parts: Parts) -> str:
        return self._root.joinpath(*parts).as_uri()

    def path(self, parts: Parts) -> Path | None:
        file = self._root.joinpath(*parts)
        return file if file.is_file() else None


class _Remote:
    def __init__(self, url: str) -> None:
        import fsspec

        # A password in the URL must reach neither the corpus nor a message.
        self.name = re.sub(r"(?<=://)[^/]*@", "", url).rstrip("/")
        if re.search(r"(?:^|::)https?:", url, re.IGNORECASE):
            raise InputError(f"{self.name} is a web address, not a file; `add` fetches it as a page")
        try:
            self._system, self._root = fsspec.url_to_fs(url)
            self.is_folder = self._system.info(self._root)["type"] == "directory"
        except FileNotFoundError as error:
            raise InputError(f"{self.name} does not exist") from error
        except Exception as error:  # Each storage library has its own exceptions.
            raise InputError(f"cannot open {self.name}: {error}") from error

    def listing(self, parts: Parts) -> Mapping[str, bool]:
        folder = self._inside(parts)
        children: list[dict[str, Any]] = self._system.ls(folder, detail=True)
        named = (child for child in children if child["name"].strip("/") != folder.strip("/"))
        return {PurePosixPath(child["name"]).name: child["type"] == "directory" for child in named}

    def open(self, parts: Parts) -> IO[bytes]:
        file: IO[bytes] = self._system.open(self._inside(parts), "rb")
        return file

    def open_neighbour(self, parts: Parts) -> IO[bytes]:
        folder = PurePosixPath(self._root) if self.is_folder else PurePosixPath(self._root).parent
        file: IO[bytes] = self._system.open(str(folder.joinpath(*parts)), "rb")
        return file

    def url(self, parts: Parts) -> str:
        # A bucket is no site, so its name must not stand where a URL has its host.
        return "file:///" + quote(legible("/".join((self.name, *parts))).replace("://", "/"))

    def path(self, parts: Parts) -> None:
        return None

    def _inside(self, parts: Parts) -> str:
        return str(PurePosixPath(self._root, *parts)) if parts else str(self._root)


def _read_tree(tree: _Tree, segments: Segments) -> Iterator[Item]:
    claimed: set[Parts] = set()
    for found in walk(tree.name, tree.listing) if tree.is_folder else [()]:
        if isinstance(found, Skip):
            yield found
        elif found not in claimed:
            yield from _read_file(tree, found, segments, Neighbours(partial(_neighbour, tree), found[:-1], claimed))


def _neighbour(tree: _Tree, parts: Parts) -> bytes | None:
    try:
        with tree.open_neighbour(parts) as file:
            return Stream(chunks(file)).read_whole(MAX_PAGE_BYTES)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise UnreadableError(unreadable(error)) from error


def _read_file(tree: _Tree, parts: Parts, segments: Segments, neighbours: Neighbours) -> Iterator[Item]:
    name = legible("/".join((tree.name, *parts)))
    whole, in_site = PurePosixPath(Path(name).as_posix()), len(parts) > 1
    folder = legible(parts[0]) if in_site else whole.parent.name or "files"
    try:
        with tree.open(parts) as file:
            path = tree.path(parts)
            budget = Budget(path.stat().st_size if path else 0)
            stream = Stream(chunks(file) if path else budget.growing_with(chunks(file)))
            place = (name, tree.url(parts), whole.name, folder, in_site, bool(parts), path)
            yield from read_entry(Entry(stream, budget, segments, *place, neighbours=neighbours))
    except OSError as error:
        yield Skip(name, unreadable(error), damage=True)


def _read_standard_input(segments: Segments) -> Iterator[Item]:
    budget = Budget(0)
    stream = Stream(budget.growing_with(chunks(sys.stdin.buffer)))
    yield from read_entry(Entry(stream, budget, segments, "standard input", STANDARD_INPUT, "stdin", "stdin"))
