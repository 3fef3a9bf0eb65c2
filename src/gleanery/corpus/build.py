"""A worker's part of `add`: a batch of raw pages in, one shard on disk out."""

from collections.abc import Callable
from typing import Final

import polars as pl
from xxhash import xxh3_64_hexdigest

from gleanery.corpus import document
from gleanery.corpus.batch import SMALL_SOURCE, Batch
from gleanery.corpus.page import MAX_TAGS, RawPage, Skip, host
from gleanery.corpus.shard import Shard
from gleanery.corpus.tables import tabulate

__all__ = ["Batch", "build"]

_PAGES: Final = pl.Schema(
    {
        "id": pl.String,
        "url": pl.String,
        "site": pl.String,
        "date": pl.String,
        "base": pl.String,
        "size": pl.UInt32,
        "source": pl.String,
        "origin": pl.String,
        "digest": pl.UInt64,
    }
)


def build(batch: Batch, starting: Callable[[int | None], None] = lambda page: None) -> list[tuple[str, Skip]]:
    """Write the batch's shard, if any page is worth keeping, and give the pages that were not.

    `starting` is called with each page's index before it is parsed, and with None after the last.
    """
    rows, texts, trees, skips = [], [], [], []
    indexed = batch.use != "skimming" or sum(len(page.body) for _, page in batch.pages) < SMALL_SOURCE
    for index, (source, page) in enumerate(batch.pages):
        starting(index)
        try:
            kept = _read(source, page, indexed)
        except Exception as error:  # Whatever a page makes a library raise, it must cost only that page.
            kept = Skip(page.url, f"could not be parsed ({type(error).__name__})", damage=True)
        if isinstance(kept, Skip):
            skips.append((source, kept))
        else:
            rows.append(kept[0])
            texts.append(kept[1])
            trees.append(kept[2])
    starting(None)
    if rows:
        Shard(batch.folder).write(
            {
                "pages": pl.DataFrame(rows, _PAGES, orient="row").with_row_index("page"),
                **(tabulate(trees) if indexed else {}),
                "html": pl.Series("html", texts, pl.Binary).cast(pl.String).to_frame().with_row_index("page"),
            },
            is_kept=batch.use == "keeping",
        )
    return skips


def _read(source: str, page: RawPage, indexed: bool) -> tuple[tuple[object, ...], bytes, bytes] | Skip:
    """The page's row of `pages`, its HTML, and if it is to be `indexed` its tree as XML."""
    html, encoded = document.transcode(page)
    if _is_binary(html):
        return Skip(page.url, "not text, or UTF-16 without a byte-order mark")
    if len(html) > MAX_TAGS and html.count("<") > MAX_TAGS:
        return Skip(page.url, f"over {MAX_TAGS:,} tags", damage=True)
    url = base = page.url
    xml = b""
    if indexed or page.folder is not None or b"<base" in encoded or b"<BASE" in encoded:
        tree = document.parse(html)
        if tree.root is None or not any(tree.root.stripped_strings):
            return Skip(page.url, "no text")
        url = (page.folder is not None and document.own_url(tree, html, page.saved_from)) or page.url
        base, xml = document.base_url(tree, url), document.as_xml(tree.root) if indexed else b""
    site, content = host(url) or page.folder or "unknown", page.digest()
    name = xxh3_64_hexdigest(url.encode(), content)
    return (name, url, site, page.date, base, len(page.body), source, page.origin, content), encoded, xml


def _is_binary(html: str) -> bool:
    """Real pages have a stray NUL now and then, but among tags."""
    head = html[:1024]
    return "\0" in head and (head.count("\0") > len(head) // 10 or not head.lstrip().startswith("<"))
