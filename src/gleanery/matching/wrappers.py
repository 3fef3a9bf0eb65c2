"""Learning wrappers from seeds: try the likely templates, match the columns in each, and keep those that read best."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from math import exp
from statistics import fmean
from typing import Final, NamedTuple

from msgspec.structs import replace

from gleanery.matching import fields, foreign
from gleanery.matching.columns import Relation, agreement
from gleanery.matching.fields import AGREEING, Candidate
from gleanery.matching.lists import ALIKE, lists_of, place_of_key
from gleanery.matching.seeds import Sample, Seed, in_turns
from gleanery.page.labels import is_marked, label_key, labels_near
from gleanery.page.text import texts_beside
from gleanery.page.view import Page, Span, holder, text_nodes
from gleanery.results import MIN_CONFIDENCE
from gleanery.templates.alignment import align
from gleanery.templates.fields import Cell, Cells
from gleanery.templates.items import Item, Template
from gleanery.templates.locators import Locator
from gleanery.templates.structure import parts_around, parts_of, size_of, usual
from gleanery.templates.wrappers import Match, Reading, Wrapper
from gleanery.text.keys import typed_key
from gleanery.text.vocabularies import HEADINGS

MAX_TEMPLATES: Final = 4
"""From one sample. A later round learns from the pages that these leave unread."""
PROMINENT: Final = 0.6
"""The prominence of a key in the page's title or main heading."""
SEEDS: Final = 10
"""That a wrapper is learned from. The others only check it."""
PAGES: Final = 16
_ITEMS_READ: Final = 500
"""Of a page, to judge a wrapper by."""
_TIE: Final = 3
"""Scores closer than this are a tie."""
_CONTRIVED: Final = 2
"""What a field's score may lose for how it is found and cut, before that counts against its template."""
_VARIANT: Final = 0.6
"""The least likeness to the seeds' items that a well-formed row counts with."""
_LANDMARKS: Final = 8
_LANDMARK_PAGES: Final = 6
_KNOWN_LABELS: Final = 40
_NEAR_TEXTS: Final = 25


class Learned(NamedTuple):
    """A wrapper, and how it did on its sample."""

    wrapper: Wrapper
    sample: Sample
    readings: list[Reading]
    explained: dict[Seed, float]
    """For each seed that it reads, the number of values that it gives."""
    rivals: dict[int, list[Candidate]]
    """The candidates for each column."""
    keyed_from: Sequence[Item]
    """The items that the key's candidates were tried on. Those with a key make the sample."""
    share_read: float
    """Of the items on the sample's pages, the share that `readings` comes from."""

    @property
    def values(self) -> float:
        """Of the known rows, each counted once."""
        return sum({seed.row: count for seed, count in sorted(self.explained.items(), key=lambda e: e[1])}.values())

    @property
    def is_self_contained(self) -> bool:
        """Whether every column is found inside the items. A value above an item may be its neighbour's."""
        return all(match and not match.fields[0].locator.outside for match in self.wrapper.matches)

    @property
    def is_about_its_seeds(self) -> bool:
        """Whether its items are pages that say so in their titles."""
        prominent = sum(seed.prominence >= PROMINENT for seed in self.explained)
        return not self.wrapper.template.is_list and 2 * prominent > len(self.explained)

    @property
    def sure_rows(self) -> set[Cells]:
        """The rows that it gives with a key and fitting values."""
        return {reading.cells for reading in self.readings if reading.is_row and _is_well_formed(reading)}

    @property
    def soundness(self) -> float:
        """Near 1. Less if its fields are contrived, its items are hidden, or an item has further keys that it loses."""
        chosen = [ranked[0] for n, ranked in self.rivals.items() if self.wrapper.matches[n]]
        keys = self.rivals[self.wrapper.key]
        is_hidden = all(self.sample.items[n].hidden_by is not None for n in self.sample.seeds)
        return (
            exp(fmean(min(0, candidate.prior / _CONTRIVED + 1) for candidate in chosen) / 3)
            * (1 - keys[0].features["more matches than the seeds"] / 4 if keys else 1)
            * (0.5 if is_hidden else 1)
            * (1 if self.is_self_contained else 0.8)
        )

    @property
    def gain(self) -> float:
        """The right rows that it is expected to give, less the wrong ones. A row with a gap counts for little."""
        rows = [reading for reading in self.readings if reading.is_row]
        distinct = {row.cells: max(MIN_CONFIDENCE, row.confidence * row.accuracy) for row in rows}
        fullest = max((sum(map(bool, cells)) for cells in distinct), default=1)
        keys = Counter(cells[self.wrapper.key] for cells in distinct)
        whole = {cells[self.wrapper.key] for cells in distinct if sum(map(bool, cells)) == fullest}

        def worth(cells: Cells) -> float:
            filled = sum(map(bool, cells))
            # Part of a row that is also read whole shows that the items are cut wrongly.
            is_fragment = filled < fullest and (filled == 1 or cells[self.wrapper.key] in whole)
            return (
                -0.5
                if is_fragment
                else (2 * distinct[cells] - 1) * (filled / fullest) / keys[cells[self.wrapper.key]] ** 1.2
            )

        # An item that is built otherwise, as a lead item is, still counts if it has the key and a fitting value.
        least = {row.item.nodes: _VARIANT * _is_well_formed(row) for row in rows}
        weights = zip(self.sample.items, self.sample.weights, strict=True)
        alike = [max(weight, least[item.nodes]) for item, weight in weights if item.nodes in least]
        # What every page repeats is a ticker or a side box.
        fresh = len(distinct) / max(1, len({(row.item.page, row.cells) for row in rows}))
        return sum(map(worth, distinct)) * fresh * (fmean(alike or [1]) - ALIKE) / (1 - ALIKE) / self.share_read


