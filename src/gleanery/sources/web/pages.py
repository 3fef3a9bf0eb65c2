"""The links of a fetched page."""

from typing import Final

import turbohtml

from gleanery.corpus import document
from gleanery.corpus.page import resolve

_LINKS: Final = (("a[href],area[href],link[rel~=next i][href]", "href"), ("frame[src],iframe[src]", "src"))


def links(html: str, url: str) -> list[str]:
    tree = turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)
    base = document.base_url(tree, url)
    written = (element.attr(name) or "" for selector, name in _LINKS for element in tree.select(selector))
    return [resolve(base, link) for link in dict.fromkeys(written)]
