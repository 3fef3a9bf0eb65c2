"""`gleanery table`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from gleanery.cli.options import (
    Columns,
    Key,
    Labels,
    MinFill,
    NoAlike,
    NoMerge,
    SavePatterns,
    SchemaOption,
    Typed,
    TypeOption,
)
from gleanery.cli.question import question

if TYPE_CHECKING:
    from gleanery import Corpus, Result


@question
def table(
    corpus: Corpus,
    examples: Annotated[Path | None, Option(metavar="FILE", help="A table of a few rows, with a header.")] = None,
    type: TypeOption = None,
    labels: Labels = None,
    key: Key = None,
    schema: SchemaOption = None,
    columns: Columns = None,
    min_fill: MinFill = 0,
    typed: Typed = False,
    no_merge: NoMerge = False,
    no_alike: NoAlike = False,
    save_patterns: SavePatterns = None,
    **shared: Any,
) -> Result:
    """Make one table of all that the sites say, from examples, a type or labels.

    Example: gleanery table ./corpus --examples examples.csv -o report.html
    """
    return corpus.table(
        examples,
        type=type,
        labels=labels or (),
        key=key or (),
        schema=schema,
        columns=columns or (),
        min_fill=min_fill,
        typed=typed,
        merge=not no_merge,
        alike=not no_alike,
        save_patterns=save_patterns,
        **shared,
    )
