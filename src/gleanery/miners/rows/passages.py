"""Passages, the texts that DIPRE works on: a page's HTML, or its blocks of running text."""

import html
import re
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import Final

import polars as pl

from gleanery.corpus.nodes import Gap
from gleanery.corpus.paths import Flag
from gleanery.corpus.shard import Shard
from gleanery.layout.visible_nodes import flagged, lines, visible
from gleanery.matching.columns import Column, Relation
from gleanery.miners.rows.dipre import CONTEXT, TextOccurrence, TextPattern
from gleanery.miners.rows.extractions import Extraction
from gleanery.page.places import CONTEXT as PLACE_CONTEXT
from gleanery.page.view import PageInfo
from gleanery.results import Place
from gleanery.templates.fields import Cells
from gleanery.text.fold import fold
from gleanery.text.languages.lists import SENTENCE_OPENERS

LONGEST_MIDDLE: Final = {True: 300, False: 60}
"""In markup, and in running text."""
MAX_PASSAGES: Final = 300
"""With known rows, for each site in a shard. Brin too took a sample, once he had thousands of rows."""

_OPENER: Final = re.compile(rf"(?:{'|'.join(SENTENCE_OPENERS)}) (?=[^a-z])")


def _passages(shard: Shard, pages: Collection[int] | None, in_markup: bool, words: Sequence[str] = ()) -> pl.DataFrame:
    """`text`, its first `node` and that node's `tail`, the texts that markup sets `apart` in it, and its page.

    With `words`, it may leave out the running text that has none of them.
    """
    if in_markup:
        texts = shard.html(pages).select("page", text=pl.col("html").str.replace_all(r"\s{2,}|[^\S ]", " "))
        texts = texts.with_columns(node=pl.lit(0), tail=pl.lit(""), apart=pl.lit([], pl.List(pl.String)))
    else:
        nodes = visible(shard.nodes("node", "text", "gap", "flags", "tail", pages=pages)).filter(~flagged(Flag.MENU))
        if words:
            line = (pl.col("gap") >= Gap.LINE).cum_sum()
            nodes = nodes.filter(line.is_in(line.filter(pl.col("text").str.contains("|".join(words))).implode()))
        texts = lines(nodes, "node", "tail")
        marked = nodes.with_row_index("row").filter(flagged(Flag.LINK | Flag.ITALIC | Flag.BOLD))
        start = texts["start"].gather(texts["start"].search_sorted(marked["row"], side="right") - 1)
        apart = marked.group_by(start).agg(apart="text")
        texts = texts.filter(pl.col("text").str.len_bytes() > 12).join(apart, "start", "left", maintain_order="left")
    return texts.join(shard.pages(pages).select("page", *PageInfo.__struct_fields__), on="page", maintain_order="left")


@cache
def _plain_letters() -> dict[str, str]:
    letters = {chr(code): fold(chr(code)) for code in range(0xC0, 0x250)}
    return {a: b for a, b in letters.items() if len(b) == 1 and a != b} | dict(zip("‘’“”–—", "''\"\"--", strict=True))


def _plain(texts: pl.Expr) -> pl.Expr:
    """Without case, accents or curly quotes, and of the same length."""
    return texts.str.replace_many(_plain_letters()).str.to_lowercase()


def wanted(relation: Relation, known: Sequence[Cells]) -> pl.DataFrame:
    """The rows that have every value, as `find_occurrences` takes them."""
    complete = [cells for cells in known if all(cells)]
    texts = {f"v{n}": [cells[n][0] for cells in complete] for n in range(len(relation.columns))}
    return pl.DataFrame(texts, dict.fromkeys(texts, pl.String)).select(_plain(pl.all())).with_row_index("row")


def find_occurrences(
    relation: Relation, rows: pl.DataFrame, in_markup: bool, task: tuple[Shard, Collection[int] | None]
) -> list[TextOccurrence]:
    """Where all the values of a known row stand close together."""
    columns = rows.columns[1:]
    if rows.is_empty():
        return []
    key, plain = columns[relation.anchor], pl.col("plain")
    passages = _passages(*task, in_markup).select("text", "url", "site", plain=_plain(pl.col("text")))
    found = (
        passages.with_columns(
            plain.str.extract_many(rows[key].unique().implode(), overlapping=True).list.unique().list.sort().alias(key)
        )
        .explode(key)
        .join(rows, on=key, maintain_order="left_right")
        .filter(*(plain.str.contains(pl.col(column), literal=True) for column in columns))
        .filter(pl.int_range(pl.len()).over("site", "row") < 10)
        .filter(pl.int_range(pl.len()).over("site") < MAX_PASSAGES)
    )
    return [
        occurrence
        for row, url, text, lowered, *values in found.select("row", "url", "text", "plain", *columns).iter_rows()
        for occurrence in _occurrences(row, url, text, lowered, values, LONGEST_MIDDLE[in_markup])
    ]


