"""Mentions as arrays: which list holds each, which name it spells, and which independent source it comes from."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Final

import numpy as np

from gleanery.layout.lines import Array
from gleanery.miners.names import repairs
from gleanery.miners.names.candidates import AMBIGUOUS_FACTOR, Collection
from gleanery.miners.names.question import Question, Target

COPY_NAMES: Final = 6
"""Two lists with the same cue and this many first names are copies, even if one was edited further down."""
SURNAME: Final = -1
"""The shape of a bare surname that was joined to a full name."""
_LONG: Final = "four words or more"


def _numbered[H: Hashable](keys: Iterable[H]) -> tuple[Array, list[H]]:
    numbers: dict[H, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.int64), list(numbers)


def _page_count(text: str, page_counts: Mapping[str, int]) -> int:
    # Most pages with a lone "C" or "ML" mean something else by it.
    return page_counts.get(key, 0) if len(key := repairs.folded(text)) > 2 or not key.isascii() else 0


class MentionTable:
    """A list here is one reading of a collection, a text is one spelling, and a name is all its spellings.

    Arrays named `of_*` have an entry for each mention.
    """

    def __init__(
        self, found: list[Collection], target: Target, question: Question, page_counts: Mapping[str, int]
    ) -> None:
        self._target = target
        self.lists = [(collection, reading) for collection in found for reading in collection.readings]
        self.mentions = [mention for _, reading in self.lists for mention in reading]
        self.of_list: Array = np.repeat(np.arange(len(self.lists)), [len(reading) for _, reading in self.lists])
        self.of_text, self.texts = _numbered(mention.name for mention in self.mentions)
        self.collection: Array = np.repeat(np.arange(len(found)), [len(c.readings) for c in found])
        likeliest = np.diff(self.collection, prepend=-1) > 0
        self.prior: Array = np.array([c.trigger.prior for c in found])[self.collection] * np.where(
            likeliest, 1, AMBIGUOUS_FACTOR
        )
        self.by_form: Array = np.array([c.trigger.cue == "named" for c, _ in self.lists])
        """Whether a list is one name that is known only by having the type's noun in it."""
        self.ambiguous: Array = np.array([c.trigger.ambiguous for c, _ in self.lists])
        self.titles: Array = np.array([c.parser == "page" and len(reading) > 1 for c, reading in self.lists])
        """Whether a list is the titles of a site's pages."""
        self._identify(question.like)
        self.seed = self._among(question.like)
        self.page_counts: Array = np.zeros(len(self.keys))
        np.maximum.at(self.page_counts, self.text_name, [_page_count(text, page_counts) for text in self.texts])
        pairs, self._of_pair = np.unique(self.of_name << 32 | self._sources()[self.of_list], return_inverse=True)
        self._pair_name = pairs >> 32
        self.page_counts = np.maximum(self.page_counts, np.bincount(self._pair_name))
        self._of_first = np.zeros(len(self.mentions))
        self._of_first[np.unique(self.of_list << 32 | self.of_name, return_index=True)[1]] = 1
        self.size = self.by_list(np.ones(len(self.mentions)))

    def _identify(self, examples: tuple[str, ...]) -> None:
        weights = self.by_text(self.prior[self.of_list])
        cued = {text: weight for text, weight in zip(self.texts, weights.tolist(), strict=True) if weight}
        self._full = full = repairs.full_names(dict.fromkeys(examples, 1.0) | cued, self._target)
        self.text_name, self.keys = _numbered(repairs.identity(full.get(t, t), self._target) for t in self.texts)
        self.of_name: Array = self.text_name[self.of_text]
        in_prose = np.array([c.parser == "enumeration" and c.trigger.cue != "label" for c, _ in self.lists])
        self.shape, shapes = _numbered(
            map(self._shape, self.texts, self.by_text(in_prose[self.of_list]) > 0, strict=True)
        )
        self.long: Array = np.array([shape == _LONG for shape in shapes])[self.shape]
        self.shape[[text in full for text in self.texts]] = SURNAME
        spelled = _numbered(map(repairs.spelling, self.texts))[0]
        confirmed = (np.bincount(spelled, weights) > 0)[spelled] & (self.shape != SURNAME)
        confirmed |= (np.bincount(self.text_name, weights) == 0)[self.text_name] & (self.shape != SURNAME)
        self.of_counted: Array = confirmed[self.of_text] | (self.prior > 0)[self.of_list]
        """False for a short form in a list without a cue: there, "Boston" is no mention of "Boston University"."""

    def _shape(self, text: str, in_prose: bool) -> Hashable:
        """What a name looks like: whether it has the type's noun, is all common words, or else its length."""
        tokens = repairs.folded(text).split()
        noun = next((form for form in (self._target.singular, self._target.plural) if form in tokens), None)
        # A capital in the middle of a sentence shows that "United Provinces" is a name.
        plain = text.islower() or (not in_prose and repairs.is_plain(text))
        return noun or (0 if plain else _LONG if len(tokens) > 3 else min(len(tokens), 2))

    def _among(self, names: Iterable[str]) -> Array:
        keys = {repairs.identity(self._full.get(name, name), self._target) for name in names}
        return np.array([key in keys for key in self.keys])

    def _sources(self) -> Array:
        """For each list, its page, or the first page with a copy of it."""
        first_page: dict[Hashable, str] = {}
        pages = []
        for collection, reading in self.lists:
            first = reading[0]
            # Many independent pages say "Country: Peru", so a label with one value does not make them copies.
            lone = len(reading) == 1 and collection.trigger.cue == "label"
            wording = (collection.trigger.text, first.before, *(mention.name for mention in reading[:COPY_NAMES]))
            pages.append(first_page.setdefault(first.page.id if lone else wording, first.page.id))
        return _numbered(pages)[0]

    def by_list(self, values: Array) -> Array:
        """The sum of the mentions' values over each list's distinct names."""
        return np.bincount(self.of_list, values * self._of_first, len(self.lists))

    def by_text(self, values: Array) -> Array:
        """The greatest of the mentions' values for each text."""
        best = np.zeros(len(self.texts))
        np.maximum.at(best, self.of_text, values)
        return best

    def support(self, chances: Array) -> tuple[Array, Array]:
        """Each name's support, and for each mention the part of it that other sources give.

        Support is -log(1 - chance), which adds up over independent sources.
        """
        best = np.zeros(len(self._pair_name))
        np.maximum.at(best, self._of_pair, -np.log1p(-chances))
        total = np.bincount(self._pair_name, best, len(self.keys))
        return total, np.maximum(total[self.of_name] - best[self._of_pair], 0)
