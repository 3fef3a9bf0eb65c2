"""Trust in lists and confidence in names, each computed from the other over a few rounds.

A list's trust starts at its cue's prior. It rises if other sources give its names the same type, and falls if its names
are on many pages that do not. A name's confidence combines the trust of its independent sources. It is lowered if the
corpus covers the type well and yet few sources give the name.
"""

from collections.abc import Mapping
from typing import Final

import numpy as np
from msgspec import Struct

from gleanery.layout.lines import Array
from gleanery.miners.names.candidates import Collection, Mention
from gleanery.miners.names.mention_table import SURNAME, MentionTable
from gleanery.miners.names.question import Question, Target

# These were set on the web set, with benchmarks/names_methods.py and by reading the names of types that it lacks.
ROUNDS: Final = 3
PRIOR_WEIGHT: Final = 3.0
"""The weight of a cue's prior, in members that other sources confirm or fail to confirm."""
MEMBERS_WEIGHT: Final = 6.0
"""The most that a list's members weigh together, since the errors of one list are not independent."""
AMBIGUOUS_MISS: Final = 0.4
"""Under an ambiguous cue, a member that no other source gives counts at least this much against the list."""
MAX_TRUST: Final = 0.9
MAX_CONFIDENCE: Final = 0.9999
"""Only an example is certain."""
OVERLAP_RANGE: Final = (0.25, 0.7)
"""As its share of known names goes through this range, a list without a cue goes from no trust to `OVERLAP_TRUST`."""
OVERLAP_TRUST: Final = 0.75
RARE_SHAPE: Final = 0.2
"""A name is penalised if less than this share of the type's names have its shape, such as its number of words."""
SMOOTHING: Final = 8.0
"""A pseudo-count of names or lists, which weakens the statistics of a type that has few."""
WELL_SUPPORTED: Final = 1.5
"""A name with this much support counts as sure. It is a confidence of 0.78."""
MIN_SUPPORT_SHARE: Final = 0.15
"""A name is penalised below this share of the support that is usual for a name on as many pages."""
SINGLE_PAGE_PENALTY: Final = 0.62
"""The share of its odds that a name on only one page loses, if all the type's sure names are on several."""
SENSE_STEPS: Final = 6
SENSE_SHARE: Final = 0.25
SENSE_NAMES: Final = 6
"""A list has the examples' sense of the type if that share, or this many, of its names are in lists that have it."""
OTHER_SENSE_FACTOR: Final = 0.03
"""Multiplies the trust in a list of another sense, such as spoken languages when the examples are Python and Perl."""
LONG_LIST: Final = 30
"""A longer list may hold the examples by chance, so it gains less from them."""


class ScoredName(Struct, frozen=True):
    """A name, and what supports it, the most trusted first."""

    name: str
    confidence: float
    support: list[tuple[Collection, Mention]]


class Scores(Struct, frozen=True):
    """The names, best first, and the trust in each collection."""

    names: list[ScoredName]
    trust: list[tuple[Collection, float]]


def score(collections: list[Collection], target: Target, question: Question, page_counts: Mapping[str, int]) -> Scores:
    """The names of these collections. `page_counts` has the number of pages that show a folded name."""
    if not collections:
        return Scores([], [])
    table = MentionTable(collections, target, question, page_counts)
    prior, seeded = table.prior, bool(table.seed.any())
    by_examples = _by_examples(table)
    # Lists without a cue do not confirm each other, or they could drift to another type together.
    # With examples a cue is not enough either, since the type may have another sense than theirs.
    can_confirm = (prior > 0 if prior.any() else by_examples > 0) | table.titles
    confirms = _same_sense(table, can_confirm) if seeded else can_confirm
    trust = _best_readings(table, np.maximum(prior, by_examples))
    for _ in range(ROUNDS):
        fit = _shape_fit(table, trust * confirms)
        total, others = table.support((trust * confirms)[table.of_list] * fit)
        known = np.where(
            table.seed[table.of_name], 1, -np.expm1(-others) * _frequency_factor(table, total)[table.of_name]
        )
        known *= table.of_counted
        usual = _usual_overlap(table, known, confirms)
        by_cue = _by_cue(table, prior, known, _expected(table, total, usual)) * _in_shape(table, fit)
        trust = _best_readings(table, np.maximum.reduce([by_cue, _by_overlap(table, known), by_examples]))
    chances = trust[table.of_list] * fit * np.where(can_confirm & ~confirms, OTHER_SENSE_FACTOR, 1)[table.of_list]
    return _scores(table, _confidence(table, chances, confirms, usual), chances, trust)


