"""From groups of labels to a schema that people can read."""

from collections import Counter
from collections.abc import Sequence
from itertools import count

from gleanery.link.record import NAME
from gleanery.miners.schema.groups import Groups
from gleanery.miners.schema.label_index import LabelIndex
from gleanery.miners.schema.model import Attribute, Label, Schema
from gleanery.results import Value
from gleanery.sampling import even_sample
from gleanery.text.compare import is_placeholder
from gleanery.text.fold import squash

SAMPLES = 3
"""Values shown for an attribute, from different sources where it has them."""

MIN_NAME_SHARE = 0.1
"""A label may name its attribute if it has this share of the commonest label's records."""


def describe(groups: Groups, things: Sequence[int], decided: Schema | None) -> Schema:
    index = groups.index
    members = {group: groups.labels(group) for group in groups.by_source}
    covered = {group: len({r for n in labels for r in index.records_with[n]}) for group, labels in members.items()}
    order = sorted(members, key=lambda group: (-covered[group], min(members[group])))
    names = _names(groups, {group: members[group] for group in order})
    attributes = tuple(
        Attribute(
            name=names[group],
            labels=tuple(
                Label(*index.fields[n], len(index.records_with[n]), groups.why.get(n, "no other label matches it"))
                for n in members[group]
            ),
            coverage=round(covered[group] / len(index.records), 4),
            samples=_samples(index, members[group]),
        )
        for group in order
    )
    sources = dict(Counter(field.source for field in index.fields))
    return Schema(attributes, sources, _summary(index, attributes, things, decided), tuple(things))


def _names(groups: Groups, members: dict[int, list[int]]) -> dict[int, str]:
    """A different name for each group. They come from one source as far as possible, and so are in one language."""
    index = groups.index
    spellings = [squash(field.label) for field in index.fields]
    given = {squash(group[0]) for group in groups.synonyms if group}
    usage = Counter(spellings)
    familiarity: Counter[str] = Counter()
    for field, spelling in zip(index.fields, spellings, strict=True):
        familiarity[field.source] += len(index) * (spelling in given) + (usage[spelling] > 1)

    def preference(n: int) -> tuple[bool, bool, int, int]:
        source, label = index.fields[n]
        return label == NAME, spellings[n] in given, familiarity[source], index.sizes[source]

    names = dict(groups.names)
    taken = {name.casefold() for name in names.values()}
    for group, labels in members.items():
        if group not in names:
            common = [n for n in labels if index.counts[n] >= MIN_NAME_SHARE * index.counts[labels[0]]]
            source, label = index.fields[max(common, key=preference)]
            choices = (
                label if n == 0 else f"{label} ({source})" if n == 1 else f"{label} ({source} {n})" for n in count()
            )
            names[group] = next(name for name in choices if name.casefold() not in taken)
            taken.add(names[group].casefold())
    return names


def _samples(index: LabelIndex, labels: list[int]) -> tuple[Value, ...]:
    found: list[Value] = []
    tried = [
        (turn, n, r) for n in labels[:SAMPLES] for turn, r in enumerate(even_sample(index.records_with[n], 3 * SAMPLES))
    ]
    for _, label, record in sorted(tried, key=lambda item: item[0]):
        value = index.value(label, record)
        if len(found) < SAMPLES and value not in found and not (isinstance(value, str) and is_placeholder(value)):
            found.append(value)
    return tuple(found)


def _summary(
    index: LabelIndex, attributes: Sequence[Attribute], things: Sequence[int], decided: Schema | None
) -> tuple[str, ...]:
    if not attributes:
        return ("No attributes: " + ("the records have no labels." if index.records else "there are no records."),)
    shared = sum(len({x.source for x in attribute.labels}) > 1 for attribute in attributes)
    sources = Counter(thing for thing, _ in set(zip(things, index.sources, strict=True)))
    common = sum(number > 1 for number in sources.values())
    lines = [
        f"Attributes: {len(attributes):,}, of which {shared:,} in several sources. "
        f"Labels: {len(index):,}. Records: {len(index.records):,}. Sources: {len(index.sizes):,}."
    ]
    if len(index.sizes) > 1:
        lines.append(f"Things in several sources: {common:,}." if common else "No thing was found in two sources.")
    if absent := [key for key in (decided.names() if decided else ()) if key not in index.number]:
        source, label = absent[0]
        lines.append(f"Labels of your schema that no record has: {len(absent):,}, such as {label!r} of {source}.")
    return tuple(lines)
