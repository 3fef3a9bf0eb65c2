"""zip, WACZ and tar, read as the folders that they would unpack to. Nothing is written under a member's name."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, Final
from urllib.parse import quote

from gleanery.corpus.page import MAX_PAGE_BYTES, Skip
from gleanery.sources.entry import Entry
from gleanery.sources.folders import MAX_FOLDER_DEPTH, legible, walk
from gleanery.sources.neighbours import Neighbours, Parts
from gleanery.sources.stream import CUT_OFF, DAMAGED, Chunk, Stream, UnreadableError, chunks

type _Members = dict[str, Callable[[], Any]]
"""How to open each file, by its name in the archive."""

_WACZ_CONTENT: Final = re.compile(r"archive/|.*\.wacz$")
_BROKEN: Final = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, ValueError, OSError)


def zip_members(entry: Entry) -> Iterator[Entry | Skip]:
    """The files of a zip. Of a WACZ, the WARCs and the WACZ files that it holds."""
    with entry.on_disk() as path:
        try:
            archive = zipfile.ZipFile(path)
        except (*_BROKEN, NotImplementedError) as error:
            raise UnreadableError("a zip that is cut off or damaged") from error
        with archive:
            files = [file for file in archive.infolist() if not file.filename.endswith(("/", "\\"))]
            if "datapackage.json" in archive.NameToInfo:
                files = [file for file in files if _WACZ_CONTENT.match(file.filename)] or files
            yield from _entries(entry, {file.filename: partial(_open_zipped, archive, file) for file in files})


def _open_zipped(archive: zipfile.ZipFile, file: zipfile.ZipInfo) -> IO[bytes]:
    if file.flag_bits & 1:
        raise UnreadableError("needs a password")
    # zipfile puts no bound on what one read of the other methods unpacks to.
    if file.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise UnreadableError("zipped by a method other than deflate")
    return archive.open(file)


def tar_members(entry: Entry) -> Iterator[Entry | Skip]:
    """The files of a tar, those after a damaged header too."""
    members: _Members = {}
    with entry.on_disk() as path, path.open("rb") as file:
        damage, end = entry.stream.resume(), 0
        try:
            archive = tarfile.TarFile(fileobj=file, ignore_zeros=True)
            for member in archive:
                if member.offset > end and not _is_padding(file, end) and not archive.pax_headers:
                    damage = DAMAGED
                end = archive.offset
                if member.isfile():
                    members[member.name] = partial(archive.extractfile, member)
        except (*_BROKEN, MemoryError, OverflowError):
            damage = damage or CUT_OFF
        if end > path.stat().st_size or not _is_padding(file, end):
            damage = damage or CUT_OFF
        yield from _entries(entry, members)
        if damage:
            yield Skip(entry.name, damage, damage=True)


def _is_padding(file: IO[bytes], offset: int) -> bool:
    file.seek(offset)
    return file.read(tarfile.BLOCKSIZE) == bytes(tarfile.BLOCKSIZE)


def _entries(archive: Entry, members: _Members) -> Iterator[Entry | Skip]:
    files = {parts: opener for name, opener in members.items() if (parts := _parts(name))}
    tree: dict[Parts, dict[str, bool]] = defaultdict(dict)
    for parts in files:
        for n, part in enumerate(parts[: MAX_FOLDER_DEPTH + 1]):
            tree[parts[:n]][part] = n < len(parts) - 1
    # An archive of one folder stands for that folder.
    tops = [(name, is_folder) for name, is_folder in tree[()].items() if not name.startswith((".", "__MACOSX"))]
    wrapped = len(tops) == 1 and tops[0][1]
    own_name = tops[0][0] if wrapped else PurePosixPath(archive.filename).stem
    claimed: set[Parts] = set()

    def read_file(parts: Parts) -> bytes | None:
        return Stream(_unpacked(archive, files[parts])).read_whole(MAX_PAGE_BYTES) if parts in files else None

    for found in walk(archive.name, tree.__getitem__):
        if archive.budget.spent:
            return
        if isinstance(found, Skip):
            yield found
            continue
        if found in claimed:
            continue
        top, *below = found[wrapped:]
        yield Entry(
            Stream(_unpacked(archive, files[found])),
            archive.budget,
            archive.segments,
            name="/".join((archive.name, *found)),
            url=f"{archive.url}/{quote('/'.join(found))}",
            filename=found[-1],
            folder=archive.folder if archive.inside_site else top if below else own_name,
            inside_site=archive.inside_site or bool(below),
            found=True,
            depth=archive.depth + 1,
            neighbours=Neighbours(read_file, found[:-1], claimed),
        )


def _parts(name: str) -> Parts:
    return tuple(legible(step) for step in name.replace("\\", "/").split("/") if step not in ("", ".", ".."))


def _unpacked(archive: Entry, opener: Callable[[], IO[bytes]]) -> Iterator[Chunk]:
    try:
        with opener() as file:
            for chunk in chunks(file):
                archive.budget.spend(len(chunk))
                yield chunk
    except (*_BROKEN, NotImplementedError):
        yield DAMAGED
