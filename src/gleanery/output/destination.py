"""Whether a result may go to a path. Checked before the question runs, so that no work is lost."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO
from urllib.parse import urlsplit

import msgspec

from gleanery.errors import GleaneryError, InputError, UsageError
from gleanery.files import replacing

FORMATS = (".csv", ".tsv", ".jsonl", ".parquet", ".xlsx", ".html")

SCHEMA_FORMATS = (".json", *FORMATS)

_NEVER_PAGES = (".csv", ".tsv", ".xlsx")
"""No corpus and no folder of pages is read from these, so a result may replace one there."""


def check_output(path: Path, inputs: Iterable[object] = (), formats: Collection[str] = FORMATS) -> None:
    """Raise unless `path` has one of the `formats`, can be written, and is none of the paths among `inputs`."""
    if path.suffix.lower() not in formats:
        raise UsageError(f"cannot write {path}: its extension must be one of {', '.join(formats)}")
    target = Path(os.path.realpath(path))
    if not os.path.isdir(target.parent):  # noqa: PTH112 (`Path.is_dir` raises on a folder that is closed to us)
        raise InputError(f"cannot write {path}: there is no folder {path.parent}")
    if not os.access(target.parent, os.W_OK | os.X_OK):
        raise InputError(f"cannot write {path}: no permission to write in {path.parent}")
    if not os.access(target, os.F_OK):
        return
    if not target.is_file():
        raise InputError(f"cannot write {path}: it is {'a folder' if target.is_dir() else 'not a regular file'}")
    for source in input_paths(inputs):
        if _same(target, source):
            raise UsageError(f"cannot write {path}: it would replace the input {source}. Choose another name")
        if path.suffix.lower() not in _NEVER_PAGES and any(_same(target, file) for file in source.rglob("*")):
            raise UsageError(f"cannot write {path}: it would replace a file of the input {source}. Write it elsewhere")
        if path.suffix.lower() not in _NEVER_PAGES and _fed_corpus(target, source):
            raise UsageError(f"cannot write {path}: pages of the corpus {source} came from it. Choose another name")


def input_paths(inputs: Iterable[object]) -> list[Path]:
    """The files and folders among a question's inputs, which may also be frames, lists or nothing."""
    from gleanery.tabular import Table, split_sheet

    paths = (source.file if isinstance(source, Table) else source for source in inputs)
    return [split_sheet(path)[0] for path in paths if isinstance(path, str | Path)]


def write_json(path: Path, document: object) -> None:
    """Write readable JSON to a path that `check_output` has passed."""
    with writing(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(document)) + b"\n")


@contextmanager
def writing(path: Path) -> Iterator[BinaryIO]:
    """An output file that appears whole or not at all."""
    try:
        with replacing(Path(os.path.realpath(path))) as file:
            yield file
    except OSError as error:
        raise GleaneryError(f"cannot write {path}: {error.strerror or error}") from error


def _fed_corpus(target: Path, corpus: Path) -> bool:
    """Whether `corpus` is one, and got pages from the file `target`. An earlier result beside the pages gave none."""
    from gleanery.corpus.page import RawPage
    from gleanery.corpus.store import Store, is_corpus
    from gleanery.sources.local import open_source

    if not is_corpus(corpus):
        return False
    store = Store(corpus)
    sources = [Path(os.path.realpath(name)) for name in store.manifest.sources if os.path.isabs(name)]  # noqa: PTH117
    if not sources or not store.manifest.shards:
        return False
    if target in sources:
        return True
    if target.suffix.lower() in (".jsonl", ".json", ".parquet"):
        # The pages in such a file are stored under their own addresses, so only reading it can tell.
        in_source = any(target.is_relative_to(source) for source in sources)
        return in_source and any(isinstance(item, RawPage) for item in open_source(target).items)
    return any(_same(target, file) for file in _saved_files(store.all_pages()["origin"]))


def _saved_files(origins: Iterable[str]) -> Iterator[Path]:
    from urllib.request import url2pathname

    return (Path(url2pathname(urlsplit(url).path)) for url in origins if url.startswith("file:"))


def _same(target: Path, other: Path) -> bool:
    try:
        return target.samefile(other)
    except OSError:
        return False
