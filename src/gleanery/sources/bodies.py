"""HTTP bodies: undoing their codings, and telling whether a page is all there."""

import io
import re
import zlib
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, Final

from fastwarc.stream_io import BrotliReader, ChunkedReader, ZstdReader

from gleanery.corpus.page import MAX_PAGE_BYTES

_STEP: Final = 4096
"""Bytes inflated at once. They give 4 MiB at the most."""
_GZIP_OR_ZLIB: Final = zlib.MAX_WBITS | 32
_RAW_DEFLATE: Final = -zlib.MAX_WBITS
_CHUNK_SIZE: Final = re.compile(rb"[0-9a-fA-F]+ *(?:;[^\n]*)?\r\n")

_TAIL_BYTES: Final = 4096
"""Room for the comments that caches and servers append to a page."""
_OPENING: Final = re.compile(rb"<(?:!doctype\s+html|html|body)[\s>]", re.IGNORECASE)
_CLOSING: Final = re.compile(rb"</(?:body|html)\s*>(?:\s|\0|<!--(?:(?!-->).)*+-->)*+\Z", re.IGNORECASE | re.DOTALL)
_ANY_CLOSING: Final = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
_UNFINISHED_TAG: Final = re.compile(rb"</?[a-zA-Z][^<>]*\Z")
_NEEDS_END_TAG: Final = re.compile(
    rb"<(/?)(div|span|table|ul|ol|dl|main|article|section|h[1-6]|title)[\s>]", re.IGNORECASE
)
"""Common elements whose end tag HTML does not let a page leave out."""


def inflate(body: bytes, max_bytes: int = MAX_PAGE_BYTES) -> tuple[bytes, bool]:
    """A gzip or deflate body, and whether its stream ended. It stops soon after `max_bytes`.

    Servers send zlib and raw deflate under the one name, and browsers take both. Damage raises `zlib.error`.
    """
    try:
        return _inflate(body, _GZIP_OR_ZLIB, max_bytes)
    except zlib.error:
        return _inflate(body, _RAW_DEFLATE, max_bytes)


def _inflate(body: bytes, window: int, max_bytes: int) -> tuple[bytes, bool]:
    data, at = bytearray(), 0
    while True:
        member = zlib.decompressobj(window)
        while not member.eof and at < len(body) and len(data) <= max_bytes:
            data += member.decompress(body[at : at + _STEP])
            at = min(at + _STEP, len(body))
        at -= len(member.unused_data)
        # Browsers ignore other bytes after the end, such as a script's stray line break.
        if not member.eof or not body.startswith(b"\x1f\x8b", at):
            return bytes(data), member.eof


def _read_all(reader: Callable[[Any], Any], body: bytes) -> tuple[bytes, bool]:
    data, stream = bytearray(), reader(io.BytesIO(body))
    while len(data) <= MAX_PAGE_BYTES and (more := stream.read(2**16)):
        data += more
    return bytes(data), True


CODINGS: Final[dict[str, Callable[[bytes], tuple[bytes, bool]]]] = {
    "chunked": partial(_read_all, ChunkedReader),
    "gzip": inflate,
    "x-gzip": inflate,
    "deflate": inflate,
    "br": partial(_read_all, BrotliReader),
    "zstd": partial(_read_all, ZstdReader),
}


def decode(body: bytes, coding: str) -> tuple[bytes, bool | None] | None:
    """The body without one of the `CODINGS`, and whether it is complete, if the coding tells. None if it is damaged."""
    try:
        data, ended = CODINGS[coding](body)
    except OSError, ValueError, zlib.error:
        data, ended = None, False
    if not ended and not _looks_coded(body, coding):
        # Many crawlers store the decoded body under the original header.
        return body, None
    return None if data is None else (data, ended)


def _looks_coded(body: bytes, coding: str) -> bool:
    if coding == "chunked":
        return bool(_CHUNK_SIZE.match(body))
    # Text has no control bytes, apart from the NULs of UTF-16 and the escapes of ISO 2022.
    return bool(re.search(rb"[\x01-\x08\x0e-\x1a\x1c-\x1f]", body[:256])) and not _OPENING.search(body, 0, 256)


def is_cut(page: bytes, complete: bool | None) -> bool:
    """Whether the end of a page is missing. `complete` is what lengths and flags say of it; None if they do not tell.

    A page that ends with its closing tag is whole in any case, since archives often state wrong lengths.
    """
    if complete or _CLOSING.search(page[-_TAIL_BYTES:]):
        return False
    return complete is False or _ends_inside_an_element(page)


def _ends_inside_an_element(page: bytes) -> bool:
    """For a response that ends when the connection closes. A fragment, or a page with text after its end, passes."""
    if not _OPENING.search(page, 0, _TAIL_BYTES) or _ANY_CLOSING.search(page):
        return False
    still_open: Counter[bytes] = Counter()
    for slash, name in _NEEDS_END_TAG.findall(page):
        still_open[name.lower()] += -1 if slash else 1
    return bool(+still_open or _UNFINISHED_TAG.search(page[-_TAIL_BYTES:]))
