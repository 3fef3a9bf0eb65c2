"""What the records miner is asked."""

from msgspec import Struct

from gleanery.errors import UsageError
from gleanery.page.pairs import label_text
from gleanery.results import MIN_CONFIDENCE, Method


class Question(Struct, frozen=True):
    """The paper's initial entity model, and what other miners have found."""

    labels: tuple[str, ...] = ()
    """One for each attribute, with `|` between its synonyms."""
    type: str | None = None
    method: Method = "default"
    min_confidence: float = MIN_CONFIDENCE
    about: dict[str, str] = {}
    """For a page's id, the name of a thing of the wanted type that it mentions or describes."""
    described: dict[str, float] = {}
    """For a page's id, the confidence that it describes one such thing, whatever its headings say."""
    listing: frozenset[str] = frozenset()
    """The sites that are known to have the things in lists. Their pages are not tried by likeness."""
    names: tuple[str, ...] = ()
    """Names of things of the wanted type. Some may be wrong."""
    typed: frozenset[str] = frozenset()
    """The ids of pages that give the type to just one name. Such a page is less often a namesake's."""
    unlabelled: bool = False
    """Whether to keep the well-filled fields that have no label too."""
    alike: bool = True
    """Whether a site with other labels and no known thing may join by likeness."""
    history: tuple[int, ...] = ()
    """How many records there were after each earlier search, for the rule that stops a slow harvest."""

    def attributes(self) -> list[list[str]]:
        """The synonyms of each attribute."""
        groups = [[tidy for text in label.split("|") if (tidy := label_text(text))] for label in self.labels]
        for label, group in zip(self.labels, groups, strict=True):
            if not group:
                raise UsageError(f"{label!r} is no label: give a word or a short phrase, such as 'Born|Birthday'")
        if not (groups or self.about or self.names or self.type):
            raise UsageError("give at least one label, such as 'Born|Birthday'")
        return groups
