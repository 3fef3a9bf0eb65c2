"""`gleanery names`."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from gleanery.cli.options import MethodOption
from gleanery.cli.question import question

if TYPE_CHECKING:
    from gleanery import Corpus, Result


@question
def names(
    corpus: Corpus,
    type: Annotated[
        str | None, Argument(metavar="[TYPE]", help='Such as rivers, or "universities in Vietnam".')
    ] = None,
    like: Annotated[list[str] | None, Option(metavar="NAME", help="A name of the kind wanted. Repeat it.")] = None,
    preset: Annotated[
        bool, Option("--preset", help="Find the paper's 34 types of person, organisation and location in one pass.")
    ] = False,
    method: MethodOption = "default",
    **shared: Any,
) -> Result:
    """List the names of a type.

    Example: gleanery names ./corpus rivers -o rivers.csv
    """
    return corpus.names(type, like=like or (), preset=preset, method=method, **shared)