def _same_sense(table: MentionTable, eligible: Array) -> Array:
    """The lists that have an example, or enough names from lists that do, and so on."""
    related = eligible & (table.by_list(table.seed[table.of_name]) > 0)
    for _ in range(SENSE_STEPS):
        known = -np.expm1(-table.support((np.maximum(table.prior, _by_examples(table)) * related)[table.of_list])[0])
        related |= eligible & (table.by_list(known[table.of_name]) >= np.minimum(SENSE_SHARE * table.size, SENSE_NAMES))
    # A single name has no neighbours to show its sense. Accept it if over a third of the lists are related.
    several = eligible & (table.size > 1)
    return np.asarray(related | (eligible & ~several & (3 * related[several].sum() > several.sum())))


def _best_readings(table: MentionTable, trust: Array) -> Array:
    """Only the best reading of each collection is trusted."""
    order = np.lexsort((-trust, table.collection))
    best = order[np.diff(table.collection[order], prepend=-1) != 0]
    chosen = np.zeros(len(trust))
    chosen[best] = trust[best]
    return chosen


def _shape_fit(table: MentionTable, trust: Array) -> Array:
    """For each mention, from 0 to 1, how far it looks like the type's other names."""
    weights = table.by_text((trust * ~table.by_form)[table.of_list] ** 2) + table.seed[table.text_name]
    weights = (weights / np.bincount(table.of_text))[table.of_text]
    shape = table.shape[table.of_text] - SURNAME
    in_list = table.of_list * (shape.max() + 1) + shape
    alike, every = np.bincount(shape, weights)[shape], weights.sum()
    # Also compare with the other lists alone, or a long list of the wrong things would set the usual shape itself.
    elsewhere = (
        alike - np.bincount(in_list, weights)[in_list],
        every - np.bincount(table.of_list, weights)[table.of_list],
    )
    among_all, among_others = (
        (n + SMOOTHING * RARE_SHAPE) / (whole + SMOOTHING) for n, whole in ((alike, every), elsewhere)
    )
    # Judge long names by the other lists only: in its own list, a long name is always rare.
    fit = np.where(table.long[table.of_text], among_others, np.minimum(among_all, among_others))
    fit = np.where(shape == 0, 1, np.minimum(fit / RARE_SHAPE, 1))
    return np.asarray(fit * table.of_counted)


def _in_shape(table: MentionTable, fit: Array) -> Array:
    """For each list, a factor that is below 1 if many of its names have an unusual shape."""
    return np.asarray(np.where(table.size > 1, np.minimum(1, table.by_list(fit) / table.size + RARE_SHAPE), 1))


def _usual_overlap(table: MentionTable, known: Array, confirms: Array) -> float:
    """The share of a cued list's names that other sources give too. It is near 1 if the type has few members."""
    weights = table.prior * confirms * (table.size > 1)
    return float((weights * table.by_list(known) / table.size).sum() / (weights.sum() + SMOOTHING))


def _support_per_page(table: MentionTable, total: Array) -> float:
    """The support that a sure name of this type has for each page that shows it."""
    sure = (total > WELL_SUPPORTED) & (table.page_counts > 0)
    return float(np.median(total[sure] / table.page_counts[sure])) if sure.sum() >= SMOOTHING else 0.0


def _frequency_factor(table: MentionTable, total: Array) -> Array:
    """Below 1 for a name that many pages show and few give this type, as a country in a list of cities."""
    return np.asarray(
        np.minimum((total + 1) / (MIN_SUPPORT_SHARE * _support_per_page(table, total) * table.page_counts + 0.5), 1)
    )


