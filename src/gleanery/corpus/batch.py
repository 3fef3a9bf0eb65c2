"""The task that `add` gives a worker, and the watch kept on it: a page may crash or hang the parser."""

import signal
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Final, Self

from msgspec import Struct, msgpack

from gleanery.corpus.page import RawPage, Skip

PAGE_SECONDS: Final = 30
"""A worker that spends more processor time on one page is ended. The largest page allowed takes about ten."""

_MARK: Final = "current-page"
_WAITING: Final = "waiting-pages"
_SIZE_BYTES: Final = 4
_DECODER: Final = msgpack.Decoder(tuple[str, RawPage])


class Batch(Struct, frozen=True):
    """The pages of one shard, each with the name of its source."""

    folder: Path
    pages: list[tuple[str, RawPage]]


class Parcel(Struct, frozen=True):
    """A batch that waits in its shard's folder. It then takes no memory, and need not pass through a pipe."""

    folder: Path
    sources: Counter[str]
    """How many of its pages each source gave."""

    @classmethod
    def of(cls, folder: Path, pages: Iterable[tuple[str, RawPage]]) -> Self:
        """Put pages down one by one, as they come."""
        folder.mkdir(parents=True)
        sources: Counter[str] = Counter()
        with (folder / _WAITING).open("wb") as file:
            for page in pages:
                data = msgpack.encode(page)
                file.writelines((len(data).to_bytes(_SIZE_BYTES), data))
                sources[page[0]] += 1
        return cls(folder, sources)

    def pages(self) -> list[tuple[str, RawPage]]:
        """Pick the pages up again."""
        pages = []
        with (self.folder / _WAITING).open("rb") as file:
            while size := file.read(_SIZE_BYTES):
                pages.append(_DECODER.decode(file.read(int.from_bytes(size))))
        return pages

    def was_started(self) -> bool:
        """After its worker died: whether that worker ever got to work."""
        return (self.folder / _MARK).exists()

    def culprit(self) -> int | None:
        """After its worker died: the index of the page that it was at, if it was at one."""
        mark = (self.folder / _MARK).read_text().strip()
        return int(mark) if mark.isdigit() else None

    def tidy(self) -> None:
        """Leave only the shard. A worker cannot do this, as it may die before its result is known."""
        for name in (_WAITING, _MARK):
            (self.folder / name).unlink()


def build_watched(parcel: Parcel) -> list[tuple[str, Skip]]:
    """`build`, in a process that may be ended. It leaves word of each page in the shard's folder."""
    # Imported here, so that the process which hands out the batches need not load the parser.
    from gleanery.corpus.build import build

    batch = Batch(parcel.folder, parcel.pages())
    with (batch.folder / _MARK).open("wb", buffering=0) as mark:

        def starting(page: int | None) -> None:
            mark.seek(0)
            mark.write(f"{page!s:<12}".encode())
            _set_deadline(0 if page is None else PAGE_SECONDS)

        try:
            return build(batch, starting)
        finally:
            _set_deadline(0)


def _set_deadline(seconds: float) -> None:
    # No handler can stop a loop in C, but this signal's default action ends the process. Windows has no such timer.
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)
