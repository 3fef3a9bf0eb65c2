"""`info` and `remove`: what a corpus holds, and taking some of it out."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Final

import polars as pl
from msgspec import Struct

from gleanery.corpus.page import host
from gleanery.corpus.repair import set_aside_damage
from gleanery.corpus.store import Skipped, Store, is_corpus, writing
from gleanery.errors import CorpusError, InputError, UsageError

LISTED: Final = 30
"""Sites or sources in `Info.lines`: about a screen."""
_EXAMPLES: Final = 3


class SourceInfo(Struct, frozen=True):
    """One thing that was added."""

    pages: int
    """How many of the corpus's pages it brought."""
    skipped: dict[str, Skipped]
    """By reason, when it was last read."""


class Info(Struct, frozen=True):
    """What a corpus holds. Pages are those that a question reads."""

    format: int
    pages: int
    superseded: int
    """Older versions and repeats of those pages, and pages whose address is gone."""
    size: int
    """Bytes on disk."""
    sites: dict[str, int]
    """The pages of each site, largest first."""
    sources: dict[str, SourceInfo]

    def lines(self, everything: bool = False) -> Iterator[str]:
        """For people. Long lists are cut, unless `everything` is wanted."""
        limit = None if everything else LISTED
        yield f"Format: {self.format}"
        yield f"Size:   {self.size / 1e6:,.1f} MB"
        yield f"Pages:  {self.pages:,}" + (f" (and {self.superseded:,} superseded)" if self.superseded else "")
        yield f"Sites:  {len(self.sites):,}"
        yield from (f"{pages:>10,}  {site}" for site, pages in list(self.sites.items())[:limit])
        yield from _more(len(self.sites), limit)
        yield f"Sources: {len(self.sources):,}"
        # Damaged sources come first, so that a shortened list still shows them.
        sources = sorted(self.sources.items(), key=lambda item: not any(s.damage for s in item[1].skipped.values()))
        for name, source in sources[:limit]:
            yield f"{source.pages:>10,}  {name}"
            for reason, skipped in source.skipped.items():
                yield f"{'':12}skipped {skipped.count:,}: {reason}" + (" (pages may be lost)" if skipped.damage else "")
                yield from (f"{'':16}{page}" for page in skipped.names[: None if everything else _EXAMPLES])
        yield from _more(len(sources), limit)


def _more(count: int, limit: int | None) -> Iterator[str]:
    if limit is not None and count > limit:
        yield f"{'':12}and {count - limit:,} more; --all lists them"


def info(folder: Path) -> Info:
    """Count the corpus's pages."""
    store = Store(folder)
    pages = store.all_pages()
    sites, sources = (Counter(pages.filter("live")[name]) if len(pages) else Counter() for name in ("site", "source"))
    return Info(
        store.manifest.format,
        sites.total(),
        len(pages) - sites.total(),
        store.size(),
        dict(sorted(sites.items(), key=lambda item: (-item[1], item[0]))),
        {name: SourceInfo(sources[name], tally.skipped) for name, tally in store.manifest.sources.items()},
    )


def remove(folder: Path, names: Sequence[str | os.PathLike[str]]) -> int:
    """Delete the pages of these sites and sources, and give their number. One unknown name, and nothing is deleted."""
    if not names:
        raise UsageError("name a site or a source to remove")
    if not is_corpus(folder):
        raise CorpusError(f"{folder} {'is not a corpus' if folder.exists() else 'does not exist'}")
    with writing(folder) as store:
        tables = set_aside_damage(store, store.manifest.sources.keys())
        sites = {site for table in (store.all_pages(), *tables) if len(table) for site in table["site"].unique()}
        known = {"site": sites, "source": set(store.manifest.sources)}
        meant = [_site_or_source(os.fspath(name), known) for name in names]
        unwanted = pl.any_horizontal(pl.col(column) == value for column, value in meant)
        removed = store.remove(unwanted) + sum(len(table.filter(unwanted)) for table in tables)
        for column, value in meant:
            if column == "source":
                store.manifest.sources.pop(value, None)
        return removed


def _site_or_source(name: str, known: dict[str, set[str]]) -> tuple[str, str]:
    """The site or source that a name stands for. A name as `info` prints it comes first."""
    path = os.path.abspath(Path(name).expanduser()) if name else ""  # noqa: PTH100
    # Only a site's root URL stands for the site. The URL of one page must not remove all the others.
    whole_site = host(name) if name.rstrip("/").count("/") == 2 and "?" not in name else ""
    spellings = (("site", name), ("source", name), ("source", path), ("site", name.lower()), ("site", whole_site))
    for column, value in spellings:
        if value in known[column]:
            return column, value
    near = get_close_matches(name, sorted(known["site"] | known["source"]), n=1)
    hint = f"the nearest is {near[0]}" if near else "`gleanery info` lists them"
    raise InputError(f"the corpus has no site or source {name}; {hint}. Nothing was removed")
