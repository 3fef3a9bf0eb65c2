"""CSV, TSV and the like: finding the separator, and refusing a line whose cells may have shifted."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from gleanery.errors import InputError
from gleanery.tabular import grid
from gleanery.tabular.grid import Line
from gleanery.tabular.table import Table, unguard

_SEPARATORS = {"\t": "tab", ";": "semicolon", ",": "comma", "|": "bar"}
"""On a tie, the first wins: a semicolon is less likely than a comma to be part of every line's text."""
_NONE = "\x1f"
"""The separator of a file with one column."""
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*(?=[\r\n])', re.IGNORECASE)
_TITLE = re.compile(r'(?:[^,;\t"\r\n]+, )+[^,;\t"\r\n]+(?=(?:\r?\n){2,}[^,\r\n]*,[^ ])')
"""A title such as "Films, as of May", above an empty line and a header with no space after its commas."""
_MARKDOWN = re.compile(r"```\w*\s*|\|(?: *:?-{3,}:? *\|)+\s*")
"""The fence around a pasted table, and the rule under its header."""
_NUMBER = re.compile(r"[-+]?[$€£¥]? ?\d[\d. ]*(?:,\d{3})*(?:[,.]\d+)? ?[%$€£¥]?")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def read(text: str, name: str) -> Table:
    """The table in `text`, which is the file `name`."""
    csv.field_size_limit(max(csv.field_size_limit(), min(len(text), 2**31 - 1)))
    if declared := _DECLARED.match(text):
        text, separator = text[declared.end() :], declared[1]
    else:
        text = text[title.end() :] if (title := _TITLE.match(text)) else text
        separator = _separator(text, name)
    return grid.to_table(_unshifted(_lines(text, separator, name), separator, name), name, "line")


def _lines(text: str, separator: str, name: str, *, strict: bool = True) -> Iterator[Line]:
    for line in grid.lines(_records(text, separator, name, strict)):
        if (separator == "|" or line.cells[0].startswith("`")) and _MARKDOWN.fullmatch(separator.join(line.cells)):
            continue
        line.filled.update({at: unguard(cell) for at, cell in line.filled.items() if cell[0] == "'"})
        yield line


def _records(text: str, separator: str, name: str, strict: bool) -> Iterator[tuple[int, list[str]]]:
    # A space after a closing quote is a stray space like any other, and the csv module would refuse it.
    stray = re.compile(rf'(?<!")" +(?={re.escape(separator)}|[\r\n]|$)')
    physical = (stray.sub('"', line[0]) if '" ' in line[0] else line[0] for line in _LINE.finditer(text))
    reader = csv.reader(physical, delimiter=separator, skipinitialspace=True, strict=strict)
    number = 1
    try:
        for cells in reader:
            yield number, cells
            number = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"{name}, line {number}: a cell opens with a quote and does not end with one. "
            'Put quotes around the whole cell, and write a quote inside it as ""'
        ) from None


def _separator(text: str, name: str) -> str:
    samples = {mark: list(islice(_lines(text, mark, name, strict=False), grid.SAMPLE)) for mark in _SEPARATORS}
    fits = {mark: _fit(text, mark, sample) for mark, sample in samples.items()}
    best = max(fits, key=fits.__getitem__)
    if not fits[best][0]:
        return _NONE
    sample = samples[best]
    if best == "," and _is_decimal_column(sample):
        return _NONE
    is_under_one_cell = grid.first_full_line(sample) == 1 and len(sample[0].cells) == 1 and not sample[1].after_gap
    if is_under_one_cell and (not fits[best][1] or grid.header_index(sample) == 0):
        raise InputError(
            f"{name}, line {sample[0].number}: {sample[0].cells[0][:60]!r} may be a title or the only column's name, "
            f"as the lines under it hold a {_SEPARATORS[best]}. Remove the title, name every column, "
            "or put quotes around the values"
        )
    return best


def _is_decimal_column(sample: list[Line]) -> bool:
    """Whether the commas only divide numbers under a single name, as in "Price" over "12,50"."""
    return len(sample[0].cells) == 1 and all(_NUMBER.fullmatch(",".join(line.cells)) for line in sample[1:])


def _fit(text: str, mark: str, sample: list[Line]) -> tuple[float, bool, float]:
    """How well `mark` divides the sample, to be compared in order.

    Whether it divides the header; whether it does so with no space after it, unlike prose; and the share of all
    lines that get as many cells as the header.
    """
    table = sample[grid.first_full_line(sample) :] if sample else []
    if not table or len(table[0].cells) < 2:
        return 0, False, 0
    header = next(islice(_LINE.finditer(text), table[0].number - 1, None))[0]
    tight = mark == "\t" or re.search(rf"{re.escape(mark)}(?! )", header) is not None
    # A bar with spaces around it joins a label to its parent's, as in "Area | Total".
    if mark == "|" and not tight and any(len(line.cells) != len(table[0].cells) for line in table):
        return 0, False, 0
    return 1, tight, sum(len(line.cells) == len(table[0].cells) for line in table) / len(sample)


def _unshifted(lines: Iterator[Line], separator: str, name: str) -> Iterator[Line]:
    """`lines`, or an error at one with more cells than the header: an unquoted separator has shifted its cells."""
    sample = list(islice(lines, grid.SAMPLE))
    top = grid.header_index(sample)
    yield from sample[: top + 1]
    body = sample[top + 1 :]
    if not body:
        return
    named = len(sample[top].cells)
    # Some programs end every row with a separator, and not the header.
    trailing = len(body) > 1 and len({len(line.cells) for line in body}) == 1
    allowed = max(named, len(body[0].cells)) if trailing else named
    for line in chain(body, lines):
        if len(line.cells) > allowed or max(line.filled) >= named:
            raise InputError(
                f"{name}, line {line.number} has {len(line.cells)} cells, and the header on line {sample[top].number} "
                f"has {named}. Put quotes around a value that holds a {_SEPARATORS.get(separator, 'separator')}"
            )
        yield line
