"""Labels: short texts that name the value beside them, and the nodes that each one stands over."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Final

from turbohtml import Element, Node, Text

from gleanery.page.text import texts_beside
from gleanery.page.view import Page, Span, holder, text_nodes
from gleanery.text.fold import fold
from gleanery.text.vocabularies import BLOCK_TAGS, HEADINGS, LABEL_TAGS

LONGEST_LABEL: Final = 48
"""Characters. Real labels, such as "Budget surplus (+) or deficit (-)", stay under it."""

_WORDS: Final = rf"[^\W\d_][^:：|;,\n]{{0,{LONGEST_LABEL}}}?"
_HAN: Final = "[\u3400-\u9fff]"
_PADDED: Final = rf"{_HAN}\s{_HAN}\s{_HAN}(?=\s\S)|{_HAN}\s+{_HAN}|(?=\S{{0,9}}{_HAN})[^\s:：]{{2,12}}"
_SIGNED: Final = rf"[◎◆◇■□●○★☆※]\s?(?:{_PADDED})(?:\s?[:：]|(?=\s|$))"
"""Chinese pages start a label with a sign, and pad it with spaces: "◎片　　名"."""
_INLINE_LABEL: Final = re.compile(
    rf"(?:^\s*(?=[◎◆◇■□●○★☆※【])|^[\W_]*|(?<=[|;·•]) +|(?<={_HAN})[ ；](?={_HAN}{{2,6}}[:：]))"
    rf"({_SIGNED}|【[^】]{{1,12}}】[:：]?|{_WORDS}(?::(?=\s|$)|：|(?<={_HAN}):))"
)
_MAY_HAVE_LABEL: Final = re.compile("[:：◎◆◇■□●○★☆※【]")
_PLURAL: Final = re.compile(r"(?<=\w{3}) ?s\b")
_SINGULAR_IE: Final = re.compile(r"(?<=\w{3})ie\b")
"""What is left of "replies" is then "reply"."""
_DECORATION: Final = frozenset(("br", "img", "svg", "i", "sup", "wbr", "hr", "script", "style", "meta", "link"))


@lru_cache(maxsize=2**15)
def label_key(text: str) -> str:
    """One key for "Director", "Directors:" and "DIRECTOR(S)". It is "" for a text that cannot be a label."""
    text = text.strip()
    if len(text) > LONGEST_LABEL and len(" ".join(text.split())) > LONGEST_LABEL:
        return ""
    key = _SINGULAR_IE.sub("y", _PLURAL.sub("", fold(text)))
    return key if any(map(str.isalpha, key)) else ""


def has_colon(label: Text) -> bool:
    """Whether a colon ends the label, in its own node or at the start of the next."""
    if label.data.rstrip().endswith((":", "：")):
        return True
    following = label.next_sibling or holder(label).next_sibling
    return type(following) is Text and following.data.lstrip().startswith((":", "："))


def is_marked(label: Text) -> bool:
    """Whether a colon or its element says that a text is a label."""
    element = holder(label)
    parent = element.parent
    return has_colon(label) or element.tag in LABEL_TAGS or (type(parent) is Element and parent.tag in LABEL_TAGS)


def own_texts(element: Node) -> list[Text]:
    """An element's own text nodes. A label in one, as in "Born: 1900 | Died: 1980", is first made a node of its own."""
    found = []
    for node in element.children if type(element) is Element else (element,):
        if type(node) is Text and not (data := node.data).isspace():
            pieces = label_pieces(data) if _MAY_HAVE_LABEL.search(data) else ()
            found.append(node)
            if len(pieces) > 1:
                node.data = pieces[0]
                node.insert_after(*(rest := [Text(piece) for piece in pieces[1:]]))
                found += rest
    return found


@lru_cache(maxsize=2**12)
def label_pieces(text: str) -> tuple[str, ...]:
    """A text, cut before and after each label in it."""
    cuts = sorted({0, *(end for label in _INLINE_LABEL.finditer(text.partition("{{")[0]) for end in label.span(1))})
    cuts = [cut for cut in cuts if not cut or (text[:cut].strip() and text[cut:].strip())]
    return tuple(text[start:end] for start, end in zip(cuts, [*cuts[1:], len(text)], strict=True))


