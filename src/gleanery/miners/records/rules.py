"""A rule: all that is needed to read a site's records. It is saved as the JSON of a `Pattern`."""

from typing import Final

import msgspec
from msgspec import Struct
from turbohtml import Element
from xxhash import xxh3_64_hexdigest

from gleanery.errors import InputError
from gleanery.miners.records import format1
from gleanery.page.pairs import Layout
from gleanery.results import Pattern
from gleanery.templates.fields import Field

JOB: Final = "records"

_PLACES: Final = {"cells": "in the cell beside their value", "header": "in a header row"}


class Part(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """One kind of box."""

    layout: Layout
    selector: str
    """CSS for the elements that its labels are in."""
    labels: tuple[str, ...]
    """The labels by which it is known. Others that are marked up alike are read too."""
    further: bool = False
    """Whether it only adds to the record of a page that has just one."""


class Rule(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """How to read one template."""

    parts: tuple[Part, ...]
    names: tuple[str, ...] = ()
    """Where a record's name is, best first, as in `record_names`."""
    omit: str = ""
    """CSS for elements that are no part of a value."""
    given: tuple[tuple[str, ...], ...] = ()
    """The user's labels, with their synonyms."""
    embedded: bool = False
    unlabelled: dict[str, Field] = {}
    """Fields with no label on the page, by the name that they are given."""
    on_cards: dict[str, Field] = {}
    """The same for a page of several records, in the element that holds one."""


def pattern_of(site: str, rule: Rule, confidence: float, round: int) -> Pattern:
    """A rule as a pattern that has read nothing yet."""
    text = msgspec.json.encode(rule)
    main, *others = rule.parts
    place = "in the embedded data" if rule.embedded else _PLACES.get(main.layout, f"in {main.selector}")
    words = f"Labels such as {', '.join(main.labels[:4])}, {place}"
    if others:
        words += f", and elsewhere {', '.join(part.labels[0] for part in others[:4])}"
    name = xxh3_64_hexdigest(site.encode() + text)[:12]
    return Pattern(f"{JOB}-{name}", JOB, site, f"{words}.", confidence, 0, round, msgspec.json.decode(text))


def rule_of(pattern: Pattern) -> Rule:
    """The rule that a pattern holds."""
    try:
        rule = msgspec.convert(format1.converted(pattern.rule) if "main" in pattern.rule else pattern.rule, Rule)
        for selector in (*(part.selector for part in rule.parts), rule.omit or "*"):
            Element("p").matches(selector)
    except (msgspec.ValidationError, ValueError) as error:
        raise InputError(f"the pattern {pattern.id} for {pattern.site} has a malformed rule: {error}") from error
    return rule
