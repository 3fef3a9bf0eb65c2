"""Handing a result over: data to a file or standard output, the summary to standard error."""

import errno
import os
import shutil
import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from gleanery.errors import GleaneryError
from gleanery.output.destination import FORMATS, check_output
from gleanery.output.terminal import printable

if TYPE_CHECKING:
    from gleanery.output.result import Result

CHANGED = 3
"""The exit code when a result was written without values that changed pages no longer give."""
TERMINAL_ROWS = 40
"""About a screen. Whoever wants more pipes the result or writes a file."""


def fill_closed_streams() -> None:
    """Put the null device in place of each standard stream that the program was started without.

    Libraries expect all three, and the next file to be opened would otherwise take a closed stream's descriptor.
    """
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            stream = Path(os.devnull).open(mode, encoding="utf-8")  # noqa: SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)


def say(lines: Iterable[str]) -> None:
    """Tell the user, on standard error."""
    _print(lines, sys.stderr)


def show(lines: Iterable[str]) -> None:
    """Write text that is a command's result to standard output."""
    _check_stdout()
    _print(lines, sys.stdout)


def _print(lines: Iterable[str], stream: TextIO) -> None:
    with _until_closed(stream):
        for line in lines:
            # The stream's encoding may be a code page that lacks some of a page's letters.
            print(printable(line).encode(stream.encoding, "backslashreplace").decode(stream.encoding), file=stream)


def _check_stdout() -> None:
    if sys.__stdout__ is None:
        raise GleaneryError("standard output is closed, so the result has nowhere to go")


def deliver(
    question: Callable[[], Result],
    output: Path | None,
    inputs: Iterable[Path | None],
    formats: Collection[str] = FORMATS,
    explain: bool = False,
) -> None:
    """Check that `output` can be written and is none of the `inputs`, then ask the question and hand over."""
    if output:
        check_output(output, inputs, formats)
    else:
        _check_stdout()
    result = question()
    notes = _save(result, output) if output else _show(result)
    say([*result.summary, *(result.explanation if explain else ()), *notes])
    if any(notice.is_alarm for notice in result.warnings):
        raise SystemExit(CHANGED)


def _save(result: Result, output: Path) -> list[str]:
    with warnings.catch_warnings(record=True) as caught:
        result.write(output)
    return [*(str(warning.message) for warning in caught), f"Wrote {output}"]


def _show(result: Result) -> list[str]:
    with _until_closed(sys.stdout):
        if not sys.stdout.isatty():
            from gleanery.output.lines import write_delimited

            write_delimited(result.view, sys.stdout.buffer)
        elif result.rows:
            from gleanery.output.preview import as_text

            table = as_text(result.view, TERMINAL_ROWS, shutil.get_terminal_size().columns)
            sys.stdout.buffer.write(f"{table}\n".encode())
            return ["For all of it, add -o FILE.csv; for the sources of every value, -o report.html"]
    return []


@contextmanager
def _until_closed(stream: TextIO) -> Iterator[None]:
    """Write to a standard stream whose reader, such as `head`, may stop listening."""
    try:
        yield
        stream.flush()
    except OSError as error:
        # Python flushes the stream again as it exits, and would complain then.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # Windows reports a pipe that its reader has closed as EINVAL.
        if error.errno != errno.EPIPE and (error.errno, sys.platform) != (errno.EINVAL, "win32"):
            raise GleaneryError(f"cannot write to {stream.name}: {error.strerror}") from error
