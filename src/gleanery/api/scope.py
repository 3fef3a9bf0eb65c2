"""`--include` and `--exclude`: which of a corpus's pages a question reads."""

from dataclasses import dataclass

from msgspec.structs import replace

from gleanery.corpus.shard import Shard
from gleanery.errors import UsageError
from gleanery.sources.web.urls import passes


@dataclass(frozen=True)
class Scope:
    """Patterns of page addresses, as a crawl takes them."""

    include: tuple[str, ...]
    exclude: tuple[str, ...]

    def __post_init__(self) -> None:
        if "" in (*self.include, *self.exclude):
            raise UsageError("--include and --exclude need part of an address, and one of them is empty")

    def narrow(self, shards: list[Shard]) -> tuple[list[Shard], list[str]]:
        """The shards without the other pages, and lines for the summary."""
        if not (self.include or self.exclude):
            return shards, []
        narrowed, total, kept, sample = [], 0, 0, ""
        idle = [("--include", one) for one in self.include] + [("--exclude", one) for one in self.exclude]
        for shard in shards:
            pages = dict(shard.pages().select("page", "url").iter_rows())
            out = [page for page, url in pages.items() if not passes(url, self.include, self.exclude)]
            idle = [(flag, one) for flag, one in idle if not any(passes(url, [one], ()) for url in pages.values())]
            total, kept = total + len(pages), kept + len(pages) - len(out)
            sample = sample or next(iter(pages.values()), "")
            if len(out) < len(pages):
                narrowed.append(replace(shard, retired=tuple(sorted((*shard.retired, *out)))))
        hint = f" Addresses look like {sample}" if sample else ""
        lines = [f"{flag} {one!r} matches no page.{hint}" for flag, one in idle]
        return narrowed, [f"Pages chosen by address: {kept:,} of {total:,}.", *lines]
