"""`gleanery apply`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Context

from gleanery.cli.deliver import deliver
from gleanery.cli.options import (
    Cluster,
    Columns,
    CorpusArgument,
    Corrections,
    ExcludePages,
    Explain,
    IncludePages,
    MinConfidence,
    MinFill,
    NoMerge,
    Output,
    Sources,
    Typed,
    Workers,
    Wrong,
)
from gleanery.cli.rerun import rerun_of
from gleanery.results import MIN_CONFIDENCE

if TYPE_CHECKING:
    from gleanery import Result


def apply(
    context: Context,
    patterns: Annotated[Path, Argument(metavar="FILE", help="What --save-patterns wrote.")],
    corpus: CorpusArgument,
    output: Output = None,
    sources: Sources = False,
    columns: Columns = None,
    min_fill: MinFill = 0,
    typed: Typed = False,
    no_merge: NoMerge = False,
    wrong: Wrong = None,
    corrections: Corrections = None,
    include: IncludePages = None,
    exclude: ExcludePages = None,
    min_confidence: MinConfidence = MIN_CONFIDENCE,
    explain: Explain = False,
    workers: Workers = None,
    cluster: Cluster = None,
) -> None:
    """Run saved patterns on new pages, and exit with 3 if a site has changed so that values are missing.

    Example: gleanery apply patterns.json ./new-pages -o table.csv
    """
    from gleanery import Corpus

    def answer() -> Result:
        pages = Corpus(corpus, workers=workers, cluster=cluster)
        result = pages.apply(
            patterns,
            columns=columns or (),
            min_fill=min_fill,
            typed=typed,
            merge=not no_merge,
            wrong=wrong,
            corrections=corrections,
            include=include or (),
            exclude=exclude or (),
            min_confidence=min_confidence,
        )
        return (result.with_sources() if sources else result).with_rerun(rerun_of(context))

    deliver(answer, output, [patterns, corpus, corrections, *(wrong or ())], explain=explain)
