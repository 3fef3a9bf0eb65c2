"""A file that is open for reading: on disk, on remote storage, or inside another file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Final

from msgspec import Struct

from gleanery.sources.compression import Budget
from gleanery.sources.neighbours import NO_NEIGHBOURS, Neighbours
from gleanery.sources.segments import Segments
from gleanery.sources.stream import Stream

MAX_BUNDLE_BYTES: Final = 256 * 2**20
"""Of a HAR or MHTML file, which is read whole and holds images too. A long browsing session gives about 100 MiB."""


class Entry(Struct, frozen=True):
    """A file's bytes, and what is known of where they lie."""

    stream: Stream
    budget: Budget
    segments: Segments
    name: str
    """For messages. A member's name is its archive's, a slash, and its own."""
    url: str
    filename: str
    """Its last part, less the suffixes of the compression that has been undone."""
    folder: str
    """The site of a saved page that gives no URL."""
    inside_site: bool = False
    """Whether it lies in a site's folder, so that its members belong to that site too."""
    found: bool = False
    """Whether it turned up in a folder or archive, and was not named by the user."""
    path: Path | None = None
    """A local file with exactly the stream's bytes."""
    depth: int = 0
    """How many archives and layers of compression are around it."""
    neighbours: Neighbours = NO_NEIGHBOURS

    @property
    def suffix(self) -> str:
        """Such as ".html"."""
        return PurePosixPath(self.filename).suffix.lower()

    @contextmanager
    def on_disk(self) -> Iterator[Path]:
        """The bytes as a local file, for formats that are not read from start to end."""
        if self.path:
            yield self.path
            return
        with TemporaryDirectory(prefix="gleanery-") as scratch:
            copy = Path(scratch, "copy")
            with copy.open("wb") as file:
                file.writelines(self.stream.rest())
            yield copy
