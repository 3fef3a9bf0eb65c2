"""Repairs to single names: debris, titles before a name, names split at "and", and the spellings of one name."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from typing import Final

from msgspec.structs import replace

from gleanery.miners.names import spans
from gleanery.miners.names.candidates import Collection, Mention
from gleanery.miners.names.question import Target
from gleanery.text import words
from gleanery.text.fold import fold
from gleanery.text.languages import cues, grammar

MENU_SHARE: Final = 0.25
"""A list with this share of stop words is a menu."""
BOILERPLATE_LENGTH: Final = 5
BOILERPLATE_REPEATS: Final = 15
"""Lists of at least that length at one place of a site are a menu if their names recur this often."""
SPLIT_RATIO: Final = 8
"""How many times more frequent than "A and B" both A and B must be, for it to be two names."""

_CORROBORATING: Final = [{cue, "header"} for cue in ("list of", "following", "title", "heading")]
_AND: Final = (f" {grammar.AND} ", f" {grammar.AND} {grammar.ARTICLE} ")
_CACHE_SIZE: Final = 1 << 20
"""Each pass goes through all the names in turn, so a cache that cannot hold them all would never be hit."""

folded = lru_cache(maxsize=_CACHE_SIZE)(fold)


@lru_cache(maxsize=_CACHE_SIZE)
def spelling(name: str) -> str:
    """One key for the ways of writing the same words. The signs of "C++" and "C#" are kept."""
    tokens = [grammar.SHORT_FORMS.get(token, token) for token in folded(name).split()]
    if len(tokens) > 1 and tokens[0] == grammar.ARTICLE:
        del tokens[0]
    return "".join(tokens) + name[len(name.rstrip("+#")) :]


@lru_cache(maxsize=_CACHE_SIZE)
def identity(name: str, target: Target) -> str:
    """One key for "Amber", "River Amber" and "Amber River"."""
    tokens = name.split()
    if len(tokens) > 1 and tokens[-1].lower() == target.singular:
        return spelling(" ".join(tokens[:-1]))
    if len(tokens) > 1 and tokens[0].lower() == target.singular and tokens[1][0].isupper():
        return spelling(" ".join(tokens[1:]))
    return spelling(name)


def paper_filtered(collections: list[Collection], target: Target) -> list[Collection]:
    """The collections after the paper's post-filters."""
    kept = []
    for collection in collections:
        names = ((mention, spans.paper_filter(mention.name, target.paper_class)) for mention in collection.mentions)
        if mentions := [replace(mention, name=name) for mention, name in names if name]:
            kept.append(replace(collection, readings=[mentions]))
    return kept


def cleaned(collections: list[Collection], target: Target) -> list[Collection]:
    """The collections without menus, debris and titles."""
    kept = []
    for collection in collections:
        readings = []
        for reading in collection.readings:
            mentions = []
            for mention in reading:
                name = _clean(mention.name, target)
                if name == mention.name:
                    mentions.append(mention)
                elif name:
                    cut, _, rest = mention.name.partition(name)
                    mentions.append(
                        replace(mention, name=name, before=mention.before + cut, after=rest + mention.after)
                    )
            if mentions and len(reading) - len(mentions) < max(2, MENU_SHARE * len(reading)):
                readings.append(mentions)
        if readings:
            kept.append(replace(collection, readings=readings))
    return kept


@lru_cache(maxsize=_CACHE_SIZE)
def _clean(name: str, target: Target) -> str:
    key = folded(name)
    if key in cues.STOP_WORDS or key in (target.singular, target.plural) or key.partition(" ")[0] in cues.LEADING_STOPS:
        return ""
    if " " not in key:
        return name
    if any(words.tag(word) == "VBN" for word in re.findall(r"-([a-z]+)", name)):
        return ""
    own, located, _ = name.partition(f" {grammar.IN} ")
    if located and folded(own).startswith(f"{target.singular} ") and grammar.OF not in own.split():
        return own
    tokens = name.split()
    titled = max((at + 1 for at, token in enumerate(tokens[:-2][:3]) if folded(token) in grammar.TITLES), default=0)
    rest = tokens[titled:]
    # "Governor Amber Memorial Bridge" and "President of the Senate" are no person with a title.
    if titled and len(rest) <= 3 and rest[0][0].isupper() and rest[-1].lower() not in (target.singular, target.plural):
        return " ".join(rest)
    return name


