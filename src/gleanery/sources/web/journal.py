"""The journal of a fetch in progress, from which an interrupted one resumes.

A corpus commits a shard at a time, so it cannot say which pages were fetched. Each page is therefore appended here,
in one record with the links that it led to, and the journal is deleted only once the corpus holds all of it.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Final

import msgspec
from msgspec import Struct
from xxhash import xxh3_64_digest, xxh3_64_hexdigest

from gleanery.corpus.page import Gone, Item, RawPage, Skip

FOLDER: Final = "fetching"
"""Inside the corpus."""
_FIELD: Final = 8
"""Bytes in a record's length, and in its checksum."""


class Link(Struct, frozen=True, array_like=True):
    """Something to fetch."""

    url: str
    depth: int = 0
    """How many links lie between it and a URL that the user gave."""
    redirects: int = 0
    sitemap: bool = False


class Visit(Struct, frozen=True):
    """The outcome of fetching one link."""

    link: Link
    page: RawPage | None = None
    skip: Skip | None = None
    found: list[Link] = []
    counts: bool = True
    """Whether it used up one of the pages allowed."""
    gone: Gone | None = None
    moved: Gone | None = None
    """Set for a permanent redirect. It takes effect at the end of the run."""
    digest: int | None = None
    """Of a crawled page's content."""
    new_content: bool = False

    def items(self) -> list[Item]:
        """What the corpus is given."""
        return [item for item in (self.page, self.skip, self.gone) if item]


class Journal:
    """Runs with an equal `job` share a journal, and so resume each other."""

    def __init__(self, corpus: Path, job: object) -> None:
        self._file = corpus / FOLDER / f"{xxh3_64_hexdigest(msgspec.json.encode(job))}.journal"
        self.complete = False
        """Set by the fetcher when nothing is left to resume."""

    def replay(self) -> Iterator[Visit]:
        """The visits of earlier runs. A record that a kill cut short is dropped."""
        if not self._file.exists():
            return
        with self._file.open("r+b") as file:
            size, whole = self._file.stat().st_size, 0
            while head := file.read(2 * _FIELD):
                data = file.read(min(size, int.from_bytes(head[:_FIELD])))
                if xxh3_64_digest(data) != head[_FIELD:]:
                    break
                whole = file.tell()
                yield msgspec.msgpack.decode(data, type=Visit)
            file.truncate(whole)

    def append(self, visit: Visit) -> None:
        """Record a visit. Failures are left out, so that the next run tries them again."""
        if not any(item and item.damage for item in (visit.skip, visit.gone)):
            data = msgspec.msgpack.encode(visit)
            self._file.parent.mkdir(exist_ok=True)
            with self._file.open("ab") as file:
                file.write(len(data).to_bytes(_FIELD) + xxh3_64_digest(data) + data)

    def committed(self) -> None:
        """Call once the corpus holds every page. It deletes the journal of a complete fetch."""
        if self.complete:
            self._file.unlink(missing_ok=True)
            with suppress(OSError):
                self._file.parent.rmdir()
