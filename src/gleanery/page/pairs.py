"""Pairs of a label and its value, the boxes that they stand in, and the text of each."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Final, Literal, NamedTuple

from turbohtml import Element, Node, Text

from gleanery.page.labels import LONGEST_LABEL, label_key
from gleanery.page.text import Shown, shown
from gleanery.page.view import Page, Span
from gleanery.text.languages.labels import CONTROLS
from gleanery.text.members import LINE, MARKUP, split

type Layout = Literal["cells", "header", "text"]
"""Where labels stand: in the cell beside their value, in a header row, or in any other markup."""

LONGEST_FELLOW: Final = 80
"""Characters in a label that is only known by being marked up like others. The longest measured has 72."""
BULLETS: Final = "-–—•·∙*◦▪▸►›↳└├"

_LONGEST_LIST: Final = 10_000
"""Characters. A longer value is a part of the page, and is only cut into its lines."""
_BLANK: Final = " \t\r\n\xa0\u3000\u200b\ufeff:：|"
_LEADING: Final = f"{BULLETS}◎◆◇■□●○★☆※【|,;/ "
_PADDING: Final = re.compile("(?<=[\u3400-\u9fff]) (?=[\u3400-\u9fff])")
_ASIDE: Final = re.compile(r"\s*[(（][^()（）]*[)）]")
_NO_TEXT: Final = re.compile(r"(?<=\S) ?\[(?:\d{1,3}|[a-z])\]|\{\{.*?\}\}")
"""A footnote mark, or an expression that a script was to fill in."""
_CONTROL: Final = re.compile(rf"[\s\[(…]*(?:{'|'.join(CONTROLS)})[\s\])»›>….]*$", re.IGNORECASE | re.MULTILINE)
_LEFT_OVER: Final = re.compile(r"^[\s:：,;|·•、，；»]+|(?:[\s,;|·•、，；»]| /|(?<=[^\W\d]{3}) [–—])+$")
_PLAIN: Final = re.compile(r"\w[^\n/|、\[{]*(?<=[\w.)%])")
"""A text with nothing to split at or to trim, as most are."""
_CONTROL_ENDS: Final = tuple(control[-3:] for control in CONTROLS)
_YEAR_OF_DATE: Final = re.compile(r"\d, \d{4}\b")
_SEPARATORS: Final = (LINE, MARKUP, "/", "|", "、")
_SEPARATOR: Final = re.compile("[\n/|、]")


class Pair(NamedTuple):
    """A label and its value. An empty value has no members."""

    path: tuple[str, ...]
    """The labels that it stands under, then its own."""
    label: Node
    span: Span
    members: list[str]
    heading: str = ""
    """The nearest heading above it in its box."""
    opens: bool = False
    """Whether it is the first after that heading, or in a row of a table with a header."""

    @property
    def key(self) -> str:
        """Of its outermost label that has one. A year over some columns has none."""
        return loose_key(self.path[0]) or loose_key(self.path[-1])


class Box(NamedTuple):
    """The pairs in one element whose labels are marked up alike."""

    element: Element
    layout: Layout
    mark: str
    """The same for boxes whose labels look the same."""
    pairs: list[Pair]

    @property
    def keys(self) -> set[str]:
        """Of the labels that have a value."""
        return {pair.key for pair in self.pairs if pair.members}


@lru_cache(maxsize=2**15)
def loose_key(label: str) -> str:
    """`label_key` as a person asks: "Run Time (min)" is "runtime", and "ISBN-13" is "ISBN"."""
    label = " ".join(label.split())
    key = label_key(_ASIDE.sub("", label)[:LONGEST_LABEL]) or label_key(label[:LONGEST_LABEL])
    return key.replace(" ", "").rstrip("0123456789")


@lru_cache(maxsize=2**15)
def label_text(text: str) -> str:
    """A label without its bullet, its colon and the spaces that pad Chinese. Empty if the text cannot be a label."""
    text = _PADDING.sub("", " ".join(text.split()).lstrip(_LEADING).rstrip(":：-–—】 "))
    is_label = len(text) <= LONGEST_FELLOW and any(map(str.isalnum, text)) and "{{" not in text
    return text.replace("|", "/") if is_label else ""


@lru_cache(maxsize=2**15)
def text_key(text: str, embedded: bool = False) -> str:
    """The key of the label that a text would be. In embedded data, `offers.price` is the thing's own `price`."""
    return loose_key(label_text(text.rpartition(".")[2] if embedded else text))


