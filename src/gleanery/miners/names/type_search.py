"""The state of the search for one type, from pass to pass."""

from collections import Counter
from typing import Final

from gleanery.miners.names import repairs
from gleanery.miners.names.candidates import Anchor, Collection, Mention
from gleanery.miners.names.cue_search import CueResults
from gleanery.miners.names.expansion import FEW_NAMES, Expansion, ExpansionTask, address
from gleanery.miners.names.nameset import NameSet
from gleanery.miners.names.question import Question, Target
from gleanery.miners.names.scores import ScoredName, Scores, score

PAPER_PRECISION: Final = 0.63
"""The share of its candidates that the paper found right."""
MIN_KNOWN_CONFIDENCE: Final = 0.4
"""Names of this confidence are sought in other lists. It is under the default cut, as `scores` checks again."""


class TypeSearch:
    """Gathers a type's candidates from all shards, and scores them."""

    def __init__(self, question: Question, target: Target) -> None:
        self.question, self.target = question, target
        self.paper = question.method == "paper"
        self.cued: list[Collection] = []
        self.expanded: list[Collection] = []
        self.anchors: dict[str, Anchor] = {}
        """The links to lists whose pages have not been found in the corpus."""
        self.sizes: Counter[str] = Counter()
        self.page_counts: Counter[str] = Counter()
        self.rejected = self.lines = 0
        self.scores = Scores([], [])
        self.growth: list[int] = []

    def add_cue_results(self, results: CueResults) -> None:
        """Take in one shard's first pass."""
        self.cued += self._cleaned(results.collections)
        for anchor in results.anchors:
            self.anchors.setdefault(address(anchor.url), anchor)
        self.sizes.update(results.sizes)
        self.rejected += results.rejected
        self.lines += results.lines

    def next_expansion(self) -> ExpansionTask:
        """The next pass's task. The last pass's overlapping lists are dropped, as the next finds them again."""
        self.expanded, self.page_counts = [], Counter()
        anchors = {url: anchor.trigger for url, anchor in self.anchors.items()}
        if self.paper:
            return ExpansionTask(NameSet(), [], NameSet(), anchors)
        known = set(self.question.like)
        # Overlap would fill "rivers of Peru" with the rivers of everywhere.
        if not self.target.narrow:
            trusted = (scored for scored in self.scores.names if scored.confidence >= MIN_KNOWN_CONFIDENCE)
            known.update(mention.name for scored in trusted for _, mention in scored.support)
        named = {mention.name for collection in self.cued for reading in collection.readings for mention in reading}
        named.update(known, repairs.joined_names(self.cued), (scored.name for scored in self.scores.names))
        folded, counted = (NameSet(map(repairs.folded, names)) for names in (known, named))
        spelled = sorted(known) if len(folded) <= FEW_NAMES else []
        return ExpansionTask(folded, spelled, counted, anchors, only_examples=not self.target.phrase)

    def add_expansion(self, expansion: Expansion) -> None:
        """Take in one shard's later pass."""
        for collection in self._cleaned(expansion.collections):
            (self.cued if collection.parser == "anchor" else self.expanded).append(collection)
        self.page_counts.update(expansion.pages)
        for url in expansion.reached:
            self.anchors.pop(url, None)

    def _cleaned(self, collections: list[Collection]) -> list[Collection]:
        return (repairs.paper_filtered if self.paper else repairs.cleaned)(collections, self.target)

    def score(self) -> None:
        """Score all candidates, at the end of a pass."""
        if self.paper:
            self.scores = self._paper_scores()
        else:
            collections = repairs.at_conjunctions(
                repairs.distinct(self.cued + self.expanded), self.page_counts, self.question.like
            )
            # Free the last pass's scores first, to save memory.
            self.scores = Scores([], [])
            self.scores = score(collections, self.target, self.question, self.page_counts)
        self.growth.append(len(self.accepted()))

    def accepted(self) -> list[ScoredName]:
        """The names that reach the cut."""
        return [scored for scored in self.scores.names if scored.confidence >= self.question.min_confidence]

    def _paper_scores(self) -> Scores:
        """The paper keeps every candidate. They are ranked by the pages that have them."""
        support: dict[str, list[tuple[Collection, Mention]]] = {}
        for collection in self.cued:
            for mention in collection.mentions:
                support.setdefault(mention.name, []).append((collection, mention))
        names = [
            ScoredName(name, round(1 - (1 - PAPER_PRECISION) ** len({mention.page.id for _, mention in own}), 4), own)
            for name, own in support.items()
        ]
        names.sort(key=lambda scored: (-scored.confidence, scored.name))
        return Scores(names, [(collection, PAPER_PRECISION) for collection in self.cued])