def _spans(text: str, value: str) -> Iterator[tuple[int, int]]:
    for match in re.finditer(re.escape(value), text):
        start, end = match.span()
        if not re.match(r"[a-z\d]{2}", text[max(0, start - 1) : start + 1] * (start > 0)) and not re.match(
            r"[a-z\d]{2}", text[end - 1 : end + 1]
        ):
            yield start, end


def _occurrences(
    row: int, url: str, text: str, plain: str, values: list[str], longest: int
) -> Iterator[TextOccurrence]:
    spans = sorted((*span, n) for n, value in enumerate(values) for span in _spans(plain, value))
    for start in range(len(spans) - len(values) + 1):
        run = spans[start : start + len(values)]
        order = tuple(n for _, _, n in run)
        if len(set(order)) == len(values) and all(0 < b[0] - a[1] <= longest for a, b in pairwise(run)):
            middles = tuple(text[a[1] : b[0]] for a, b in pairwise(run))
            first, last = run[0][0], run[-1][1]
            yield TextOccurrence(
                row, order, url, text[max(0, first - CONTEXT) : first], middles, text[last : last + CONTEXT]
            )


def match(
    relation: Relation,
    patterns: Sequence[tuple[str, TextPattern]],
    task: tuple[Shard, Collection[int] | None],
    most: int | None = None,
) -> list[Extraction]:
    """The rows that the patterns read on some pages of a shard, each in all passages or in at `most` so many."""
    found: list[Extraction] = []
    for in_markup in sorted({pattern.in_markup for _, pattern in patterns}):
        words = [pattern.longest_word() for _, pattern in patterns if pattern.in_markup == in_markup]
        passages = _passages(*task, in_markup, words if all(words) else ())
        for name, pattern in patterns:
            if pattern.in_markup == in_markup:
                likely = _likely(pattern, passages)
                read = _match_one(name, pattern, likely.gather_every(1 + len(likely) // most) if most else likely)
                found += (
                    one for one in read if in_markup or all(map(_could_be, relation.columns, one.cells, strict=True))
                )
    return found


def _could_be(column: Column, cell: tuple[str, ...]) -> bool:
    return len(cell[0]) <= 4 * column.longest + 60 and (not column.wordy or any(map(str.isalpha, cell[0])))


_regex = lru_cache(maxsize=2**10)(TextPattern.regex)


def _likely(pattern: TextPattern, passages: pl.DataFrame) -> pl.DataFrame:
    """The passages with the pattern's literal parts in their order. Each search leaves fewer to the slower next."""
    literals = [re.split(r"\d+", text) for text in (pattern.prefix, *pattern.middles, pattern.suffix)]
    longest = max(chain.from_iterable(literals), key=len)
    passages = passages.filter(pl.col("url").str.starts_with(pattern.url_prefix))
    passages = passages.filter(pl.col("text").str.contains(longest, literal=True))
    # All of Unicode's digits take long to compile, and a looser test does no harm here.
    in_order = ".+".join(r"[^\x00-/:-\x7f]+".join(map(pl.escape_regex, pieces)) for pieces in literals)
    return passages.filter(pl.col("text").str.contains(in_order)) if len(passages) else passages


def _match_one(name: str, pattern: TextPattern, passages: pl.DataFrame) -> Iterator[Extraction]:
    for text, node, tail, apart, *page in passages["text", "node", "tail", "apart", *PageInfo.__struct_fields__].rows():
        for found in _regex(pattern).finditer(text):
            cells, places = [], []
            for n in sorted(pattern.order):
                start, end = found.span(f"v{n}")
                if not pattern.in_markup:
                    start, end = _snap(text, start, end, apart or [], pattern.order.index(n), len(pattern.order))
                value = html.unescape(text[start:end]).strip() if pattern.in_markup else text[start:end]
                cells.append((value,) if value else ())
                places.append(
                    Place(
                        node,
                        tail,
                        text[max(0, start - PLACE_CONTEXT) : start].strip(),
                        text[end : end + PLACE_CONTEXT].strip(),
                    )
                )
            if all(cells):
                yield Extraction(tuple(cells), tuple(places), PageInfo(*page), name)


def _snap(text: str, start: int, end: int, apart: list[str], position: int, count: int) -> tuple[int, int]:
    """The outer end of a row's first or last value is a guess. A link or italics that ends at its inner end knows."""
    is_first, is_last = position == 0, position == count - 1
    for marked in sorted(apart, key=len, reverse=True):
        if is_first and text.endswith(marked, 0, end):
            return end - len(marked), end
        if is_last and text.startswith(marked, start):
            return start, start + len(marked)
    opens_sentence = is_first and (start == 0 or text[max(0, start - 2)] in ".!?")
    opener = _OPENER.match(text, start, end) if opens_sentence else None
    return opener.end() if opener else start, end
