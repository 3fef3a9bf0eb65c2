"""Putting a question to a corpus, to a source that stands in its place, or to the web through a search engine."""

import re
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from gleanery.corpus.batch import Use
from gleanery.corpus.shard import Shard
from gleanery.corpus.store import Store, is_corpus, is_vacant
from gleanery.errors import InputError, UsageError
from gleanery.parallel import Executor
from gleanery.results import Findings
from gleanery.sources.web.settings import Searching

type Miner = Callable[[list[Shard], Executor], Findings]


def ask(
    location: Path, miner: Miner, executor: Executor, searching: Searching | None = None, use: Use = "asking"
) -> Findings:
    """Run `miner` on the corpus at `location`, or on a passing corpus made of the source there."""
    source = _source(location)
    if searching and searching.search:
        if source is not None:
            raise UsageError("--search adds pages to a corpus, and that is a source; name a corpus or a new folder")
        from gleanery.api.harvest import harvest

        return harvest(location, lambda shards: miner(shards, executor), executor, searching)
    if source is None:
        shards = Store(location).shards()
        executor.check_shared(location)
        return miner(shards, executor)
    return _ask_source(source, miner, executor, use)


def _source(location: Path) -> str | None:
    """The source that stands where a corpus would, if one does."""
    if location.exists():
        return None if is_corpus(location) or is_vacant(location) else str(location)
    # A path keeps only one of the slashes after a URL's scheme.
    text, is_url = re.subn(r"^([A-Za-z][\w+.-]+):/", r"\1://", location.as_posix())
    return text if is_url or text == "-" else None


def _ask_source(source: str, miner: Miner, executor: Executor, use: Use) -> Findings:
    from gleanery.api.add import add
    from gleanery.api.tallies import all_failed, describe, is_damaged

    with TemporaryDirectory(prefix="gleanery-") as scratch, executor.reaching(Path(scratch)) as executor:
        ((name, tally),) = add(Path(scratch), [source], executor, use=use).items()
        if all_failed([tally]):
            raise InputError("\n".join(["no page could be read", *describe(name, tally)]))
        findings = miner(Store(Path(scratch)).shards(), executor)
    notes = describe(name, tally) if is_damaged(tally) or tally.superseded or tally.retired or not tally.kept else []
    return replace(findings, summary=[*notes, *findings.summary])
