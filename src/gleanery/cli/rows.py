"""`gleanery rows`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gleanery.cli.options import Columns, Key, MethodOption, NoAlike, SavePatterns, Typed
from gleanery.cli.question import question
from gleanery.errors import UsageError

if TYPE_CHECKING:
    from gleanery import Corpus, Result


@question
def rows(
    corpus: Corpus,
    examples: Annotated[
        Path | None, Argument(metavar="[EXAMPLES]", help="A table of a few rows, with a header.")
    ] = None,
    pick: Annotated[int, Option(metavar="N", help="With no examples: which of the tables found.")] = 1,
    no_alike: NoAlike = False,
    key: Key = None,
    value_pattern: Annotated[
        list[str] | None, Option(metavar="COLUMN=REGEX", help="What a column's values look like. Repeat it.")
    ] = None,
    method: MethodOption = "default",
    columns: Columns = None,
    typed: Typed = False,
    save_patterns: SavePatterns = None,
    **shared: Any,
) -> Result:
    """Find every row like a few examples, or with none the pages' main table.

    Example: gleanery rows ./corpus examples.csv -o rows.csv
    """
    if bare := [text for text in value_pattern or () if "=" not in text]:
        raise UsageError(f"--value-pattern takes COLUMN=REGEX, and {bare[0]!r} has no =")
    patterns = {column: regex for column, _, regex in (text.partition("=") for text in value_pattern or ())}
    return corpus.rows(
        examples,
        pick=pick,
        alike=not no_alike,
        key=key or (),
        value_patterns=patterns,
        method=method,
        columns=columns or (),
        typed=typed,
        save_patterns=save_patterns,
        **shared,
    )
