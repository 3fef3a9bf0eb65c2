"""A wrapper in words, for the summary and the pattern file."""

from collections.abc import Sequence

from gleanery.templates.fields import Field
from gleanery.templates.wrappers import Wrapper

_SIDES = {"before": "after", "after": "before", "header": "under", "inside": "beside"}


def in_words(wrapper: Wrapper, columns: Sequence[str]) -> str:
    """Such as "a row for each page: name in <h1>; town after “town”"."""
    template = wrapper.template
    items = f"a row for each <{template.selector}>" if template.is_list else "a row for each page"
    placed = [(name, match) for name, match in zip(columns, wrapper.matches, strict=True) if match]
    foreign = [name for name, match in placed if match.foreign]
    spelling = f", with its own spelling of {' and '.join(foreign)}" if foreign else ""
    fields = (f"{name} {' or '.join(map(field_in_words, match.fields))}" for name, match in placed)
    return f"{items}{spelling}: {'; '.join(fields)}"


def field_in_words(field: Field) -> str:
    """Where a field's value is."""
    locator, cut = field.locator, field.cut
    parts = [
        f"{_SIDES[locator.side]} “{locator.label}”" if locator.label else "",
        f"in column {locator.column + 1}" if locator.column is not None else "",
        "in the embedded data" if locator.embedded else f"in <{locator.selector}>" if locator.selector else "",
        f"(match {locator.nth + (locator.nth > 0)})" if locator.nth else "",
        f"as its {locator.attribute}" if locator.attribute else "",
        "above the item" if locator.outside else "",
        f"from {cut.left!r}" if cut.left else "",
        f"up to {cut.right!r}" if cut.right else "",
        "by its shape" if cut.pattern else "",
    ]
    return " ".join(filter(None, parts)) or "as the whole item"
