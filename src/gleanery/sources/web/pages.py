"""What the crawler needs from a fetched page: its links, its text, a hash of its content and its meta refresh."""

from typing import Final

import turbohtml
from msgspec import Struct
from turbohtml import Document
from xxhash import xxh3_64_intdigest

from gleanery.corpus import document
from gleanery.corpus.page import resolve
from gleanery.sources.web.url_patterns import bare
from gleanery.sources.web.urls import is_url

_LINKS: Final = (("a[href],area[href],link[rel~=next i][href]", "href"), ("frame[src],iframe[src]", "src"))
_CODE: Final = "script:not([type*=json i]),style"
_NOTICE_CHARACTERS: Final = 300
"""Room for a site's name and "This page has moved. Click here if nothing happens"."""
_NOTICE_SECONDS: Final = 30
"""The longest that such a notice is shown. A later refresh logs the visitor out, or reloads the news."""


class PageSummary(Struct, frozen=True):
    links: list[str]
    text: str
    """With that of embedded JSON."""
    digest: int
    """The same for two pages that differ only in markup, or in the session ids of their links."""
    redirect: str | None
    """Where its meta refresh leads, if the page is only there to do that."""


def summarise(html: str, url: str) -> PageSummary:
    # Shadow roots stay in the tree as templates, so that their links and text count.
    tree = turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)
    base = document.base_url(tree, url)
    written = (element.attr(name) or "" for selector, name in _LINKS for element in tree.select(selector))
    links = [resolve(base, link) for link in dict.fromkeys(written)]
    tree.remove(_CODE)
    text = " ".join(tree.stripped_strings)
    images = (str(sorted(image.attrs.items())) for image in tree.select("img"))
    digest = xxh3_64_intdigest("\n".join((text, *map(bare, links), *images)).encode(errors="replace"))
    delay, target = tree.meta_refresh(base) or (0, base)
    if target.partition("#")[0] in (base, url) or not is_url(target):
        return PageSummary(links, text, digest, None)
    return PageSummary([*links, target], text, digest, target if _only_redirects(tree, delay) else None)


def _only_redirects(tree: Document, delay: float) -> bool:
    """Whether a visitor would see nothing of the page but a notice."""
    tree.remove("head,script,nav,header,footer")
    is_notice = len(" ".join(tree.text.split())) < _NOTICE_CHARACTERS and not tree.select_one("table,dl")
    return delay == 0 or (is_notice and delay <= _NOTICE_SECONDS)