def _is_well_formed(row: Reading) -> bool:
    return not (row.features["only a key"] or row.features["strays"])


def learn(
    pages: Sequence[Page], seeds: Sequence[Seed], relation: Relation, least: int, is_respelled: bool
) -> Iterator[Learned]:
    """The wrappers that each read `least` seeds or more, of which the plainest come first.

    What one wrapper reads teaches no other.
    """
    for _ in range(MAX_TEMPLATES):
        first, seeded = in_turns(seeds, lambda seed: seed.row)[:SEEDS], {seed.page for seed in seeds}
        some = [*dict.fromkeys(seed.page for seed in first), *(page for page in pages if page not in seeded)]
        studied = list(dict.fromkeys([*some, *pages]))[:PAGES]
        best = choose(list(options(studied, first, relation, least))) if len(first) >= least else None
        if best is None:
            return
        best = _with_respelled(best, seeds, relation, is_respelled)
        yield best
        readings = [*best.readings, *(r for page in seeded.difference(some) for r in best.wrapper.read(page))]
        # An example of which only the key was read is on a page of another template.
        only_key = 1 if sum(map(bool, best.wrapper.matches)) > 1 else 0
        stated = (seed for seed, values in best.explained.items() if values > only_key or not seed.is_from_here)
        read = {reading.item.page for reading in readings if reading.is_row} | {seed.page for seed in stated}
        rows = {seed.row for seed in best.explained}
        is_list = best.wrapper.template.is_list
        # An example may be the lead item of a page whose other items were just read.
        seeds = [s for s in seeds if s.page not in read or (is_list and s.is_example and s.row not in rows)]
        pages = [page for page in pages if page not in read or any(seed.page is page for seed in seeds)]


