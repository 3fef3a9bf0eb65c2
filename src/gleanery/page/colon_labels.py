"""Labels that punctuation ends: "Born: 1900", "<b>Born</b>: 1900", "Born - <a>1900</a>" and "◎片名"."""

import re
from typing import Final, NamedTuple

from turbohtml import Element, Text

from gleanery.page.labels import own_texts
from gleanery.page.pairs import is_left_out, label_text
from gleanery.page.view import Page, holder
from gleanery.text.vocabularies import BLOCK_TAGS

_ENDED: Final = re.compile(
    r"(?:(?<!:):|[：】]|\w\s[-–—])\s*$|^\s*[◎◆◇■□●○★☆※]\s?(?=.*[\u3400-\u9fff])\w.{0,11}$", re.DOTALL
)
_SENTENCE: Final = re.compile(r"[;!。，；]|\w{5}\. |(?: \S+){6}|[(（][^)）]*$")
_LABEL_TEXTS: Final = 8
"""A label such as "GDP (PPP) per capita" is a few links and brackets. More texts than this are prose."""


class Label(NamedTuple):
    """A label's text, and the nodes that it starts and ends with."""

    text: str
    first: Text
    last: Text
    is_tagged: bool = True
    """Whether it has an element to itself."""
    ends_line: bool = False
    heads_next: bool = False
    """Whether another label follows at once, as in "Improved: Urban: 93%"."""


def colon_labels(page: Page, element: Element, omit: str) -> list[Label]:
    """Those in an element, in order."""
    lines: list[list[Text]] = [[]]
    _add_lines(page, element, omit, lines)
    return [label for line in lines for label in _on_line(line)]


def _add_lines(page: Page, element: Element, omit: str, lines: list[list[Text]]) -> None:
    for node in element.children:
        if type(node) is Text:
            lines[-1] += own_texts(node)
        elif type(node) is Element and node.tag != "sup" and not is_left_out(page, node, omit):
            breaks = node.tag in BLOCK_TAGS or node.tag == "br"
            lines += [[]] * breaks
            _add_lines(page, node, omit, lines)
            lines += [[]] * breaks


def _on_line(line: list[Text]) -> list[Label]:
    found: list[Label] = []
    free = 0
    for n, text in enumerate(line):
        is_last = n + 1 == len(line)
        if _ENDED.search(text.data):
            if is_last and text.data.rstrip()[-1] in "-–—":
                continue
        elif is_last or not line[n + 1].data.lstrip().startswith((":", "：")) or not line[n + 1].data.strip(": ：\n"):
            continue
        if label := _ending_at(line, free, n):
            if found and label.first == line[free]:
                found[-1] = found[-1]._replace(heads_next=True)
            found.append(label._replace(ends_line=is_last))
            free = n + 1
    return found


def _ending_at(line: list[Text], free: int, end: int) -> Label | None:
    """The label that ends with a text. `free` is the first text after the label before, or 0."""
    start = end - (end > free and not any(map(str.isalnum, line[end].data)))
    own = label_text(line[start].data)
    is_tagged = bool(own) and label_text(holder(line[start]).text) == own
    whole = "".join(text.data for text in line[: end + 1]) if not free and end < _LABEL_TEXTS else ""
    if label_text(whole) and not _SENTENCE.search(label_text(whole)) and not (is_tagged and start == end):
        own, start = label_text(whole), 0
    elif not is_tagged and (start == free > 0 or _SENTENCE.search(own)):
        return None
    # In a link, a colon is part of a title.
    is_title = not is_tagged and end + 1 < len(line) and holder(line[end]).closest("a") is not None
    return Label(own, line[start], line[end], is_tagged) if own and not is_title else None
