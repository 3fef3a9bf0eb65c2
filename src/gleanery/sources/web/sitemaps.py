"""Sitemaps in every form that sitemaps.org allows: XML lists and indexes, RSS, Atom and text, each maybe gzipped."""

import re
from io import BytesIO
from typing import Final
from xml.etree import ElementTree

from gleanery.sources.url_lists import is_url_list, text_lines
from gleanery.sources.web.client import FetchError, inflate
from gleanery.sources.web.urls import is_url

MAX_BYTES: Final = 50 * 2**20
"""The protocol's limit, before compression."""
MEDIA_TYPES: Final = ("application/xml", "text/xml", "application/rss+xml", "application/atom+xml")

_ADDRESS: Final = re.compile(r"sitemap[^?]*\.(xml|txt)(\.gz)?(\?|$)", re.IGNORECASE)
_ROOT: Final = re.compile(rb"<(\w+:)?(urlset|sitemapindex|rss|feed|RDF)[\s>]")
_GZIP: Final = b"\x1f\x8b"


def is_sitemap(url: str) -> bool:
    """Whether a URL that the user gave is named like a sitemap."""
    return _ADDRESS.search(url) is not None


def looks_like_sitemap(data: bytes) -> bool:
    """For a response that claims to be HTML: servers mislabel sitemaps, and answer for missing ones with a page."""
    return data.startswith(_GZIP) or _ROOT.search(data, 0, 4096) is not None or is_text_sitemap(data)


def is_text_sitemap(data: bytes) -> bool:
    """A page that shows a list of URLs is not one."""
    return is_url_list(data) and not data.lstrip().startswith(b"<")


def read_sitemap(data: bytes) -> tuple[list[str], list[str]]:
    """The pages that it lists, and the sitemaps."""
    data = (inflate(data, MAX_BYTES) if data.startswith(_GZIP) else data).removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data.startswith(b"<"):
        return [line for line in text_lines(data) if is_url(line)], []
    pages: list[str] = []
    sitemaps: list[str] = []
    try:
        for _, element in ElementTree.iterparse(BytesIO(data)):
            tag = element.tag.rpartition("}")[2]
            if tag in ("url", "sitemap", "item", "entry"):
                (sitemaps if tag == "sitemap" else pages).extend(_addresses(element))
                element.clear()  # A whole tree would take several times the file's size.
    except ElementTree.ParseError, ValueError, LookupError:
        raise FetchError("a sitemap that is not valid XML") from None
    return pages, sitemaps


def _addresses(entry: ElementTree.Element) -> list[str]:
    """A sitemap's `loc`, the text of an RSS `link`, or the `href` of an Atom one."""
    links = (link for link in entry.iterfind("{*}link") if link.get("rel", "alternate") == "alternate")
    elements = entry.findall("{*}loc") or links
    return [address for element in elements if (address := element.get("href") or element.text)]
