"""gzip, zstd and xz, a member at a time, so that damage costs only the member that it is in."""

import lzma
import re
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Final

import zstandard
from msgspec import Struct

from gleanery.sources.stream import CUT_OFF, DAMAGED, Chunk, Stream, UnreadableError

MAX_RATIO: Final = 1000
FREE_BYTES: Final = 256 * 2**20
"""A file may unpack to this much, plus `MAX_RATIO` times its size. Pages of one site reach about 50 under xz."""

_MAX_WINDOW: Final = 256 * 2**20
"""The memory that a decompressor may ask for. `xz -9` needs 65 MiB, and `zstd --ultra -22` 128."""
_REWIND_STEPS: Final = 64
"""How far back the next member is looked for. A decoder can run some way past damage before it notices."""
_ZSTD_DICTIONARY: Final = b"\x5d\x2a\x4d\x18"
"""Starts the frame in which a `.warc.zst` carries the dictionary of its other frames."""
_NOT_PADDING: Final = re.compile(rb"[^\0]")


class Budget:
    """What one file may still unpack to, through all of its layers."""

    def __init__(self, size: int) -> None:
        self._left = FREE_BYTES + MAX_RATIO * size

    def growing_with(self, source: Iterable[bytes]) -> Iterator[bytes]:
        """Pass on the bytes of a file whose size is not known beforehand, and raise the limit as they come."""
        for chunk in source:
            self._left += MAX_RATIO * len(chunk)
            yield chunk

    def spend(self, size: int) -> None:
        """Count unpacked bytes."""
        self._left -= size
        if self._left < 0:
            raise UnreadableError(f"unpacks to over {MAX_RATIO} times its size")

    @property
    def spent(self) -> bool:
        """Whether the limit has been passed."""
        return self._left < 0


class Codec(Struct, frozen=True):
    """One kind of compression."""

    suffixes: tuple[str, ...]
    magic: re.Pattern[bytes]
    start: Callable[[], Any]
    step: int
    """Bytes fed at once: so few that they unpack to 45 MiB at the most."""


def _zstd(dictionary: bytes = b"") -> Callable[[], Any]:
    known = zstandard.ZstdCompressionDict(dictionary) if dictionary else None
    return lambda: zstandard.ZstdDecompressor(known, _MAX_WINDOW).decompressobj()


_ZSTD: Final = Codec(
    (".zst", ".zstd", ".tzst"), re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18"), _zstd(), 1024
)
CODECS: Final = (
    Codec((".gz", ".tgz"), re.compile(rb"\x1f\x8b\x08"), partial(zlib.decompressobj, 31), 16384),
    Codec((".xz", ".txz"), re.compile(rb"\xfd7zXZ\x00"), partial(lzma.LZMADecompressor, memlimit=_MAX_WINDOW), 4096),
    _ZSTD,
)


def codec_of(stream: Stream) -> Codec | None:
    """The compression that the stream starts with."""
    return next((codec for codec in CODECS if codec.magic.match(stream.peek(6))), None)


def unpack(stream: Stream, codec: Codec, budget: Budget) -> Iterator[Chunk]:
    """The bytes of every member, with a reason in place of each stretch that is lost."""
    start = _zstd(_dictionary(stream)) if stream.peek(4) == _ZSTD_DICTIONARY else codec.start
    lost = False
    while stream.skip_to(_NOT_PADDING):
        member = start()
        fed: deque[bytes] = deque(maxlen=_REWIND_STEPS)
        try:
            while not member.eof and (data := stream.read(codec.step)):
                fed.append(data)
                unpacked = member.decompress(data)
                budget.spend(len(unpacked))
                if unpacked:
                    lost = False
                    yield unpacked
            reason = CUT_OFF
        except zlib.error, lzma.LZMAError, zstandard.ZstdError:
            reason = DAMAGED
        if member.eof:
            stream.back(len(member.unused_data))
            continue
        if not lost:
            yield reason
        lost = True
        stream.unread(b"".join(fed)[1:])
        # Count these bytes against the budget, or a file full of false member headers would take quadratic time.
        budget.spend(sum(map(len, fed)) * _REWIND_STEPS)
        stream.skip_to(codec.magic)
    if (damage := stream.resume()) and not lost:
        yield damage


def _dictionary(stream: Stream) -> bytes:
    size = int.from_bytes(stream.read(8)[4:], "little")
    data = stream.read(min(size, _MAX_WINDOW))
    return Stream(unpack(Stream([data]), _ZSTD, Budget(0))).read(_MAX_WINDOW) if data[:1] == b"\x28" else data
