"""Collections of candidate names, each with the cue that announced it. Parsers make them, and `scores` rates them."""

from typing import Final, NamedTuple

from msgspec import Struct


class Cue(NamedTuple):
    """A kind of evidence that a collection holds names of the type."""

    prior: float
    """How far one such collection is trusted before it is compared with others."""
    words: str


# Set by reading each cue's names. `benchmarks/names_methods.py --cues` gives the share that gazetteers confirm.
CUES: Final = {
    "list of": Cue(0.85, 'after "list of {plural}"'),
    "following": Cue(0.75, 'after "following {plural}"'),
    "such as": Cue(0.75, 'after "{plural} such as"'),
    "such … as": Cue(0.75, 'after "such {plural} as"'),
    "including": Cue(0.7, 'after "{plural}, including" or "{plural}, especially"'),
    "like": Cue(0.7, 'after "{plural} like"'),
    "include": Cue(0.7, 'after "{plural} include"'),
    "are": Cue(0.55, 'after "{plural} are"'),
    "colon": Cue(0.6, 'after "{plural}:"'),
    "and other": Cue(0.6, 'before "and other {plural}"'),
    "apposition": Cue(0.6, 'beside the word "{plural}"'),
    "one": Cue(0.4, 'beside the word "{singular}"'),
    "is a": Cue(0.6, 'before "is a {singular}"'),
    "named": Cue(0.35, 'with "{singular}" in the name'),
    "category": Cue(0.6, "of pages filed under {plural}"),
    "title": Cue(0.7, "on pages whose title names {plural}"),
    "heading": Cue(0.65, "under a heading or caption that names {plural}"),
    "header": Cue(0.7, 'under a column header such as "{singular}"'),
    "label": Cue(0.6, 'after a label such as "{plural}"'),
    "overlap": Cue(0.0, "that share names with trusted lists"),
}
PAPER_CUES: Final = ("list of", "following", "such as", "such … as")
AMBIGUOUS_FACTOR: Final = 0.55
"""Multiplies the prior if the cue names another type too, or if a column is not its table's likeliest one."""
CORROBORATED_PRIOR: Final = 0.9
"""The prior of a list that two cues announce."""


class Page(Struct, frozen=True, gc=False):
    """The details of a page that go into a row's evidence."""

    id: str
    url: str
    site: str
    date: str | None


class Mention(Struct, frozen=True, gc=False):
    """A candidate name at one place."""

    name: str
    page: Page
    node: int
    path: str
    before: str
    after: str


class Trigger(Struct, frozen=True, gc=False):
    """One occurrence of a cue, in its page's words."""

    cue: str
    text: str = ""
    differentia: str = ""
    ambiguous: bool = False
    """Whether the type shares the cue with another, as in "stars and athletes such as"."""
    corroborated: bool = False
    """Whether a cue of another kind announces the same list, as a column's header does the page's title."""

    @property
    def prior(self) -> float:
        """The trust in its collection before that is compared with others."""
        return (
            CORROBORATED_PRIOR
            if self.corroborated
            else CUES[self.cue].prior * (AMBIGUOUS_FACTOR if self.ambiguous else 1)
        )


class Collection(Struct, frozen=True, gc=False):
    """An enumeration, a list or a column."""

    trigger: Trigger
    parser: str
    """"enumeration", "list", "table", "anchor" or "page"."""
    readings: list[list[Mention]]
    """The columns, or the parts of the items, that may hold the names. The likeliest is first."""

    @property
    def mentions(self) -> list[Mention]:
        """The likeliest reading."""
        return self.readings[0]


class Anchor(Struct, frozen=True):
    """A cue in a link, and the address of the list that it promises."""

    trigger: Trigger
    url: str
