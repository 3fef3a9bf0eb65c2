"""From a shard's pages, written out as XML, to its tables of nodes, paths and cells."""

from contextlib import suppress
from typing import Final

import numpy as np
import polars as pl

from gleanery.corpus import document, grid, paths
from gleanery.corpus.nodes import SHORT, Gap
from gleanery.corpus.tokens import Indexes, Tokens, distinct
from gleanery.corpus.tree import Tree, between
from gleanery.text.fold import fold_column
from gleanery.text.vocabularies import BLOCK_TAGS

_INVISIBLE: Final = "[\x7f-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]+"
"""The other control characters are not written as XML."""


def tabulate(pages: list[bytes]) -> dict[str, pl.DataFrame]:
    """`nodes`, `paths` and `cells`, as `Shard` describes them."""
    tokens = Tokens(pages)
    tree, texts = Tree(tokens), _tidy(tokens.texts)
    is_node = np.append((texts["text"] != "").to_numpy()[:-1], True)
    at = np.flatnonzero(is_node.take(tokens.text))
    cells, cell = grid.place(tree, at)
    path_table, path_row = _paths(tree, tree.holder.take(at))
    fork, outermost = tree.forks(at)
    page, anchor = tree.page(at), tree.innermost(("a", "img"), at)
    shown = texts.select("text", "folded")[tokens.text.take(at)]
    columns = {
        "path_row": path_row.astype(np.uint32),
        "fork": fork.astype(np.uint16),
        "gap": _gaps(tokens, texts, at),
        "nth": tree.elder_siblings(outermost).astype(np.uint32),
        "cell": cell,
        "page": page.astype(np.uint32),
        # The last token is what follows the last tag, and has no link.
        "link": tokens.link.gather(tokens.tag.take(anchor)),
        "text": shown["text"],
        "node": (np.arange(len(at)) - page.searchsorted(np.arange(len(pages))).take(page)).astype(np.uint32),
        "folded": shown["folded"],
    }
    return {"nodes": pl.DataFrame(columns), "paths": path_table, "cells": cells}


def tabulate_html(html: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """The same for some rows of a shard's `html`. The pages keep their numbers."""
    made = tabulate([_xml_of(html["html"].item(n)) for n in range(len(html))])
    for name in ("nodes", "cells"):
        made[name] = made[name].with_columns(page=html["page"].gather(made[name]["page"]))
    return made


def _xml_of(html: str) -> bytes:
    # Whatever a page makes a library raise, it must cost only that page.
    with suppress(Exception):
        if (root := document.parse(html).root) is not None:
            return document.as_xml(root)
    return b"<html></html>"


def _tidy(raw: pl.Series) -> pl.DataFrame:
    """Each text as a browser shows it, folded too, and whether space was cut from its ends."""
    shown = raw.str.replace_all(_INVISIBLE, "")
    text = shown.str.strip_chars().str.replace_all(r"\s{2,}|[^\S ]", " ")
    size = shown.str.len_bytes()
    return pl.DataFrame(
        {
            "text": text,
            "folded": fold_column(pl.select(pl.when(text.str.len_chars() <= SHORT).then(text)).to_series()),
            "space_before": shown.str.strip_chars_start().str.len_bytes() < size,
            "space_after": shown.str.strip_chars_end().str.len_bytes() < size,
        }
    )


def _gaps(tokens: Tokens, texts: pl.DataFrame, at: Indexes) -> np.ndarray:
    """The widest gap on the way to each node from the one before."""
    name = tokens.tags.name
    of_tag = name.is_in(list(BLOCK_TAGS)).to_numpy() * Gap.BLOCK + (name == "br").to_numpy() * Gap.LINE
    after = np.maximum(of_tag.astype(np.uint8).take(tokens.tag), texts["space_after"].to_numpy().take(tokens.text))
    before = texts["space_before"].to_numpy().take(tokens.text.take(at))
    return np.asarray(np.maximum(between(np.maximum, after, at), before))


def _paths(tree: Tree, elements: Indexes) -> tuple[pl.DataFrame, Indexes]:
    """The table of these elements' paths, and the row of each."""
    steps, step_of_tag = paths.steps(tree.tokens.tags)
    chains = tree.chains(pl.Series([step.text for step in steps]).hash().gather(step_of_tag))
    known: dict[int, paths.Path] = {}

    def path(element: int) -> paths.Path:
        # No recursion: a function that refers to itself would keep the shard's tokens until a garbage collection.
        unknown = []
        while tree.level.item(element) and chains.item(element) not in known:
            unknown.append(element)
            element = tree.holder.item(element)
        found = known[chains.item(element)] if tree.level.item(element) else paths.ROOT
        for inner in reversed(unknown):
            found = known[chains.item(inner)] = paths.Path(found, steps[step_of_tag.item(tree.tokens.tag.item(inner))])
        return found

    first, rows = distinct(pl.Series(chains.take(elements)))
    return paths.table([path(element) for element in elements[first].tolist()]), rows
