"""The command that the report shows: the one that is running, with a corrections file."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from typing import Final

from typer import Context

from gleanery.output.origin import Rerun

FILE: Final = "corrections.toml"

_LEFT_OUT: Final = {"corrections", "wrong", "search", "max_queries", "max_pages", "delay", "allow_host"}
"""The file holds the wrong rows too, and the pages that a search found are in the corpus by now."""
_PASSWORD: Final = re.compile(r"(?<=:/)(/?)[^/@\s]*:[^/@\s]*@")
"""In an address. A report is passed around."""


def rerun_of(context: Context) -> Rerun:
    """From the parsed arguments, each quoted for the shell."""
    file = str(context.params.get("corrections") or FILE)
    given = list(_given(context))
    arguments = [value for flag, value in given if not flag and value is not None]
    options = [word for pair in given if pair[0] for word in pair if word is not None] + ["--corrections", file]
    looks_like_option = any(word.startswith("-") and word != "-" for word in arguments)
    words = [*options, "--", *arguments] if looks_like_option else [*arguments, *options]
    # Bytes of a file's name that are not text cannot be shown.
    words = [_PASSWORD.sub(r"\1", word).encode(errors="replace").decode() for word in words]
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    return Rerun(join(["gleanery", str(context.info_name), *words]), file.encode(errors="replace").decode())


def _given(context: Context) -> Iterator[tuple[str, str | None]]:
    """Each option's flag and value. An argument has no flag, and a switch has no value."""
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if parameter.name in _LEFT_OUT or value is None or value == parameter.default:
            continue
        flag = min(parameter.opts, key=len) if parameter.opts[0].startswith("-") else ""
        for one in value if isinstance(value, list | tuple) else [value]:
            yield flag, None if one is True else str(one)
