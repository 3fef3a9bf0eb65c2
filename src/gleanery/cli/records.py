"""`gleanery records`."""

from typing import TYPE_CHECKING, Any

from gleanery.cli.options import Columns, Labels, MethodOption, MinFill, NoAlike, SavePatterns, Typed, TypeOption
from gleanery.cli.question import question

if TYPE_CHECKING:
    from gleanery import Corpus, Result


@question
def records(
    corpus: Corpus,
    labels: Labels = None,
    type: TypeOption = None,
    no_alike: NoAlike = False,
    method: MethodOption = "default",
    columns: Columns = None,
    min_fill: MinFill = 0,
    typed: Typed = False,
    save_patterns: SavePatterns = None,
    **shared: Any,
) -> Result:
    """Read every labelled fact, page by page.

    Example: gleanery records ./corpus --label "Born|Birthday" --label Occupation -o people.jsonl
    """
    return corpus.records(
        labels or (),
        type=type,
        alike=not no_alike,
        method=method,
        columns=columns or (),
        min_fill=min_fill,
        typed=typed,
        save_patterns=save_patterns,
        **shared,
    )
