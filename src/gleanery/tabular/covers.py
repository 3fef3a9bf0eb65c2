"""Telling a workbook's cover sheet from its data."""

from collections.abc import Sequence
from typing import Final

from gleanery.tabular.grid import Line
from gleanery.text.fold import fold
from gleanery.text.languages.spreadsheets import COVER_LABELS, COVER_NAMES

MIN_SCORE: Final = 2
"""A cover has one strong sign or two weak ones. A short table of examples has at most one weak sign."""


def is_cover(name: str, lines: Sequence[Line], widest: int) -> bool:
    """Whether a sheet only describes its workbook, whose widest sheet has `widest` columns."""
    columns = width(lines)
    first_cells = [line.filled[min(line.filled)] for line in lines]
    header = lines[0].filled.values()
    is_named_as_cover = fold(name) in COVER_NAMES
    if columns > 2:
        return is_named_as_cover and columns < widest
    has_cover_labels = 2 * sum(map(_is_cover_label, first_cells)) >= max(len(lines), 3)
    is_narrower = columns < widest
    starts_with_title = len(header) == 1 and (" " in first_cells[0] or columns > 1)
    starts_with_value = not all(any(map(str.isalpha, cell)) for cell in header)
    return 2 * (is_named_as_cover + has_cover_labels) + is_narrower + starts_with_title + starts_with_value >= MIN_SCORE


def width(lines: Sequence[Line]) -> int:
    """The most filled cells that a line has."""
    return max(len(line.filled) for line in lines)


def _is_cover_label(text: str) -> bool:
    return text.endswith((":", "：")) or fold(text).partition(" ")[0] in COVER_LABELS
