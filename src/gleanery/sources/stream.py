"""A forward-only stream of bytes that can look ahead, and can go on after damage."""

import re
from collections.abc import Iterable, Iterator
from typing import IO, Final

CHUNK_BYTES: Final = 2**20
CUT_OFF: Final = "cut off"
DAMAGED: Final = "damaged"

type Chunk = bytes | str
"""Some bytes, or the reason why some are missing at this point."""

_OVERLAP: Final = 4096
"""The longest match that `skip_to` is sure to find across two chunks."""


class UnreadableError(Exception):
    """The rest of a file cannot be read. The message is the reason for its skip."""


def chunks(file: IO[bytes]) -> Iterator[bytes]:
    """A file's bytes."""
    while chunk := file.read(CHUNK_BYTES):
        yield chunk


class Stream:
    """Reads stop at damage as they do at the end, until `resume` is called."""

    def __init__(self, source: Iterable[Chunk]) -> None:
        self._source = iter(source)
        self._buffer = b""
        self._at = 0
        self._received = 0
        self._ended = False
        self._damage: str | None = None

    @property
    def position(self) -> int:
        """How many bytes have been read."""
        return self._received - len(self._buffer) + self._at

    @property
    def damaged(self) -> bool:
        """Whether reading has come up against damage."""
        return self._damage is not None

    def peek(self, size: int, offset: int = 0) -> bytes:
        """The bytes that lie `offset` ahead. They stay unread."""
        self._fill(offset + size)
        return self._buffer[self._at + offset : self._at + offset + size]

    def distance_to(self, pattern: re.Pattern[bytes], limit: int) -> int | None:
        """How far ahead the next match starts, if it lies within `limit` bytes."""
        self._fill(limit)
        match = pattern.search(self._buffer, self._at, self._at + limit)
        return match.start() - self._at if match else None

    def read(self, size: int) -> bytes:
        """The next bytes. Fewer than `size` means the end, or damage."""
        data = self.peek(size)
        self._at += len(data)
        return data

    def unread(self, data: bytes) -> None:
        """Put bytes back."""
        self._buffer, self._at = data + self._buffer[self._at :], 0

    def back(self, size: int) -> None:
        """Put back the end of what the last call read, at no cost."""
        self._at -= size

    def read_line(self, limit: int) -> bytes:
        """Through the next line feed, or `limit` bytes."""
        size = 1
        while True:
            have = self._fill(size)
            end = self._buffer.find(b"\n", self._at, self._at + limit)
            if end >= 0 or have < size or have >= limit:
                return self.read(end + 1 - self._at if end >= 0 else limit)
            size = min(2 * have, limit)

    def skip_to(self, pattern: re.Pattern[bytes]) -> bool:
        """Move to the next match. If the end or damage comes first, move there and give False."""
        while not (match := pattern.search(self._buffer, self._at)):
            self._at = max(self._at, len(self._buffer) - _OVERLAP)
            have = len(self._buffer) - self._at
            if self._fill(have + 1) == have:
                self._at = len(self._buffer)
                return False
        self._at = match.start()
        return True

    def resume(self) -> str | None:
        """If reading has stopped at damage, give its reason, and go on after it."""
        if self._at < len(self._buffer):
            return None
        damage, self._damage = self._damage, None
        return damage

    def rest(self) -> Iterator[bytes]:
        """All that is left before the end or damage."""
        while data := self.read(CHUNK_BYTES):
            yield data

    def read_whole(self, limit: int) -> bytes:
        """All that is left, for a format that is of no use in part."""
        data = self.read(limit + 1)
        if len(data) > limit:
            raise UnreadableError(f"larger than {limit >> 20} MiB")
        if damage := self.resume():
            raise UnreadableError(damage)
        return data

    def _fill(self, size: int) -> int:
        have = len(self._buffer) - self._at
        if have >= size or self._damage or self._ended:
            return have
        parts = [self._buffer[self._at :]] if have else []
        # Taking more than is asked for keeps a long look ahead from copying the buffer at every small step.
        size = max(size, 2 * have)
        for chunk in self._source:
            if isinstance(chunk, str):
                self._damage = chunk
                break
            parts.append(chunk)
            have += len(chunk)
            self._received += len(chunk)
            if have >= size:
                break
        else:
            self._ended = True
        self._buffer, self._at = b"".join(parts), 0
        return have