def section(page: Page, label: Text, forward: bool = True) -> Span:
    """The nodes that a label stands over: its siblings up to the next label. Not `forward`, the one before it."""
    branch = _branch(label, forward)
    found: list[Node] = []
    for node in branch.next_siblings if forward else branch.previous_siblings:
        if not _is_content(node):
            found += [node] if found else []
        elif (found and not forward) or _is_next_label(node, branch, label, is_first=not found):
            break
        else:
            found.append(node)
    while found and not _is_content(found[-1]):
        found.pop()
    return tuple(found)


def is_after_its_value(page: Page, label: Text) -> bool:
    """Whether a text and the value before it have an element to themselves, as in `<p><b>8.5</b> Rating</p>`."""
    value = page.once(section, label, False)
    if not value or has_colon(label) or label.data.lstrip().startswith(("(", "[")):
        return False
    texts = (holder(value[0].parent or label).text, value[0].text, label.data)
    whole, own, named = (sum(map(str.isalnum, text[:200])) for text in texts)
    return whole == own + named


def _branch(label: Text, forward: bool) -> Node:
    """The outermost node that holds the label and nothing of its value."""
    node: Node = label
    # What follows the first words of a header cell, such as "and largest city", is more of the label.
    cell = (
        holder(label).closest("th:has(+ td), dt, td:first-child:has(> b:first-child):has(+ td:last-child)")
        if forward and not has_colon(label)
        else None
    )
    if cell is not None and next(text_nodes(cell)) is label:
        return cell
    while type(parent := node.parent) is Element and parent.tag != "body":
        if any(map(_is_content, node.next_siblings if forward else node.previous_siblings)):
            break
        if any(_is_worded(other) for other in (node.previous_siblings if forward else node.next_siblings)):
            break
        node = parent
    return node


def _is_worded(node: Node) -> bool:
    return type(node) in (Text, Element) and any(map(str.isalnum, node.text))


def _is_content(node: Node) -> bool:
    if type(node) is Element:
        tag = node.tag
        if tag in ("td", "dd") or (tag not in _DECORATION and node.select_one("img, a[href]")):
            return True
        return tag not in ("sup", "script", "style", "svg") and bool(node.text.strip(" \t\r\n\xa0:："))
    return type(node) is Text and bool(node.data.strip(" \t\r\n\xa0:："))


def _is_next_label(node: Node, branch: Node, label: Text, is_first: bool) -> bool:
    first = next(text_nodes(node), None)
    if first is None:
        return False
    is_inline = type(branch) is not Element or branch.tag not in BLOCK_TAGS
    if is_inline and has_colon(label) and not is_first and _starts_with_label(first):
        return True
    if type(node) is not Element or type(branch) is not Element:
        return False
    if branch.tag in HEADINGS and node.tag in HEADINGS:
        return node.tag <= branch.tag
    if (node.tag, node.attr("class"), holder(first).tag) != (branch.tag, branch.attr("class"), holder(label).tag):
        return False
    # Where labels and values are marked up alike, the first sibling is the value, unless it shows that it is a label.
    return not is_first or (_starts_with_label(first) if has_colon(label) else node.tag in LABEL_TAGS)


def _starts_with_label(text: Text) -> bool:
    return bool(label_key(text.data) and has_colon(text)) or _INLINE_LABEL.match(text.data) is not None


def labels_over(page: Page, node: Node, limit: Node | None, reach: int = 8) -> Iterator[Text]:
    """The texts whose sections hold a node and that could be labels, the nearest first. They are inside `limit`."""
    current: Node | None = node
    while current is not None and current is not limit and getattr(current, "tag", "") != "body" and reach > 0:
        for sibling in current.previous_siblings:
            texts = own_texts(sibling) if type(sibling) is Text else list(text_nodes(sibling))
            worded = [text for text in texts if any(map(str.isalnum, text.data))]
            reach -= bool(worded)
            if worded and label_key(worded[-1].data) and current in page.once(section, worded[-1]):
                yield worded[-1]
            if reach <= 0:
                break
        current = current.parent


def labels_near(page: Page, node: Node, reach: int) -> Iterator[tuple[int, Text]]:
    """The texts on both sides of a node that could be labels, each with how many texts away it is."""
    for forward in (True, False):
        for distance, whole in enumerate(list(islice(texts_beside(page, node, forward), reach))):
            for text in own_texts(whole):
                if (
                    len(label_key(text.data)) > 1
                    and holder(text).closest("title, a" if not is_marked(text) else "title") is None
                ):
                    yield distance, text
