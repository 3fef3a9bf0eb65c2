"""Mentions: which pages mention which known rows, and from those a small sample of each site to learn from."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from heapq import nlargest
from typing import Final, NamedTuple

import polars as pl

from gleanery.corpus.paths import Flag
from gleanery.corpus.shard import Shard
from gleanery.layout.visible_nodes import flagged
from gleanery.matching.columns import Relation
from gleanery.parallel import Executor
from gleanery.sampling import even_sample
from gleanery.templates.fields import Cells
from gleanery.text.fold import squash
from gleanery.text.sound import sound

MAX_PROBES: Final = 500_000
"""Known rows that are looked for, the surest first. A site needs only a few of them."""
MAX_PARTS: Final = 20_000
"""Those of them that are also looked for inside longer texts. The search is built anew for each shard."""
SAMPLE_PAGES: Final = 12
"""Pages with known rows that a site's wrappers are learned from. More changed no result on the sets tried."""
FOREIGN_PAGES: Final = 40
"""The same for a site that shows the keys without their values, where groups of keys must tell the place."""
OTHER_PAGES: Final = 6
"""More pages of the site, which show what is template and what is not."""
MAX_MENTIONS: Final = 48
MAX_HITS: Final = 2000
"""Of one site, the plainest."""
_PLAIN: Final = 2.2
"""The plainness of a key in a heading, or on its own near the top."""
_CONFIRMED: Final = 0.7
"""A site that spells values as the known rows do has them with this share of its plain keys, namesakes aside."""
_LATIN: Final = "[a-z]"
_MAX_SOUNDED: Final = 5000
"""Texts of a site, and keys, that are sounded out: it takes some microseconds each."""
_PART: Final = 5
"""A key with fewer letters than this is a word, or part of one, too often to be looked for, unless the keys are few."""
FEW: Final = 100
"""Known rows. So few are looked for more thoroughly than many."""
_PIECE: Final = 40
_PROMISING_ROWS: Final = 5
_EARLIEST: Final = 3
_SHORT_LINE: Final = 100
"""Letters. A key in a longer text is in prose."""


type Search = Callable[[tuple[Shard, list[int]]], pl.DataFrame]
"""Gives a frame with a `page` column, for some pages of a shard."""


class Hit(NamedTuple):
    """A page that has a known row's key."""

    shard: int
    page: int
    row: int
    group: str
    """The same for rows that share a value."""
    confirmed: bool
    """Whether the page has one of the row's values too."""
    plainness: float
    """How plainly it shows the key: as a node of its own, in a heading, and early."""
    spelling: str | None
    """The key as the page has it, if that is in another alphabet."""

    @property
    def at(self) -> tuple[int, int]:
        """The shard and the page."""
        return self.shard, self.page


class Mention(NamedTuple):
    """A page of a sample, and a known row that it has."""

    shard: int
    page: int
    row: int
    spelling: str | None = None
    """The key as the page has it, if that is in another alphabet."""
    is_linked: bool = False
    """Whether the row's list item links to the page."""
    is_plain: bool = False
    """Whether the page shows the key plainly, and a value too."""


class SiteSample(NamedTuple):
    """Some pages of one site, or of a family of sites, as (shard, page)."""

    site: str
    pages: list[tuple[int, int]]
    mentions: list[Mention]
    promise: float = 0
    """How plainly it states a few known rows."""
    size: int = 0
    """The pages that it was taken from."""


def directory(shards: Sequence[Shard]) -> pl.DataFrame:
    """`shard`, `page`, `id`, `url`, `site` and `size` of every page."""
    schema = {
        "shard": pl.Int64,
        "page": pl.UInt32,
        "id": pl.String,
        "url": pl.String,
        "site": pl.String,
        "size": pl.UInt32,
    }
    tables = [shard.pages().with_columns(shard=pl.lit(n, pl.Int64)).select(*schema) for n, shard in enumerate(shards)]
    return pl.concat(tables) if tables else pl.DataFrame(schema=schema)


def by_shard(shards: Sequence[Shard], pages: pl.DataFrame) -> list[tuple[int, tuple[Shard, list[int]]]]:
    """Some rows of the `directory`, as a task for each shard that has any."""
    groups = pages.group_by("shard", maintain_order=True).agg("page")
    return [(n, (shards[n], numbers)) for n, numbers in groups.iter_rows()]


