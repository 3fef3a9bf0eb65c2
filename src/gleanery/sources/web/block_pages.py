"""Recognise pages that stand in for the page that was asked for: block pages and empty JavaScript shells."""

import re
from typing import Final

import turbohtml
from turbohtml import Document

from gleanery.text.languages.block_pages import BLOCK_MESSAGES, BLOCK_TITLES, LOADING

BLOCK_PAGE: Final = "a block page: the site refuses automated visitors"
SHELL: Final = "an empty shell that JavaScript fills (try --render)"

_MESSAGE_SCORE: Final = 3
"""For a sentence addressed to the visitor. A typical title or a captcha widget scores 1."""
_BLOCK_CHARACTERS: Final = (0, 80, 300, 1000)
"""By score, the length from which the text is content: a line, a paragraph, and the longest explanation."""
_NOTICE_LINES: Final = 2
"""A heading and a line. With a score of 1, more lines are the facts of a page with an unlucky title."""
_SHELL_CHARACTERS: Final = 80
"""Room for a site's name and "please turn on JavaScript"."""
_BARE_CHARACTERS: Final = 20
"""Room for a site's name alone: less than any label and its value under a heading."""

_INVISIBLE: Final = "script,style,noscript,template:not([shadowrootmode]),svg"
_BOILERPLATE: Final = "head,nav,header,footer"
_SIDE_FORMS: Final = "aside,#footer,.footer,[role=contentinfo],form:has(textarea:not([name*=captcha i]),[type=email])"
"""Where real pages have a captcha: it guards comments or a newsletter, and not the page."""
_CAPTCHA: Final = "[class*=captcha i],[id*=captcha i],[id*=challenge i],iframe[src*=captcha i],[data-sitekey]"
_SCHEMA_TYPE: Final = re.compile(r'"@type"[\s:\[]+"(\w+)"')
_SITE_TYPES: Final = frozenset(
    ("WebSite", "WebPage", "Organization", "SearchAction", "EntryPoint", "ImageObject", "ContactPoint", "PostalAddress")
)
"""Any shell may embed these schema.org types. With another, the page has facts of its own and is worth keeping."""


def is_block_page(html: str) -> bool:
    """Whether the page only turns the visitor away. The more text it has, the more signs of that are needed."""
    tree = _parse(html)
    if _has_structured_data(tree) or tree.select_one("table,dl"):
        return False
    headings = " ".join(element.text for element in tree.select("head title,header h1"))
    tree.remove(f"{_INVISIBLE},{_BOILERPLATE},{_SIDE_FORMS}")
    lines = list(tree.stripped_strings)
    content = _normalise(" ".join(lines))
    score = _block_score(f"{_normalise(headings)} {content}") + (tree.select_one(_CAPTCHA) is not None)
    if score == 1 and len(lines) > _NOTICE_LINES:
        return False
    return len(content) < _BLOCK_CHARACTERS[min(score, _MESSAGE_SCORE)]


def is_empty_shell(html: str) -> bool:
    """Whether the page has scripts and next to no content of its own."""
    tree = _parse(html)
    if _has_structured_data(tree) or not tree.select_one("script"):
        return False
    tree.remove(f"{_INVISIBLE},{_BOILERPLATE}")
    content = _normalise(tree.text)
    if len(content) >= _SHELL_CHARACTERS:
        return False
    has_empty_container = len(content) < _BARE_CHARACTERS and tree.select_one("[id]:empty") is not None
    return not content or has_empty_container or any(words in content for words in LOADING)


def _parse(html: str) -> Document:
    # Shadow roots stay in the tree as templates, so that their text counts.
    return turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)


def _has_structured_data(tree: Document) -> bool:
    types = {name for data in tree.select('script[type*="ld+json" i]') for name in _SCHEMA_TYPE.findall(data.text)}
    return bool(types - _SITE_TYPES)


def _block_score(text: str) -> int:
    messages = sum(message in text for message in BLOCK_MESSAGES)
    return _MESSAGE_SCORE * messages + sum(title in text for title in BLOCK_TITLES)


def _normalise(text: str) -> str:
    return " ".join(text.split()).lower().replace("’", "'")