def _with_respelled(learned: Learned, seeds: Sequence[Seed], relation: Relation, is_key_respelled: bool) -> Learned:
    """Place the columns whose values the site spells in its own way."""
    wrapper, key = learned.wrapper, learned.wrapper.matches[learned.wrapper.key]
    matches = list(wrapper.matches)
    unplaced = [n for n in relation.others if not (match := matches[n]) or match.fields[0].locator.embedded]
    if not key or len(seeds) < foreign.MIN_KEYS or not (unplaced or is_key_respelled):
        return learned
    # Telling a field by how it groups the keys takes every seed.
    wanted = {(seed.page, typed_key(" ".join(seed.cells[wrapper.key]))): seed for seed in seeds}
    items = (item for page in dict.fromkeys(seed.page for seed in seeds) for item in wrapper.template.items(page))
    homes = {item: seed for item in items if (seed := wanted.get((item.page, typed_key(" ".join(key.read(item)[0])))))}
    if len(homes) < foreign.MIN_KEYS:
        return learned
    sample = Sample(wrapper.template, list(homes), dict(enumerate(homes.values())), [1.0] * len(homes))
    matches[wrapper.key] = replace(key, foreign=is_key_respelled)
    is_list = sample.template.is_list

    def is_plain_text(locator: Locator) -> bool:
        return not locator.attribute and locator.count == "one" and (is_list or not locator.nth)

    aligned = align(sample.items, is_list, is_plain_text, embedded=False) if unplaced else []
    for n in unplaced:
        if found := foreign.respelled(sample, aligned, n, relation.anchor):
            matches[n] = foreign.match(found, sample)
    if not any(matches[n] for n in relation.others) or matches == list(wrapper.matches):
        return learned
    return learned._replace(wrapper=_with_landmarks(replace(wrapper, matches=tuple(matches)), sample))


def options(pages: Sequence[Page], seeds: Sequence[Seed], relation: Relation, least: int = 1) -> Iterator[Learned]:
    """A wrapper for each likely template."""
    whole, rows = _whole_pages(pages, seeds), len({seed.row for seed in seeds})
    # A page is about one thing, so rows that crowd on a few pages are a list's, unless those have some as titles.
    titled = sum(seed.prominence >= PROMINENT or seed.is_linked for seed in whole.seeds.values())
    learned = fit(whole, relation, least) if titled >= 2 or 3 * len(whole.seeds) > 2 * rows else None
    if learned:
        yield learned
        is_whole = all(learned.wrapper.matches) and len(learned.explained) > 1
        if learned.is_about_its_seeds and (
            is_whole or len(learned.explained) > 2 or 2 * len(learned.explained) > len(whole.seeds) >= min(rows, 2)
        ):
            return
    is_from_here = any(seed.is_from_here for seed in seeds)
    # A site that has a page for these things lists them only as related ones.
    if 2 * titled > rows > 1 and not is_from_here:
        return
    listed = [seed for seed in seeds if seed.could_be_listed]
    fitted = list(_lists(pages, listed, relation, least, embedded=False)) if 2 * len(listed) >= min(rows, 4) else []
    if not fitted and is_from_here:
        fitted = list(_lists(pages, seeds, relation, least, embedded=True))
    if not fitted and not learned:
        fitted = list(filter(None, [fit(whole, relation, least)]))
    yield from fitted


def _lists(
    pages: Sequence[Page], seeds: Sequence[Seed], relation: Relation, least: int, embedded: bool
) -> Iterator[Learned]:
    """Items that are single elements come first. Others are tried only if those do not hold a row each."""
    plain, _ = lists_of(pages, seeds, embedded, elements_only=True)
    is_solved, settled = False, set()
    for sample in plain:
        if place_of_key(sample) not in settled and (learned := fit(sample, relation, least)):
            yield learned
            is_solved |= _has_one_row_in_each_item(learned)
            if _has_one_row_in_each_item(learned) and _reads_every_item(learned):
                settled.add(place_of_key(sample))
    if not is_solved:
        more, finer = lists_of(pages, seeds, embedded, elements_only=False)
        tried = {sample.template for sample in plain}
        yield from filter(
            None, (fit(sample, relation, least) for sample in (*more, *finer) if sample.template not in tried)
        )


def _reads_every_item(learned: Learned) -> bool:
    """Then no other template for the same list will do better."""
    is_whole = len(learned.sample.items) == len(learned.keyed_from) and all(one.is_row for one in learned.readings)
    return is_whole and learned.soundness > 0.95


def _has_one_row_in_each_item(learned: Learned) -> bool:
    """If not, its items may be groups of rows, or parts of one."""
    key = learned.rivals[learned.wrapper.key][0].features
    is_one_of_several = key["several matches"] > 0.05 or key["by positions"] or key["not the first match"]
    return learned.is_self_contained and key["gives the seeds"] > 0.8 and not is_one_of_several and learned.gain > 2


