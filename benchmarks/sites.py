"""The single sites that weights are fitted on and judged on, each with its pages, examples and gold."""

import random
import tempfile
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import generated_lists
import sets

from gleanery.corpus.build import Batch, build
from gleanery.corpus.page import RawPage
from gleanery.corpus.shard import Shard

LISTS = ("lists", "manuals")
DETAILS = ("swde", "anime", "games", "homes", "jobs", "monsters", "recipes", "restaurants", "twins")
WORK = Path(tempfile.gettempdir()) / "gleanery-sites"


class Site(NamedTuple):
    """A folder with `pages.warc`, `examples.csv` and `rows.jsonl`."""

    folder: Path
    is_left_out: bool
    """Every third site of a set is never read while fitting or tuning."""

    @property
    def name(self) -> str:
        return self.folder.name

    @property
    def is_list(self) -> bool:
        return self.folder.parent.name in LISTS

    def gold(self) -> list[dict[str, Any]]:
        return sets.read(self.folder / "rows.jsonl")

    def shard(self) -> Shard:
        """Its pages, added once."""
        return _shard(self.name, lambda: sets.pages(sets.unpacked(self.folder / "pages.warc", WORK)))

    def examples(self, draw: int) -> list[dict[str, str]]:
        """The site's own for draw 0, and else three of its first full rows, as the yardstick draws them."""
        given, gold = sets.read(self.folder / "examples.csv"), self.gold()
        if not draw:
            return given
        join = (lambda texts: texts[0]) if self.is_list else as_typed
        full = [
            [join(v) for v in g["values"].values()] for g in gold if not g.get("optional") and all(g["values"].values())
        ]
        full = [row for n, row in enumerate(full[:60]) if row[0] not in (other[0] for other in full[:n])][:20]
        rows = random.Random(f"{draw} {self.name}").sample(full, min(len(full), len(given)))
        return [dict(zip(gold[0]["values"], row, strict=True)) for row in rows]


class Generated(NamedTuple):
    """A made-up site, which has the hard cases that real ones seldom have. The tests use other seeds."""

    seed: int

    @property
    def name(self) -> str:
        return f"generated-{self.seed}"

    @property
    def is_list(self) -> bool:
        return self.seed % 3 > 0

    def gold(self) -> list[dict[str, Any]]:
        made = generated_lists.site(self.seed, self.is_list)
        urls = [""] * len(made.rows) if self.is_list else list(made.pages)[: len(made.rows)]
        values = (
            {name: [text] if text else [] for name, text in zip(made.columns, row, strict=True)} for row in made.rows
        )
        return [{"url": url, "values": own} for url, own in zip(urls, values, strict=True)]

    def shard(self) -> Shard:
        return _shard(self.name, generated_lists.site(self.seed, self.is_list).pages.items)

    def examples(self, draw: int) -> list[dict[str, str]]:
        made = generated_lists.site(self.seed, self.is_list)
        return [dict(zip(made.columns, (text or "" for text in row), strict=True)) for row in made.examples]


def _shard(name: str, pages: Callable[[], Iterable[tuple[str, str]]]) -> Shard:
    if not (WORK / name / "html.parquet").exists():
        raw = [("set", RawPage(url, html.encode(), "text/html; charset=utf-8")) for url, html in pages()]
        build(Batch(WORK / name, raw))
    return Shard(WORK / name)


def as_typed(accepted: list[str]) -> str:
    """Gold has a list's members and a value's spellings alike. Spellings are inside each other."""
    return "; ".join(text for n, text in enumerate(accepted) if not any(a in text or text in a for a in accepted[:n]))


def sites(data: Path, names: tuple[str, ...] = LISTS + DETAILS) -> Iterator[Site]:
    """The sites of some sets."""
    for name in names:
        folders = sorted(path.parent for path in (data / name).glob("*/examples.csv"))
        yield from (Site(folder, n % 3 == 2) for n, folder in enumerate(folders))
