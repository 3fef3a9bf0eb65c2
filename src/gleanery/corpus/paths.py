"""Paths: the chain of elements above a node, with all that follows from that chain. Each is worked out once a shard."""

import re
from enum import IntEnum
from typing import Final, NamedTuple

import polars as pl
from xxhash import xxh3_64_intdigest

from gleanery.corpus.tokens import Indexes, Tags, distinct
from gleanery.text.vocabularies import BLOCK_TAGS


class Flag(IntEnum):
    """What a node is inside of. Test them with `&`."""

    HIDDEN = 1
    """Not shown: the `hidden` attribute, an inline `display: none`, a pop-up, or a class such as `sr-only`."""
    BOLD = 2
    ITALIC = 4
    LINK = 8
    HEADING = 16
    TITLE = 32
    """The page's `<title>`."""
    MENU = 64
    """Navigation and controls: `nav`, `footer`, `select`, `button` and their ARIA roles."""
    SUPERSCRIPT = 128
    CAPTION = 256
    IMAGE = 512
    """An image: its text is empty, and its `link` is its address."""
    EMBEDDED = 1024
    """JSON-LD, microdata or OpenGraph, laid out as definition lists at the end of the page."""


TAIL_STEPS: Final = 5

_TAG_FLAGS: Final = {
    **dict.fromkeys(("b", "strong", "th", "dt"), Flag.BOLD),
    **dict.fromkeys(("i", "em", "cite"), Flag.ITALIC),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), Flag.HEADING),
    **dict.fromkeys(("nav", "footer", "select", "button"), Flag.MENU),
    **dict.fromkeys(("caption", "figcaption", "legend"), Flag.CAPTION),
    "a": Flag.LINK,
    "title": Flag.TITLE,
    "sup": Flag.SUPERSCRIPT,
    "img": Flag.IMAGE,
    "embedded-data": Flag.EMBEDDED,
}
_HIDDEN_CLASS: Final = "hidden"
_MENU_CLASS: Final = "@menu"
_MENU_ROLES: Final = frozenset(("navigation", "menu", "menubar", "contentinfo", "search", "tablist"))
_POP_UP_ROLE: Final = "dialog"
"""Not `tooltip`: pages also give that role to the visible label that opens one."""
_HIDING_STYLE: Final = r"(?i)(?:^|[^\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)"
# Names that the common CSS frameworks give to what sighted readers do not see.
_HIDING_CLASSES: Final = frozenset(
    (_HIDDEN_CLASS, "sr-only", "visually-hidden", "visuallyhidden", "screen-reader-text", "is-hidden")
) | {"modal", "tooltip-content"}
_SHOWN_WHEN_WIDE: Final = re.compile(r"(?:sm|md|lg|xl):(?:block|flex|grid|inline|table|not-sr-only)[\w-]*")
"""`hidden md:block` is hidden on a phone only."""
_PARTICULAR: Final = re.compile(r"\d|[.#>]|^(?:odd|even|first|last|active|selected|current)$")
"""A class or id that tells one item from the next, and so says nothing about the template."""

SCHEMA: Final = pl.Schema(
    {
        "path": pl.UInt64,
        "shape": pl.UInt64,
        "tail": pl.String,
        "tag": pl.String,
        "depth": pl.UInt16,
        "flags": pl.UInt16,
        "heading": pl.UInt8,
        "block_tag": pl.String,
        "block_depth": pl.UInt16,
        "item_depth": pl.UInt16,
    }
)


class Step(NamedTuple):
    """One element of a path."""

    tag: str
    classes: list[str]
    text: str


def steps(tags: Tags) -> tuple[list[Step], Indexes]:
    """The distinct steps among the tags, and which of them each tag is."""
    elements = (
        pl.DataFrame(
            {"tag": tags.name}
            | {name: tags.attribute(name) for name in ("class", "id", "role", "itemprop", "style", "hidden")}
        )
        .with_columns(
            id=pl.when(~pl.col("id").str.contains(_PARTICULAR.pattern)).then("id"),
            hidden=pl.col("hidden").is_not_null() | pl.col("style").str.contains(_HIDING_STYLE),
        )
        .drop("style")
    )
    first, numbers = distinct(elements.hash_rows())
    return [_step(*element) for element in elements[first].fill_null("").iter_rows()], numbers


def _step(tag: str, class_attribute: str, element_id: str, role: str, properties: str, hidden: bool | None) -> Step:
    """What matters of the other attributes becomes a class."""
    # The body's classes and id tend to name the page, and some pages hide it until a script has run.
    if tag == "body":
        return Step(tag, [], tag)
    names = [*class_attribute.split(), *(f"@{name}" for name in properties.split())]
    names += [_HIDDEN_CLASS] if hidden or role == _POP_UP_ROLE else []
    names += [_MENU_CLASS] if role in _MENU_ROLES else []
    classes = sorted({name for name in names if not _PARTICULAR.search(name)})
    return Step(tag, classes, ".".join((tag, *classes)) + (f"#{element_id}" if element_id else ""))


class Path:
    """One chain of elements. `Shard.nodes` describes the attributes."""

    __slots__ = (*SCHEMA, "steps")

    def __init__(self, parent: Path | None, last: Step) -> None:
        tag, classes, step = last
        is_block = tag in BLOCK_TAGS
        self.tag = tag
        self.path: int = xxh3_64_intdigest(step.encode(), parent.path if parent else 0)
        self.shape: int = xxh3_64_intdigest(tag.encode(), parent.shape if parent else 0)
        self.steps: tuple[str, ...] = (*parent.steps[1 - TAIL_STEPS :], step) if parent else ()
        self.tail = ">".join(self.steps)
        self.depth: int = parent.depth + 1 if parent else 0
        self.flags: int = (parent.flags if parent else 0) | _TAG_FLAGS.get(tag, 0)
        if not _HIDING_CLASSES.isdisjoint(classes) and not any(map(_SHOWN_WHEN_WIDE.fullmatch, classes)):
            self.flags |= Flag.HIDDEN
        if _MENU_CLASS in classes:
            self.flags |= Flag.MENU
        self.heading: int = int(tag[1]) if _TAG_FLAGS.get(tag) == Flag.HEADING else parent.heading if parent else 0
        self.block_tag: str = parent.block_tag if parent and not is_block else tag
        self.block_depth: int = parent.block_depth if parent and not is_block else self.depth
        self.item_depth: int = parent.item_depth if parent and tag not in ("li", "dt", "dd") else self.depth


ROOT: Final = Path(None, Step("html", [], "html"))


def table(paths: list[Path]) -> pl.DataFrame:
    """A row for each path."""
    return pl.DataFrame({name: [getattr(path, name) for path in paths] for name in SCHEMA}, SCHEMA)
