"""From attributes to columns: a column's name must be true of every value under it."""

from msgspec.structs import replace

from gleanery.miners.schema import Attribute, Label, Schema
from gleanery.miners.schema.attributes import MIN_NAME_SHARE
from gleanery.text.fold import squash
from gleanery.text.keys import numerals, typed_key


def split_by_number(schema: Schema, given: Schema) -> Schema:
    """Gives a column of its own to a label that contradicts its attribute's name, unless the user put it there.

    "Population (1990)" may stand under "Population", but not under "Population (2021)".
    """
    decided = given.names()
    taken = {attribute.name.casefold() for attribute in schema.attributes}
    fixed = set(decided.values())
    columns = []
    for found in schema.attributes:
        attribute = found if found.name in fixed else _under_a_general_name(found, taken)
        taken.add(attribute.name.casefold())
        kept, moved = [], dict[object, list[Label]]()
        for x in attribute.labels:
            if (x.source, x.label) in decided or not _contradicts(x.label, attribute.name):
                kept.append(x)
            else:
                moved.setdefault(tuple(numerals(x.label)) or typed_key(x.label), []).append(x)
        columns.append(replace(attribute, labels=tuple(kept)))
        for labels in moved.values():
            name = labels[0].label
            while name.casefold() in taken:
                name = f"{name} ({labels[0].source})"
            taken.add(name.casefold())
            columns.append(Attribute(name, tuple(labels)))
    return replace(schema, attributes=tuple(columns))


def _under_a_general_name(attribute: Attribute, taken: set[str]) -> Attribute:
    """Named by a common label without a number, if it has one and needs one."""
    if not any(_contradicts(x.label, attribute.name) for x in attribute.labels):
        return attribute
    least = MIN_NAME_SHARE * attribute.labels[0].records
    general = (x.label for x in attribute.labels if x.records >= least and not numerals(x.label))
    return replace(attribute, name=next((name for name in general if name.casefold() not in taken), attribute.name))


def _contradicts(label: str, name: str) -> bool:
    """Whether the two have other numbers, or differ only in a sign, as "Rh+" and "Rh-" do."""
    if squash(label) == squash(name):
        return typed_key(label) != typed_key(name)
    ours, theirs = set(numerals(label)), set(numerals(name))
    return bool(ours and theirs) and ours != theirs