@lru_cache(maxsize=_CACHE_SIZE)
def is_plain(name: str) -> bool:
    """Whether a name is made of common words and nothing else, as "Black pepper" and "Population" are."""
    tokens = name.split()
    return all(map(words.is_common, tokens)) and (len(tokens) > 1 or not words.is_proper(name)) and not name.isupper()


def distinct(collections: list[Collection]) -> list[Collection]:
    """Each list once, under the strongest of the cues that announce it, and none that is its site's boilerplate."""
    best: dict[tuple[str, int, str, int], Collection] = {}
    for collection in sorted(collections, key=lambda c: (-c.trigger.prior, -len(c.trigger.differentia))):
        first = collection.mentions[0]
        key = (first.page.id, first.node, first.name, len(collection.mentions))
        triggers = (best.setdefault(key, collection).trigger, collection.trigger)
        if {trigger.cue for trigger in triggers} in _CORROBORATING and not triggers[0].ambiguous:
            best[key] = replace(best[key], trigger=replace(triggers[0], corroborated=True))
    places: dict[tuple[str, str, str], list[Collection]] = {}
    for collection in best.values():
        if collection.trigger.cue == "heading":
            first = collection.mentions[0]
            places.setdefault((first.page.site, first.path, collection.trigger.text), []).append(collection)
    menus = {place[:2] for place, own in places.items() if _is_boilerplate(own)}
    return [c for c in best.values() if (c.mentions[0].page.site, c.mentions[0].path) not in menus]


def _is_boilerplate(collections: list[Collection]) -> bool:
    names = [mention.name for collection in collections for mention in collection.mentions]
    return len(names) >= BOILERPLATE_LENGTH * len(collections) and len(names) >= BOILERPLATE_REPEATS * len(set(names))


def joined_names(collections: list[Collection]) -> list[str]:
    """Every "A and B" that an enumeration was split at."""
    readings = (c.mentions for c in collections if c.parser == "enumeration")
    return [name for r in readings for first, second in pairwise(r) if (name := _joined(first, second))]


def _joined(first: Mention, second: Mention) -> str:
    if not first.after.startswith(_AND[0]):
        return ""
    return next((first.name + joint + second.name for joint in _AND if first.after.startswith(joint + second.name)), "")


def at_conjunctions(
    collections: list[Collection], page_counts: Mapping[str, int], given: Iterable[str]
) -> list[Collection]:
    """The collections with "Trinidad" and "Tobago" made one again, and "Spain and Peru" made two.

    "A and B" is one name if it stands whole somewhere, unless both A and B are far more frequent.
    """
    seen = Counter(mention.name for collection in collections for mention in collection.mentions)
    seen.update(dict.fromkeys(given, len(collections)))

    def is_whole(name: str) -> bool:
        first, _, second = name.partition(_AND[0])
        return (seen[name] + page_counts.get(folded(name), 0)) * SPLIT_RATIO > min(seen[first], seen[second])

    pairs = {name for name in seen if _AND[0] in name and not is_whole(name)}
    return [
        replace(c, readings=[_regrouped(c.mentions, pairs, is_whole), *c.readings[1:]])
        if any(mention.name in pairs or mention.after.startswith(_AND[0]) for mention in c.mentions)
        else c
        for c in collections
    ]


def _regrouped(reading: list[Mention], pairs: set[str], is_whole: Callable[[str], bool]) -> list[Mention]:
    mentions: list[Mention] = []
    for mention in reading:
        if mention.name in pairs:
            first, joint, second = mention.name.partition(_AND[0])
            mentions.append(replace(mention, name=first, after=joint + second + mention.after))
            mentions.append(replace(mention, name=second, before=mention.before + first + joint))
        elif mentions and (name := _joined(mentions[-1], mention)) and is_whole(name):
            mentions[-1] = replace(mentions[-1], name=name, after=mention.after)
        else:
            mentions.append(mention)
    return mentions


def full_names(names: dict[str, float], target: Target) -> dict[str, str]:
    """For each bare surname that only one full name ends in, that name. Empty unless most names are full names."""
    bearers: dict[str, dict[str, str]] = {}
    full = 0.0
    for name, weight in names.items():
        tokens = name.split()
        if len(tokens) > 1 and not {target.singular, target.plural} & set(folded(name).split()) and not is_plain(name):
            bearers.setdefault(tokens[-1], {}).setdefault(spelling(name), name)
            full += weight
    if 2 * full < sum(names.values()):
        return {}
    return {last: next(iter(own.values())) for last, own in bearers.items() if len(own) == 1 and last in names}