def choose(tried: list[Learned]) -> Learned | None:
    """Of the wrappers that give most of the seeds' values, the one that should give most right rows."""
    most = max((learned.values for learned in tried), default=0)
    merits = [(learned, learned.gain * learned.soundness) for learned in tried if learned.values >= 0.95 * most]
    if not merits:
        return None
    best, merit = max(merits, key=lambda entry: (entry[0].is_about_its_seeds, round(entry[1], 1)))
    # In a near tie, a lead item or another variant is worth having.
    rows = best.sure_rows
    return next((other for other, own in merits if own >= 0.95 * merit and other.sure_rows > rows), best)


def _whole_pages(pages: Sequence[Page], seeds: Sequence[Seed]) -> Sample:
    """Each page as an item, with the seed that it is most plainly about."""

    def plainness(seed: Seed) -> float:
        found = [bool(seed.occurrences(n)) for n, cell in enumerate(seed.cells) if cell]
        return seed.prominence + sum(found) / len(found)

    homes: dict[Page, Seed] = {}
    rows = set()
    for seed in sorted(seeds, key=plainness, reverse=True):
        if seed.page not in homes and seed.row not in rows:
            homes[seed.page] = seed
            rows.add(seed.row)
    if sum(seed.prominence >= PROMINENT for seed in homes.values()) >= 2:
        # On the other pages the seeds are only mentioned.
        homes = {page: seed for page, seed in homes.items() if seed.prominence >= PROMINENT or seed.is_linked}
    template = Template()
    items = [item for page in pages for item in template.items(page)]
    return Sample(
        template, items, {n: homes[page] for n, page in enumerate(pages) if page in homes}, [1.0] * len(items)
    )


def fit(sample: Sample, relation: Relation, least: int) -> Learned | None:
    """The wrapper for a template, if it gives the keys of `least` seeds. A column that fits no field has no match."""
    if len(sample.seeds) < least:
        return None
    key, pages = relation.anchor, list(dict.fromkeys(item.page for item in sample.items))
    items = sample.items
    rivals = {key: fields.candidates(sample, key, relation.columns[key])}
    matches: list[Match | None] = [None] * len(relation.columns)
    if rivals[key]:
        matches[key] = found = fields.match(sample, key, relation.columns[key], rivals[key], is_key=True)
        keys = [found.read(item)[0] for item in sample.items]
        seeds = {n: s for n, s in sample.seeds.items() if agreement(keys[n], s.cells[key], relation.columns[key]) > 0.8}
        sample = sample._replace(seeds=seeds).only([n for n, cell in enumerate(keys) if cell])
        if len(seeds) < least:
            return None
        taken = [[candidate.field.read(item) for item in sample.items] for candidate in rivals[key][:1]]
    elif all(seed.is_linked for seed in sample.seeds.values()):
        taken = []
    else:
        return None
    for n in relation.others:
        ranked = (
            fields.candidates(sample, n, relation.columns[n]) if any(s.cells[n] for s in sample.seeds.values()) else []
        )
        ranked = _untaken(ranked, taken)
        has_twin = any(all(s.cells[m] == s.cells[n] for s in sample.seeds.values()) for m in relation.others if m > n)
        rivals[n] = ranked = _earliest_first(ranked, sample) if has_twin else ranked
        if ranked and (
            ranked[0].features["gives the seeds"] >= AGREEING or _reads_an_example(sample, n, ranked[0], relation)
        ):
            matches[n] = fields.match(sample, n, relation.columns[n], ranked, is_key=n in relation.key)
            taken.append(list(zip(ranked[0].cells, ranked[0].spans, strict=True)))
    if not any(matches):
        return None
    wrapper = _with_landmarks(Wrapper(sample.template, tuple(matches), key), sample)
    every = [sample.template.items(page) for page in pages]
    read = [item for own in every for item in own[:_ITEMS_READ]]
    readings, share = list(wrapper.read_items(read)), len(read) / sum(map(len, every))
    return Learned(wrapper, sample, readings, _explained(sample, matches, relation), rivals, items, share)


def _reads_an_example(sample: Sample, column: int, candidate: Candidate, relation: Relation) -> bool:
    return (
        any(
            seed.is_example and agreement(candidate.cells[n], seed.cells[column], relation.columns[column]) > 0.8
            for n, seed in sample.seeds.items()
        )
        and candidate.features["contradicts the seeds"] <= 0.5
    )