def gathered(search: Search, shards: Sequence[Shard], pages: pl.DataFrame, executor: Executor) -> pl.DataFrame:
    """What a search finds on one or more rows of the `directory`, each with its `shard`, `id` and `family`."""
    work = by_shard(shards, pages)
    found = zip(work, executor.map(search, [task for _, task in work]), strict=True)
    numbered = pl.concat([frame.with_columns(shard=pl.lit(n, pl.Int64)) for (n, _), frame in found])
    return numbered.join(pages.select("shard", "page", "id", "family"), on=["shard", "page"])


def samples(hits: pl.DataFrame, is_news: Callable[[int, str], bool], pages: pl.DataFrame) -> list[SiteSample]:
    """A sample of each `family` that has hits, from some rows of the `directory`.

    `is_news` tells whether a row is known from anywhere but the page with some id.
    """
    hits = hits.sort("plainness", "id", "row", descending=[True, False, False])
    hits = hits.filter(pl.int_range(pl.len()).over("family") < MAX_HITS)
    of_site: dict[str, list[Hit]] = defaultdict(list)
    for site, page, *hit in hits.select("family", "id", *Hit._fields).iter_rows():
        if is_news(hit[2], page):
            of_site[site].append(Hit(*hit))
    return [_sample(site, of_site[site], own) for site, own in pages_by_family(pages, of_site).items()]


def pages_by_family(pages: pl.DataFrame, families: Collection[str]) -> dict[str, list[tuple[int, int]]]:
    """The shard and number of each page of some families."""
    groups = pages.filter(pl.col("family").is_in(list(families))).group_by("family", maintain_order=True)
    return {site: list(zip(*at, strict=True)) for site, *at in groups.agg("shard", "page").iter_rows()}


def probes(relation: Relation, known: Mapping[int, Cells]) -> pl.DataFrame:
    """For each known row, the `key` to look for, the `values` that confirm it, and the `group` of its first value."""
    anchor = relation.anchor
    # A number is on most pages by chance, so words confirm a row where it has any.
    texts_only = [n for n in relation.others if not relation.columns[n].address]
    worded = ([n for n in texts_only if relation.columns[n].wordy] or texts_only)[:3]
    rows = list(known.items())[:MAX_PROBES]
    texts = {f"v{n}": [squash(cells[n][0]) if cells[n] else None for _, cells in rows] for n in (anchor, *worded)}
    frame = pl.DataFrame(texts, dict.fromkeys(texts, pl.String)).with_columns(row=pl.Series([row for row, _ in rows]))
    values = [pl.col(f"v{n}") for n in worded] or [pl.lit("")]
    # A date, a number or an address may be spelled in another way, so then the row's other values are looked for too.
    is_spelled_alike = relation.columns[anchor].wordy and not relation.columns[anchor].address
    keys = pl.concat_list(f"v{anchor}", *values * (not is_spelled_alike))
    phrases = [_as_in_markup(cells[anchor][0]) for _, cells in rows[:FEW]]
    frame = frame.with_columns(
        words=pl.Series(phrases, dtype=pl.String).extend_constant(None, len(rows) - len(phrases))
    )
    found = frame.select(
        "row", "words", key=keys, values=pl.concat_list(values), group=pl.coalesce(values).fill_null("")
    )
    return found.explode("key").filter(pl.col("key") != "")


def _as_in_markup(text: str) -> str | None:
    """A piece of a text that HTML is likely to spell in just that way. Spaces after a sentence vary."""
    pieces = re.findall(r"(?:[!#-%(-.0-;?-\[\]-~]|(?<![.!?]) )+", text.lower())
    return max(pieces, key=len, default="")[:_PIECE].strip() or None