def _expected(table: MentionTable, total: Array, usual: float) -> Array:
    """For each mention, the chance that another source would give the name, if it is of the type."""
    shown = -np.expm1(-_support_per_page(table, total) * np.maximum(table.page_counts - 1, 0) / 2)
    return np.asarray(np.maximum(shown * min(1, 2 * usual), usual**4)[table.of_name])


def _by_cue(table: MentionTable, prior: Array, known: Array, expected: Array) -> Array:
    """For each list, its cue's prior, updated by the members that other sources confirm or were expected to."""
    expected = np.maximum(expected, AMBIGUOUS_MISS * table.ambiguous[table.of_list])
    scale = np.minimum(1, MEMBERS_WEIGHT / table.size)
    hits, misses = table.by_list(known) * scale, table.by_list(expected * (1 - known)) * scale
    trust = (prior * PRIOR_WEIGHT + hits) / (PRIOR_WEIGHT + hits + misses)
    return np.asarray(np.where(table.size > 1, np.minimum(trust, MAX_TRUST), prior) * (prior > 0))


def _by_overlap(table: MentionTable, known: Array) -> Array:
    """For each list, the trust that it earns by its share of known names."""
    return _of_share(table.by_list(known) / np.maximum(table.size, 4))


def _by_examples(table: MentionTable) -> Array:
    """For each list, the trust that it earns by holding the user's examples."""
    seeds, held = max(1, table.seed.sum()), table.by_list(table.seed[table.of_name] * table.of_counted)
    share = held / np.minimum(seeds, table.size) * np.minimum(1, (LONG_LIST / table.size) ** 0.25)
    return np.asarray(_of_share(share) * (held >= min(2, seeds)) * (table.size > 1))


def _of_share(share: Array) -> Array:
    low, high = OVERLAP_RANGE
    return np.asarray(OVERLAP_TRUST * np.clip((share - low) / (high - low), 0, 1))


def _confidence(table: MentionTable, chances: Array, confirms: Array, usual: float) -> Array:
    """Each name's confidence, from the `chances` that its mentions are right."""
    confirmed = table.support(chances * confirms[table.of_list])[0]
    # Lists without a cue tend to share their errors, so each further one adds less.
    more = np.maximum(table.support(chances)[0] - confirmed, 0)
    total = confirmed + np.where(more > 1, 1 + np.log(np.maximum(more, 1)), more)
    # The more fully the sources cover a type, the less likely a name that few of them give.
    odds = np.expm1(np.minimum(total, 20)) * (1 - usual) ** np.where(confirmed > 0, 1, 2)
    sure, shown = total > WELL_SUPPORTED, table.page_counts > 1
    odds *= np.where(shown, 1, 1 - SINGLE_PAGE_PENALTY * shown[sure].sum() / (sure.sum() + SMOOTHING))
    # A name that titles one of a site's pages about the type is not penalised for having no other mention.
    subjects = -np.expm1(-table.support(chances * table.titles[table.of_list])[0])
    confidence = np.maximum(odds / (1 + odds) * _frequency_factor(table, confirmed), subjects)
    return np.asarray(np.where(table.seed, 1, np.minimum(confidence, MAX_CONFIDENCE)))


def _scores(table: MentionTable, confidence: Array, chances: Array, trust: Array) -> Scores:
    votes = np.bincount(table.of_text, chances) * (table.shape != SURNAME)
    shown: dict[int, str] = {}
    for text in np.argsort(-votes, kind="stable").tolist():
        shown.setdefault(table.text_name.item(text), table.texts[text])
    order = np.argsort(-chances, kind="stable")
    order = order[((chances > 0) | table.seed[table.of_name])[order]]
    support: dict[int, list[tuple[Collection, Mention]]] = {}
    for at, name, held in zip(
        order.tolist(), table.of_name[order].tolist(), table.of_list[order].tolist(), strict=True
    ):
        support.setdefault(name, []).append((table.lists[held][0], table.mentions[at]))
    names = [ScoredName(shown[name], round(confidence.item(name), 4), own) for name, own in support.items()]
    names.sort(key=lambda scored: (-scored.confidence, -len(scored.support), scored.name))
    return Scores(names, [(c, own) for (c, _), own in zip(table.lists, trust.tolist(), strict=True) if own])
