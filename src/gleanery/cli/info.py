"""`gleanery info`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gleanery.cli.deliver import show


def info(
    corpus: Annotated[Path, Argument(metavar="CORPUS", help="A corpus folder.")],
    everything: Annotated[bool, Option("--all", help="List every site, source and named skip.")] = False,
) -> None:
    """Show a corpus's pages, sites and sources, and what was skipped.

    Example: gleanery info ./corpus
    """
    from gleanery import Corpus

    show(Corpus(corpus).info().lines(everything))