def locate(probes: pl.DataFrame, task: tuple[Shard, Collection[int] | None]) -> pl.DataFrame:
    """The best hits on some pages of a shard, each with its `site`. See `Hit`."""
    shard, pages = task
    nodes = shard.nodes("node", "folded", "flags", pages=pages)
    keys = probes["key"].unique(maintain_order=True)
    parts = (keys if len(keys) < FEW else keys.filter(keys.str.len_bytes() >= _PART)).head(MAX_PARTS)
    squashed = pl.col("folded").str.replace_all(" ", "", literal=True)

    def containing(frame: pl.DataFrame, column: str, wanted: pl.Series, score: float) -> pl.DataFrame:
        found = pl.col(column).str.extract_many(wanted.implode(), overlapping=True)
        return frame.select("page", key=found).explode("key").drop_nulls().unique().with_columns(score=pl.lit(score))

    texts = nodes.group_by("page").agg(pl.col("folded").str.join("")).select("page", text=squashed)
    anywhere = containing(texts, "text", parts, 0.1)
    if len(keys) <= MAX_PARTS:
        nodes = nodes.filter(pl.col("page").is_in(anywhere["page"].implode()))
    nodes = nodes.filter(~flagged(Flag.MENU) | (len(probes) < FEW)).with_columns(key=squashed)
    early = 2 / (1 + pl.col("node") / 50)
    whole = nodes.filter(pl.col("key").is_in(keys.implode())).group_by("page", "key").agg(score=1 + early.max())
    seen = pl.concat([anywhere["key"], whole["key"]]).unique()
    found = [anywhere, whole, containing(nodes.filter(flagged(Flag.HEADING | Flag.TITLE)), "key", seen, 2.0)]
    if len(probes) >= FEW:
        short = nodes.filter(pl.col("key").str.len_bytes() <= _SHORT_LINE)
        found.append(containing(short.group_by("page").agg(pl.col("key").str.join(" ")), "key", seen, 0.2))
    # Embedded data may spell a value as the known rows do while the page does not, and what the page shows comes first.
    shown = nodes.filter(~flagged(Flag.EMBEDDED)).group_by("page").agg(text=pl.col("key").str.join(""))
    confirming = pl.col("text").str.contains(pl.col("values"), literal=True)
    return (
        pl.concat(found)
        .group_by("page", "key")
        .agg(pl.col("score").sum().round(3))
        .filter((pl.col("score") > 0.1) | (len(probes) < FEW))
        .join(probes, on="key")
        .explode("values")
        .join(shown, on="page", how="left")
        .with_columns(confirmed=confirming.fill_null(False))
        .group_by("page", "row", "group")
        .agg(
            pl.col("confirmed").any(),
            plainness=(pl.col("score") + pl.col("key").str.len_bytes().clip(0, 20) / 20).max()
            + pl.col("confirmed").mean(),
        )
        .filter(pl.col("confirmed") | (pl.col("plainness") > 1.7))
        .join(shard.pages(pages).select("page", "site"), on="page")
        .with_columns(spelling=pl.lit(None, pl.String))
        .sort("plainness", "page", "row", descending=[True, False, False])
        .filter(pl.int_range(pl.len()).over("page") < MAX_MENTIONS)
        .filter(pl.int_range(pl.len()).over("site") < 20 * MAX_MENTIONS)
    )


def earliest(probes: pl.DataFrame, shards: Sequence[Shard], pages: pl.DataFrame, executor: Executor) -> pl.DataFrame:
    """Of the `directory`, each site's pages whose HTML has one of a few keys soonest. It needs no nodes.

    A page about a thing names it early, in its title. A page that spells a key in another way is missed.
    """
    any_key = "(?i-u)" + "|".join(map(pl.escape_regex, probes["words"].drop_nulls()))
    found = gathered(partial(_first_key, any_key), shards, pages, executor).sort("offset", "id")
    return found.filter(pl.int_range(pl.len()).over("family", "key") < _EARLIEST).sort("shard", "page")


def _first_key(any_key: str, task: tuple[Shard, Collection[int]]) -> pl.DataFrame:
    shard, pages = task
    found = shard.html(pages).with_columns(offset=pl.col("html").str.find(any_key)).drop_nulls()
    return found.select("page", "offset", key=pl.col("html").str.extract(any_key, 0).str.to_lowercase())


