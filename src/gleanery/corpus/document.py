"""From a page's bytes to a tree that holds only what a reader sees, and the page's own word on its address."""

import codecs
import re
from collections import Counter
from typing import Final

import turbohtml
from turbohtml import Comment, Document, Element
from w3lib.encoding import html_to_unicode

from gleanery.corpus.embedded import embedded_items
from gleanery.corpus.page import RawPage, host, resolve
from gleanery.text.vocabularies import UNSEEN_TAGS

_MANY_UNCLOSED: Final = 450
_XML: Final = turbohtml.Html(xml=True)
_SHORT_LINE: Final = re.compile(r"^.{1,55}$", re.MULTILINE)
"""Prose is wrapped at 65 characters or more, so a line as short as this ends where its writer meant it to."""
_SAVED_FROM: Final = re.compile(r"<!--\s*(?:saved from url=\(\d+\)|Page saved with SingleFile\s+url:\s*)(\S+)")
_OWN_ADDRESS: Final = (("link[rel~=canonical i]", "href"), ('meta[property="og:url"]', "content"), ("base", "href"))


def decode(page: RawPage) -> str:
    """The page as HTML text."""
    return transcode(page)[0]


def transcode(page: RawPage) -> tuple[str, bytes]:
    """The page as HTML text, and that text in UTF-8."""
    encoding, text = html_to_unicode(page.content_type, page.body, url=page.saved_from or page.url)
    kind = (page.content_type or "").partition(";")[0].strip().lower()
    if kind in ("text/plain", "text/markdown"):
        text = text if "\0" in text else _render(text, plain=kind == "text/plain")
    elif encoding == "utf-8" and "\ufffd" not in text:
        # Encoding the text again would take half as long as parsing it.
        return text, page.body.removeprefix(codecs.BOM_UTF8)
    return text, text.encode()


def _render(text: str, plain: bool) -> str:
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": not plain}).enable("table")
    if plain:
        # Plain text has paragraphs, bullets and underlined headings too, but no sign inside a line is markup.
        markdown.disable(
            ["emphasis", "backticks", "link", "image", "autolink", "escape", "entity", "reference", "code"]
        )
        text = _SHORT_LINE.sub(r"\g<0>  ", "\n".join(text.splitlines()))
    return str(markdown.render(text))


def parse_shown(html: str) -> Document:
    """The tree as a browser would come to show it: shadow trees in place, and streamed blocks no longer hidden."""
    document = _parsed(html)
    if len(document.select("div")) >= _MANY_UNCLOSED and (mended := _with_end_tags(html)) is not html:
        document = _parsed(mended)
    templates = document.select("template")
    for template in reversed(templates):
        if template.attr("shadowrootmode") is not None and isinstance(template.parent, Element):
            _put_in_place(template, template.parent)
    # A server that streams a page leaves an empty template where each late block belongs.
    if any(template.attr("id") and not template.inner_html for template in templates):
        for block in document.select("body > [hidden][id]"):
            del block.attrs["hidden"]
    for element in document.select("pre:not(pre pre)"):
        element.set_inner_html(element.inner_html.replace("\n", "<br>"))
    return document


def _parsed(html: str) -> Document:
    return turbohtml.parse(html, positions=False, allow_declarative_shadow_roots=False)


def _with_end_tags(html: str) -> str:
    """Items that lack their end tags nest, and past 512 levels the parser flattens them beyond reading."""
    starts = html.count("<div")
    if starts < _MANY_UNCLOSED or starts - html.count("</div") < _MANY_UNCLOSED:
        return html
    [(item, _)] = Counter(re.findall(r"<div[^<>]*>?", html)).most_common(1)
    before, _, after = html.partition(item)
    return "".join((before, item, after.replace(item, f"</div>{item}")))


def _put_in_place(template: Element, parent: Element) -> None:
    """Make a shadow tree its parent's content, with the parent's own children in their slots."""
    markup = template.inner_html
    children = [child.extract() for child in list(parent) if child is not template]
    parent.set_inner_html(markup)
    slots = {slot.attr("name") or "": slot for slot in reversed(parent.select("slot"))}
    for name, slot in slots.items():
        own = [child for child in children if ((isinstance(child, Element) and child.attr("slot")) or "") == name]
        if any(isinstance(child, Element) or child.text.strip() for child in own):
            slot.replace_with(*own)


def parse(html: str) -> Document:
    """The tree, without scripts and styles. Embedded data follows the body."""
    # XML has no form feed or vertical tab, and would join the words around one.
    document = parse_shown(html.replace("\f", " ").replace("\v", " "))
    items = embedded_items(document)
    for element in list(document.iter_elements(list(UNSEEN_TAGS))):
        # The texts on its two sides stay two nodes.
        element.replace_with(Comment(""))
    if document.root is not None:
        document.root.extend(items)
    return document


def as_xml(root: Element) -> bytes:
    """The tree in the form that `tokens` reads."""
    return root.encode(options=_XML)


def own_url(document: Document, html: str, stated: str | None = None) -> str | None:
    """The web address that a saved page gives for itself. `stated` is what its file says, outside the HTML."""
    saved_from = _SAVED_FROM.search(html, 0, 4096)
    claims = [stated or "", saved_from[1] if saved_from else ""]
    for selector, attribute in _OWN_ADDRESS:
        if element := document.select_one(f"{selector}[{attribute}]"):
            claims.append((element.attr(attribute) or "").strip())
    urls = (f"https:{claim}" if claim.startswith("//") else claim for claim in claims)
    return next((url for url in urls if url.lower().startswith(("http://", "https://")) and host(url)), None)


def base_url(document: Document, url: str) -> str:
    """What the page's links are relative to."""
    base = document.select_one("base[href]")
    return resolve(url, base.attr("href") or "") if base else url
