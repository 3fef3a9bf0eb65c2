"""The pages that will become one shard, in memory and as a file that waits for a worker."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Final, Literal, Self

from msgspec import Struct, msgpack

from gleanery.corpus.page import RawPage

type Use = Literal["keeping", "asking", "skimming"]
"""What a corpus is for. One that answers a single question is not worth packing tightly. To skim is to need the nodes
of few of its pages, as saved patterns and example rows do."""

SMALL_SOURCE: Final = 4 * 2**20
"""Bytes that are parsed sooner than a worker starts. A question on so few is answered in the asking process."""

_PROGRESS: Final = "current-page"
_PAGES: Final = "waiting-pages"
_SIZE_BYTES: Final = 4
_DECODER: Final = msgpack.Decoder(tuple[str, RawPage])


class Batch(Struct, frozen=True):
    """The pages of one shard, each with the name of its source."""

    folder: Path
    pages: list[tuple[str, RawPage]]
    use: Use = "keeping"


class BatchFile(Struct, frozen=True):
    """A batch written to its shard's folder, so that it takes no memory and need not pass through a pipe."""

    folder: Path
    sources: Counter[str]
    """How many of its pages each source gave."""
    size: int
    use: Use

    @classmethod
    def write(cls, folder: Path, pages: Iterable[tuple[str, RawPage]], use: Use) -> Self:
        """Write the pages one at a time."""
        folder.mkdir(parents=True)
        sources: Counter[str] = Counter()
        with (folder / _PAGES).open("wb") as file:
            for page in pages:
                data = msgpack.encode(page)
                file.writelines((len(data).to_bytes(_SIZE_BYTES), data))
                sources[page[0]] += 1
            return cls(folder, sources, file.tell(), use)

    def read(self) -> Batch:
        """Load the pages."""
        pages = []
        with (self.folder / _PAGES).open("rb") as file:
            while size := file.read(_SIZE_BYTES):
                pages.append(_DECODER.decode(file.read(int.from_bytes(size))))
        return Batch(self.folder, pages, self.use)

    @property
    def progress_file(self) -> Path:
        """Holds the index of the page that the worker is parsing. It exists once a worker has started."""
        return self.folder / _PROGRESS

    def current_page(self) -> int | None:
        """After its worker died: the index of the page that it was parsing, if any."""
        index = self.progress_file.read_text().strip()
        return int(index) if index.isdigit() else None

    def delete(self) -> None:
        """Leave only the shard. A worker cannot do this, as it may die before its result is known."""
        for name in (_PAGES, _PROGRESS):
            (self.folder / name).unlink(missing_ok=True)