def locate_by_sound(probes: pl.DataFrame, task: tuple[Shard, Collection[int] | None]) -> pl.DataFrame:
    """As `locate`, for keys that a site writes in another alphabet."""
    shard, pages = task
    is_latin = 2 * probes["key"].str.contains(_LATIN).sum() > len(probes)
    is_other = pl.col("folded").str.contains(_LATIN) != is_latin
    nodes = (
        shard.nodes("text", "folded", "flags", pages=pages)
        .filter(~flagged(Flag.MENU | Flag.TITLE), pl.col("folded").str.contains(r"\p{L}"))
        # A page in the keys' own alphabet may quote a name in another, and that is not its name for the thing.
        .filter(is_other, is_other.mean().over("page") > 0.5, pl.col("folded").str.len_chars().is_between(3, 60))
    )
    nodes = nodes.join(shard.pages(pages).select("page", "site"), on="page", maintain_order="left")
    nodes = nodes.unique(["site", "text"], keep="first", maintain_order=True).sort(
        ~flagged(Flag.HEADING), maintain_order=True
    )
    nodes = nodes.filter(pl.int_range(pl.len()).over("site") < _MAX_SOUNDED)
    sounded = probes.head(_MAX_SOUNDED if len(nodes) else 0)
    return (
        nodes.with_columns(sound=pl.Series(list(map(sound, nodes["text"])), dtype=pl.String))
        .filter(pl.col("sound").str.len_chars() >= 3)
        .join(sounded.with_columns(sound=pl.Series(list(map(sound, sounded["key"])), dtype=pl.String)), on="sound")
        .with_columns(plainness=_PLAIN + 2 * flagged(Flag.HEADING) + pl.col("sound").str.len_chars() / 10)
        .select("site", "page", "row", "group", "plainness", confirmed=False, spelling="text")
    )


def locate_in_markup(probes: pl.DataFrame, task: tuple[Shard, Collection[int] | None]) -> pl.DataFrame:
    """As `locate`, for a few keys that only attributes or scripts have. It takes their longest words."""
    shard, pages = task
    words = probes.select("row", "group", key=pl.col("words")).drop_nulls()
    found = pl.col("html").str.extract_many(
        words["key"].unique().implode(), ascii_case_insensitive=True, overlapping=True
    )
    return (
        shard.html(pages)
        .select("page", key=found.list.eval(pl.element().str.to_lowercase()).list.unique())
        .explode("key")
        .join(words, on="key")
        .join(shard.pages(pages).select("page", "site"), on="page")
        .select("site", "page", "row", "group", plainness=_PLAIN, confirmed=True, spelling=pl.lit(None, pl.String))
    )


def _sample(site: str, hits: Sequence[Hit], pages: Sequence[tuple[int, int]]) -> SiteSample:
    """Choose among a site's `pages`. The plainest hit is first."""
    headed = [hit.confirmed for hit in hits if hit.plainness - hit.confirmed >= _PLAIN]
    is_foreign = sum(headed) < _CONFIRMED * len(headed)
    chosen = _best_pages([hit for hit in hits if hit.confirmed] or hits, SAMPLE_PAGES)
    if is_foreign:
        chosen |= _best_pages(_in_groups(hits), FOREIGN_PAGES)
    # The hits that the pages were chosen for come first, so that one long list cannot crowd out the other pages.
    kept = list(dict.fromkeys([*chosen.values(), *(hit for hit in hits if hit.at in chosen)]))
    others = even_sample(
        [page for page in pages if page not in chosen], max(OTHER_PAGES, SAMPLE_PAGES + 4 - len(chosen))
    )
    mentions = [
        Mention(*hit.at, hit.row, hit.spelling, is_plain=hit.confirmed and hit.plainness >= _PLAIN + 1)
        for hit in kept[: MAX_MENTIONS * (1 + is_foreign)]
    ]
    best = {hit.row: hit.plainness + 2 * hit.confirmed for hit in reversed(hits)}
    return SiteSample(
        site, sorted([*chosen, *others]), mentions, sum(nlargest(_PROMISING_ROWS, best.values())), len(pages)
    )


def _best_pages(hits: Sequence[Hit], limit: int) -> dict[tuple[int, int], Hit]:
    """The best page of each row, then the second best."""
    seen: Counter[int] = Counter()
    ranks = []
    for hit in hits:
        ranks.append(seen[hit.row])
        seen[hit.row] += 1
    chosen: dict[tuple[int, int], Hit] = {}
    for rank, hit in sorted(zip(ranks, hits, strict=True), key=lambda ranked: ranked[0]):
        if len(chosen) < limit and rank < 2:
            chosen.setdefault(hit.at, hit)
    return chosen


def _in_groups(hits: Sequence[Hit]) -> list[Hit]:
    """The plain hits, but first up to three of each value that several keys share."""
    groups: dict[str, dict[int, Hit]] = {}
    for hit in hits:
        if hit.plainness - hit.confirmed >= _PLAIN:
            groups.setdefault(hit.group, {}).setdefault(hit.row, hit)
    largest = sorted(groups.values(), key=lambda group: -min(3, len(group)))
    return [hit for group in largest for hit in list(group.values())[:3]]
