"""Runs `build` with a time limit on each page and a record of its progress: a page may crash or hang the parser."""

import signal
from typing import Final

from gleanery.corpus.batch import BatchFile
from gleanery.corpus.page import Skip

PAGE_SECONDS: Final = 30
"""A worker that spends more processor time on one page is ended. The largest page allowed takes about ten."""


def build_watched(file: BatchFile) -> list[tuple[str, Skip]]:
    """Build the batch's shard. Call it only in a worker process, which it may end."""
    # Imported here, so that the process which hands out the batches need not load the parser.
    from gleanery.corpus.build import build

    batch = file.read()
    with file.progress_file.open("wb", buffering=0) as progress:

        def starting(page: int | None) -> None:
            progress.seek(0)
            progress.write(f"{page!s:<12}".encode())
            _set_deadline(0 if page is None else PAGE_SECONDS)

        try:
            return build(batch, starting)
        finally:
            _set_deadline(0)


def build_unwatched(file: BatchFile) -> list[tuple[str, Skip]]:
    """The same in any process."""
    from gleanery.corpus.build import build

    return build(file.read())


def _set_deadline(seconds: float) -> None:
    # No handler can stop a loop in C, but this signal's default action ends the process. Windows has no such timer.
    if hasattr(signal, "setitimer"):
        signal.setitimer(signal.ITIMER_PROF, seconds)
