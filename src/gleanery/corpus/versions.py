"""Which version of each page is used: the one that its latest fetch gave.

A fetch that brings new content is a row of a shard's `pages`. The others, which found known content or no page at all,
are rows of the fetch log. An origin is what has versions: a URL, a form sent to a URL, or a saved page's file.
"""

from array import array
from typing import Final

import polars as pl
from xxhash import xxh3_64_intdigest

from gleanery.corpus.page import Gone, RawPage, Revisit, capture_name

FETCH_LOG: Final = pl.Schema({"origin": pl.String, "source": pl.String, "date": pl.String, "digest": pl.UInt64})
"""Each source's latest such fetch of an origin, in the order of reading. A null digest means that the page was gone."""


def mark_versions(pages: pl.DataFrame, log: pl.DataFrame) -> pl.DataFrame:
    """The pages, given oldest first, with more columns.

    order    its row number
    as_of    when it was last fetched, or is taken to have been
    newest   whether it is the last version of its origin
    gone     whether it is the last version, and its URL has answered 404 or 410 since
    live     whether a question reads it
    """
    pages = pages.with_row_index("order").with_columns(as_of=_dates(pages), logged=False, gone=False)
    if len(log):
        last = _last_fetches(log).select("origin", fetched=pl.col("date").fill_null(""), found="digest")
        since = (pl.col("fetched") >= pl.col("as_of").fill_null("")).fill_null(False)
        logged = since & pl.col("found").eq_missing(pl.col("digest"))
        pages = pages.join(last, on="origin", how="left", maintain_order="left").with_columns(
            as_of=pl.when(logged & (pl.col("fetched") != "")).then("fetched").otherwise("as_of"),
            logged=logged,
            gone=since & pl.col("found").is_null(),
        )
    newest = pages.sort("as_of", "logged", "order").filter(pl.col("origin").is_last_distinct()).sort("order")
    # Equal pages from two files count once.
    live = newest.filter(~pl.col("gone")).filter(pl.col("id").is_first_distinct())["order"]
    is_newest = pl.col("order").is_in(newest["order"].implode())
    return pages.drop("logged", "fetched", "found", strict=False).with_columns(
        newest=is_newest, gone=is_newest & pl.col("gone"), live=pl.col("order").is_in(live.implode())
    )


def _dates(pages: pl.DataFrame) -> pl.Expr:
    """A page without a date takes the latest date among the earlier versions of its origin."""
    if not (0 < pages["date"].null_count() < len(pages) and pages["origin"].is_duplicated().any()):
        return pl.col("date")
    dates = pages["date"].drop_nulls().unique().sort()
    latest = pl.col("date").cast(pl.Enum(dates)).to_physical().cum_max().forward_fill().over("origin")
    return pl.col("date").fill_null(pl.lit(dates).gather(latest))


def _last_fetches(log: pl.DataFrame) -> pl.DataFrame:
    return log.sort("date", maintain_order=True).filter(pl.col("origin").is_last_distinct())


