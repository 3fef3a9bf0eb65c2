"""The paper's queries, put to a shard's node table: which pages are worth a closer look."""

from collections.abc import Collection
from typing import Final

import polars as pl
from msgspec import Struct

from gleanery.corpus.nodes import Gap
from gleanery.corpus.paths import Flag
from gleanery.corpus.shard import Shard
from gleanery.layout.visible_nodes import flagged
from gleanery.miners.records.model import QUERY_SIZE, Model, least_labels
from gleanery.miners.records.record_names import MAX_NAME, slug, spellings, title_parts
from gleanery.page.labels import label_pieces
from gleanery.page.pairs import LONGEST_FELLOW, loose_key, text_key

_KEY_START: Final = 6
_UNSEEN: Final = Flag.MENU | Flag.HIDDEN | Flag.IMAGE


class Hit(Struct, frozen=True, gc=False):
    """A page, with how many of the user's attributes and of all the model's labels it has."""

    page: int
    seeds: int
    known: int


def survey(model: Model, embedded: bool, task: tuple[Shard, list[int]]) -> list[Hit]:
    """The pages that could hold a data region, in what a reader sees or else in their embedded data."""
    shard, pages = task
    nodes = shard.nodes("text", "folded", "flags", "gap", "fork", "depth", pages=pages)
    text, key = pl.col("text"), pl.col("key")
    bare = (pl.col("fork") >= pl.col("depth")) | (flagged(Flag.LINK) & ~flagged(Flag.BOLD))
    in_prose = bare & (pl.col("gap") < Gap.LINE) & ~text.str.ends_with(":")
    punctuated = text.str.head(LONGEST_FELLOW).str.contains(r"[:：◎◆◇■□●○★☆※【]")
    likely = punctuated | pl.col("folded").str.contains(_starting(model.keys)).fill_null(False)
    nodes = nodes.filter(flagged(Flag.EMBEDDED) == embedded, ~flagged(_UNSEEN), ~in_prose, likely | embedded)
    wanted = model.keys
    found = [(own, key) for own in nodes["text"].unique().to_list() for key in _keys(own, embedded) if key in wanted]
    counts = (
        nodes.join(pl.DataFrame(found, {"text": pl.String, "key": pl.String}, orient="row"), on="text")
        .with_columns(
            seed=key.replace_strict(model.seeds, default=None, return_dtype=pl.Int32) if model.seeds else None
        )
        .group_by("page")
        .agg(seeds=pl.col("seed").drop_nulls().n_unique(), known=key.n_unique())
    )
    least = max(1, model.least - bool(model.type or model.counts_values))
    enough = (pl.col("seeds") >= least) | (pl.col("known") >= least_labels(QUERY_SIZE))
    return [Hit(*row) for row in counts.filter(enough).sort("page").iter_rows()]


def _keys(text: str, embedded: bool) -> list[str]:
    return [text_key(piece, embedded) for piece in label_pieces(text) if len(piece) <= LONGEST_FELLOW]


def _starting(keys: Collection[str]) -> str:
    """A pattern for folded text whose first word starts a key. Keys have only letters, digits and marks."""
    words = sorted({key[:size] for key in keys for size in range(1, _KEY_START)})
    starts = sorted({key[:_KEY_START] for key in keys if len(key) >= _KEY_START})
    return "^(?:" + "|".join([f"(?:{'|'.join(words)})[0-9s]*(?: |$)", *starts]) + ")"


def subjects(task: tuple[Shard, list[int]]) -> dict[int, tuple[str, ...]]:
    """For each page, the `spellings` of whatever could be its subject. It errs toward too many."""
    shard, pages = task
    nodes = shard.nodes("text", "flags", "heading", pages=pages)
    nodes = nodes.filter(
        flagged(Flag.TITLE | Flag.BOLD | Flag.HEADING | Flag.CAPTION), ~flagged(_UNSEEN | Flag.EMBEDDED)
    )
    tops = nodes.filter(pl.int_range(pl.len()).over("page", "heading") < 3, pl.col("heading") <= 2)
    found = {page: spellings(slug(url)) for page, url in shard.pages(pages)["page", "url"].rows()}
    for page, text, flags in tops.select("page", "text", "flags").iter_rows():
        for part in title_parts(text).values() if flags & Flag.TITLE else [text]:
            found[page] |= spellings(part[:MAX_NAME])
    return {page: tuple(sorted(keys)) for page, keys in found.items()}


def declaring(type: str, task: tuple[Shard, list[int]]) -> list[int]:
    """The pages that embed an item of a type, such as schema.org's Product for "products"."""
    shard, pages = task
    paths = shard.paths("tail", "flags").with_row_index("path_row").filter(flagged(Flag.EMBEDDED))
    rows = [
        row
        for row, tail, _ in paths.iter_rows()
        if loose_key(type) in map(loose_key, tail.rpartition("embedded-data")[2].partition(">")[0].split("."))
    ]
    nodes = shard.nodes("path_row", pages=pages) if rows else None
    return [] if nodes is None else sorted(set(nodes.filter(pl.col("path_row").is_in(rows))["page"]))
