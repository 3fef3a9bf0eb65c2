"""The command line: a thin layer over the Python interface. Commands import it only when they run."""

import errno
import gc
import sys
from typing import Annotated, NoReturn

import typer

from gleanery.cli import add, apply, info, names, records, remove, rows, schema, table
from gleanery.cli.deliver import fill_closed_streams, say, show
from gleanery.errors import GleaneryError, UsageError

_OUT_OF_MEMORY = "out of memory. Try fewer --workers, fewer pages at a time, or a machine with more memory"

app = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    add.add,
    table.table,
    rows.rows,
    names.names,
    records.records,
    schema.schema,
    apply.apply,
    info.info,
    remove.remove,
):
    app.command()(command)


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        show([f"gleanery {version('gleanery')}"])
        raise typer.Exit


@app.callback()
def _program(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Tables from web pages, from a few examples, with a source for every value."""


def _fail(message: str, code: int = 1) -> NoReturn:
    say(f"gleanery: {message}".splitlines())
    sys.exit(code)


def main() -> None:
    """Run a command, and turn its failure into a message and an exit code."""
    fill_closed_streams()
    try:
        app()
    except GleaneryError as error:
        _fail(str(error), 2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        _fail(_OUT_OF_MEMORY)
    except OSError as error:
        _fail(_OUT_OF_MEMORY if error.errno == errno.ENOMEM else str(error))
    finally:
        # Python would otherwise search the whole result for garbage on its way out.
        gc.freeze()
