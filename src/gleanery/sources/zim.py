"""ZIM, the format of Kiwix's offline copies of Wikipedia and other sites."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any, Final
from urllib.parse import quote

from gleanery.corpus.page import MAX_PAGE_BYTES, TOO_LARGE, Item, RawPage, Skip
from gleanery.errors import MissingExtraError
from gleanery.sources.entry import Entry
from gleanery.sources.responses import NOT_HTML, UTF8_HTML
from gleanery.sources.stream import DAMAGED, UnreadableError

_HOST_FIRST: Final = re.compile(r"(?:[\w-]+\.)+[a-z]{2,}/")
"""How the paths of a ZIM that was made from a crawl start."""


def read_zim(entry: Entry) -> Iterator[Item]:
    """An item for each entry. The file is the site, unless its entries name their hosts."""
    try:
        from libzim.reader import Archive
    except ImportError as error:
        missing = MissingExtraError("ZIM", "zim")
        if entry.found:
            raise UnreadableError(str(missing)) from error
        raise missing from error
    with entry.on_disk() as path:
        try:
            archive: Any = Archive(path)
            crawled = "Scraper" in archive.metadata_keys and b"warc2zim" in archive.get_metadata("Scraper")
        except (RuntimeError, ValueError) as error:
            raise UnreadableError("a ZIM that is cut off or damaged") from error
        for number in range(archive.entry_count):
            try:
                # libzim's binding has no public way to list the entries.
                item = _item(entry, archive._get_entry_by_id(number), crawled)
            except RuntimeError, ValueError, LookupError:
                item = Skip(f"{entry.name}, entry {number}", DAMAGED, damage=True)
            entry.budget.spend(len(item.body) if isinstance(item, RawPage) else 0)
            yield item


def _item(file: Entry, entry: Any, crawled: bool) -> Item:
    on_web = crawled and _HOST_FIRST.match(entry.path)
    url = f"https://{quote(entry.path, safe='/?=&')}" if on_web else f"{file.url}/{quote(entry.path)}"
    if entry.is_redirect:
        return Skip(url, "redirect")
    content = entry.get_item()
    if not content.mimetype.startswith("text/html"):
        return Skip(url, NOT_HTML)
    if content.size > MAX_PAGE_BYTES:
        return Skip(url, TOO_LARGE, damage=True)
    return RawPage(url, bytes(content.content), UTF8_HTML, folder=None if on_web else PurePosixPath(file.filename).stem)