def _untaken(ranked: list[Candidate], taken: list[list[tuple[Cell, list[Span]]]]) -> list[Candidate]:
    """Two columns may have one value in every example. They are still two fields, if the page has two."""

    def is_taken(candidate: Candidate) -> bool:
        own = [(n, cell) for n, cell in enumerate(candidate.cells) if cell]
        return any(
            2 * sum(other[n][0] == cell and _nested(other[n][1], candidate.spans[n]) for n, cell in own) > len(own)
            for other in taken
        )

    if not ranked or not is_taken(ranked[0]):
        return ranked
    best = ranked[0].features["gives the seeds"]
    return [c for c in ranked if c.features["gives the seeds"] >= best and not is_taken(c)] or ranked


def _earliest_first(ranked: list[Candidate], sample: Sample) -> list[Candidate]:
    """Where only their order tells two columns apart, the first is the field that comes first on the page."""
    n = next(iter(sample.seeds))
    close = [
        c
        for c in ranked
        if c.score > ranked[0].score - _TIE
        and c.spans[n]
        and c.features["named as the column"] >= ranked[0].features["named as the column"]
    ]

    def position(candidate: Candidate) -> int:
        node = candidate.spans[n][0][0]
        return sample.items[n].page.position(holder(next(text_nodes(node), node)))

    return [min(close, key=position), *ranked] if close else ranked


def _nested(one: list[Span], other: list[Span]) -> bool:
    return next(text_nodes(one[0][0]), one[0][0]) is next(text_nodes(other[0][0]), other[0][0])


def _explained(sample: Sample, matches: Sequence[Match | None], relation: Relation) -> dict[Seed, float]:
    found = {}
    for n, seed in sample.seeds.items():
        cells = [match.read(sample.items[n])[0] if match else () for match in matches]
        found[seed] = sum(map(agreement, cells, seed.cells, relation.columns, strict=True))
    return found


def _with_landmarks(wrapper: Wrapper, sample: Sample) -> Wrapper:
    """The wrapper with what tells the template's items from others that have some of its fields."""
    if sample.template.is_list:
        alike = [item for item, weight in zip(sample.items, sample.weights, strict=True) if weight > 0.6]
        return replace(wrapper, parts=tuple(sorted(usual(list(map(parts_of, alike))))), size=size_of(sample.items))
    matches = list(filter(None, wrapper.matches))
    matches.sort(key=lambda match: match is not wrapper.matches[wrapper.key])
    spans = {item: [span for match in matches if (span := match.read(item)[1])] for item in sample.items}
    # The pages that are surest to be of the kind.
    full = sorted(spans, key=lambda item: (sample.items.index(item) not in sample.seeds, -len(spans[item])))
    items = [item for item in full if len(spans[item]) >= min(2, len(matches))][:_LANDMARK_PAGES]
    nearness: dict[str, float] = defaultdict(float)
    following: dict[str, set[str]] = defaultdict(set)
    marked = set()
    for item in items:
        for distance, label in (near for span in spans[item] for near in labels_near(item.page, span[0], _NEAR_TEXTS)):
            text = label.data.strip()
            nearness[text] += 1 / (5 + distance)
            following[text].update(other.data for other in islice(texts_beside(item.page, label, True), 2))
            marked |= {text} if is_marked(label) and holder(label).tag not in HEADINGS else set()
    own = {field.locator.label for match in matches for field in match.fields}
    # A footer is on pages of every kind. A label is on most pages of this one, before values that differ.
    labels = [text for text in sorted(nearness, key=lambda text: -nearness[text]) if label_key(text) not in own]
    varied = islice((text for text in labels if len(following[text]) > 2), _KNOWN_LABELS)
    constant = (
        t
        for t in varied
        if sum(t in item.page.html for item in items) > max(1, (0.6 if t in marked else 0.9) * len(items))
    )
    around = tuple(sorted(usual([parts_around(item.page, spans[item][0]) for item in items])))
    known = tuple(sorted({label_key(text) for text in [text for text in labels if text in marked][:_KNOWN_LABELS]}))
    return replace(wrapper, parts=tuple(islice(constant, _LANDMARKS)), labels=known, around=around)
