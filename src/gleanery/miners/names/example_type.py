"""From examples to their type: the plural that sentences introduce them with, as in "rivers such as"."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Final

import polars as pl

from gleanery.corpus.shard import Shard
from gleanery.layout.lines import COLUMNS, Lines
from gleanery.miners.names import initializers, repairs, sentence_cues
from gleanery.miners.names.question import Target, target
from gleanery.miners.names.spans import REACH
from gleanery.text import words
from gleanery.text.languages.cues import VAGUE_PLURALS

MAX_LINES: Final = 400
"""How many of a shard's lines are read for each example."""
MIN_VOTES: Final = 3
"""A type is taken if it introduces the examples this often, and at least half of them."""

_PLURAL: Final = re.compile(r"\b[a-z]{3,}s\b")


def type_votes(examples: tuple[str, ...], shard: Shard) -> Counter[tuple[str, str]]:
    """How often each plural introduces each example."""
    nodes = shard.nodes(*COLUMNS)
    pages = nodes.filter(pl.col("text").str.contains_any(list(examples)))["page"].unique()
    nodes = nodes.filter(pl.col("page").is_in(pages.implode()))
    votes: Counter[tuple[str, str]] = Counter()
    if nodes.is_empty():
        return votes
    layout = Lines(nodes, shard.paths())
    for example in examples:
        lines = layout.lines_of(nodes["text"].str.contains(example, literal=True))[0]
        prose = lines[(layout.cell[lines] < 0) & (layout.heading[lines] == 0)]
        for line in layout.read(prose[:MAX_LINES]):
            votes.update((plural, example) for plural in _plurals_of(example, line.text))
    return votes


def _plurals_of(example: str, text: str) -> set[str]:
    found, at = set(), text.find(example)
    for noun in _PLURAL.finditer(text, max(0, at - REACH), at + REACH // 3):
        if words.tag(noun[0]) != "NNS" or noun[0] in VAGUE_PLURALS:
            continue
        phrase, kind = initializers.phrase(text, *noun.span()), target(noun[0])
        hit = sentence_cues.after_plural(text, noun.start(), phrase, paper=False)
        hit = hit or sentence_cues.around_plural(text, *noun.span(), phrase)
        if hit and repairs.identity(example, kind) in {repairs.identity(text[a:b], kind) for a, b in hit[1]}:
            found.add(noun[0])
    return found


def likely_type(by_shard: Iterable[Counter[tuple[str, str]]], examples: tuple[str, ...]) -> Target:
    """The type that fits the most examples, and then the most often. It is empty if none stands out."""
    votes: Counter[tuple[str, str]] = Counter()
    for own in by_shard:
        votes.update(own)
    # Examples that all have "University" in them say what they are.
    for word in set.intersection(*(set(example.lower().split()) for example in examples)):
        if len(examples) > 1 and words.is_common(word) and words.tag(word) in ("NN", "NNS"):
            votes.update({(words.forms(word)[1], example): MIN_VOTES for example in examples})
    fitted: dict[str, list[int]] = {}
    for (plural, _), count in sorted(votes.items()):
        fitted.setdefault(plural, []).append(count)
    enough = {p: n for p, n in fitted.items() if sum(n) >= MIN_VOTES and 2 * len(n) >= len(set(examples))}
    return target(max(enough, key=lambda plural: (len(enough[plural]), sum(enough[plural])))) if enough else Target()
