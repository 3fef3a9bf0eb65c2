"""The frames of a page that a browser saved. They lie in its folder of assets, beside its images and scripts."""

import codecs
import html
import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Final
from urllib.parse import quote, unquote

from gleanery.corpus.page import Item, RawPage, Skip, host
from gleanery.sources.entry import Entry
from gleanery.sources.folders import ASSET_SUFFIXES, PAGE_SUFFIXES, legible
from gleanery.sources.responses import looks_like_html
from gleanery.sources.stream import UnreadableError

FOREIGN_FRAME: Final = "a frame from another site or a script"

_FRAME: Final = re.compile(rb"""<i?frame\s(?:[^<>]*?\s)?src\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]+))""", re.IGNORECASE)
_HEAD_BYTES: Final = 2**16
"""How much of a page is parsed here to find its address. The workers parse it whole."""


def is_own_frame(frame_url: str, page_url: str) -> bool:
    """Whether a frame is from its page's site or a subdomain. Other frames are advertisements and players."""
    frame, page = (host(url).removeprefix("www.") for url in (frame_url, page_url))
    # A frame that a script filled has the page's own address.
    return frame_url != page_url and (frame == page or frame.endswith(f".{page}"))


def read_frames(entry: Entry, page: RawPage) -> Iterator[Item]:
    """An item for each frame that the page shows, directly or inside another frame."""
    stem = PurePosixPath(entry.filename).stem
    paths = list(dict.fromkeys(filter(None, (_in_assets(source, stem) for source in _frame_sources(page.body)))))
    page_url = _address(page) if paths else None
    seen = set(paths)
    for path in paths:  # The list grows as frames inside frames are found.
        name = legible(f"{entry.name[: -len(PurePosixPath(entry.name).name)]}{path}")
        try:
            body = entry.neighbours.read(path)
        except UnreadableError as error:
            yield Skip(name, str(error), damage=True)
            continue
        if body is None:
            yield Skip(name, "a frame whose file is missing")
        elif path.lower().endswith(PAGE_SUFFIXES) or looks_like_html(body):
            url = f"{entry.url.rpartition('/')[0]}/{quote(legible(path))}"
            frame = RawPage(url, body, folder=host(page_url or "") or entry.folder)
            if page_url and (frame_url := _address(frame)) and not is_own_frame(frame_url, page_url):
                yield Skip(name, FOREIGN_FRAME)
                continue
            yield frame
            inner = (posixpath.normpath(posixpath.join(posixpath.dirname(path), one)) for one in _frame_sources(body))
            assets = path.partition("/")[0] + "/"
            new = [one for one in dict.fromkeys(inner) if one.startswith(assets) and one not in seen]
            seen.update(new)
            paths += new


def _frame_sources(body: bytes) -> list[str]:
    """The relative paths that the frames load."""
    if body.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        body = body.replace(b"\0", b"")
    written = (html.unescape(b"".join(match).decode(errors="replace")).strip() for match in _FRAME.findall(body))
    return [unquote(re.split("[?#]", one)[0]) for one in written if not re.match(r"[\w+.-]+:|[/?#]|$", one)]


def _in_assets(source: str, stem: str) -> str | None:
    """The frame's path, if it is in a folder of assets.

    The folder's name is made from the page's, because the page spells it in an encoding that is not known here.
    """
    folder, _, rest = posixpath.normpath(source).partition("/")
    suffix = next((suffix for suffix in ASSET_SUFFIXES if folder.endswith(suffix)), None)
    return f"{stem}{suffix}/{rest}" if suffix and rest else None


def _address(page: RawPage) -> str | None:
    # Imported here, so that an `add` without frames need not load the parser in this process.
    from gleanery.corpus import document

    head = document.decode(RawPage(page.url, page.body[:_HEAD_BYTES]))
    return document.own_url(document.parse(head), head)
