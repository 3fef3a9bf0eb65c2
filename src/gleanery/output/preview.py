"""The top of a table, for people: as text for a terminal, and as HTML for a notebook."""

from collections.abc import Sequence
from html import escape
from itertools import islice
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size

from gleanery.output.terminal import printable
from gleanery.output.view import View, shown
from gleanery.results import Row
from gleanery.text.wording import counted

_GAP = "  "
_NARROWEST = 18
"""A column is cut no shorter than this to make room for another."""
_LONGEST_TEXT = 200
_NOTEBOOK_COLUMNS = 20


class _Column(NamedTuple):
    texts: list[str]
    """The name, then the cells."""
    is_number: bool = False

    @property
    def width(self) -> int:
        return max(1, *map(cell_len, self.texts))


def as_text(view: View, rows: int, width: int) -> str:
    """The first `rows` rows, in as many columns as fit in `width`, and where there is room each row's source."""
    columns = _columns(view, rows)
    widths = _fit([column.width for column in columns], width)
    footer = _footer(view, rows, len(widths))
    sources = _Column(["(source)", *(_clean(_source(row)) for row in view.findings.rows[:rows])])
    room = width - sum(widths) - len(_GAP) * len(widths)
    if len(widths) == len(columns) and any(sources.texts[1:]) and room >= min(sources.width, _NARROWEST):
        columns, widths = [*columns, sources], [*widths, min(sources.width, room)]
    padded = [[_pad(text, size, c.is_number) for text in c.texts] for c, size in zip(columns, widths, strict=False)]
    lines = [_GAP.join(texts).rstrip() for texts in zip(*padded, strict=True)]
    rule = [_GAP.join("─" * size for size in widths)] if lines else []
    return "\n".join([*lines[:1], *rule, *lines[1:], footer])


def as_html(view: View, rows: int) -> str:
    """The first `rows` rows as a table, in which text stays text."""
    columns = _columns(view, rows)[:_NOTEBOOK_COLUMNS]
    sources = ["(source)", *(_clean(_source(row)) for row in view.findings.rows[:rows])]
    header, *body = zip(*(column.texts for column in columns), sources, strict=True)
    notes = "".join(f"<br>{escape(_clean(line))}" for line in view.findings.summary[:rows])
    # The classes keep a notebook from setting the text between two prices as a formula.
    return (
        f'<div class="tex2jax_ignore mathjax_ignore"><table><thead>{_html_row("th", header)}</thead>'
        f"<tbody>{''.join(_html_row('td', texts) for texts in body)}</tbody></table>"
        f"<small>{_footer(view, rows, len(columns))}{notes}</small></div>"
    )


def _html_row(tag: str, texts: Sequence[str]) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{escape(text)}</{tag}>' for text in texts) + "</tr>"


def _columns(view: View, rows: int) -> list[_Column]:
    """The columns that the first rows fill. In a sparse table, most of the others would be blank."""
    top = list(islice(view, rows))
    filled = {column for cells in top for column, cell in cells.items() if cell is not None}
    return [
        _Column(
            [_clean(column), *(_clean(shown(cells.get(column))) for cells in top)],
            view.kinds.get(column) in ("integer", "float"),
        )
        for column in view.columns
        if column in filled or len(view.columns) <= _NOTEBOOK_COLUMNS
    ]


def _fit(natural: list[int], room: int) -> list[int]:
    """Widths for the leading columns that fit. The widest give way first."""

    def total(widths: list[int], cap: int) -> int:
        return sum(min(width, cap) + len(_GAP) for width in widths) - len(_GAP)

    kept = natural[:1]
    while len(kept) < len(natural) and total(natural[: len(kept) + 1], _NARROWEST) <= room:
        kept.append(natural[len(kept)])
    cap = next((cap for cap in range(room, 1, -1) if total(kept, cap) <= room), 1)
    return [min(width, cap) for width in kept]


def _pad(text: str, width: int, to_the_right: bool) -> str:
    spare = width - cell_len(text)
    if spare < 0:
        return set_cell_size(text, width - 1) + "…"
    return " " * spare + text if to_the_right else text + " " * spare


def _clean(text: str) -> str:
    return printable(text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…")


def _source(row: Row) -> str:
    sites = list(dict.fromkeys(evidence.site or evidence.url for evidence in row.evidence))
    return f"{sites[0]} +{len(sites) - 1}" if len(sites) > 1 else "".join(sites)


def _footer(view: View, rows: int, columns: int) -> str:
    sizes = ((rows, len(view.findings.rows), "row"), (columns, len(view.columns), "column"))
    return ", ".join(f"{part:,} of " * (part < whole) + counted(whole, noun) for part, whole, noun in sizes)
