"""MHTML: a page with its frames and images, as one MIME message."""

import codecs
import email
import re
from collections.abc import Iterator
from email.errors import CloseBoundaryNotFoundDefect
from email.utils import parsedate_to_datetime
from typing import Final

from gleanery.corpus.page import Item, RawPage, Skip
from gleanery.sources import responses
from gleanery.sources.entry import MAX_BUNDLE_BYTES, Entry
from gleanery.sources.folders import legible
from gleanery.sources.frames import FOREIGN_FRAME, is_own_frame
from gleanery.sources.saved_pages import origin_of
from gleanery.sources.stream import CUT_OFF, UnreadableError

_STRAY_LINE: Final = re.compile(rb"^(?![\w-]+:|[ \t])", re.MULTILINE)


def read_mhtml(entry: Entry) -> Iterator[Item]:
    """The page, and its frames from the same site."""
    data = entry.stream.read_whole(MAX_BUNDLE_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
    end = responses.HEAD_END.search(data)
    split = end.start() if end else 0
    # Chrome writes a title's line breaks into the header unfolded, which would end the header early.
    message = email.message_from_bytes(_STRAY_LINE.sub(b" ", data[:split]) + data[split:])
    parts = [part for part in message.walk() if part.get_content_type() in ("text/html", "application/xhtml+xml")]
    if not parts:
        raise UnreadableError("an MHTML file with no HTML part")
    try:
        date = responses.utc(parsedate_to_datetime(str(message["Date"])).isoformat())
    except ValueError, OverflowError:
        date = None
    urls = ["".join(str(part.get("Content-Location", "")).split()) for part in parts]
    cut = any(isinstance(defect, CloseBoundaryNotFoundDefect) for defect in message.defects)
    unfinished = list(message.walk())[-1] if cut else None
    for n, (part, url) in enumerate(zip(parts, urls, strict=True)):
        body = part.get_payload(decode=True)
        if part is unfinished or not isinstance(body, bytes):
            break
        if n and not is_own_frame(url, urls[0]):
            yield Skip(legible(url) or entry.name, FOREIGN_FRAME)
        else:
            origin = origin_of(entry, data) + (f"#{n}" if n else "")
            yield RawPage(origin, body, legible(str(part["Content-Type"])), date, entry.folder, legible(url))
    if cut:
        raise UnreadableError(CUT_OFF)
