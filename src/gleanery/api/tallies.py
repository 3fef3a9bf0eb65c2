"""The report on each source of an `add`: pages read = kept + skipped, by reason, with the damage named."""

from collections.abc import Iterable
from typing import Final

from gleanery.corpus.ingest import ALREADY_THERE
from gleanery.corpus.store import Skipped, Tally

_NAMED: Final = 10
"""Lines of damage for each reason. The corpus's manifest has more."""


def describe(name: str, tally: Tally) -> list[str]:
    """A line for the source, then one for each reason, damage first."""
    if not tally.read:
        return [f"{name}: no pages found"]
    lines = [f"{name}: {tally.read:,} read = {tally.kept:,} kept + {tally.read - tally.kept:,} skipped"]
    for reason, skipped in sorted(
        tally.skipped.items(), key=lambda item: (not item[1].damage, -item[1].count, item[0])
    ):
        if skipped.damage:
            named = skipped.names[:_NAMED]
            lines += [f"  {skipped.count:,} lost: {reason}", *(f"      {name}" for name in named)]
            lines += [f"      and {skipped.count - len(named):,} more"] if skipped.count > len(named) else []
        else:
            example = "" if reason == ALREADY_THERE else f" ({'such as ' * (skipped.count > 1)}{skipped.names[0]})"
            lines.append(f"  {skipped.count:,} {reason}{example}")
    if tally.superseded:
        lines.append(f"  {_pages(tally.superseded)} superseded by a later version")
    if tally.retired:
        lines.append(f"  {_pages(tally.retired)} retired: no longer at the address")
    return lines


def _pages(count: int) -> str:
    return f"{count:,} page{'' if count == 1 else 's'}"


def is_damaged(tally: Tally) -> bool:
    """Whether pages may have been lost."""
    return any(skipped.damage for skipped in tally.skipped.values())


def all_failed(tallies: Iterable[Tally]) -> bool:
    """Whether damage or failure left no page at all, new or known."""
    tallies = list(tallies)
    return any(map(is_damaged, tallies)) and not any(tally.kept or ALREADY_THERE in tally.skipped for tally in tallies)


def merge(first: Tally, second: Tally) -> Tally:
    """The tally of two readings."""
    skipped = dict(first.skipped)
    for reason, more in second.skipped.items():
        before = skipped.get(reason, Skipped())
        skipped[reason] = Skipped(before.count + more.count, before.names + more.names, before.damage or more.damage)
    return Tally(
        first.kept + second.kept, skipped, first.superseded + second.superseded, first.retired + second.retired
    )