class History:
    """The versions that a corpus has, kept up to date during an `add`. Hashes keep a million pages in little memory."""

    def __init__(self, pages: pl.DataFrame, log: pl.DataFrame) -> None:
        self.log_changed = False
        self.repeats: dict[str, str] = {}
        """The origins that came up again with other content or none, each with the last source that gave it."""
        self.moved: set[str] = set()
        """The origins whose latest content is stored only under another URL."""
        self._names = _Names()
        self._changed: set[int] = set()
        """The origins that have had more than one content."""
        self._versions: set[int] = set()
        self._latest: dict[int, tuple[str, int | None]] = {}
        """For each origin, the date of its latest fetch ("" if unknown) and the digest of what that found."""
        self._log: dict[str, dict[str, tuple[str | None, int | None]]] = {}
        if len(pages):
            columns = pages.select("origin", "digest", "url", "date", "as_of", "newest")
            for origin, content, url, fetched, date, newest in columns.iter_rows():
                self._versions.add(_hash(origin, content))
                if fetched:
                    self._names.add(capture_name(url, fetched), content)
                if newest:
                    self._latest[_hash(origin)] = (date or "", content)
                else:
                    self._changed.add(_hash(origin))
        for origin, source, date, content in log.iter_rows():
            self._log.setdefault(origin, {})[source] = (date, content)
            if content is None and (date or "") >= self._latest.get(_hash(origin), ("",))[0]:
                self._latest[_hash(origin)] = (date or "", None)

    def add_page(self, source: str, page: RawPage) -> bool:
        """Record a fetch, and say whether its page must be stored. Content that returns is stored anew."""
        origin, content = page.origin, page.digest()
        for name in (*page.record_names, capture_name(page.url, page.date)) if page.date else page.record_names:
            self._names.add(name, content)
        key, version = _hash(origin), _hash(origin, content)
        latest, current = self._latest.get(key, ("", None))
        if content != current and key in self._latest:
            self.repeats[origin] = source
            self._changed.add(key)
        date = page.date or latest
        if version in self._versions and (content == current or (page.date and date <= latest)):
            self._log_fetch(source, origin, page.date, content)
            return False
        self._versions.add(version)
        if date >= latest:
            self._latest[key] = (date, content)
            # A logged fetch wins over a page of the same date, or of none, unless the page came after it.
            if date == latest and origin in self._log:
                del self._log[origin]
                self.log_changed = True
        return True

    def add_gone(self, source: str, gone: Gone) -> None:
        """Record that a URL had no page. It counts against older fetches that are added later, too."""
        if _hash(gone.url) in self._latest:
            self.repeats[gone.url] = source
        self._log_fetch(source, gone.url, gone.date, None)

    def add_revisit(self, source: str, revisit: Revisit) -> bool:
        """Record that a URL had the content of an earlier fetch. False if that fetch is not known."""
        origin, content = revisit.origin, self._names.find(revisit.refers_to)
        if content is None:
            return False
        if _hash(origin, content) in self._versions:
            self._log_fetch(source, origin, revisit.date, content)
        elif self.has_origin(origin):
            self.moved.add(origin)
            self._log_fetch(source, origin, revisit.date, None)
        else:
            return True
        self.repeats[origin] = source
        return True

    def has_origin(self, origin: str) -> bool:
        """Whether any fetch of it is known."""
        return _hash(origin) in self._latest

    def is_in_doubt(self, revisit: Revisit) -> bool:
        """Whether a revisit of an unknown fetch is the latest fetch of a page that has changed or been gone."""
        key = _hash(revisit.origin)
        date, content = self._latest.get(key, ("", 0))
        return (key in self._changed or content is None) and (revisit.date or date) >= date

    def log(self) -> pl.DataFrame:
        """The fetch log as it now stands."""
        rows = [(origin, source, *fetch) for origin, one in self._log.items() for source, fetch in one.items()]
        return pl.DataFrame(rows, FETCH_LOG, orient="row")

    def _log_fetch(self, source: str, origin: str, date: str | None, content: int | None) -> None:
        latest = self._latest.get(_hash(origin))
        date = date or (latest[0] if latest else "")
        if latest and (date < latest[0] or (date, content) == latest):
            return
        self._latest[_hash(origin)] = (date, content)
        by_source = self._log.setdefault(origin, {})
        by_source.pop(source, None)
        by_source[source] = (date or None, content)
        self.log_changed = True


class _Names:
    """The content digest of each named fetch. Most runs meet no revisit, so the index is built only when asked."""

    def __init__(self) -> None:
        self._unindexed = array("Q")
        self._index: dict[int, int] = {}

    def add(self, name: str, content: int) -> None:
        self._unindexed.extend((_hash(name), content))

    def find(self, names: tuple[str, ...]) -> int | None:
        self._index.update(zip(self._unindexed[::2], self._unindexed[1::2], strict=True))
        del self._unindexed[:]
        return next((self._index[key] for key in map(_hash, names) if key in self._index), None)


def _hash(origin: str, content: int = 0) -> int:
    return xxh3_64_intdigest(origin.encode(), content)