def texts_in(page: Page, node: Node, omit: str = "", forward: bool = True) -> Iterator[Text]:
    """The texts in a node that say something and are shown, less those in elements that match `omit`."""
    if type(node) is Text:
        if node.data.strip(_BLANK):
            yield node
    elif type(node) is Element and not is_left_out(page, node, omit):
        for child in node if forward else reversed(node.children):
            yield from texts_in(page, child, omit, forward)


def first_text(page: Page, node: Node, omit: str = "", forward: bool = True) -> Text | None:
    """The first of `texts_in`."""
    return next(texts_in(page, node, omit, forward), None)


def is_left_out(page: Page, element: Element, omit: str) -> bool:
    """Whether an element is hidden or matches `omit`. A hidden body is shown once a script has run."""
    return (page.hides(element) and element.tag != "body") or bool(omit and element.matches(omit))


def members_of(page: Page, span: Span, omit: str = "") -> list[str]:
    """A value's lines, each split where separators or elements make it a list."""
    if not span:
        return []
    found = _without_control(page.once(shown, span, omit), span)
    if not found.edges and _PLAIN.fullmatch(found.text):
        return [found.text]
    if len(found.text) > _LONGEST_LIST:
        return [member for line in found.text.split("\n") if (member := _trimmed(line))]
    # A line in brackets remarks on the one before.
    text = found.text.replace("\n(", " (").replace("\n（", " （")
    # One dash between two elements may be a range. Several make a list.
    if sum(text.startswith(" - ", edge) and edge + 3 in found.edges for edge in found.edges if " - " in text) > 1:
        text = text.replace(" - ", " | ")
    edges = {edge for edge in found.edges if _may_part(text, edge)}
    parts = split(text, _SEPARATORS, edges) if edges or _SEPARATOR.search(text) else [text]
    members = [member for part in parts if (member := _trimmed(part)) not in "/&"]
    if "{{" in text and not any(map(str.isalnum, _NO_TEXT.sub("", text))):
        return []
    # A line that ends in a colon heads the members after it.
    return [member for member in members if member[-1] not in ":："] or members


def _trimmed(member: str) -> str:
    return member if _PLAIN.fullmatch(member) else _LEFT_OVER.sub("", _NO_TEXT.sub("", member))


def _may_part(text: str, edge: int) -> bool:
    """Whether an element's edge could be that of a member. In "Honolulu, U.S." and "May 4, 1950" it is not."""
    following = text[edge : edge + 2]
    if following.startswith(" "):
        return following[1:].isalpha() and not following[1:].islower()
    return not following.startswith(",") and not _YEAR_OF_DATE.match(text, max(0, edge - 3))


def _without_control(found: Shown, span: Span) -> Shown:
    """Less a final link such as "more". A link that is the whole value is a value, whatever it says."""
    if not found.text.rstrip(" \n])»›>….")[-3:].lower().endswith(_CONTROL_ENDS):
        return found
    control = _CONTROL.search(found.text, max(0, len(found.text) - LONGEST_LABEL))
    if control and control.start() and control.end() == len(found.text):
        elements = (node for node in span if type(node) is Element)
        links = (link for element in elements for link in (element, *element.select("a, button")))
        if any(link.tag in ("a", "button") and _CONTROL.fullmatch(link.text) for link in links):
            return found._replace(text=found.text[: control.start()])
    return found
