"""What makes a function a question's command: the options that all share, and the handing over of the result."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from typer import Context

from gleanery.cli.deliver import deliver
from gleanery.cli.options import (
    Cluster,
    CorpusArgument,
    Corrections,
    ExcludePages,
    Explain,
    IncludePages,
    MinConfidence,
    Output,
    Sources,
    Workers,
    Wrong,
)
from gleanery.cli.rerun import rerun_of
from gleanery.cli.web_options import AllowHost, Delay, MaxQueries, MaxSearchPages, Search, searching
from gleanery.results import MIN_CONFIDENCE
from gleanery.sources.web.settings import DELAY, MAX_HARVEST_PAGES, MAX_QUERIES

if TYPE_CHECKING:
    from gleanery import Result


def _shared(
    corpus: CorpusArgument,
    *,
    context: Context,
    output: Output = None,
    sources: Sources = False,
    explain: Explain = False,
    wrong: Wrong = None,
    corrections: Corrections = None,
    include: IncludePages = None,
    exclude: ExcludePages = None,
    min_confidence: MinConfidence = MIN_CONFIDENCE,
    search: Search = None,
    max_queries: MaxQueries = MAX_QUERIES,
    max_pages: MaxSearchPages = MAX_HARVEST_PAGES,
    delay: Delay = DELAY,
    allow_host: AllowHost = None,
    workers: Workers = None,
    cluster: Cluster = None,
    ask: Callable[..., Result],
    inputs: list[Path],
) -> None:
    from gleanery import Corpus

    def answer() -> Result:
        options = searching(search, max_queries, max_pages, delay, allow_host)
        result = ask(
            Corpus(corpus, workers=workers, cluster=cluster),
            wrong=wrong,
            corrections=corrections,
            include=include or (),
            exclude=exclude or (),
            min_confidence=min_confidence,
            **options,
        )
        return (result.with_sources() if sources else result).with_rerun(rerun_of(context))

    deliver(answer, output, [*inputs, *(wrong or ())], explain=explain)


def _parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    # `Corpus` and `Result` are imported only once a command runs, so that `--help` is quick.
    return list(inspect.signature(function, annotation_format=Format.FORWARDREF).parameters.values())


def question(command: Callable[..., Result]) -> Callable[..., None]:
    """The command for a function of a `Corpus`, its own parameters, and `**shared` to hand on to the `Corpus`."""
    own = _parameters(command)[1:-1]
    corpus, *shared = _parameters(_shared)[:-2]

    @wraps(command)
    def run(**given: Any) -> None:
        inputs = [value for name, value in given.items() if isinstance(value, Path) and name != "output"]
        arguments = {parameter.name: given.pop(parameter.name) for parameter in own}
        _shared(**given, ask=lambda corpus, **options: command(corpus, **arguments, **options), inputs=inputs)

    signature = inspect.Signature([corpus, *own, *shared])
    run.__signature__ = signature  # type: ignore[attr-defined]
    run.__annotations__ = {name: parameter.annotation for name, parameter in signature.parameters.items()}
    return run
